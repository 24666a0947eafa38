import { describe, expect, test } from 'vitest';
import { range } from '../../src/core/integers.js';
import { Host, compromise } from '../../src/index.js';
import { RNG_NAMES } from '../../src/random/designs.js';
import { rowsOf, secseq } from '../support/cli.js';

const span = (first, last) => range(last - first + 1).map((i) => first + i);

describe('a state leaks after call 18 of 40, made 25 s apart', () => {
  const revealed = (rng, options = {}, host = {}) =>
    compromise(new Host({ seed: 'test', ...host }), { rng, after: 18, ...options })
      .outputs.filter(({ revealedBy }) => revealedBy)
      .map(({ call }) => call);

  // Keys rotate at calls 1, 13 and 25. The CRNG reseeds at its first block over 300 s after the last.
  test.each([
    ['md5', span(1, 40)],
    ['siphash-chain', span(1, 40)],
    ['siphash-rotate', span(19, 24)],
    ['siphash-entropy', span(19, 24)],
    ['siphash-128', span(19, 24)],
    ['crng', span(19, 26)],
    ['batched-draft', span(15, 28)],
    ['batched', span(17, 32)],
    // Call 18 is at 455 s of uptime, and the base key is replaced at 441 s and 501 s.
    ['fast-key-erasure', [19]],
  ])('%s', (rng, calls) => expect(revealed(rng)).toEqual(calls));

  test('within one key, batches give away the past and key erasure does not', () => {
    expect(revealed('batched', { interval: '1ms' })).toEqual(span(1, 40));
    expect(revealed('fast-key-erasure', { interval: '1ms' })).toEqual(span(19, 40));
    expect(revealed('crng', { interval: '1ms' })).toEqual(span(19, 40));
  });

  test('without the cycle counts, a chain gives up only its last output', () => {
    expect(
      ['md5', 'siphash-chain', 'siphash-rotate'].map((rng) =>
        revealed(rng, { attacker: 'no-cycles' }),
      ),
    ).toEqual([[18], [18], []]);
  });

  test("Lutomirski's change stops an attacker who misses one input but overhears the output", () => {
    expect(revealed('siphash-rotate', { attacker: 'one-gap' })).toEqual(span(20, 24));
    expect(revealed('siphash-entropy', { attacker: 'one-gap' })).toEqual([]);
  });

  test("a per-CPU key protects the other CPUs, and the hardware's output is never revealed", () => {
    expect(revealed('siphash-rotate', { cpus: 2 })).toEqual([20, 22, 24]);
    expect(revealed('md5', {}, { config: { ARCH_RANDOM: true } })).toEqual([]);
  });
});

describe('secseq random', () => {
  const callsWith = (event, rows) =>
    rows.filter((row) => row.event === event).map(({ call }) => call);

  test('v7 rekeys each CPU at its first call and exactly 300 s later', () => {
    expect(
      callsWith('rekey', rowsOf('random --kernel v7 --cpus 2 --interval 75s --count 8')),
    ).toEqual([1, 2, 5, 6]);
  });

  test('4.11 refills every 8 longs on x86_64 and every 16 on i386', () => {
    const refills = (arch) =>
      callsWith('refill', rowsOf(`random --kernel 4.11 --op long --count 33 --arch ${arch}`));
    expect([refills('x86_64'), refills('i386')]).toEqual([
      [1, 9, 17, 25, 33],
      [1, 17, 33],
    ]);
  });

  test("Ts'o's draft gives each int 15 times", () => {
    const values = rowsOf('random --rng batched-draft --count 45').map(({ value }) => value);
    expect(values.map((value) => values.indexOf(value))).toEqual(
      range(45).map((i) => i - (i % 15)),
    );
  });

  test.each(RNG_NAMES.filter((name) => /entropy|128/.test(name)))(
    '%s says that it is prose',
    (rng) => {
      expect(secseq(`random --rng ${rng}`).stderr).toMatch('only described in prose');
    },
  );

  test('calls are numbered and timed on across batches, and past 2^64 ns', () => {
    const rows = rowsOf('random --count 4100 --cpus 3 --time 5ns --interval 100d');
    expect(rows.map(({ call, cpu, time_ns }) => [call, cpu, time_ns])).toEqual(
      range(4100).map((i) => [i + 1, i % 3, String(5n + BigInt(i) * 8_640_000_000_000_000n)]),
    );
  });

  test('--rounds gets a note only where it changes nothing', () => {
    const noted = (flags) => /runs no ChaCha/.test(secseq(`random --rounds 8 ${flags}`).stderr);
    const flags = ['--rng md5', '--kernel v7', '--kernel v7 --op bytes', '--rng batched'];
    expect(flags.map(noted)).toEqual([true, true, false, false]);
  });

  test.each(['4.10', 'v7', '4.11', '6.12.122'])(
    'on %s the command, its raw stream and Host agree',
    (kernel) => {
      const host = () => new Host({ kernel, seed: 's' });
      expect(rowsOf(`random --kernel ${kernel} --seed s --op long`)[0].value).toBe(
        String(host().getRandomLong()),
      );
      expect(
        secseq(`random --kernel ${kernel} --seed s --raw --op int --bytes 6`).bytes.readUInt32LE(),
      ).toBe(host().getRandomInt());
      expect(
        secseq(`random --kernel ${kernel} --seed s --raw --op bytes --bytes 70001`).bytes.equals(
          host().getRandomBytes(70001),
        ),
      ).toBe(true);
    },
  );
});
