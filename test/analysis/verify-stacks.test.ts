// verify for the author of a TCP stack or a SYN proxy, whose mistakes are made here on purpose.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { range } from '../../src/core/integers.js';
import { Host } from '../../src/index.js';
import { DEFAULT_TIME_NS } from '../../src/kernel/clock.js';
import { captureOf } from '../support/captures.js';
import { rowsOf, secseq } from '../support/cli.js';
import { parseLines, scratch } from '../support/files.js';

const host = new Host({ kernel: 'v7', seed: 'test' });
const { secrets, clock } = host.model.config;
const hex = (name) => Buffer.from(secrets.get(name)).toString('hex');
const hostFile = (names, withClock = true) =>
  scratch(
    JSON.stringify({
      format: 1,
      kernel: 'v7',
      arch: 'x86_64',
      hz: 250,
      secrets: Object.fromEntries(names.map((name) => [name, hex(name)])),
      clock: withClock
        ? {
            realtime_ns: `${clock.realtimeNs}`,
            jiffies: `${clock.jiffies}`,
            monotonic_ns: `${clock.monotonicNs}`,
          }
        : undefined,
    }),
  );
const PROXY = hostFile(['syncookie_secret']);
const CLOCKLESS_PROXY = hostFile(['syncookie_secret'], false);
const WHOLE = hostFile(['net_secret', 'syncookie_secret']);

const SECOND = 1_000_000_000n;
const swapped = ({ src, sport, dst, dport }) => ({
  src: dst,
  sport: dport,
  dst: src,
  dport: sport,
});
const swap32 = (word) => Buffer.from(Uint32Array.of(word).buffer).readUInt32BE();
const swapPorts = (c) => ({ ...c, sport: swap32(c.sport) >>> 16, dport: swap32(c.dport) >>> 16 });
const cookieOf = ({ syn, ...asked }, changes = {}) =>
  host.makeCookie(syn, { ...asked, ...changes });
const isnOf = ({ syn, time }) => host.tcpSequence(swapped(syn), { time }).isn;
const hashOf = ({ syn }) => host.tcpSequence(swapped(syn), { time: 0n }).isn;
const genuine = (asked) => cookieOf(asked).cookie;
const withCounter = (counterOf) => (asked) =>
  cookieOf(asked, { time: undefined, counter: counterOf(asked) }).cookie;

/** SYNs `gapMs` apart, and what `answer` makes of each: a number, or that and a TSval. */
function exchanges(answer, { count = 12, gapMs = 10_000, mss = 1460, offset = 0n } = {}) {
  const asked = range(count).map((i) => ({
    syn: { src: '192.0.2.1', sport: 40000 + i, dst: '198.51.100.7', dport: 443 },
    clientIsn: 1e6 * (i + 1),
    time: DEFAULT_TIME_NS + BigInt(i * gapMs * 1e6),
    mss,
  }));
  const segments = asked.flatMap((each, i) => {
    const [seq, tsval] = [answer(each, i)].flat();
    const [ns, offer] = [i * gapMs * 1e6, { mss, sack: true, wscale: 7 }];
    const stamps = (value) => (tsval === undefined ? {} : { tsval: value >>> 0, tsecr: 1 });
    return [
      { ...each.syn, ns, seq: each.clientIsn, ...offer, ...stamps(1) },
      {
        ...swapped(each.syn),
        ns,
        flags: 0x12,
        seq: seq >>> 0,
        ack: each.clientIsn + 1,
        ...offer,
        ...stamps(tsval),
      },
    ];
  });
  return { asked, path: scratch(captureOf(DEFAULT_TIME_NS + offset, segments)) };
}

function verify({ path }, file, flags = '') {
  const { status, stdout, stderr } = secseq([
    'verify --format jsonl --addr 198.51.100.7',
    flags,
    [path, '--host', file],
  ]);
  const rows = parseLines(stdout);
  return { status, stderr, rows, verdicts: [...new Set(rows.map(({ verdict }) => verdict))] };
}

