import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { commonest, lastEquals, median, spread } from '../../src/analysis/audit/statistics.js';
import { range } from '../../src/core/integers.js';
import { SeededStream } from '../../src/core/seeded.js';
import { configureHost } from '../../src/kernel/host-config.js';
import { Kernel } from '../../src/kernel/kernel.js';
import { KERNEL_NAMES } from '../../src/kernel/histories/kernel-names.js';
import { auditFiles } from '../../src/node/index.js';
import { audit, auditEach, auditWithin, connections } from '../support/audits.js';
import { captureOf } from '../support/captures.js';
import { rowsOf, secseq } from '../support/cli.js';
import { BOOTS, fixture, scratch } from '../support/files.js';
import { tools } from '../support/tools.js';

const WEAK = {
  constant: [
    /constant/,
    (r, start = r.uint32()) =>
      () =>
        start,
  ],
  'a fixed step': [
    /fixed-step/,
    (r, start = r.uint32(), step = r.pick([1, 64000, 1 + r.uint32() / 2]) >>> 0) =>
      ({ i }) =>
        start + i * step,
  ],
  'a clock': [
    /clock|fixed-step/,
    (r, start = r.uint32(), rate = r.pick([1000, 250e3, 1e6, 15625e3, 1e9, 1000 + r.below(1e8)])) =>
      ({ seconds }) =>
        start + rate * seconds,
  ],
  'a noisy clock': [
    /clock/,
    (r, start = r.uint32(), rate = 250e3 + r.below(2e7), noise = r.pick([16, 256, 4096])) =>
      ({ seconds }) =>
        start + rate * seconds + r.below(noise),
  ],
  'an LCG': [
    /lcg/,
    (r, x = r.uint32(), a = r.uint32() | 1, c = r.uint32()) =>
      () =>
        (x = (Math.imul(a, x) + c) >>> 0),
  ],
  "C's rand()": [
    /lcg/,
    (r, x = r.uint32()) =>
      () =>
        (x = (Math.imul(1103515245, x) + 12345) & 0x7fffffff),
  ],
  'few varying bits': [
    /few-bits/,
    (r, base = r.uint32(), mask = (2 ** (8 + r.below(13)) - 1) << r.below(12)) =>
      () =>
        base ^ (r.uint32() & mask),
  ],
  'small random steps': [
    /small-steps|clock|few-bits/,
    (r, x = r.uint32()) =>
      () =>
        (x += r.below(2 ** 22)),
  ],
};

describe('64 samples flag', () => {
  test.each(Object.keys(WEAK))('%s', (name) => {
    const [pattern, make] = WEAK[name];
    const senders = fc.sample(fc.nat(), 100).map((seed) => {
      const random = new SeededStream(String(seed), name);
      // On one tuple, a constant is a retransmission and a clock may be Linux's.
      const ports = /constant|clock|bits|steps/.test(name) ? 64 : random.pick([64, 64, 1]);
      return connections(random, make(random), { ports });
    });
    for (const row of auditEach(senders)) {
      expect(row).toMatchObject({
        samples: 64,
        pattern: expect.stringMatching(pattern),
        verdict: expect.stringMatching(
          /bits|steps/.test(name) ? /^(weak|predictable)/ : /^predictable/,
        ),
      });
      if (row.verdict === 'predictable') expect(row.predicted).toBeGreaterThan(0.8);
    }
  });

  test.each([
    [
      'a bare 64 ns clock on six ports',
      'clock',
      { ports: 6 },
      () =>
        ({ seconds }) =>
          15625e3 * seconds + 7,
    ],
    [
      'a constant that answers one port',
      'constant',
      { ports: 1, kind: 'syn-ack' },
      () => () => 12345,
    ],
    [
      'a counter with connections missed',
      'fixed-step',
      {},
      (r, x = 0) =>
        () =>
          (x = (x + 0x9e3779b1 * (1 + r.below(3))) % 2 ** 32),
    ],
    [
      'an LCG with connections missed',
      'lcg',
      {},
      (r, x = 1) =>
        () =>
          range(1 + r.below(2))
            .map(() => (x = (Math.imul(1664525, x) + 1013904223) >>> 0))
            .at(-1),
    ],
  ])('%s', (name, pattern, options, make) => {
    const random = new SeededStream('test', name);
    expect(audit(connections(random, make(random), { scales: [0.05], ...options }))).toMatchObject({
      samples: 64,
      pattern: expect.stringMatching(pattern === 'clock' ? /clock|fixed/ : pattern),
    });
  });

  test('a clock in a table with relative times', async () => {
    const rows = range(64).map(
      (i) => `${i * i * 0.25},192.0.2.1,${5000 + i},192.0.2.2,80,${(i * i * 1e8 + 5) % 2 ** 32}`,
    );
    expect(
      await auditFiles([scratch(`time,src,sport,dst,dport,seq\n${rows.join('\n')}`)]),
    ).toMatchObject([{ pattern: 'clock' }]);
  });

  test('the same ISNs after a reboot, or in another file', () => {
    const boot = () =>
      ((random) => connections(random, () => random.uint32(), { scales: [0.05] }))(
        new SeededStream('same', 'boot'),
      );
    const later = boot().map((packet) => ({ ...packet, timeNs: packet.timeNs + 200n * 10n ** 9n }));
    expect(audit([...boot().slice(0, 32), ...later.slice(0, 32)])).toMatchObject({
      samples: 64,
      verdict: 'predictable',
      pattern: 'repeats',
      evidence: expect.stringMatching('reboot'),
    });
    expect(audit(boot(), later)).toMatchObject({
      verdict: 'predictable',
      evidence: expect.stringMatching('another file'),
    });
    expect(audit(boot().flatMap((packet) => [packet, packet]))).toMatchObject({
      samples: 64,
      verdict: 'no-weakness-found',
      port_step: 1,
    });
  });
});

