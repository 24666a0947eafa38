// A flag works or says that it does not, and a mistyped one gives no secret away.
import { describe, expect, test } from 'vitest';
import { secseq } from '../support/cli.js';
import { CAPTURE, HOST, QUICK_RUNS } from '../support/commands.js';
import { parseLines } from '../support/files.js';

describe('--format jsonl', () => {
  const TEXT_ONLY = ['lab', 'explain'];

  test.each(Object.entries(QUICK_RUNS))('works in %s, or is refused', (name, args) => {
    const { status, stdout, stderr } = secseq(`${name} ${args} --format jsonl`);
    if (TEXT_ONLY.includes(name))
      expect([status, stderr]).toEqual([2, expect.stringMatching('takes no --format jsonl')]);
    else expect([status, parseLines(stdout)[0]]).toEqual([0, expect.any(Object)]);
  });
});

test.each([
  [`vectors hashes --seed s --host ${HOST}`, '--host'],
  ['vectors hashes --seed s --format csv', '--format'],
  ['host --seed s --format table', '--format'],
  ['hash siphash text --seed s --strict', '--seed'],
  ['hash siphash text --sum 10', '--sum'],
  [`dirhash name --secret net_secret=${'01'.repeat(16)}`, '--secret'],
  ['random --seed s --raw --bytes 8 --format csv', '--format'],
  [`connections ${CAPTURE} --ladder 1 --format csv`, '--format'],
  [`connections ${CAPTURE} --fields dst,attempts`, 'needs --summary'],
  ['lab --class Year 9', 'in quotes'],
  ['kernel --behaviour isn=md5', '--behaviour'],
  ['explain cookie --seed s --cookie 5 --late 1', '--late'],
])('%s is refused', (words, flag) => {
  expect(secseq(words)).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(flag),
  });
});

test.each([
  ['hash siphash text --hz 100', '--hz'],
  ['dirhash name --seed s', '--seed'],
  [`isn --host ${HOST} --seed s`, '--seed'],
  [`replay ${CAPTURE} --seed s --time 5s`, '--time'],
  [`connections ${CAPTURE} --columns src=1`, '--columns'],
  ['random --seed s --sysctl tcp_syncookies=0', '--sysctl'],
  ['explain errata --seed s --arch arm', '--arch'],
])('%s runs, and says what has no effect', (words, flag) => {
  expect(secseq(words)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining(`: ${flag} has no effect here`),
  });
});

describe('no message repeats a secret', () => {
  const SECRET = 'df167285c6eeaee5f5ea87bbfa0ab1ab'; // The net_secret of HOST.

  test.each([
    'isn --secrets=net_secret=HEX',
    'isn -secret=net_secret=HEX',
    'isn net_secret=HEX',
    'isn --secret HEX',
    'isn --secret HEX=net_secret',
    'isn --secret net_secret=HEXg',
    'isn --secret net_secret=0xdf167285c6eeaee5 0xf5ea87bbfa0ab1ab',
    'isn --sysctl net_secret=HEX',
    'isn --host net_secret=HEX',
    'isn --kernel HEX',
    'net_secret=HEX',
    'hash siphash text --kye=HEX',
    `replay ${HOST} --seed s`,
    `run ${HOST} --seed s`,
    `selftest ${HOST}`,
  ])('%s', (words) => {
    const { status, stdout, stderr } = secseq(words.replace('HEX', SECRET));
    expect(status).toBeGreaterThan(0);
    for (const piece of SECRET.match(/.{8}/g)) expect(stdout + stderr).not.toContain(piece);
  });
});
