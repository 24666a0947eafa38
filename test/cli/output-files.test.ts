// Which files a command will write, and which it will not replace.
import { chmodSync, lstatSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { secseq } from '../support/cli.js';
import { CAPTURE, HOST } from '../support/commands.js';
import { ROOT, newFolder, scratch } from '../support/files.js';

const refusal = (cause) => ({ status: 2, stderr: expect.stringMatching(cause) });
const textOf = (path) => readFileSync(path, 'utf8');

describe.each(['isn --seed s -o', 'handshake --seed s --pcap', `audit ${CAPTURE} --plot`])(
  '%s',
  (words) => {
    test('refuses the name of a directory', () => {
      const folder = newFolder();
      expect(secseq(`${words} ${folder}/newdir/`)).toMatchObject(refusal('names a directory'));
      expect(readdirSync(folder)).toEqual([]);
    });

    test('refuses a read-only file', () => {
      const file = scratch('earlier');
      chmodSync(file, 0o444);
      expect(secseq(`${words} ${file}`)).toMatchObject(refusal('read-only'));
      expect(textOf(file)).toBe('earlier');
    });
  },
);

test('-o refuses an input, and a folder that is not there', () => {
  const copy = scratch(readFileSync(join(ROOT, CAPTURE)));
  expect(secseq(`replay ${copy} --seed s -o ${copy}`)).toMatchObject(refusal('is an input'));
  expect(secseq(`bench --each 3600s -o ${scratch()}/a.csv`)).toMatchObject(refusal('no such file'));
});

test.each(['-o', '--plot'])('%s with its file name left out destroys nothing', (flag) => {
  const capture = readFileSync(join(ROOT, CAPTURE));
  const first = scratch(capture);
  expect(secseq(`audit ${flag} ${first} ${CAPTURE}`)).toMatchObject(refusal('is a capture'));
  expect(readFileSync(first)).toEqual(capture);
  expect(secseq(`audit ${flag} --strict ${CAPTURE}`)).toMatchObject(refusal('like an option'));
});

test('-o writes through a link, and keeps the mode of the file that it replaces', () => {
  const [file, link] = [scratch('earlier'), scratch()];
  chmodSync(file, 0o640);
  symlinkSync(file, link);
  secseq(`isn --seed s -o ${link}`);
  expect(textOf(file)).toMatch('tcp_isn');
  expect([lstatSync(link).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([true, 0o640]);
});

describe('--save-hosts', () => {
  const REAL = '00112233445566778899aabbccddeeff';

  function saved() {
    const folder = newFolder();
    const save = (seed) => secseq(`handshake --seed ${seed} --save-hosts ${folder}`);
    save('a');
    return { folder, save, client: join(folder, 'client.json') };
  }

  test('replaces the files of an earlier run', () => {
    const { folder, save, client } = saved();
    const before = textOf(client);
    expect(save('b').status).toBe(0);
    expect(textOf(client)).not.toBe(before);
    expect(readdirSync(folder)).toEqual(['client.json', 'server.json']);
  });

  const pasteSecret = (text) => text.replace(/(?<="net_secret": ")\w+/, REAL);

  test.each([
    ['a real host file', () => textOf(join(ROOT, HOST))],
    ['a saved file with a secret pasted in', (path) => pasteSecret(textOf(path))],
    [
      'a saved file that `host` gave a secret',
      (path) => secseq(`host --host ${path} --secret net_secret=${REAL}`).stdout,
    ],
  ])('keeps %s', (_name, make) => {
    const { save, client } = saved();
    const text = make(client);
    writeFileSync(client, text);
    expect(save('b')).toMatchObject(refusal('may hold real secrets'));
    expect(textOf(client)).toBe(text);
  });

  test('keeps a copy of a file that has only the label "simulated", as 1.0.0 wrote them', () => {
    const { save, client } = saved();
    const text = pasteSecret(textOf(client)).replace(/,\s*"simulated": "\w+"/, '');
    writeFileSync(client, text);
    expect(save('b')).toMatchObject({ status: 0, stderr: expect.stringMatching('json.old') });
    expect(textOf(`${client}.old`)).toBe(text);
  });
});
