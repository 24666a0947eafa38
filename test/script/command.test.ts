// `secseq run`: its rows, exit status, ladder and capture.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { secseq } from '../support/cli.js';
import { parseLines, scratch } from '../support/files.js';
import { SOCKET, server } from '../support/scripts.js';
import { runTool, tools } from '../support/tools.js';

function folderWith(files) {
  const folder = scratch();
  mkdirSync(join(folder, 'below'), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

test('a folder and a list of kernels give a row for each script and kernel', () => {
  const folder = folderWith({
    'a.pkt': `${SOCKET}+0 oops`,
    'below/b.pkt': `\`../settings.sh\`\n${SOCKET}+0 getsockopt(3, SOL_TCP, TCP_SYNCNT, [N], [4]) = 0`,
    'settings.sh': 'sysctl -q net.ipv4.tcp_syn_retries=3 net.ipv4.tcp_frto=0',
  });
  const { status, stdout, stderr } = secseq(
    `run ${folder} --kernel 6.1.176,6.12.122 -D N=3 --format jsonl`,
  );
  const rows = parseLines(stdout);
  expect(Object.keys(rows[0])).toEqual(['script', 'kernel', 'result', 'line', 'expected', 'got']);
  expect(
    rows.map(({ script, kernel, result, line }) => [
      script.slice(folder.length),
      kernel,
      result,
      line,
    ]),
  ).toEqual([
    ['/a.pkt', '6.1.176', 'unsupported', 2],
    ['/a.pkt', '6.12.122', 'unsupported', 2],
    ['/below/b.pkt', '6.1.176', 'passed', null],
    ['/below/b.pkt', '6.12.122', 'passed', null],
  ]);
  expect([status, stderr.match(/a\.pkt: line 2, column 8|tcp_frto/g)]).toEqual([
    2,
    ['a.pkt: line 2, column 8', 'tcp_frto'],
  ]);
});

test('a failure makes the status 1, whatever else is unsupported', () => {
  const [failing, unsupported] = [`${SOCKET}+0 close(3) = 1`, `${SOCKET}+0 fork() = 0`].map(
    scratch,
  );
  const statusOf = (...paths) => secseq(['run', ...paths]).status;
  expect([
    statusOf(scratch(SOCKET)),
    statusOf(unsupported),
    statusOf(unsupported, failing, unsupported),
  ]).toEqual([0, 2, 1]);
});

test('a command in backticks is never run', () => {
  const made = scratch();
  const folder = folderWith({
    'a.pkt': `\`touch ${made}\`\n${SOCKET}`,
    'b.pkt': `\`./c.sh\`\n${SOCKET}`,
  });
  writeFileSync(join(folder, 'c.sh'), `#!/bin/sh\ntouch ${made}\n`, { mode: 0o755 });
  const { status, stdout } = secseq(`run ${folder}`);
  expect([status, stdout.match(/,unsupported,1,/g).length, existsSync(made)]).toEqual([
    2,
    2,
    false,
  ]);
});

test("the ladder marks the failing line, and a script's text stays text", () => {
  const input = `${server()}+0 close(4) = 0 (\x1b[2J)\n+0 > R. 1:1(0) ack 1`;
  const { status, stdout } = secseq('run - --format table', { input });
  expect(stdout.match(/^=>.*/gm)).toEqual([expect.stringContaining('line 9: F. 1:1(0) ack 1')]);
  expect([
    status,
    stdout.includes('\x1b'),
    stdout.split('\n').filter(({ length }) => length > 80),
  ]).toEqual([1, false, []]);
});

test.each([
  ['run absent.pkt', 'cannot read absent.pkt'],
  ['run src', 'no .pkt script'],
  ['run examples --pcap a.pcap', '--pcap takes one script'],
  ['run --pcap a.pkt examples/fast-open.pkt', "a.pkt is a script's"],
  ['run examples --ip-version 5', 'use one of ipv4, ipv6'],
  ['run examples --ip-version ipv6 --local-ip 10.0.0.1', 'is not an ipv6 address'],
  ['run examples -D 1=2', 'cannot define "1"'],
])('%s is refused', (command, message) => {
  const { status, stdout, stderr } = secseq(command);
  expect([status, stdout, stderr]).toEqual([2, '', expect.stringContaining(message)]);
});

test.skipIf(!tools.tshark).each([
  ['ipv4', 'ip.dsfield.ecn'],
  ['ipv6', 'ipv6.tclass.ecn'],
])("over %s, tshark reads the capture as the script's own segments", (version, ecn) => {
  const pcap = scratch();
  expect(
    secseq(`run fixtures/scripts/ecn-echo.pkt --ip-version ${version} --pcap ${pcap}`).status,
  ).toBe(0);
  const fields = [ecn, 'tcp.seq', 'tcp.ack', 'tcp.len', 'tcp.checksum.status'].flatMap((name) => [
    '-e',
    name,
  ]);
  const read = runTool('tshark', [
    '-r',
    pcap,
    '-o',
    'tcp.check_checksum:TRUE',
    '-T',
    'fields',
    ...fields,
  ]);
  expect(String(read).trim().replaceAll('\t', ' ').split('\n')).toEqual([
    '0 0 0 0 1',
    '0 0 1 0 1',
    '0 1 1 0 1',
    '2 1 1 100 1',
    '0 1 101 0 1',
    '3 101 1 100 1',
    '0 1 201 0 1',
    '2 1 201 10 1',
    '0 1 201 10 1',
    '2 201 11 100 1',
    '0 11 301 0 1',
  ]);
});
