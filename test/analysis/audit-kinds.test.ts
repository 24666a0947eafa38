// Whole kinds of weak generators, and the ways in which one packet is captured twice.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { range } from '../../src/core/integers.js';
import { SeededStream } from '../../src/core/seeded.js';
import { reversed } from '../../src/inet/address.js';
import { auditFiles } from '../../src/node/index.js';
import { audit, auditEach, auditWithin, connections } from '../support/audits.js';
import { secseq } from '../support/cli.js';
import { fixture, scratch } from '../support/files.js';

test.each(JSON.parse(readFileSync(fixture('audit/audit.json'), 'utf8')))(
  '$file is $verdict',
  async ({ file, with: other, src, role, verdict }) => {
    const rows = await auditFiles(
      [file, other].filter(Boolean).map((name) => fixture('audit', name)),
    );
    expect(rows.filter((row) => row.src === src || row.pattern)).toMatchObject([{ role, verdict }]);
  },
);

function crc(polynomial, bytes) {
  let value = -1;
  for (const byte of bytes) {
    value ^= byte;
    for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? polynomial : 0);
  }
  return value >>> 0;
}

/** A CRC of the tuple under a secret, and then `plus`. */
const crcOfTuple = (plus) => (r) => {
  const [polynomial, secret, start] = [
    r.pick([0xedb88320, 0x82f63b78]),
    [...r.bytes(8)],
    r.pick([0, r.uint32()]),
  ];
  return (connection) => {
    const { dst, sport } = connection.tuple;
    return (
      crc(polynomial, [...dst, sport >> 8, sport & 255, ...secret]) + start + plus(connection, r)
    );
  };
};

/** A generator that takes `steps()` steps for each connection. */
const stepping =
  (next, seed, steps = () => 1) =>
  (r) => {
    let state = seed(r);
    return () => {
      for (let n = steps(r); n > 0; n--) state = next(state);
      return Number(
        Array.isArray(state)
          ? state.at(-1)
          : typeof state === 'bigint'
            ? state & 0xffffffffn
            : state,
      );
    };
  };

const word = (r) => r.uint32() | 1;
const xorshift32 = (x) => ((x ^= x << 5), (x ^= x >>> 15), x ^ (x << 17));
const xorshift64 = (x) => (
  (x ^= (x << 13n) & (2n ** 64n - 1n)),
  (x ^= x >> 7n),
  x ^ ((x << 17n) & (2n ** 64n - 1n))
);
const xorshift128 = ([x, y, z, w]) => ((x ^= x << 11), [y, z, w, w ^ (w >>> 19) ^ x ^ (x >>> 8)]);
const galois = (x) => (x >>> 1) ^ (x & 1 ? 0x80200003 : 0);
const fibonacci = (x) => (x << 1) | (((x >>> 31) ^ (x >>> 21) ^ (x >>> 1) ^ x) & 1);
const lfsr64 = (x) => (x >> 1n) | (((x ^ (x >> 1n) ^ (x >> 3n) ^ (x >> 4n)) & 1n) << 63n);
const modular = (a, c, m, steps?) =>
  stepping(
    (x) => (a * x + c) % m,
    (r) => BigInt(1 + r.below(1e7)),
    steps,
  );
const someMissed = (r) => (r.chance(0.03) ? 2 : 1);

const anyPort = (r) => (tuple) => ({ ...tuple, sport: 32768 + r.below(28232) });
const anyPeer = (r) => (tuple) => ({ ...anyPort(r)(tuple), dst: [...r.bytes(4)] });

