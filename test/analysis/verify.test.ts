import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { swapWords } from '../../src/core/bytes.js';
import { range } from '../../src/core/integers.js';
import { Host } from '../../src/index.js';
import { DEFAULT_TIME_NS } from '../../src/kernel/clock.js';
import { readHostFile, verifyFile } from '../../src/node/index.js';
import { captureOf, recordOffsets, retimed } from '../support/captures.js';
import { secseq } from '../support/cli.js';
import {
  BOOTS,
  LIFECYCLES,
  capturesOf,
  collect,
  fixture,
  readLines,
  recorded,
  scratch,
} from '../support/files.js';
import { oneIn } from '../support/seed.js';
import { runTool, tools } from '../support/tools.js';

const verify = (path, options, settings = {}) =>
  collect(verifyFile(path, new Host(options), { onWarning: () => {}, ...settings }));
const verdicts = (rows) => rows.map(({ verdict }) => verdict);
const origins = (lines) =>
  lines.map(({ origin }) =>
    origin === 'crafted' ? expect.stringMatching(/mismatch|retransmit/) : origin,
  );
const HOUR = 3600n * 10n ** 9n;

// Every boot is checked as it was recorded. The boots take turns at the variations.
const [someShifts, someBits, someSearches] = [oneIn(4), oneIn(3), oneIn(4)];
const [someNames, someOffsets] = [oneIn(2), oneIn(5)];

describe.each(BOOTS)('%s', async (boot) => {
  const path = (file) => fixture('boots', boot, file);
  const host = await readHostFile(path('host.json'));

  const captures = capturesOf(boot);
  const among = (...files) => files.filter((file) => captures.includes(file));

  test.each(captures)('%s gets its recorded origins, with the clock and without', async (file) => {
    const [rows, lines] = [await verify(path(file), host), recorded(boot, file)];
    expect(verdicts(rows)).toEqual(origins(lines));
    expect(rows.map((row) => row.lag_ns)).toEqual(lines.map((line) => line.clock_lag_ns));
    expect(rows.filter(({ verdict, reason }) => /isn|cookie/.test(verdict) && reason)).toEqual([]);
    expect(verdicts(await verify(path(file), { ...host, clock: undefined }))).toEqual(
      origins(lines),
    );
  });

  test.each(someShifts(among('tcp.pcap', 'cookies.pcap', 'dccp.pcap')))(
    '%s passes on a clock that is an hour off and drifts',
    async (file) => {
      const moved = scratch(
        retimed(path(file), (time) => time + HOUR + (time - host.clock.realtimeNs) / 3000n),
      );
      expect(verdicts(await verify(moved, host))).toEqual(origins(recorded(boot, file)));
    },
  );

  test.each(someNames(captures))('%s passes under the name that uname -r gave', async (file) => {
    // A patched kernel's uname does not show its patches.
    const named = boot.startsWith('v7') ? host : { ...host, kernel: host.release.split(' ')[0] };
    const rows = await verify(path(file), named);
    expect(verdicts(rows)).toEqual(origins(recorded(boot, file)));
    expect(rows.filter(({ verdict, reason }) => /isn|cookie/.test(verdict) && reason)).toEqual([]);
  });

  test.each(someOffsets(['cookies.pcap']))(
    'a stated offset is used as it stands, in %s',
    async (file) => {
      const moved = scratch(retimed(path(file), (time) => time - HOUR));
      expect(verdicts(await verify(moved, host, { clockOffset: '-1h' }))).toEqual(
        origins(recorded(boot, file)),
      );
      expect(new Set(verdicts(await verify(moved, host, { clockOffset: '0s' })))).toEqual(
        new Set(['mismatch']),
      );
    },
  );

  const ipv6Secret = host.secrets.syncookie6_secret ? 'syncookie6_secret' : 'syncookie_secret';

  test.each(
    someBits([
      ['net_secret', 0],
      ['syncookie_secret', 0],
      ['syncookie_secret', 0.5],
      [ipv6Secret, 0],
      [ipv6Secret, 0.5],
    ]),
  )('one wrong bit in %s, %d of the way in, fails all that depends on it', async (name, where) => {
    const secret = Buffer.from(host.secrets[name], 'hex');
    secret[where * secret.length] ^= 1;
    const depends = (line) =>
      name === 'net_secret'
        ? line.origin === 'isn'
        : line.origin === 'cookie' &&
          name === (line.src.includes(':') ? ipv6Secret : 'syncookie_secret');
    const expected = recorded(boot, 'cookies.pcap').map((line) =>
      depends(line) ? 'mismatch' : line.origin,
    );
    // With no clock, a wrong cookie secret makes verify search years of counters.
    for (const clock of [host.clock, ...someSearches([undefined])]) {
      expect(
        verdicts(
          await verify(path('cookies.pcap'), {
            ...host,
            clock,
            secrets: { ...host.secrets, [name]: secret },
          }),
        ),
      ).toEqual(expected);
    }
  });

  test.each(among('cookies.pcap', 'overflow.pcap', 'expiry.pcap'))(
    'the ACKs in %s are judged as the kernel judged them',
    async (file) => {
      const acks = (await verify(path(file), host, { acks: true })).filter(
        ({ kind }) => kind === 'ack',
      );
      const answered = recorded(boot, file)
        .filter((line) => line.ack_frame)
        .sort((a, b) => a.ack_frame - b.ack_frame);
      expect(acks.map(({ frame, verdict }) => [frame, verdict])).toEqual(
        answered.map((line) => [line.ack_frame, line.ack_accepted ? 'accepted' : 'refused']),
      );
    },
  );
});