describe('--expect', () => {
  const oneWrong = exchanges((asked, i) => (i === 5 ? 12345 : genuine(asked)));

  test('cookie makes a wrong one a mismatch, and gives the right one', () => {
    expect(verify(oneWrong, PROXY)).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('--expect cookie'),
    });
    const { status, stderr, rows } = verify(oneWrong, PROXY, '--expect cookie');
    expect(status).toBe(1);
    expect(
      rows.filter(({ verdict, expected }) => verdict !== 'cookie' || expected !== null),
    ).toMatchObject([{ frame: 12, verdict: 'mismatch', expected: genuine(oneWrong.asked[5]) }]);
    expect(stderr).toMatch('other packets match');
    expect(stderr).not.toMatch('secret');
  });

  test.each([
    ['cookie', isnOf, genuine],
    ['isn', genuine, isnOf],
  ])('%s refuses the other kind', (kind, sent, wanted) => {
    const capture = exchanges(sent);
    expect(verify(capture, WHOLE).status).toBe(0);
    expect(verify(capture, WHOLE, `--expect ${kind}`)).toMatchObject({
      status: 1,
      rows: capture.asked.map((each) => ({ verdict: 'mismatch', expected: wanted(each) })),
    });
  });

  test('does not pass what it could not check', () => {
    const mixed = exchanges((asked, i) => (i === 0 ? 1 : genuine(asked)), { count: 2 });
    expect(verify(mixed, CLOCKLESS_PROXY, '--expect cookie')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('1 SYN-ACK could not be checked'),
    });
  });
});

describe('--exact', () => {
  const stamped = (change) => (asked, i) => [genuine(asked), change(cookieOf(asked).tsval, i)];

  test.each([
    ['MSS', (asked) => cookieOf(asked, { mss: 536 }).cookie],
    ['option bits', stamped((tsval) => tsval ^ 16)],
    ['TSval', stamped((tsval, i) => tsval + 6400 * i * i)],
  ])('makes a wrong %s a mismatch', (what, answer) => {
    const capture = exchanges(answer);
    for (const file of [PROXY, CLOCKLESS_PROXY]) {
      expect(verify(capture, file)).toMatchObject({ status: 0, verdicts: ['cookie'] });
      const { status, rows } = verify(capture, file, '--exact');
      expect([status, rows.at(-1)]).toMatchObject([
        1,
        {
          verdict: 'mismatch',
          reason: expect.stringContaining(what),
          expected: genuine(capture.asked.at(-1)),
        },
      ]);
    }
  });

  test('checks the TSvals of a proxy that adds no offset, once it is told so', () => {
    const later = { ...JSON.parse(readFileSync(PROXY, 'utf8')), kernel: '6.1' };
    const [file, told] = [scratch(JSON.stringify(later)), '--exact --sysctl tcp_timestamps=2'];
    const proxy = new Host({ kernel: '6.1', seed: 'test', sysctl: { tcp_timestamps: 2 } });
    const sending = (flipped) =>
      exchanges(({ syn, ...asked }) => {
        const { cookie, tsval } = proxy.makeCookie(syn, asked);
        return [cookie, tsval ^ flipped];
      });
    expect(verify(sending(16), file, '--exact').stderr).toMatch('--sysctl tcp_timestamps=2');
    expect(verify(sending(16), file, told)).toMatchObject({ status: 1, verdicts: ['mismatch'] });
    expect(verify(sending(0), file, told)).toMatchObject({ status: 0, verdicts: ['cookie'] });
  });

  test('warns of what it cannot check without the SYNs', () => {
    const { asked } = exchanges(genuine);
    const answers = asked.map((each) => ({
      ...swapped(each.syn),
      ns: Number(each.time - DEFAULT_TIME_NS),
      flags: 0x12,
      seq: genuine(each),
      ack: each.clientIsn + 1,
    }));
    const path = scratch(captureOf(DEFAULT_TIME_NS, answers));
    expect(verify({ path }, PROXY, '--exact').stderr).toMatch(/warning: .*cannot check their MSS/);
  });

  test('does not blame the secrets when only the MSS of the others is wrong', () => {
    const capture = exchanges((asked, i) => (i % 2 ? i : cookieOf(asked, { mss: 536 }).cookie));
    expect(verify(capture, PROXY, '--expect cookie --exact').stderr).not.toMatch('secrets');
  });

  test.each([0n, 20n, -95n, 3600n, -7n * 86400n])(
    'passes a right proxy on a clock that is %d s off',
    (seconds) => {
      const capture = exchanges(
        stamped((tsval) => tsval),
        { count: 300, gapMs: 500, offset: seconds * SECOND },
      );
      const { status, stderr, verdicts } = verify(capture, PROXY, '--expect cookie --exact');
      expect([status, verdicts]).toEqual([0, ['cookie']]);
      const adopted = Number(/offset of about (\S+)s/.exec(stderr)?.[1] ?? 0);
      expect(Math.abs(adopted - Number(seconds))).toBeLessThanOrEqual(1);
    },
  );
});

