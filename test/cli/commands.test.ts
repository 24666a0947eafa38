import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Host } from '../../src/index.js';
import { KERNEL_NAMES } from '../../src/kernel/histories/kernel-names.js';
import { bytesOf, pcapOf } from '../support/captures.js';
import { rowsOf, secseq } from '../support/cli.js';
import { CAPTURE, HOST, QUICK_RUNS } from '../support/commands.js';
import { ROOT, fixture, pick, readLines, scratch } from '../support/files.js';
import { oneIn } from '../support/seed.js';

const ENDS = '192.0.2.1:40000 198.51.100.7:443';

describe('bad input gets one line, exit 2 and no file', () => {
  test.each([
    ['replay nowhere.pcap', /nowhere.pcap: .*no such file/],
    ['replay src', /directory/],
    ['replay fixtures/awkward/port-70000.csv', /line 3: port "70000"/],
    [`replay ${CAPTURE} --fields isn,nope`, /unknown field "nope".*ts_offset/],
    ['replay fixtures/awkward/cut-mid-packet.pcap --strict', /cut short/],
    ['isn 192.0.2.1:70000', /70000.*65535/],
    ['isn 192.0.2.1:1 [2001:db8::1]:2', /different address families/],
    ['isn --kernel 3.2', /unknown kernel "3.2".*v7/],
    ['isn --sysctl tcp_magic=1', /unknown sysctl.*tcp_syncookies/],
    ['isn --config ARCH_RANDOM=maybe', /y, n/],
    ['isn --secret net_secret=abcd', /16 bytes/],
    [`isn --host ${HOST} --kernel 4.10`, /64 bytes/],
    ['isn --nope', /unknown option/],
    ['cookie check', /--cookie N/],
    ['cookie make --counter 1 --time 5s', /cannot be used with/],
    ['handshake --loss 1.5', /probability/],
    ['handshake --rtt -1ms', /negative/],
    ['handshake --count 40000000', /limit of 10\^8/],
    ['flood --rate 100000000 --duration 10s', /limit of 10\^8/],
    ['random --rounds 10', /8, 12 or 20/],
    ['random --kernel v7,v6', /one kernel/],
    ['hash siphash x --key 0001', /16 bytes/],
    ['hash siphash --hex 0g', /not hex/],
    [`dirhash ${'x'.repeat(256)}`, /255 bytes/],
    [`host --secret net_secret=${'0'.repeat(32)}`, /all zeros/],
    ['frobnicate', /unknown command.*replay/],
  ])('%s', (command, message) => {
    const folder = scratch();
    mkdirSync(folder);
    const { status, stderr } = secseq([`${command} --seed s`, ['-o', join(folder, 'out')]]);
    expect([status, stderr.trimEnd().split('\n'), readdirSync(folder)]).toEqual([
      2,
      [expect.stringMatching(message)],
      [],
    ]);
  });
});

