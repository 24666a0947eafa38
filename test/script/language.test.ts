// What a script may say, and what becomes of all else.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Host, SecseqError, runScript } from '../../src/index.js';
import { ROOT } from '../support/files.js';
import { SOCKET, runOn, server } from '../support/scripts.js';

const run = (text, options = {}) => runOn('6.12.122', text, options);
const LISTENER = `${SOCKET}+0 bind(3, ..., ...) = 0\n+0 listen(3, 8) = 0\n`;
/** Its next line is the fifth. The SYN-ACK is repeated after 1 s and 3 s, and a little. */
const SYN_RECEIVED = `${LISTENER}+0 < S 0:0(0) win 1000 <mss 1000>\n`;
const SYN_ACK = '> S. 0:0(0) ack 1 <...>\n';

describe('times', () => {
  test.each([
    ['1', 'passed'],
    ['+1.0', 'passed'],
    ['*', 'passed'],
    ['0.5~1.5', 'passed'],
    ['+.5 ~ +1.5', 'passed'],
    ['0.8', 'failed'],
    ['+1.3', 'failed'],
    ['0.2~0.7', 'failed'],
    ['+1.5~+2', 'failed'],
  ])('a repeat after a second, expected at %s: %s', (time, result) => {
    expect(run(`${SYN_RECEIVED}+0 ${SYN_ACK}${time} ${SYN_ACK}`).result).toBe(result);
  });

  test('the tolerance is 4 ms, unless the script sets it, unless the caller does', () => {
    const lateBy = (seconds) => `${SYN_RECEIVED}+${seconds} ${SYN_ACK}`;
    const lenient = `--tolerance_usecs=6000\n${lateBy(0.005)}`;
    const runs = [
      run(lateBy(0.004)),
      run(lateBy(0.005)),
      run(lenient),
      run(lenient, { toleranceUsecs: 10 }),
    ];
    expect(runs.map(({ result }) => result)).toEqual(['passed', 'failed', 'passed', 'failed']);
  });

  test('TS val is checked only if the script says how fast it counts', () => {
    const script = (val) => `${LISTENER}+0 < S 0:0(0) win 1000 <mss 1000,nop,nop,TS val 7 ecr 0>
      +0 > S. 0:0(0) ack 1 <mss 1460,nop,nop,TS val 100 ecr 7>
      +1 > S. 0:0(0) ack 1 <mss 1460,nop,nop,TS val ${val} ecr 7>`;
    const tick = '--tcp_ts_tick_usecs=1000\n';
    const results = [script(101), tick + script(1100), tick + script(101)].map(
      (text) => run(text).result,
    );
    expect(results).toEqual(['passed', 'passed', 'failed']);
  });

  test.each([
    ['+0 accept(3, ..., ...) = 4', expect.stringMatching(/does not return; it blocks, so give/)],
    ['+0...1 accept(3, ..., ...) = 4', 'accept(3, ..., ...) does not return'],
    ['* > . 1:1(0) ack 1', 'no segment'],
    ['+0 read(9, ..., 1) = 0', 'read(9, ..., 1) = -1 EBADF'],
  ])('%s fails, and does not hang', (line, got) => {
    expect(run(LISTENER + line)).toMatchObject({ result: 'failed', line: 4, got });
  });

  test('a line whose time has gone by fails', () => {
    expect(run(`${LISTENER}2 listen(3, 1) = 0\n1 close(3) = 0`)).toMatchObject({
      result: 'failed',
      line: 5,
    });
  });
});

describe('names and conditions', () => {
  const script = `${SYN_RECEIVED}#ifdef SMALL
    +0 > S. 0:0(0) ack 1 <mss 536>
    #else
    #ifndef Linux
    this is never read
    #endif
    +0 > S. 0:0(0) ack 1 <mss MSS> // MSS stays in a comment.
    #endif`;

  test('they choose lines and stand for values, and lines keep their numbers', () => {
    expect(run(script, { defines: { MSS: 1460 } }).result).toBe('passed');
    expect(run(script, { defines: { MSS: 1 } })).toMatchObject({ result: 'failed', line: 11 });
    expect(run(script, { defines: { SMALL: 1 } })).toMatchObject({ result: 'failed', line: 6 });
  });

  test("a script's own definition yields to the caller's", () => {
    const own = `--define=MSS=1460\n${script}`;
    expect([run(own).result, run(own, { defines: { MSS: 1 } }).result]).toEqual([
      'passed',
      'failed',
    ]);
  });

  test.each(['#elif Linux', '#esle'])(
    '%s is never skipped with the lines above it',
    (directive) => {
      const text = `${SOCKET}#ifdef FreeBSD\n#include "other"\n${directive}\n+0 close(9) = 0\n#endif`;
      expect(run(text)).toMatchObject({ result: 'unsupported', line: 4 });
    },
  );

  test("a column is that of the user's text", () => {
    expect(() => run('0 close(FD) ? 0', { defines: { FD: 123456 } })).toThrow('line 1, column 13:');
  });

  test('TFO_COOKIE, if nobody defines it, is the valid cookie, and a note says so', () => {
    const text = `\`sysctl -q net.ipv4.tcp_fastopen=0x402\`\n${LISTENER}
      +0 < S 0:9(9) win 1000 <FO TFO_COOKIE,nop,nop>
      +0 > S. 0:0(0) ack 10 <...>`;
    expect(run(text)).toMatchObject({
      result: 'passed',
      notes: [expect.stringContaining('TFO_COOKIE')],
    });
    expect(run(text, { defines: { TFO_COOKIE: '0011223344556677' } }).result).toBe('failed');
  });
});