test('--exact says when it cannot tell what a cookie acknowledges', () => {
  const ends = { src: '192.0.2.1', sport: 40000, dst: '198.51.100.7', dport: 443 };
  const time = '2017-01-01T00:00:00Z';
  const { cookie } = new Host({ seed: 's' }).makeCookie(ends, { clientIsn: 500, mss: 1460, time });
  const withAck = (ack) =>
    secseq([
      'verify --seed s --exact',
      scratch(`time,src,sport,dst,dport,flags,seq,ack,mss
${time},192.0.2.1,40000,198.51.100.7,443,SYN,500,0,1460
${time},198.51.100.7,443,192.0.2.1,40000,SYN|ACK,${cookie},${ack},1460`),
      '--addr 198.51.100.7',
    ]).stderr;
  expect(withAck(0)).toMatch('acknowledgement numbers are missing or look relative');
  expect(withAck(501)).toBe('secseq: of 1 packet, 1 had the right cookie and 0 mismatched\n');
});

test('a SYN-ACK that does not acknowledge its SYN is pointed out', () => {
  const [asked] = exchanges(isnOf).asked;
  const answeredWith = (ack) => ({
    path: scratch(
      captureOf(DEFAULT_TIME_NS, [
        { ...asked.syn, ns: 0, seq: 500 },
        { ...swapped(asked.syn), ns: 0, flags: 0x12, seq: isnOf(asked), ack },
      ]),
    ),
  });
  expect(verify(answeredWith(500), WHOLE).stderr).toMatch('did not acknowledge the last SYN');
  expect(verify(answeredWith(501), WHOLE).stderr).not.toMatch('acknowledge');
});

describe('a counter that never advances does not pass', () => {
  const first = cookieOf({
    syn: { src: '::1', sport: 1, dst: '::2', dport: 2 },
    clientIsn: 0,
  }).counter;

  test.each([
    ['with the clock', PROXY, first],
    ['with the clock, from another minute', PROXY, first - 90],
    ['with the clock, at 0', PROXY, 0],
    ['without it', CLOCKLESS_PROXY, first],
  ])('%s', (_, file, counter) => {
    for (const [count, gapMs] of [
      [9, 10_000],
      [1600, 50],
    ]) {
      const capture = exchanges(
        withCounter(() => counter),
        { count, gapMs },
      );
      const { status, stderr, rows } = verify(capture, file, '--expect cookie');
      expect([status, rows.at(-1).verdict]).toEqual([1, 'mismatch']);
      expect(stderr).toContain('likely cause: a counter that never advances');
    }
  });
});

