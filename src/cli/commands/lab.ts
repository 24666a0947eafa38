import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { utf8 } from '../../core/bytes.js';
import { SecseqError } from '../../core/errors.js';
import { printable, quote } from '../../core/text.js';
import { plainClassCode } from '../../explain/course/chapters.js';
import { EDITION_ID, type Edition } from '../../explain/course/edition.js';
import { lessonPlan } from '../../explain/course/lesson-plan.js';
import { asFileError } from '../../node/file-errors.js';
import { packagePath } from '../../node/package-files.js';
import { Context } from '../context.js';
import { say } from '../messages.js';
import { addCommonOptions, limitedFormat, type CommonFlags } from '../output-flags.js';

interface Flags extends CommonFlags {
  class?: string;
  teacher?: boolean;
}

const MAX_CODE_LENGTH = 60;

function builtPage(): string {
  try {
    return readFileSync(packagePath('dist/lab.html'), 'utf8');
  } catch (error) {
    throw asFileError('read the built page (run npm run build)', error);
  }
}

function parseClassCode(typed: string): string {
  const code = plainClassCode(typed);
  if (code !== '' && code.length <= MAX_CODE_LENGTH && code === printable(code))
    return typed.trim();
  throw new SecseqError(
    `--class ${quote(typed)} must be 1 to ${MAX_CODE_LENGTH} printable characters, such as 7b-spring`,
  );
}

function pageFor(edition: Edition): string {
  const opening = `<script type="application/json" id="${EDITION_ID}">`;
  // With no "<" in it, no text can end the element.
  const json = JSON.stringify(edition).replaceAll('<', '\\u003c');
  return builtPage().replace(new RegExp(`${opening}\\s*{}`), () => opening + json);
}

async function writeLab(flags: Flags): Promise<void> {
  const classCode = flags.class === undefined ? undefined : parseClassCode(flags.class);
  const page = pageFor({ classCode, lessonPlan: flags.teacher ? lessonPlan() : undefined });
  // The teacher's page must not land on the file that was made for handing out.
  const output = flags.output ?? (flags.teacher ? 'lab-teacher.html' : 'lab.html');
  await Context.run({ ...flags, output }, [], (context) => context.out.writeBytes(utf8(page)));
  const caution = flags.teacher ? ', and keep it from the students: it has the answers' : '';
  if (output !== '-') say(`the course is in ${output}; open it in a browser${caution}`);
}

export function define(command: Command): void {
  command
    .description('write the course: one HTML file that needs no network (default: lab.html)')
    .option('--class <code>', "fix the numbers of the checks, for one class's pages")
    .option('--teacher', 'add the answer key and the lesson plan (default file: lab-teacher.html)');
  addCommonOptions(
    command,
    'secseq lab --class 7b-spring -o lab.html',
    limitedFormat('a web page', []),
  ).action(writeLab);
}
