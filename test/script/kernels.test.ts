// Scripts whose results are known from real kernels: our own, and packetdrill's if they are at hand.
import { existsSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SCRIPTED_BOOTS } from '../../src/kernel/histories/boots.js';
import { filesBeside, scriptsAt } from '../../src/node/script-files.js';
import { ROOT, fixture } from '../support/files.js';
import { runOn } from '../support/scripts.js';
import { tools } from '../support/tools.js';

const runFile = (kernel, path, text = readFileSync(path, 'utf8'), options = {}) =>
  runOn(kernel, text, { readFile: filesBeside(path), ...options });

const plusOne = (_, before, number) => before + (Number(number) + 1);
const [OUTBOUND, CALL, CODE] = [/^\s*\S+\s+> /, /^[^/`<>%]*\w\(.*\) = /, /assert /];

/** The lines that each applies to, what it looks for, and what it puts there. */
const ALTERATIONS = [
  [
    OUTBOUND,
    /(?<=> (?:\[\w+\] )?)[SFRPEW.]+/g,
    (flags) => (flags.includes('P') ? flags.replace('P', '') : `P${flags}`),
  ],
  [
    OUTBOUND,
    /(?<=> (?:\[\w+\] )?)[SFRPEW.]+/g,
    (flags) => (flags.includes('F') ? flags.replace('F', '') : `F${flags}`),
  ],
  // A SYN's own number is only the script's name for the ISN.
  [OUTBOUND, /(?<!S[EW.]* )\b(\d+):(\d+)\(/g, (_, seq, end) => `${+seq + 1}:${+end + 1}(`],
  [OUTBOUND, /:(\d+)\((\d+)\)/g, (_, end, length) => `:${+end + 1}(${+length + 1})`],
  [OUTBOUND, /\b(ack |win |mss |wscale |ecr )(\d+)/g, plusOne],
  [OUTBOUND, /(?<=FO )\w/g, (digit) => (digit === '0' ? '1' : '0')],
  [OUTBOUND, /\b(sackOK|nop)\b/g, (option) => (option === 'nop' ? 'sackOK' : 'nop')],
  [OUTBOUND, /\[(noecn|ect0|ect01)\]/g, () => '[ce]'],
  [OUTBOUND, /^\s*\+([\d.]+)(?= )/g, (_, time) => `+${2 * time + 0.01}`],
  [CALL, /(?<=\.\.\. ?)[\d.]+(?= \w)/g, (time) => String(2 * time + 0.01)],
  [CALL, /(?<=(socket|accept)\(.*= )\d+/g, () => '-1'],
  [CALL, /(?<!(?:socket|accept)\(.*)(\) = )(-?\d+)\b/g, plusOne],
  [CALL, /(?<=-1 )E[A-Z]+/g, () => 'ENOMEM'],
  [CALL, /(?<=(?:getsockopt|ioctl).*)(\[)(\d+)/g, plusOne],
  [CODE, /[=!]=(?!.* and )/g, (operator) => (operator === '==' ? '!=' : '==')],
];

function* alterationsOf(text) {
  const lines = text.split('\n');
  for (const [i, line] of lines.entries()) {
    for (const [kind, pattern, replace] of line.trim().startsWith('//') ? [] : ALTERATIONS) {
      for (const match of kind.test(line) ? line.matchAll(pattern) : []) {
        const altered =
          line.slice(0, match.index) +
          replace(...match) +
          line.slice(match.index + match[0].length);
        yield { line: i + 1, altered, text: lines.with(i, altered).join('\n') };
      }
    }
  }
}

function expectEachAlterationToFail(kernel, path) {
  const alterations = [...alterationsOf(readFileSync(path, 'utf8'))];
  expect(alterations.length).toBeGreaterThan(5);
  for (const { line, altered, text } of alterations)
    expect(runFile(kernel, path, text), altered).toMatchObject({ result: 'failed', line });
}

describe('our own scripts', () => {
  const verdicts = readFileSync(fixture('scripts', 'verdicts.csv'), 'utf8')
    .trim()
    .split('\n')
    .slice(1)
    .map((row) => row.split(','));
  const scripts = ['examples', 'fixtures/scripts'].flatMap((folder) =>
    scriptsAt(join(ROOT, folder)),
  );
  // That release gives up a SYN too soon, by a fault that later ones mended and the model lacks.
  const isKnownToDiffer = ([script, kernel]) =>
    script.endsWith('syn-count.pkt') && kernel === '4.19.79';

  test('the real packetdrill has run each on each kernel', () => {
    const wanted = scripts.flatMap((path) =>
      SCRIPTED_BOOTS.map((kernel) => [relative(ROOT, path), kernel]),
    );
    expect(verdicts.map((row) => row.slice(0, 2))).toEqual(wanted);
  });

  test.each(verdicts.filter((row) => !isKnownToDiffer(row)))(
    '%s on %s: %s',
    (script, kernel, result, line) => {
      expect(runFile(kernel, join(ROOT, script))).toMatchObject({
        result,
        line: line ? Number(line) : null,
      });
    },
  );

  test.each(scripts.map((path) => relative(ROOT, path)))(
    '%s fails at any line that is altered',
    (script) => {
      const [, kernel] = verdicts.findLast(
        ([name, , result]) => name === script && result === 'passed',
      );
      expectEachAlterationToFail(kernel, join(ROOT, script));
    },
  );
});

describe.skipIf(!tools.SECSEQ_PACKETDRILL)("packetdrill's scripts", () => {
  const folder = tools.SECSEQ_PACKETDRILL ?? '';
  const names = existsSync(folder) ? scriptsAt(folder).map((path) => relative(folder, path)) : [];
  const OLDER = 'ts_recent/invalid_ack.pkt';
  const kernelFor = (name) => (name === OLDER ? '5.10.262' : '7.2.13');

  test('there are 23', () => expect(names).toHaveLength(23));

  test.each(names)('%s passes, and fails at any line that is altered', (name) => {
    expect(runFile(kernelFor(name), join(folder, name))).toMatchObject({ result: 'passed' });
    expectEachAlterationToFail(kernelFor(name), join(folder, name));
  });

  // The real packetdrill says the same of the real kernel, as it does of examples/unsent-ack.pkt.
  test("7.2.13's challenge ACK fails the one that was written before it", () => {
    const { result, line, got } = runFile('7.2.13', join(folder, OLDER));
    expect([result, line, got]).toEqual(['failed', 24, expect.stringMatching(/\) ack 1 </)]);
  });

  test('those that name no address or cookie pass over IPv6 too', () => {
    const portable = names.filter((name) => !name.startsWith('fastopen'));
    for (const name of portable) {
      const { result } = runFile(kernelFor(name), join(folder, name), undefined, {
        ipVersion: 'ipv6',
        mtu: 1520,
      });
      expect(result, name).toBe('passed');
    }
  });
});
