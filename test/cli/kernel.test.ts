// `secseq kernel`, --behaviour, and what the commands say where they only infer.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Host } from '../../src/index.js';
import { replayFile } from '../../src/node/index.js';
import { rowsOf, secseq } from '../support/cli.js';
import { CAPTURE } from '../support/commands.js';
import { collect, fixture, scratch } from '../support/files.js';
import { oneIn } from '../support/seed.js';

const RHEL_8 = '4.18.0-305.25.1.el8_4.x86_64';

describe('kernel', () => {
  test('gives the rule of each behaviour, where it came from, and how we know', () => {
    const { stdout } = secseq('kernel 5.10.262');
    expect(stdout).toMatch(/^behaviour,rule,since,evidence\n/);
    expect(stdout).toContain('\ntsval-clock,monotonic-ms,4.20,recorded\n');
    expect(stdout).toContain('\nrng,fast-key-erasure,5.10.119,read\n');
    expect(secseq('kernel 6.16').stdout).toContain('\nwindow-scale,10,6.16,inferred\n');
  });

  test('with two releases, lists only what changes', () => {
    expect(secseq('kernel 6.1.190 6.1.191')).toMatchObject({
      stdout:
        'behaviour,rule,since,evidence,was\ntimestamp-offset,second-half,6.1.191,read,ts-secret\nrequest-reset,exact,6.1.191,read,in-window\n',
      stderr: '',
    });
    expect(rowsOf('kernel 6.1.191 6.1.195')).toEqual([]);
  });

  test('with none, lists rules that --behaviour takes', () => {
    const rows = rowsOf('kernel');
    expect(rows.length).toBeGreaterThan(50);
    for (const { behaviour, rule } of rows) {
      const host = new Host({ seed: 's', behaviour: { [behaviour]: rule } });
      expect(host.behaviours).toContainEqual({ behaviour, rule, since: null, evidence: null });
    }
  });
});