describe('audit finds', () => {
  test.each([
    ['xorshift32', 'linear', 64, stepping(xorshift32, word)],
    ['xorshift32 with connections missed', 'linear', 400, stepping(xorshift32, word, someMissed)],
    [
      'the low half of xorshift64',
      'linear',
      100,
      stepping(xorshift64, (r) => BigInt(r.uint32() + 1)),
    ],
    ['xorshift128', 'linear', 160, stepping(xorshift128, (r) => range(4).map(() => word(r)))],
    ['a Galois LFSR, a bit at a time', 'linear', 64, stepping(galois, word)],
    ['a Fibonacci LFSR, a word at a time', 'linear', 64, stepping(fibonacci, word, () => 32)],
    [
      'a long LFSR, a bit at a time',
      'linear',
      64,
      stepping(lfsr64, (r) => BigInt(r.uint32()) ** 2n),
    ],
    ['a CRC of ports that count up', 'linear', 64, crcOfTuple(() => 0)],
    ['a CRC of any ports', 'linear', 64, crcOfTuple(() => 0), anyPort],
    ['a CRC and a count', 'linear', 64, crcOfTuple(({ i }) => i), anyPort],
    [
      'a CRC and an uneven count',
      'linear',
      64,
      crcOfTuple(({ i }, r) => 5 * i + r.below(5)),
      anyPort,
    ],
    [
      "a CRC and BSD's count, with any peers",
      'linear',
      160,
      crcOfTuple(({ i }) => 64000 * i),
      anyPeer,
    ],
    [
      'a CRC and a noisy 4 us clock',
      'linear',
      80,
      crcOfTuple(({ seconds }, r) => 250e3 * seconds + r.below(20)),
      anyPort,
    ],
    [
      "a CRC and Linux's clock",
      'linear',
      80,
      crcOfTuple(({ seconds }, r) => 15625e3 * seconds + r.below(400)),
      anyPort,
    ],
    ['MINSTD', 'multiplicative', 16, modular(48271n, 0n, 2n ** 31n - 1n)],
    [
      'MINSTD with half missed',
      'multiplicative',
      64,
      modular(16807n, 0n, 2n ** 31n - 1n, (r) => 1 + r.below(2)),
    ],
    ['a multiplier over 2^32 - 5', 'multiplicative', 64, modular(279470273n, 0n, 2n ** 32n - 5n)],
    [
      'an LCG over another prime',
      'multiplicative',
      64,
      modular(40692n, 12345n, 2147483399n, someMissed),
    ],
    ['two equal halves', 'few-bits', 64, (r) => () => r.below(65536) * 65537],
    ['the AND of two draws', 'biased-bits', 40, (r) => () => r.uint32() & r.uint32()],
    ['eight biased bits', 'biased-bits', 128, (r) => () => r.uint32() | (r.uint32() & 0xff00)],
    ['one biased bit', 'biased-bits', 256, (r) => () => r.uint32() | Number(r.chance(0.7))],
    ['a remainder of too large a modulus', 'biased-bits', 512, (r) => () => r.uint32() % 3e9],
    [
      'one ISN after each boot, among good ones',
      'repeats',
      40,
      (r, first = r.uint32()) =>
        ({ i }) =>
          i % 8 ? r.uint32() : first,
    ],
  ])('%s', (name, pattern, count, make, tuples?) => {
    const senders = range(20).map((seed) => {
      const random = new SeededStream(String(seed), name);
      return connections(random, make(random), { count, tupleOf: tuples?.(random) });
    });
    const verdict = pattern.endsWith('-bits') ? 'weak' : 'predictable';
    expect(auditEach(senders)).toMatchObject(senders.map(() => ({ pattern, verdict })));
  });
});