test('ports name several connections at once', () => {
  const text = `${LISTENER}+0 < 5001>8080 S 100:100(0) win 1000
    +0 < 5002>8080 S 200:200(0) win 1000
    +0 > 8080>5002 S. 0:0(0) ack 201 <...>
    +0 > 8080>5001 S. 0:0(0) ack 101 <...>
    +0 < 5002>8080 . 1:1(0) ack 1 win 1000
    +0 accept(3, ..., ...) = 4`;
  expect(run(text).result).toBe('passed');
});

describe('backticks', () => {
  const mssOnly = `${LISTENER}+0 < S 0:0(0) win 1000 <mss 1000,nop,nop,sackOK>\n+0 > S. 0:0(0) ack 1 <mss 1460>`;
  const files = {
    'off.sh': '#!/bin/sh\r\nsysctl -q net.ipv4.tcp_sack=$((3 - 3)) # No SACK.\r\n',
    'outer.sh': '. ./off.sh',
    'loop.sh': 'sh loop.sh',
    'bad.sh': 'true\nrm -r /\n',
  };
  const readFile = (path) => files[path.replace('./', '')];

  test.each([
    'sysctl -qw net.ipv4.tcp_sack=0',
    '/sbin/sysctl -q net/ipv4/tcp_sack="0" > /dev/null 2>&1',
    'true && sysctl -q \\\n net.ipv4.tcp_sack=0; tc qdisc add dev tun0 root pfifo',
    'echo 0 > /proc/sys/net/ipv4/tcp_sack',
    '../common/set_sysctls.py /proc/sys/net/ipv4/tcp_sack=0',
    './off.sh',
    'source outer.sh',
  ])('%j sets the sysctl', (command) => {
    expect(run(`\`${command}\`\n${mssOnly}`, { readFile }).result).toBe('passed');
  });

  test.each([
    'true',
    'set_sysctls.py /proc/sys/net/ipv4/tcp_sack=0; /tmp/sysctl_restore_${PPID}.sh',
  ])('%j leaves it as it was', (command) => {
    expect(run(`\`${command}\`\n${mssOnly}`).result).toBe('failed');
  });

  test('sysctls that are not modelled share one note', () => {
    const { result, notes } = run(
      `\`sysctl net.ipv4.tcp_frto=0 vm.swappiness=1\`\n${SOCKET}+0 \`sysctl net.ipv4.tcp_fack=0\``,
    );
    expect([result, notes]).toEqual([
      'passed',
      [expect.stringMatching(/: tcp_frto, vm.swappiness, tcp_fack$/)],
    ]);
  });

  test.each([
    ['touch made', 'a shell'],
    ['true; touch made', 'a shell'],
    ['sysctl net.ipv4.tcp_sack=$(touch made)', 'a shell'],
    ['sysctl net.ipv4.tcp_sack=0 > made', 'a shell'],
    ['sysctl net.ipv4.tcp_sack=0 | tee made', 'a shell'],
    ['sysctl -a', 'a shell'],
    ['bad.sh', 'for line 2 of bad.sh'],
    ['absent.sh', 'the file absent.sh'],
    ['sysctl net.ipv4.tcp_sack=0 "', 'a shell'],
  ])('%j is unsupported wherever it stands', (command, needs) => {
    const places = [
      `\`\n${command}\`\n${SOCKET}`,
      `${SOCKET}+0 \`${command}\``,
      `${SOCKET}\`${command}\``,
    ];
    for (const text of places)
      expect(run(text, { readFile })).toMatchObject({
        result: 'unsupported',
        line: 2,
        got: expect.stringContaining(needs),
      });
  });

  test('a file that reads itself meets the limit', () => {
    expect(() => run(`\`loop.sh\`\n${SOCKET}`, { readFile })).toThrow(/^line 1, .*over 16 deep/);
  });
});