describe('the cause is named', () => {
  const plusOne = (asked) => ({ ...asked, clientIsn: asked.clientIsn + 1 });
  const hostOrder = (asked) => ({ ...asked, syn: swapPorts(asked.syn) });
  const slowClock = (tick) => (asked) => hashOf(asked) + Number((asked.time / tick) % 2n ** 32n);
  const onBase = (base) =>
    withCounter(({ time }) => base + Number((time - DEFAULT_TIME_NS) / (60n * SECOND)));

  test.each([
    ["the client's ISN + 1", (asked) => genuine(plusOne(asked))],
    ['the result byte-swapped', (asked) => swap32(genuine(asked))],
    ['the result byte-swapped', (asked) => swap32(isnOf(asked))],
    ['the hash byte-swapped', (asked) => isnOf(asked) - hashOf(asked) + swap32(hashOf(asked))],
    ['a clock of 4 µs', slowClock(4000n)],
    ['a clock of 4 µs in place of 64 ns (4096 ns)', slowClock(4096n)],
    [
      'a counter on another base (minutes since 1970)',
      onBase(Number(DEFAULT_TIME_NS / (60n * SECOND))),
    ],
    ['a good cookie for another minute', onBase(70_000)],
    [
      "ports in host order together with the client's ISN + 1",
      (asked) => genuine(plusOne(hostOrder(asked))),
    ],
    [
      'ports in host order together with the result byte-swapped',
      (asked) => swap32(isnOf(hostOrder(asked))),
    ],
    [
      'ports in host order together with a clock of 4 µs',
      (asked) => slowClock(4000n)(hostOrder(asked)),
    ],
    [
      'ports in host order together with a good cookie for another minute',
      (asked) => onBase(5)(hostOrder(asked)),
    ],
  ])('%s', (cause, answer) => {
    for (const gapMs of [1, 10_000]) {
      const { status, stderr, rows } = verify(exchanges(answer, { gapMs }), WHOLE);
      expect([status, stderr]).toEqual([1, expect.stringContaining(`likely cause: ${cause}`)]);
      expect(rows.filter(({ reason }) => !reason.includes(cause))).toEqual([]);
    }
  });

  test('two mistakes, with no clock', () => {
    const capture = exchanges((asked) => swap32(genuine(hostOrder(asked))));
    expect(verify(capture, CLOCKLESS_PROXY, '--expect cookie').stderr).toContain(
      'likely cause: ports in host order together with the result byte-swapped',
    );
  });

  test('ISN + 1 where the cookie still decodes', () => {
    const capture = exchanges((asked) => genuine(plusOne(asked)), { mss: 1300 });
    expect(verify(capture, PROXY).stderr).toContain("would match with the client's ISN + 1");
  });

  test('a stopped clock is not taken for one that drifts', () => {
    const capture = exchanges((asked) => isnOf({ ...asked, time: DEFAULT_TIME_NS - 5n * SECOND }), {
      count: 200,
      gapMs: 1,
    });
    expect(verify(capture, WHOLE).rows.at(-1).verdict).toBe('mismatch');
  });
});

test('explain cookie takes a given cookie apart', () => {
  const ends = '192.0.2.1:40000 198.51.100.7:443 --client-isn 1000 --seed test --kernel v7';
  const [{ cookie, counter }] = rowsOf(['cookie make --mss 1400', ends]);
  const explained = (flags) => secseq(['explain cookie', ends, flags]).stdout.replace(/\s+/g, ' ');
  expect(explained(`--cookie ${cookie}`)).toMatch(
    new RegExp(`counter ${counter}.*MSS 1300.*accepted`),
  );
  expect(explained(`--cookie ${cookie} --counter ${counter + 9}`)).toMatch(
    /MSS 1300.*refused.*moved on by 9/,
  );
  expect(explained(`--cookie ${cookie} --counter 5`)).toMatch(
    new RegExp(`counter ${counter}.*refused`),
  );
  expect(explained(`--cookie ${cookie} --mss 600`)).toMatch('Linux would pick 536');
  expect(explained(`--cookie ${cookie} --mss 1400`)).not.toMatch('Linux would pick');
  expect(explained(`--cookie ${(cookie + 99) >>> 0}`)).toMatch(/no index.*refused/);
});
