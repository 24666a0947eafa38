// Reading a capture or a table, for the commands that take one.
import { Option, type Command } from 'commander';
import { readPackets } from '../node/read-packets.js';
import type { PacketBatch } from '../wire/batch.js';
import type { ReadOptions } from '../wire/reader.js';
import type { Context } from './context.js';
import { collect } from './output-flags.js';

export const INPUT_HELP = 'a capture or a table, plain or in gzip or zstd; - for standard input';

export function addColumnsOption(command: Command): Command {
  return command.option(
    '--columns <list>',
    "a table's columns, as src=NAME,sport=NAME,dst=3,... or as roles in order",
  );
}

export function addressOption(): Option {
  return new Option('--addr <cidr>', 'judge only what this address or prefix sent').argParser(
    collect,
  );
}

export async function* readInput(
  context: Context,
  path: string,
  options: Omit<ReadOptions, 'reporter'>,
  printsAsItGoes = true,
): AsyncGenerator<PacketBatch> {
  const progress = await context.progress('reading', printsAsItGoes);
  let rows = 0;
  for await (const batch of readPackets(
    path,
    { ...options, reporter: context.reporter },
    progress.update,
  )) {
    rows += batch.length;
    yield batch;
    await context.pause();
  }
  progress.stop();
  context.log?.info({ file: path, rows }, 'read');
}