describe('assertions', () => {
  // Python 3 gives these results.
  test.each([
    ['1 + 2 * 3 == 7', true],
    ['1 | 2 == 3', true],
    ['6 & 3 == 2 and 1 << 4 == 16', true],
    ['1 < 3 < 2', false],
    ['3 > 2 > 1', true],
    ['-7 // 2 == -4 and -7 % 2 == 1 and 7 / 2 == 3.5', true],
    ['not 1 == 2', true],
    ['0 or not 1', false],
    ['~0 == -1 and 0x10 ^ 1 == 17', true],
    ['False, "a; message # with marks"', false],
    ['tcpi_state == \\\n TCP_ESTABLISHED', true],
  ])('assert %s is %s', (expression, holds) => {
    expect(run(`${server()}+0 %{ assert ${expression} }%`).result).toBe(
      holds ? 'passed' : 'failed',
    );
  });

  test('a failure names its own line, and the values', () => {
    expect(
      run(`${server()}+0 %{\nassert True # Yes.\nassert tcpi_snd_mss == 9, tcpi_snd_mss\n}%`),
    ).toMatchObject({
      result: 'failed',
      line: 10,
      expected: 'tcpi_snd_mss == 9',
      got: 'tcpi_snd_mss = 1000',
    });
  });
});

test.each([
  ['+0 < icmp unreachable\n  frag_needed mtu 600', 'ICMP'],
  ['+0 > udp (100)', 'UDP'],
  ['+0 < ipv4 192.0.2.9 > 192.168.0.1: gre: . 1:1(0) ack 1 win 9', 'encapsulation'],
  ['+0 < U. 1:2(1) ack 1 win 9 urg 1', 'urgent data'],
  ['+0 < .5 1:1(0) ack 1 win 9', 'Accurate ECN'],
  ['+0 < . 1:1(0) ack 1 win 9 <md5 00ff,nop,nop>', 'MD5'],
  ['+0 > (ttl 64) . 1:1(0) ack 1', 'ttl'],
  ['+0 epoll_create(1) = 5', 'epoll_create'],
  ['+0 toString(1) = 5', 'toString'],
  ['+0 socket(..., SOCK_DGRAM, IPPROTO_UDP) = 5', 'SOCK_DGRAM'],
  ['+0 setsockopt(4, SOL_TCP, TCP_CORK, [1], 4) = 0', 'TCP_CORK'],
  ['+0 setsockopt(4, 6, 3, [1], 4) = 0', 'socket option 3'],
  ['+0 send(4, ..., 1, 0x8000) = 1', 'the flags 0x8000'],
  ['+0 write(4, NULL, 1) = -1 EFAULT (Bad address)', 'a buffer'],
  ['+0 write(4, ..., 1000000) = 1000000', 'send buffer'],
  ['+0 %{ print(1) }%', 'Python'],
  ['+0 %{ assert len("a") }%', 'Python'],
  ['+0 %{ assert True or tcpi_pacing_rate }%', 'tcpi_pacing_rate'],
  ['+0 %{ assert 1 / 0 }%', 'division by zero'],
  ['#include "more.pkt"', '#include'],
  ['#if 0\n#endif', '#if'],
])('%j is unsupported', (line, needs) => {
  const { result, line: number, got } = run(`${server()}${line}\n+0 close(4) = 0`);
  expect([result, number, got]).toEqual(['unsupported', 8, expect.stringContaining(needs)]);
});

test.each(['--strict_segments', '--ip_version=ipv4-mapped-ipv6'])('%s is unsupported', (option) => {
  expect(run(`\n${option}\n${SOCKET}`)).toMatchObject({ result: 'unsupported', line: 2 });
});

describe('what the model can only approximate neither passes nor fails', () => {
  const sent = `${server()}+0 write(4, ..., 4000) = 4000\n+0 > P. 1:4001(4000) ack 1\n`;

  test.each(['* > . 1:1001(1000) ack 1', '* > P. 3001:4001(1000) ack 1'])(
    'after a loss: %s',
    (line) => {
      const sack = '+.1 < . 1:1(0) ack 1 win 65535 <nop,nop,sack 1001:4001>\n';
      expect(run(sent + sack + line)).toMatchObject({
        result: 'unsupported',
        line: 11,
        got: 'needs congestion control, from line 10 on',
      });
    },
  );

  test('the window, once data has come', () => {
    const text = `${server()}+0 < . 1:501(500) ack 1 win 9999\n+0 > . 1:1(0) ack 501 win 63740`;
    expect(run(text)).toMatchObject({ result: 'unsupported', line: 9 });
  });
});