test.each([
  [
    'a capture record',
    'replay',
    () => Buffer.concat([pcapOf(1, []), bytesOf('00000000 00000000 01000001 01000001')]),
    /16 MiB/,
  ],
  ['a line', 'replay', () => 'x'.repeat(2 ** 25), /1 MiB/],
  ['a host file', 'isn --host', () => ' '.repeat(2 ** 25), /8 MiB/],
])('the limit on %s holds in a small heap', (_name, command, contents, message) => {
  const env = { ...process.env, NODE_OPTIONS: '--max-old-space-size=128' };
  expect(secseq([command, [scratch(contents())]], { env })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});

test('--help groups every command by its use', () => {
  const groups = secseq('--help').stdout.split('\n\n').slice(3);
  const names = groups.map((group) => group.match(/(?<=^ {2})\w+/gm));
  expect(names.flat()).toEqual([...Object.keys(QUICK_RUNS), 'help']);
  expect(groups).toContainEqual(expect.stringMatching(/^Simulate.*:\n +handshake /));
});

test('every command has an example in its help', () => {
  for (const name of [...Object.keys(QUICK_RUNS), 'cookie make', 'cookie check'])
    expect(secseq(`${name} --help`).stdout).toContain(`Example:\n  secseq ${name}`);
});

test('a pipe reads like a file', () => {
  expect(secseq('replay - --seed s', { input: readFileSync(join(ROOT, CAPTURE)) }).stdout).toBe(
    secseq(`replay ${CAPTURE} --seed s`).stdout,
  );
});

test('a drawn seed is printed, and repeats the run', () => {
  const { stdout, stderr } = secseq('isn');
  expect(secseq(`isn ${/simulated.*(--seed \w+)/.exec(stderr)[1]}`).stdout).toBe(stdout);
});

test.each(oneIn(3)(KERNEL_NAMES))(
  'on %s a seed and the host file made from it agree, in every command and in the library',
  (kernel) => {
    const file = scratch();
    secseq([`host --kernel ${kernel} --arch s390x --seed s -o`, [file]]);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    const [row] = rowsOf([`isn ${ENDS} --host`, [file]]);
    const host = new Host({ kernel, arch: 's390x', seed: 's' });
    expect({ isn: row.tcp_isn, tsOffset: row.ts_offset, port: row.port }).toEqual({
      ...host.tcpSequence(row),
      port: host.takePort(row),
    });
    expect(
      rowsOf(`handshake --from 192.0.2.1:40000 --kernel ${kernel} --arch s390x --seed s`)[0].seq,
    ).toBe(row.tcp_isn);
  },
);

test('isn and cookie give the values of the original C', () => {
  const flagsOf = ({ kernel, arch, hz, secrets, src, sport, dst, dport }) =>
    `[${src}]:${sport} [${dst}]:${dport} --kernel ${kernel} --arch ${arch} --hz ${hz} ${Object.entries(
      secrets,
    )
      .map((pair) => `--secret ${pair.join('=')}`)
      .join(' ')}`;
  const seq = readLines(fixture('vectors/secure-seq.jsonl')).find(
    ({ kernel, arch, tcp_timestamps }) =>
      kernel === '4.11' && arch === 'mips' && tcp_timestamps === 1,
  );
  expect(rowsOf(`isn ${flagsOf(seq)} --time ${seq.time_ns}ns`)).toMatchObject([
    {
      ...pick(seq, ['tcp_isn', 'ts_offset']),
      dccp_isn: Number(seq.dccp_isn),
      port_offset: String(seq.port_offset),
      port: null,
    },
  ]);

  const line = readLines(fixture('vectors/syncookies.jsonl')).at(-1);
  expect(
    rowsOf(
      `cookie make ${flagsOf(line)} --client-isn ${line.client_isn} --mss ${line.mss_in} --jiffies ${line.jiffies}`,
    ),
  ).toMatchObject([pick(line, ['cookie', 'mss'])]);
  for (const { cookie, jiffies, mss } of line.checks.slice(0, 4)) {
    expect(
      secseq(
        `cookie check ${flagsOf(line)} --ack ${cookie + 1} --seq ${line.client_isn + 1} --jiffies ${jiffies}`,
      ).status,
    ).toBe(mss === 0 ? 1 : 0);
  }
});

test('a missing secret gives null fields and one warning', () => {
  const { status, stdout, stderr } = secseq(`replay ${CAPTURE} --kernel 4.11 --host ${HOST}`);
  expect([status, stdout.split('\n')[1], stderr]).toEqual([
    0,
    expect.stringMatching(/,\d+,\d+,$/),
    expect.stringMatching(/^[^\n]*ts_secret[^\n]*\n$/),
  ]);
});

test('hash gives the published SipHash vector from text, hex, a file and a pipe', () => {
  const bytes = Buffer.from('000102030405060708090a0b0c0d0e', 'hex');
  const expected = [{ value: 'a129ca6149be45e5', bytes: 'e545be4961ca29a1' }];
  expect(rowsOf(`hash siphash --hex ${bytes.toString('hex')}`)).toEqual(expected);
  expect(rowsOf(['hash siphash --file', [scratch(bytes)]])).toEqual(expected);
  expect(rowsOf('hash siphash', { input: bytes })).toEqual(expected);
  expect(rowsOf('hash jhash é')).toEqual(
    rowsOf('hash jhash', { input: Buffer.from('c3a9', 'hex') }),
  );
  expect(rowsOf('hash siphash 0123456789abc --trace --arch mips --offset 3')).toMatchObject([
    { routine: 'unaligned', loads: '8+4+1' },
  ]);
});

describe("a guest's secrets as gdb printed them, and QEMU's capture of it", () => {
  const dump = readFileSync(fixture('guest/dump.txt'), 'utf8');
  const words = (name) =>
    dump
      .split('\n')
      .filter((line) => new RegExp(`<${name}[+>]`).test(line))
      .join('\n');

  test('verify is clean', () => {
    const file = scratch();
    const secrets = ['net_secret', 'ts_secret', 'syncookie_secret', 'syncookie6_secret'].flatMap(
      (name) => ['--secret', `${name}=${words(name)}`],
    );
    const write = () =>
      secseq([
        `host --kernel 6.1.176 --clock ${/clock (.*)/.exec(dump)[1]}`,
        [...secrets, '-o', file],
      ]).status;
    expect([write(), write(), existsSync(file)]).toEqual([0, 2, true]);
    expect(secseq(['verify fixtures/guest/guest.pcap --acks --host', [file]])).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(
        /adopted a clock offset[^]*30 had the right ISN, 10 had the right cookie, 10 returned a cookie that Linux accepts and 0 mismatched\n$/,
      ),
    });
  });

  test('words pasted as plain hex are diagnosed', () => {
    const pasted = words('net_secret').split(':')[1].replace(/\s|0x/g, '');
    expect(
      secseq(`verify fixtures/guest/guest.pcap --kernel 6.1 --secret net_secret=${pasted}`).stderr,
    ).toMatch('likely cause: key words byte-swapped (64-bit words)');
  });
});