describe.each(LIFECYCLES)('%s', async (boot) => {
  const path = (file) => fixture('lifecycle', boot, file);
  const host = await readHostFile(path('host.json'));
  const lines = readLines(path('expected.jsonl'));

  test.each([...new Set(lines.map(({ file }) => file))])(
    '%s gets its recorded origins',
    async (file) => {
      const own = lines.filter((line) => line.file === file);
      // The link delays a segment by up to 20 ms before it is stamped.
      const rows = await verify(path(file), host, { tolerance: '30ms', exact: true });
      expect(verdicts(rows)).toEqual(origins(own));
      own.forEach(({ origin, fin_frame, first_frame }, i) => {
        if (/time-wait|simultaneous/.test(origin))
          expect(rows[i].reason).toMatch(new RegExp(`frame ${fin_frame ?? first_frame}$`));
      });
    },
  );
});

describe('a takeover of TIME-WAIT', async () => {
  const path = (file) => fixture('lifecycle/6.12.122-x86_64', file);
  const host = await readHostFile(path('host.json'));
  const capture = readFileSync(path('tw-syn-higher-seq.pcap'));
  const offsets = recordOffsets(capture);
  const seqAt = (frame) => offsets[frame - 1] + 16 + 14 + 20 + 4;
  const last = async (bytes, options = host) => (await verify(scratch(bytes), options)).at(-1);

  test('is a mismatch if it is one off, or on a kernel that makes none', async () => {
    const [changed, seq] = [Buffer.from(capture), capture.readUInt32BE(seqAt(8))];
    changed.writeUInt32BE(seq - 1, seqAt(8));
    expect(await last(changed)).toMatchObject({ verdict: 'mismatch', expected: seq });
    expect(await last(capture, { ...host, kernel: '6.1.176' })).toMatchObject({
      verdict: 'mismatch',
      reason: expect.stringContaining('time-wait-isn=continued'),
    });
  });

  test('is unchecked without the old FIN', async () => {
    const filtered = Buffer.concat([capture.subarray(0, offsets[2]), capture.subarray(offsets[6])]);
    expect(await last(filtered)).toMatchObject({
      verdict: 'unchecked',
      reason: expect.stringContaining('old FIN'),
    });
  });
});

describe('reasons', async () => {
  const path = (file) => fixture('boots/4.11-x86_64', file);
  const host = await readHostFile(path('host.json'));
  const reasons = async (...args) => (await verify(...args)).map(({ reason }) => reason).join('\n');

  test('for a refused ACK', async () => {
    expect(await reasons(path('expiry.pcap'), host, { acks: true })).toMatch(
      /off by \+1 but it still decodes: to MSS 1440[^]*off by \+4[^]*expired/,
    );
    expect(
      await reasons(path('cookies.pcap'), { ...host, sysctl: { tcp_sack: 0 } }, { acks: true }),
    ).toMatch('tcp_sack=0 refuses');
  });

  test('a wrong TS offset is remarked on, and leaves the verdict alone', async () => {
    const rows = await verify(path('tcp.pcap'), {
      ...host,
      secrets: { ...host.secrets, ts_secret: '01'.repeat(16) },
    });
    expect(
      rows.filter(({ verdict, reason }) => verdict === 'isn' && /TSval/.test(reason)),
    ).toHaveLength(72);
  });

  test('a missing secret leaves its packets unchecked, with one warning', () => {
    const file = JSON.parse(readFileSync(path('host.json'), 'utf8'));
    delete file.secrets.syncookie6_secret;
    const { status, stderr } = secseq([
      'verify',
      [path('cookies.pcap'), '--host', scratch(JSON.stringify(file))],
    ]);
    expect([status, stderr.match(/syncookie6_secret/g).length]).toEqual([0, 1]);
    expect(stderr).toMatch(
      '36 had the right ISN, 18 had the right cookie, 18 were left unchecked and 0 mismatched',
    );
  });

  test('checking nothing is a failure', () => {
    expect(
      secseq(['verify --addr 10.0.0.0/8', [path('tcp.pcap'), '--host', path('host.json')]]),
    ).toMatchObject({ status: 1, stderr: expect.stringMatching('nothing could be checked') });
  });
});

