import { Option, type Command } from 'commander';
import { CONNECTIONS_READING, Connections } from '../../analysis/connections/connections.js';
import {
  ATTEMPT_FIELDS,
  defaultFields,
  type AttemptField,
} from '../../analysis/connections/fields.js';
import type { AttemptRows } from '../../analysis/connections/rows.js';
import { SERVER_FIELDS } from '../../analysis/connections/server-fields.js';
import { Servers } from '../../analysis/connections/servers.js';
import { SecseqError } from '../../core/errors.js';
import { keysOf, parseInteger } from '../../core/text.js';
import { attemptLadder } from '../../explain/attempt-ladder.js';
import { facts } from '../../explain/blocks.js';
import { chosenFields, pickFields, text } from '../../wire/fields.js';
import { Context } from '../context.js';
import { printBlocks, printLines } from '../draw.js';
import { keepHeapSmall } from '../heap.js';
import { refuseIdle } from '../idle-flags.js';
import { INPUT_HELP, addColumnsOption, readInput } from '../input.js';
import { addRowOptions, asksForRows, type CommonFlags } from '../output-flags.js';
import { fieldsHelp, rowWriter } from '../rows.js';

interface Flags extends CommonFlags {
  columns?: string;
  fields?: string;
  summary?: boolean;
  ladder?: string;
}

/** A terminal has no room for these, unless they are asked for. */
const LEFT_OUT_OF_A_TABLE: readonly AttemptField[] = [
  'time_ns',
  'mss',
  'client_wscale',
  'server_wscale',
  'sack',
  'timestamps',
  'ecn',
  'isn_gap',
];

/** A reason is too long for a table's column, so the column has a number and the texts follow. */
class Footnotes {
  private readonly marks = new Map<string, string>();

  readonly field = text('', ({ reason, length }: AttemptRows) =>
    reason.slice(0, length).map((sentence) => sentence && this.markOf(sentence)),
  );

  print(context: Context): void {
    if (this.marks.size === 0) return;
    printLines(context, ['']);
    printBlocks(context, [
      facts(...[...this.marks].map(([sentence, mark]) => [mark, sentence] as const)),
    ]);
  }

  private markOf(sentence: string): string {
    const mark = this.marks.get(sentence) ?? `[${this.marks.size + 1}]`;
    this.marks.set(sentence, mark);
    return mark;
  }
}

async function printAttempts(
  rows: AsyncIterable<AttemptRows>,
  paths: string[],
  flags: Flags,
  context: Context,
): Promise<void> {
  const footnotes = context.format === 'table' ? new Footnotes() : null;
  const ofServers = flags.fields
    ?.split(',')
    .find((name) => Object.hasOwn(SERVER_FIELDS, name) && !Object.hasOwn(ATTEMPT_FIELDS, name));
  if (ofServers) throw new SecseqError(`the field ${ofServers} needs --summary`);
  const names =
    chosenFields(flags.fields, ATTEMPT_FIELDS) ??
    defaultFields(paths).filter((name) => !footnotes || !LEFT_OUT_OF_A_TABLE.includes(name));
  const fields = { ...ATTEMPT_FIELDS, reason: footnotes?.field ?? ATTEMPT_FIELDS.reason };
  const writer = rowWriter<AttemptRows>(context, pickFields(fields, names));
  for await (const batch of rows) {
    writer.write(batch);
    await context.pause();
  }
  footnotes?.print(context);
}

async function printServers(
  rows: AsyncIterable<AttemptRows>,
  flags: Flags,
  context: Context,
): Promise<void> {
  const names = chosenFields(flags.fields, SERVER_FIELDS) ?? keysOf(SERVER_FIELDS);
  const servers = new Servers();
  for await (const batch of rows) servers.add(batch);
  const writer = rowWriter(context, pickFields(SERVER_FIELDS, names));
  for (const batch of servers.batches(context.reporter)) {
    writer.write(batch);
    await context.pause();
  }
}

async function explainConnections(paths: string[], flags: Flags, context: Context): Promise<void> {
  await keepHeapSmall();
  const connections = new Connections(paths, context.reporter);
  const reading = { ...CONNECTIONS_READING, columns: flags.columns };
  const printsAsItGoes = !flags.summary && flags.ladder === undefined;
  const rows = connections.read((path) => readInput(context, path, reading, printsAsItGoes));
  if (flags.ladder !== undefined) {
    if (asksForRows(flags)) refuseIdle(flags, ['format'], '--ladder draws a picture');
    const frame = parseInteger('--ladder', flags.ladder, 1, Number.MAX_SAFE_INTEGER);
    return printBlocks(context, await attemptLadder(connections, rows, frame));
  }
  if (flags.summary) await printServers(rows, flags, context);
  else await printAttempts(rows, paths, flags, context);
  context.out.flush();
  if (flags.summary) connections.noteDoubts();
  context.summarize(connections.summary());
}

export function define(command: Command): void {
  command
    .description('say how each handshake in a capture went and why, with no secrets')
    .argument('<files...>', INPUT_HELP)
    .option('--summary', 'give a row for each server instead')
    .addOption(
      new Option('--ladder <frame>', 'draw the attempt that begins at this frame').conflicts([
        'summary',
        'fields',
      ]),
    )
    .option('--fields <list>', 'any of the fields below')
    .addHelpText('after', fieldsHelp(ATTEMPT_FIELDS))
    .addHelpText('after', fieldsHelp(SERVER_FIELDS, 'Fields of --summary'));
  addRowOptions(addColumnsOption(command), 'secseq connections capture.pcap --summary');
  command.action((paths: string[], flags: Flags) =>
    Context.run(flags, paths, (context) => explainConnections(paths, flags, context)),
  );
}