describe('on reused tuples', () => {
  const verdictOf = (name, generate, options, change = (packet) => packet) => {
    const random = new SeededStream('reuse', name);
    return audit(connections(random, generate(random), options).map(change)).verdict;
  };

  test.each([
    ['16 varying bits', (r) => () => r.below(65536)],
    [
      'steps of up to 1000',
      (r, x = 1e6) =>
        () =>
          (x += 1 + r.below(1000)),
    ],
    [
      'a noisy 4 us clock',
      (r) =>
        ({ seconds }) =>
          250e3 * seconds + r.below(64),
    ],
  ])('%s a millisecond apart do not pass for Linux', (name, generate) => {
    for (const ports of [1, 2, 8])
      expect(verdictOf(name, generate, { ports, scales: [0.001] })).toMatch(/^(weak|predictable)/);
  });

  test.each([1, 4])('Linux on %i ports passes with times in whole seconds', (ports) => {
    const kernel = new Kernel(configureHost({ seed: 'coarse' }));
    const linux =
      () =>
      ({ tuple, timeNs }) =>
        kernel.isn('tcp', tuple, timeNs);
    const coarsen = (packet) => ({
      ...packet,
      timeNs: packet.timeNs - (packet.timeNs % 10n ** 9n),
    });
    for (const scale of [0.03, 0.7, 3.3])
      expect(verdictOf('coarse', linux, { ports, scales: [scale] }, coarsen)).toBe(
        'no-weakness-found',
      );
  });

  test.each([2, 8])("RFC 6528's hash and 4 us clock pass on %i ports", (ports) => {
    const rfc =
      (r, hashes = range(8).map(() => r.uint32())) =>
      ({ i, seconds }) =>
        hashes[i % ports] + 250e3 * seconds;
    for (const scale of [0.002, 0.1, 30])
      expect(verdictOf('rfc', rfc, { ports, scales: [scale] })).toBe('no-weakness-found');
  });
});

test("a burst of 6.1's cookies looks like cookies, and its plain SYN-ACKs do not", async () => {
  const cookieLike = async (mode) => {
    const pcap = scratch('');
    secseq([
      'handshake --seed s --kernel 6.1 --count 1000 --sysctl',
      `tcp_syncookies=${mode}`,
      '--pcap',
      [pcap],
    ]);
    return (await auditFiles([pcap])).find(({ role }) => role === 'server').cookie_like;
  };
  expect(await cookieLike(2)).toBeGreaterThan(900);
  expect(await cookieLike(1)).toBe(0);
});

