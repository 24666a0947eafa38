import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { asFileError } from '../../node/file-errors.js';
import { packagePath } from '../../node/package-files.js';
import { Context, addCommonOptions, type CommonFlags } from '../context.js';
import { say } from '../messages.js';

function builtPage(): Uint8Array {
  try {
    return readFileSync(packagePath('dist/lab.html'));
  } catch (error) {
    throw asFileError('read the built page (run npm run build)', error);
  }
}

export function define(command: Command): void {
  command.description(
    'write the teaching page: one HTML file that needs no network (default: lab.html)',
  );
  addCommonOptions(command, 'secseq lab -o lab.html').action(async (flags: CommonFlags) => {
    const output = flags.output ?? 'lab.html';
    await Context.run({ ...flags, output }, [], (context) => context.out.writeBytes(builtPage()));
    if (output !== '-') say(`wrote ${output}; open it in a browser`);
  });
}