describe('the usual mistakes are named', () => {
  const right = { kernel: 'v7', seed: 'test' };
  const { secrets, clock } = new Host(right).model.config;
  const swap16 = (port) => ((port & 255) << 8) | (port >> 8);
  const swapped = ({ src, sport, dst, dport }) => ({
    src: dst,
    sport: dport,
    dst: src,
    dport: sport,
  });

  const STACKS = [
    ['ends swapped', { bend: swapped }],
    [
      'ports in host order',
      { bend: (c) => ({ ...c, sport: swap16(c.sport), dport: swap16(c.dport) }) },
    ],
    [
      'key words byte-swapped (64-bit',
      {
        host: {
          clock,
          secrets: Object.fromEntries([...secrets].map(([name, key]) => [name, swapWords(key, 8)])),
        },
      },
    ],
    ['another byte order', { host: { arch: 'mips' } }],
    ['another profile (v5 or v6)', { host: { kernel: 'v6' }, only: 'isn' }],
    ["the client's ISN left out", { omitsIsn: true, only: 'cookie' }],
    ['another HZ (1000)', { host: { hz: 1000, clock }, only: 'cookie' }],
    ['a good cookie for another minute', { host: { hz: 100 }, only: 'cookie' }],
  ];

  test.each(
    STACKS.flatMap(([name, stack]) =>
      (stack.only ? [stack.only] : ['isn', 'cookie']).map((kind) => [name, kind, stack]),
    ),
  )('%s, in an %s', (name, kind, { host, bend = (c) => c, omitsIsn }) => {
    const faulty = new Host({ ...right, ...host });
    const segments = range(6).map((i) => {
      const syn = { src: '192.0.2.1', sport: 40000 + i, dst: '198.51.100.7', dport: 443 };
      const [ns, clientIsn] = [i * 1e6, 1e6 * (i + 1)];
      const time = DEFAULT_TIME_NS + BigInt(ns);
      const seq =
        kind === 'isn'
          ? faulty.tcpSequence(bend(swapped(syn)), { time }).isn
          : faulty.makeCookie(bend(syn), { clientIsn: omitsIsn ? 0 : clientIsn, time }).cookie;
      return { ...swapped(syn), ns, flags: 0x12, seq, ack: clientIsn + 1 };
    });
    const { status, stdout, stderr } = secseq([
      'verify --seed test',
      [scratch(captureOf(DEFAULT_TIME_NS, segments))],
    ]);
    expect(status).toBe(1);
    expect(stderr).toContain(`likely cause: ${name}`);
    expect(stdout).toContain(name);
  });
});

describe('an ACK whose options a sysctl refuses', () => {
  const capture = fixture('boots', '6.1-x86_64', 'cookies.pcap');
  const acks = async (path) => {
    const host = {
      ...(await readHostFile(fixture('boots', '6.1-x86_64', 'host.json'))),
      sysctl: { tcp_sack: 0 },
    };
    return verdicts(
      (await verify(path, host, { acks: true })).filter(({ kind }) => kind === 'ack'),
    );
  };

  test.skipIf(!tools.tcpdump)("is refused in tcpdump's text too", async () => {
    const fromText = await acks(
      scratch(runTool('tcpdump', ['-nn', '-tt', '-S', '-vv', '-r', capture])),
    );
    expect(fromText).toContain('refused');
    expect(fromText).toEqual(await acks(capture));
  });

  test.skipIf(!tools.tshark)('is unchecked in a table with no TSecr', async () => {
    const fields =
      'frame.time_epoch ip.src ipv6.src tcp.srcport ip.dst ipv6.dst tcp.dstport tcp.flags tcp.seq_raw tcp.ack_raw';
    const table = runTool('tshark', [
      '-r',
      capture,
      '-Tfields',
      '-Eheader=y',
      ...fields.split(' ').map((field) => `-e${field}`),
    ]);
    expect(new Set(await acks(scratch(table)))).toEqual(new Set(['unchecked']));
  });
});