test.each([
  ['4.10', (cookies) => expect.closeTo(cookies, -2)],
  ['6.1', () => null],
  ['6.12.122', () => null],
])('cookie_like of a flood on %s is right, or null', async (kernel, expected) => {
  const pcap = scratch();
  const [{ cookies_sent }] = rowsOf([
    'flood --rate 2000 --duration 2s --seed s --kernel',
    kernel,
    '--pcap',
    [pcap],
  ]);
  expect(await auditFiles([pcap], { addr: ['198.51.100.7'] })).toMatchObject([
    { role: 'server', cookie_like: expected(cookies_sent) },
  ]);
});

test('none of 1,000 random or Linux senders is flagged', () => {
  const senders = range(1000).map((seed) => {
    const random = new SeededStream(String(seed), 'sound');
    const kernel = new Kernel(
      configureHost({ kernel: random.pick(KERNEL_NAMES), seed: String(seed) }),
    );
    const ports = random.pick([64, 64, 8, 2, 1]);
    const [kind, generate] = random.pick([
      ['syn', () => random.uint32()],
      [
        'syn',
        ({ tuple, timeNs }) => kernel.isn('tcp', tuple, timeNs - BigInt(random.below(50_000))),
      ],
      [
        'request',
        ({ tuple, timeNs }) => kernel.isn('dccp', tuple, timeNs - BigInt(random.below(50_000))),
      ],
      [
        'syn-ack',
        ({ tuple, timeNs, ack }) =>
          kernel
            .cookies(tuple)
            .cookie_v4_init_sequence(
              tuple,
              ack - 1,
              kernel.cookieTime.tcp_cookie_time(timeNs),
              1460,
            ),
      ],
    ]);
    const count = random.pick([40, 64, 64, 200]);
    const anyPort = (tuple) => ({ ...tuple, sport: 1024 + random.below(60000) });
    const spread = ports === 64 ? { tupleOf: random.pick([anyPort, undefined]) } : { ports };
    return connections(random, generate, { count, kind, ...spread });
  });
  const rows = auditEach(senders);
  expect(rows.filter(({ verdict }) => verdict !== 'no-weakness-found')).toEqual([]);
  expect(rows[0].evidence).toMatch('proves nothing more');
});

test.each(BOOTS)('%s is not flagged, and only its cookies look like cookies', async (boot) => {
  const [plain, cookies] = await Promise.all(
    ['tcp.pcap', 'cookies.pcap'].map((file) => auditFiles([fixture('boots', boot, file)])),
  );
  const cookieLike = (rows) => rows.reduce((sum, row) => sum + row.cookie_like, 0);
  expect([...plain, ...cookies].filter(({ pattern }) => pattern)).toEqual([]);
  expect(cookieLike(plain)).toBe(0);
  expect(cookieLike(cookies)).toBeGreaterThan(0);
});

