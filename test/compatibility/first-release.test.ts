// What was written against 1.0.0, or stored with it, gives the answers that 1.0.0 gave.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { beforeAll, describe, expect, test } from 'vitest';
import { secseq } from '../support/cli.js';
import { ROOT, fixture, parseLines, readLines } from '../support/files.js';
import { CORRECTIONS } from './corrections.js';

const stored = (name) => fixture('release-1.0.0', name);

/** Output as named fields, so that a new one is no difference. Plain text is a table of one column. */
function parsed({ status, stdout }) {
  if (!stdout.startsWith('{')) {
    const csv = Papa.parse(stdout, { header: true, delimiter: ',', skipEmptyLines: true });
    return { status, fields: csv.meta.fields, rows: csv.data };
  }
  const rows = stdout.startsWith('{\n') ? [JSON.parse(stdout)] : parseLines(stdout);
  return { status, fields: Object.keys(rows[0]), rows };
}

const byName = (lines) => new Map<string, unknown>(lines.map(({ name, answer }) => [name, answer]));
const oldOutputs = new Map(
  readLines(stored('command-answers.jsonl')).map((line) => [line.command as string, parsed(line)]),
);
const oldResults = byName(readLines(stored('program-answers.jsonl')));

function expectKept(question, answer, oldAnswers) {
  const old = oldAnswers.get(question);
  const correction = CORRECTIONS.find(({ of }) => of === question);
  if (!correction) return expect([answer]).toMatchObject([old]);
  expect([answer], 'the correction is no longer needed').not.toMatchObject([old]);
  const mended = correction.mend(old, (other) => oldAnswers.get(other));
  expect([answer], correction.reason).toMatchObject([mended]);
}

test.each([...oldOutputs.keys()])('secseq %s', (command: string) => {
  const answer = parsed(secseq(command));
  // New fields go last, and replay gains none.
  if (!command.startsWith('replay'))
    answer.fields = answer.fields.slice(0, oldOutputs.get(command).fields.length);
  expectKept(command, answer, oldOutputs);
});

describe('the program', () => {
  let results;
  beforeAll(() => {
    const stdout = execFileSync(process.execPath, [stored('program.js')], { cwd: ROOT });
    results = byName(parseLines(String(stdout)));
  });

  test('prints no more and no less', () =>
    expect([...results.keys()]).toEqual([...oldResults.keys()]));

  test.each([...oldResults.keys()])('%s', (name) =>
    expectKept(name, results.get(name), oldResults),
  );
});

test('every command has a stored answer', () =>
  expect([...oldOutputs.keys()]).toEqual(
    readFileSync(stored('commands.txt'), 'utf8').match(/^\w.*/gm),
  ));

test('every correction is of a stored answer, and the files that it cites exist', () => {
  for (const { of, evidence } of CORRECTIONS) {
    expect(oldOutputs.has(of) || oldResults.has(of), of).toBe(true);
    for (const path of evidence.match(/fixtures\/[^\s,]+/g) ?? [])
      expect(existsSync(join(ROOT, path)), path).toBe(true);
  }
});