test.each([
  ['+0 < S 0:0(0) win', 'line 2, column 18: expected a number, but the line ends'],
  [
    '+0 listen(3, 1) // Here.\n\n+0 close(3) = 0',
    'line 2, column 16: expected "=", but the line ends',
  ],
  ['# A comment.', 'line 2, column 1: a comment begins with //'],
  ['+100ms close(3) = 0', 'line 2, column 2: a time is in seconds'],
  ['+1...0.2 close(3) = 0', 'line 2, column 1: the call returns before it begins'],
  ['+0 setsockopt(3, SOL_TCP, TCP_NODELAY, 1, 4) = 0', 'line 2, column 1: write this value as [1]'],
  ['+0 < X 0:0(0) win 1', /^line 2, column 6: expected .*TCP flags, but found "X"$/],
  ['+0 < S 0:5(0) win 1', 'line 2, column 8: 0:5(0) does not add up'],
  ['+0 < S 0:0(0) win 70000', 'line 2, column 19: the number 70000 is over the limit of 65535'],
  ['+0 < S 0:0(0)', 'line 2, column 4: an inbound segment needs its window'],
  [
    '+0 < S 0:0(0) win 1 <mss 1,wsale 2>',
    /^line 2, column 28: expected .*"wscale".*found "wsale"$/,
  ],
  ['+0 < S 0:0(0) win 1 <FO COOKIE>', 'line 2, column 25: the cookie COOKIE is neither'],
  [
    `+0 < S 0:0(0) win 1 <${'mss 1,'.repeat(10)}nop>`,
    'line 2, column 1: the options take 41 bytes',
  ],
  ['+0 close(3)', 'line 2, column 12: expected "="'],
  ['+0 close(3, 4) = 0', 'line 2, column 1: close takes 1 argument, not 2'],
  ['* close(3) = 0', 'line 2, column 1: only an outbound segment may have *'],
  ['2~1 > . 1:1(0)', 'line 2, column 1: the range ends before it begins'],
  ['+0 `true', 'line 2, column 4: this backtick is never closed'],
  ['+0 %{ assert 1', 'line 2, column 4: this %{ is never closed'],
  [' /* a', 'line 2, column 2: this comment is never closed'],
  ['#ifdef A', 'line 2, column 1: this #ifdef has no #endif'],
  ['#endif', 'line 2, column 1: this #endif has no #ifdef'],
  ['+0 `sysctl net.ipv4.tcp_sack=yes`', 'line 2, column 1: sysctl tcp_sack "yes" is not'],
  ['+9999999 close(3) = 0', 'line 2, column 1: over the limit of 30 days'],
  [`+0 close(${'['.repeat(9999)}`, 'brackets nest over 16 deep'],
  [`+0 close(${'a='.repeat(9999)}`, 'brackets nest over 16 deep'],
  [`+0 %{ assert ${'('.repeat(9999)} }%`, 'brackets nest over 16 deep'],
  ['#ifdef A\n'.repeat(17), 'line 18, column 1: conditions nest over 16 deep'],
  ['+0 close(3) = 0\n'.repeat(10_000), 'line 10001: over the limit of 10,000 events'],
  [' '.repeat(2 ** 20), 'over the limit of 1 MiB'],
])('error %#', (text, message) => {
  expect(() => run(SOCKET + text)).toThrow(message);
});

test("the manual's scripts pass", () => {
  const page = readFileSync(join(ROOT, 'docs/scripts.md'), 'utf8');
  const results = [...page.matchAll(/```text\n([^]*?)```/g)].map(([, text]) => run(text).result);
  expect(results).toEqual(['passed', 'passed']);
});

test('a script with no events does not pass', () => {
  expect(() => run('// Nothing.\n')).toThrow('checks nothing');
});

test('a script reads the same as Windows saves it', () => {
  expect(run(`\ufeff${server().replaceAll('\n', '\r\n')}+0 close(4) = 1`).line).toBe(8);
});

test('runScript refuses wrong arguments, and leaves its host as it was', () => {
  const host = new Host({ seed: 'a' });
  for (const args of [
    [host, SOCKET],
    [SOCKET],
    [SOCKET, host, { ipversion: 'ipv6' }],
    [SOCKET, host, { mtu: 1 }],
    [SOCKET, host, null],
    [`\`a.sh\`\n${SOCKET}`, host, { readFile: () => Buffer.from('true') }],
  ])
    expect(() => runScript(...args)).toThrow(SecseqError);
  const text = `${SOCKET}+0...1 connect(3, ..., ...) = 0`;
  expect(runScript(text, host).toPcap()).toEqual(runScript(text, host).toPcap());
});