describe('one packet seen twice is one sample', () => {
  const SECOND = 10n ** 9n;
  const random = new SeededStream('test', 'copies');
  const handshakes = (count) =>
    connections(random, () => random.uint32(), { count, scales: [0.05] }).flatMap((syn) => [
      syn,
      {
        ...syn,
        kind: 'syn-ack',
        tuple: reversed(syn.tuple),
        seq: random.uint32(),
        ack: (syn.seq + 1) >>> 0,
      },
    ]);
  const delayed = (ns) => (packet) => ({ ...packet, timeNs: packet.timeNs + ns });
  const rewritten = (address, port) => (packet) => {
    const [from, to] = [packet.tuple, reversed(packet.tuple)];
    const change = (tuple) => ({ ...tuple, dst: [203, 0, 113, 9], dport: tuple.dport + port });
    const tuple = String(from.dst) === address ? change(from) : reversed(change(to));
    return delayed(25_000n)({ ...packet, tuple });
  };
  const [dnat, snat] = [rewritten('198,51,100,7', 8000), rewritten('192,0,2,1', 1000)];
  const newPorts = (packet) => {
    const { sport, dport } = packet.tuple;
    const ports = packet.kind === 'syn' ? { sport: sport + 9999 } : { dport: dport + 9999 };
    return delayed(25_000n)({ ...packet, tuple: { ...packet.tuple, ...ports } });
  };
  const newAcks = (packet) => delayed(500_000n)({ ...packet, ack: (packet.ack + 77777) >>> 0 });
  const interleaved = (copy) => (packets) => [packets.flatMap((packet) => [packet, copy(packet)])];
  const inTwoFiles = (copy) => (packets) => [packets, packets.map(copy)];

  test.each([
    ['on a mirror port', interleaved(delayed(2000n))],
    ['across a DNAT', interleaved(dnat)],
    ['across an SNAT', interleaved(snat)],
    ['in a file from each side of an SNAT', inTwoFiles(snat)],
    ['across a NAT that changes only the port', interleaved(newPorts)],
    ["across a firewall that shifts the client's numbers", interleaved(newAcks)],
    ['in a file from each side of such a firewall', inTwoFiles(newAcks)],
    ['at both ends', inTwoFiles(delayed(4_000_000n))],
    ['at both ends, the later file first', inTwoFiles(delayed(-2n * SECOND))],
    ['at both ends, with clocks an hour apart', inTwoFiles(delayed(3600n * SECOND))],
  ])('%s', (_, capture) => {
    for (const count of [48, 700]) {
      const { rows } = auditWithin(undefined, ...capture(handshakes(count)));
      expect(rows.length).toBeGreaterThan(1);
      expect(rows).toMatchObject(
        rows.map(() => ({ samples: count, verdict: 'no-weakness-found' })),
      );
    }
  });

  test('even when the first file was too long to remember', () => {
    const packets = handshakes(48).filter(({ kind }) => kind === 'syn');
    const other = { ...packets.at(-1), tuple: { ...packets[0].tuple, src: [10, 0, 0, 1] } };
    const flood = range(400_000).map((i) => ({ ...other, seq: i }));
    const { rows } = auditWithin(
      undefined,
      [...packets, ...flood],
      packets.map(delayed(4_000_000n)),
    );
    expect(rows[0]).toMatchObject({ samples: 48, verdict: 'no-weakness-found' });
  });

  test('as is a SYN that is repeated in the next file of a rotation', () => {
    const syns = handshakes(48).filter(({ kind }) => kind === 'syn');
    const next = [dnat({ ...syns.at(-1), seq: 5 }), ...syns.map(delayed(32n * SECOND))];
    expect(auditWithin(undefined, syns, next).rows).toMatchObject([{ samples: 49, pattern: null }]);
  });

  test("but a scanner's one ISN is a sample for each target", () => {
    const tupleOf = (tuple) => ({ ...tuple, sport: 61000, dport: tuple.sport });
    expect(audit(connections(random, () => 7, { tupleOf, scales: [0.001] }))).toMatchObject({
      samples: 64,
      pattern: 'constant',
    });
  });
});

test('ISNs that go on from TIME-WAIT are not a fixed step', async () => {
  const pcap = scratch();
  secseq([
    'handshake --seed s --kernel 6.12.122 --count 60 --interval 200ms --close server',
    '--sysctl ip_local_port_range=40000-40001 --pcap',
    [pcap],
  ]);
  expect(await auditFiles([pcap])).toMatchObject([{ pattern: null }, { pattern: null }]);
});

test('--addr picks senders, and says so if there are none', () => {
  const audited = (list) =>
    secseq(['audit', [fixture('audit/same-isn-each-boot.pcap')], '--addr', list]);
  expect(audited('198.51.100.0/24,::1')).toMatchObject({
    status: 0,
    stdout: expect.not.stringContaining('192.0.2.140'),
  });
  expect(audited('192.0.2.140').status).toBe(1);
  expect(audited('10.0.0.0/8')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('given addresses'),
  });
});