describe('doubt', () => {
  const notes = (command) =>
    secseq([command, command.startsWith('dirhash') ? '' : '--seed s'])
      .stderr.split('\n')
      .filter(Boolean);

  test.each([
    [`isn --kernel ${RHEL_8}`, /vendor's backports.*port-search=two-passes/],
    [`cookie make --kernel ${RHEL_8}`, /tsval-clock=monotonic-ms/],
    [`handshake --kernel ${RHEL_8}`, /initial-window=20-segments/],
    [`flood --duration 1s --kernel ${RHEL_8}`, /assumed queue-full=at-backlog \(/],
    [`random --kernel ${RHEL_8}`, /assumed rng=batched \(/],
    ['dirhash é --kernel 5.14.0-427.el9', /assumed char=native \(/],
    [
      'isn --kernel 5.15.0-1019-aws',
      /hides its patch level.*version_signature.*port-search=table-65536/,
    ],
    ['isn --kernel 5.15.0-43-generic', /picked ahead.*port-search=table-256-noisy/],
    ['isn --kernel 5.10.0-47-amd64', /assumed timestamp-offset=ts-secret \(/],
    ['isn --kernel 5.15.230', /only inferred; the model assumed timestamp-offset=ts-secret \(/],
    ['isn --kernel 5.18.0-rc3', /release candidate.*port-hash/],
    ['handshake --kernel 4.14.100', /scheduler's clock/],
    ['handshake --kernel 3.10 --sysctl tcp_syncookies=2', /takes tcp_syncookies=2 as 1/],
    ['isn --kernel 6.8.12-4-pve', /backports.*timestamp-offset/],
    [
      'isn --behaviour port-range=to-61000 --sysctl ip_local_port_range=1-9',
      /overrides the rule for port-range/,
    ],
    ['isn --kernel 7.3', /no DCCP, so dccp_isn is null/],
  ])('%s has one note', (command, message) =>
    expect(notes(command)).toEqual([expect.stringMatching(message)]),
  );

  test.each([
    'isn --kernel 6.1.0-55-amd64',
    'handshake --kernel 6.6.160',
    'isn --kernel 4.14.100',
    `dirhash é --kernel ${RHEL_8}`,
    'dirhash a --kernel 5.14.0-427.el9',
    `replay ${CAPTURE} --fields isn --kernel ${RHEL_8}`,
    `random --rng md5 --kernel ${RHEL_8}`,
    'isn --kernel 5.15.230 --behaviour timestamp-offset=second-half',
    'handshake --kernel 6.16 --sysctl tcp_rmem=4096,131072,6291456',
  ])('%s has none', (command) => expect(notes(command)).toEqual([]));

  test.each(['99.0', '7.4', '5.25'])('%s gets a warning', async (kernel) => {
    expect(notes(`dirhash a --kernel ${kernel}`)).toEqual([
      expect.stringMatching(/warning: kernel/),
    ]);
    expect(secseq(`kernel ${kernel} --strict`).status).toBe(2);
    const [host, warnings] = [new Host({ kernel, seed: 's' }), []];
    await collect(replayFile(CAPTURE, host, { onWarning: (message) => warnings.push(message) }));
    expect(warnings).toEqual([expect.stringContaining(kernel)]);
    expect(new Set(host.behaviours.map(({ evidence }) => evidence))).toEqual(new Set(['inferred']));
  });
});

describe('--behaviour', () => {
  test('changes that behaviour alone, and a host file keeps it', () => {
    const [before, after] = ['6.1.190', '6.1.191'].map((kernel) =>
      rowsOf(`isn --seed s --kernel ${kernel}`),
    );
    const file = scratch();
    secseq(['host --seed s --kernel 6.1.190 --behaviour Timestamp_Offset=second-half -o', [file]]);
    expect(JSON.parse(readFileSync(file, 'utf8')).behaviour).toEqual({
      'timestamp-offset': 'second-half',
    });
    expect(after).not.toEqual(before);
    expect(rowsOf(['isn --host', [file]])).toEqual(after);
  });

  test.each([
    ['clock=jiffies', /unknown behaviour "clock".*tsval-clock/],
    ['tsval-clock=ticks', /unknown rule for tsval-clock "ticks".*jiffies/],
    ['connection-hash=md5', /md5 and port-hash=siphash share net_secret/],
    ['tsval-clock', /NAME=VALUE/],
  ])('%s is refused', (setting, message) =>
    expect(secseq(`isn --seed s --behaviour ${setting}`)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    }),
  );
});

describe('a kernel without DCCP', () => {
  test('cannot simulate it', () =>
    expect(secseq('handshake --proto dccp --kernel 6.16 --seed s')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching('no DCCP'),
    }));

  test.each(['csv', 'jsonl'])('predicts no ISN for it, in %s', (format) => {
    const { stdout, stderr } = secseq(
      `replay fixtures/boots/v7-x86_64/dccp.pcap --kernel 6.16 --seed s --format ${format}`,
    );
    expect(stderr).toMatch('warning: the host has no DCCP');
    expect(stdout.split('\n')[1]).toMatch(/(,,|"isn":null,"ts_offset":null})$/);
  });
});

describe('verify names the rule that fits', () => {
  const verify = (boot, file, flags) =>
    secseq([
      ['verify', fixture('boots', boot, file), '--host', fixture('boots', boot, 'host.json')],
      flags,
    ]);

  test.each([
    ['5.10.262-x86_64', 'tcp.pcap', '--kernel 4.11', 'tsval-clock=monotonic-ms'],
    [
      '5.10.262-x86_64',
      'cookies.pcap',
      '--kernel 4.11',
      'tsval-clock=monotonic-ms --behaviour cookie-timestamp=offset',
    ],
    ['6.1-x86_64', 'tcp.pcap', '--kernel 6.1.191', 'timestamp-offset=ts-secret'],
    ['7.3.8-x86_64', 'tcp.pcap', '--kernel 6.19.6', 'timestamp-offset=second-half'],
    ['6.12.95-s390x', 'tcp.pcap', '--kernel 6.12.93', 'timestamp-offset=second-half'],
    ['4.10-x86_64', 'tcp.pcap', '--kernel 4.9', 'timestamp-offset=high-half'],
    [
      '4.10-x86_64',
      'cookies.pcap',
      '--behaviour cookie-counter=wall-clock',
      'cookie-counter=jiffies-64',
    ],
    ['4.10-x86_64', 'cookies.pcap', '--behaviour cookie-mss-table=eight', 'cookie-mss-table=four'],
    ['4.10-x86_64', 'cookies.pcap', '--behaviour cookie-secret=shared', 'cookie-secret=per-family'],
    ['v7-mips', 'tcp.pcap', '--kernel v6', 'connection-hash=siphash'],
  ])('%s %s with %s', (boot, file, wrong, rules) => {
    expect(verify(boot, file, wrong).stderr).toMatch(
      new RegExp(`--behaviour ${rules}\\)?; it fits`),
    );
    expect(verify(boot, file, `${wrong} --behaviour ${rules}`)).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/ 0 mismatched\n$/),
    });
  });

  test('a route that asks for microseconds', () => {
    const pcap = scratch();
    secseq([
      'handshake --seed s --kernel 6.7 --behaviour tsval-microseconds=always --pcap',
      [pcap],
    ]);
    expect(secseq(['verify --seed s --kernel 6.7 --addr 192.0.2.1', [pcap]]).stdout).toContain(
      'would match with --behaviour tsval-microseconds=always',
    );
  });

  test("the scheduler's clock may be seconds off the monotonic one, and no other may", () => {
    const boot = '5.10.262-x86_64';
    const file = JSON.parse(readFileSync(fixture('boots', boot, 'host.json'), 'utf8'));
    const skewed = (seconds, kernel) => {
      const monotonic_ns = String(BigInt(file.clock.monotonic_ns) + BigInt(seconds * 1e9));
      const host = scratch(
        JSON.stringify({ ...file, kernel, clock: { ...file.clock, monotonic_ns } }),
      );
      return /72 packets with a good sequence number got a remark/.test(
        secseq([['verify', fixture('boots', boot, 'tcp.pcap'), '--host', host]]).stderr,
      );
    };
    expect([skewed(2, '4.19'), skewed(2, '4.20'), skewed(20, '4.19')]).toEqual([false, true, true]);
  });
});

test.each(oneIn(3)(['3.10', '3.13', '4.4', '4.10.14', '4.14', '5.12', '7.3']))(
  'what %s simulates passes verify, with its clock and without',
  (kernel) => {
    const [pcap, hosts] = [scratch(), scratch()];
    secseq([
      `handshake --seed s --kernel ${kernel} --arch i386 --from 2001:db8::1 --count 8 --sysctl tcp_syncookies=2 --behaviour cookies-always=present`,
      ['--pcap', pcap, '--save-hosts', hosts],
    ]);
    const server = JSON.parse(readFileSync(`${hosts}/server.json`, 'utf8'));
    for (const clock of [server.clock, undefined]) {
      const { stderr } = secseq([
        ['verify', pcap, '--host', scratch(JSON.stringify({ ...server, clock }))],
      ]);
      expect(stderr).toMatch(/ 8 had the right cookie and 0 mismatched\n$/);
    }
  },
);

test.each(['isn', 'port', 'cookie', 'random'])(
  'the %s lesson runs on the oldest and newest rules',
  (topic) =>
    expect(
      secseq(`explain ${topic} --seed s --kernel 3.10,3.13,4.2,4.9.320,5.10.119,5.12,7.3`),
    ).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('7.3'),
    }),
);
