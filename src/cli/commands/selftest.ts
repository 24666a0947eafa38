import { existsSync, statSync } from 'node:fs';
import type { Command } from 'commander';
import type { Tuned } from '../../conformance/line.js';
import { VECTOR_KINDS, checkVector, tunedCode } from '../../conformance/vectors.js';
import { SecseqError, placed } from '../../core/errors.js';
import { printable } from '../../core/text.js';
import { inputName } from '../../node/file-errors.js';
import { packagePath } from '../../node/package-files.js';
import { streamText } from '../../node/text-files.js';
import { LineSplitter } from '../../tables/lines.js';
import { CHECK_FAILED, Context } from '../context.js';
import { printLines } from '../draw.js';
import { say } from '../messages.js';
import { addCommonOptions, asksForRows, reportFormat, type CommonFlags } from '../output-flags.js';
import { printRows } from '../rows.js';

type Tally = Record<'passed' | 'failed', number> & { name: string };

/** Takes what was wrong with one vector or scenario, or null if it passed. */
type OnResult = (fault: string | null) => void;

async function checkFile(
  path: string,
  name: string,
  tuned: Tuned,
  context: Context,
  onResult: OnResult,
): Promise<void> {
  let isEmpty = true;
  const lines = new LineSplitter((line, number) => {
    const text = line.trim();
    if (text === '' || /^(#|\/\/)/.test(text)) return;
    isEmpty = false;
    const fault = checkVector(text, tuned);
    onResult(fault === null ? null : `${name}: line ${number}: ${fault}`);
  });
  try {
    for await (const text of streamText(path)) {
      lines.push(text);
      await context.pause();
    }
    lines.flush();
    if (isEmpty) throw new SecseqError('the file is empty; it should have one JSON object a line');
  } catch (error) {
    throw placed(name, error);
  }
}

async function checkFolder(folder: string, context: Context, onResult: OnResult): Promise<void> {
  const { checkRecording } = await import('../../node/recordings.js');
  for await (const { name, difference } of checkRecording(folder, context.reporter)) {
    onResult(difference === null ? null : `${name}: ${difference}`);
    await context.pause();
  }
}

async function selftest(paths: string[], flags: CommonFlags, context: Context): Promise<void> {
  const files =
    paths.length > 0
      ? paths.map((path) => [path, inputName(path)])
      : VECTOR_KINDS.map((kind) => [packagePath(`fixtures/vectors/${kind}.jsonl`), kind]);
  // The kernel's own vectors are there to check the reference code.
  const tuned = paths.length > 0 ? tunedCode() : {};
  const printsRows = asksForRows(flags);
  const report = printsRows ? say : (line: string): void => printLines(context, [printable(line)]);
  const tallies: Tally[] = [];
  for (const [path, name] of files) {
    const tally = { name, passed: 0, failed: 0 };
    const onResult: OnResult = (fault) => {
      tally[fault === null ? 'passed' : 'failed']++;
      if (fault === null) return;
      process.exitCode = CHECK_FAILED;
      report(`FAIL ${fault}`);
    };
    if (existsSync(path) && statSync(path).isDirectory())
      await checkFolder(path, context, onResult);
    else await checkFile(path, name, tuned, context, onResult);
    if (files.length > 1 && !printsRows)
      report(`${name.padEnd(18)} ${tally.passed} of ${tally.passed + tally.failed}`);
    context.out.flush(); // The next file may end in an error.
    tallies.push(tally);
  }
  const total = (result: 'passed' | 'failed'): number =>
    tallies.reduce((sum, tally) => sum + tally[result], 0);
  if (printsRows) printRows(context, ['name', 'passed', 'failed'], tallies);
  else report(`${total('passed')} passed, ${total('failed')} failed`);
}

export function define(command: Command): void {
  command
    .description('check the model against test vectors, or a recorded kernel')
    .argument(
      '[paths...]',
      'vector files, or folders with a scenarios.json (default: the vectors of the original C)',
    );
  addCommonOptions(command, 'secseq selftest my-vectors.jsonl', reportFormat());
  command.action((paths: string[], flags: CommonFlags) =>
    Context.run(flags, paths, (context) => selftest(paths, flags, context), { isCheck: true }),
  );
}