test('bench labels each figure as measured, modelled or quoted', () => {
  const row = rowsOf('bench --each 1ms').find(({ comparison }) =>
    comparison.startsWith('get_random'),
  );
  expect(row).toMatchObject({
    measured_ratio: expect.any(Number),
    modelled_ratio: expect.any(Number),
    quoted_ratio: 3.97,
    quoted_from: 'Donenfeld',
  });
});

test('the example runs under ts-node', () => {
  const output = execFileSync(
    process.execPath,
    ['--import', './scripts/ts-node.js', 'examples/lost-bytes.ts'],
    { cwd: ROOT },
  );
  expect(String(output)).toContain('The server read "dogs allowed", and took the MSS to be 536.');
});

test('a listener with cookies off accepts none', () => {
  const [{ cookie }] = rowsOf('cookie make --seed s');
  const check = (mode) =>
    rowsOf(`cookie check --seed s --cookie ${cookie} --sysctl tcp_syncookies=${mode}`)[0];
  expect(check(1)).toMatchObject({ accepted: true });
  expect(check(0)).toMatchObject({ accepted: false, reason: 'tcp_syncookies=0' });
});

test('a cookie from before the boot gets a warning', () => {
  expect(secseq('cookie make --seed s --time 2016-12-31T23:59:29Z').stderr).toMatch(
    'before this host booted',
  );
  expect(secseq('cookie make --seed s --time 2016-12-31T23:59:31Z').stderr).toBe('');
});

test.each(['dirhash', 'hash siphash'])(
  '%s refuses an argument whose bytes were lost',
  (command) => {
    expect(secseq(`${command} a\ufffd`)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching('--hex'),
    });
  },
);