describe('within its limits', () => {
  const LIMITS = { senders: 100, samples: 1000 };
  const random = new SeededStream('test', 'limits');
  const syn = (src, i = 0, seq = random.uint32()) => ({
    timeNs: BigInt(i) * 10n ** 7n,
    kind: 'syn',
    tuple: { src, sport: 1024 + i, dst: src.map(() => 1), dport: 80 },
    seq,
    ack: 0,
  });
  const flood = (count) => range(count).map((i) => syn([10, 0, i >> 8, i & 255]));
  const counter = (count) => range(count).map((i) => syn([192, 0, 2, 1], i, 64000 * i));
  const FOUND = { src: '192.0.2.1', samples: 10, pattern: 'fixed-step' };

  test('every sender has a row, in order, and nothing is said', () => {
    const { rows, warnings } = auditWithin(LIMITS, flood(100));
    expect(rows.map(({ src }) => src)).toEqual(range(100).map((i) => `10.0.0.${i}`));
    expect(warnings).toEqual([]);
  });

  test('an IPv6 sender is not the IPv4 sender whose address it starts with', () => {
    const senders = [
      [10, 0, 0, 1],
      [10, 0, 0, 1, ...Array(12).fill(0)],
      [10, 0, 0, 1, ...Array(12).fill(1)],
    ];
    const { rows } = auditWithin(
      LIMITS,
      senders.map((src) => syn(src)),
    );
    expect(rows.map(({ src }) => src)).toEqual([
      '10.0.0.1',
      'a00:1::',
      'a00:1:101:101:101:101:101:101',
    ]);
  });

  test('connections after the first 512 take no room, and are still compared', () => {
    const first = range(600).map((i) => syn([192, 0, 2, 1], i));
    expect(auditWithin({ senders: 1, samples: 512 }, first, first)).toMatchObject({
      rows: [{ samples: 1200, evidence: expect.stringMatching('^512 of 1200 .* another file') }],
      warnings: [],
    });
  });

  test.each([
    ['before', () => 0],
    ['during', (i) => 500 + 50 * i],
    ['after', () => Infinity],
  ])('a weak sender %s a flood is found, and the senders left out are counted', (_, placeOf) => {
    const packets = flood(2000);
    counter(10).forEach((packet, i) => packets.splice(placeOf(i) + i, 0, packet));
    const { rows, warnings } = auditWithin(LIMITS, packets);
    expect(rows.filter(({ pattern }) => pattern)).toMatchObject([FOUND]);
    expect(rows.length).toBeLessThanOrEqual(100);
    expect(warnings).toEqual([
      expect.stringContaining(`left out ${(2001 - rows.length).toLocaleString('en')} senders`),
    ]);
  });

  test('a weak sender outlasts busier ones that show nothing', () => {
    const busy = range(20).flatMap((host) => range(600).map((i) => syn([10, 0, 0, host], i)));
    const { rows, warnings } = auditWithin({ senders: 100, samples: 4000 }, [
      ...counter(10),
      ...busy,
    ]);
    expect(rows[0]).toMatchObject(FOUND);
    expect(rows.at(-1)).toMatchObject({ src: '10.0.0.19', verdict: 'no-weakness-found' });
    expect(warnings).toEqual([expect.stringContaining('4,000 samples')]);
  });

  test('even weak senders give way when there are no others', () => {
    const weak = range(300).flatMap((host) =>
      range(10).map((i) => syn([10, 0, host >> 8, host & 255], i, 7 * i)),
    );
    const { rows, warnings } = auditWithin(LIMITS, weak);
    expect(rows.filter(({ pattern }) => pattern !== 'fixed-step')).toEqual([]);
    expect(warnings).toEqual([expect.stringContaining(`left out ${300 - rows.length} senders`)]);
  });

  test('a sender that was left out and comes back says so', () => {
    const [early, ...late] = counter(11);
    const { rows, warnings } = auditWithin(LIMITS, [early, ...flood(500), ...late]);
    expect(rows.filter(({ evidence }) => evidence.includes('left out'))).toMatchObject([FOUND]);
    expect(warnings).toEqual([
      expect.stringMatching(`at least ${501 - rows.length} senders.*; 1 row may lack`),
    ]);
  });
});

test('the statistics equal those that sorting and counting give', () => {
  const value = fc.oneof(fc.integer(), fc.integer({ min: -3, max: 3 }));
  fc.assert(
    fc.property(fc.array(value, { minLength: 1, maxLength: 512, size: 'max' }), (values) => {
      const ranked = (list, share) =>
        Float64Array.from(list).sort()[Math.floor(share * (list.length - 1))];
      const countOf = (wanted) => values.filter((each) => each === wanted).length;
      expect(median(values)).toBe(ranked(values, 0.5));
      expect(spread(values)).toBe(ranked(values.map(Math.abs), 0.9));
      expect(lastEquals(values)).toEqual(
        values.map((each, i) => values.slice(0, i).lastIndexOf(each)),
      );
      const { value, count } = commonest(values);
      expect([count, count]).toEqual([countOf(value), Math.max(...values.map(countOf))]);
    }),
  );
});

test('the command exits 1 on a finding', () => {
  const syns = range(64).map((i) => ({
    src: '192.0.2.9',
    sport: 1024 + i,
    dst: '192.0.2.1',
    dport: 80,
    ns: i * 1e8,
    seq: 6400 * i,
  }));
  expect(secseq(['audit', [scratch(captureOf(10n ** 18n, syns))]])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('192.0.2.9,client,tcp,64,predictable,fixed-step,1,1,1,'),
  });
});

test.skipIf(!tools.SECSEQ_CORPUS)('741 SYNs of a public capture are 500 connections', async () => {
  const rows = await auditFiles([join(tools.SECSEQ_CORPUS, 'zeek-echo-connections.pcap.gz')]);
  expect(rows.find(({ role }) => role === 'client')).toMatchObject({
    samples: 500,
    verdict: 'no-weakness-found',
  });
});
