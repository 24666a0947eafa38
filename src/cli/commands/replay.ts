import { Option, type Command } from 'commander';
import { COMPARISON_FIELDS, Comparison, conclusionOf } from '../../analysis/replay/comparison.js';
import {
  DEFAULT_FIELDS,
  DEFAULT_PREDICTIONS,
  PREDICTIONS,
  REPLAY_FIELDS,
  keptField,
  predictionsAmong,
} from '../../analysis/replay/fields.js';
import { REPLAY_READING, Replayer, type Replayed } from '../../analysis/replay/replayer.js';
import { ReplaySamples } from '../../analysis/replay/samples.js';
import { SecseqError } from '../../core/errors.js';
import { prose } from '../../explain/blocks.js';
import { replayFigure } from '../../explain/isn-charts.js';
import { parseTime } from '../../inet/time.js';
import { configureHost } from '../../kernel/host-config.js';
import { withKernelField, chosenFields, pickFields, type Field } from '../../wire/fields.js';
import { HEADER_FIELDS, PACKET_FIELDS } from '../../wire/packet-fields.js';
import { Context } from '../context.js';
import { printBlocks, printLines } from '../draw.js';
import { KERNEL_LIST_HELP, addHostOptions, bootOptions, type HostFlags } from '../host-flags.js';
import { keepHeapSmall } from '../heap.js';
import { noteIdle } from '../idle-flags.js';
import { INPUT_HELP, addColumnsOption, readInput } from '../input.js';
import { addRowOptions, collect } from '../output-flags.js';
import { openPlot, plotOption } from '../plot.js';
import { fieldsHelp, rowWriter } from '../rows.js';

interface Flags extends HostFlags {
  fields?: string;
  keep?: string[];
  columns?: string;
  time?: string;
  summary?: boolean;
  plot?: string;
}

type FieldName = keyof typeof REPLAY_FIELDS;

/** Takes each batch as every kernel sees it. */
interface Printer {
  add(replayed: Replayed[]): void;
  finish?(): void;
}

function keptNames({ keep }: Flags): string[] | undefined {
  const names = keep?.flatMap((list) => list.split(',').map((name) => name.trim()));
  if (names?.includes('')) throw new SecseqError('--keep has an empty name; write NAME,NAME,...');
  return names && [...new Set(names)];
}

function rowPrinter(context: Context, names: readonly FieldName[], kept: string[] = []): Printer {
  const clash = names.find((name) => kept.includes(name));
  if (clash) {
    throw new SecseqError(
      `--keep ${clash} would print two columns of that name; leave secseq's own out with --fields`,
    );
  }
  const writer = rowWriter<Replayed>(context, [
    ...Object.entries(pickFields(REPLAY_FIELDS, names)),
    ...kept.map((name, i): [string, Field<Replayed>] => [name, keptField(i)]),
  ]);
  return { add: (replayed) => writer.write(...replayed) };
}

function summaryPrinter(context: Context, kernels: readonly string[]): Printer {
  const comparison = new Comparison(kernels);
  return {
    add: (replayed) => comparison.add(replayed),
    finish(): void {
      const rows = comparison.finish(context.reporter);
      rowWriter(context, COMPARISON_FIELDS).write(rows);
      if (context.format !== 'table') return context.summarize(conclusionOf(rows));
      printLines(context, ['']);
      printBlocks(context, [prose(conclusionOf(rows))]);
    },
  };
}

async function replay(path: string, flags: Flags, context: Context): Promise<void> {
  const chosen: readonly FieldName[] = flags.summary
    ? ['hash']
    : (chosenFields(flags.fields, REPLAY_FIELDS) ?? DEFAULT_FIELDS);
  const keep = keptNames(flags);
  const timeNs = flags.time === undefined ? undefined : parseTime(flags.time);
  const plot = flags.plot === undefined ? null : openPlot(context, flags.plot);
  const predictions = predictionsAmong(plot ? [...chosen, 'isn'] : chosen);
  const outputs = predictions.map((name) => PREDICTIONS[name].restsOn);
  const hosts = (await bootOptions(flags, context, outputs)).map((host) => configureHost(host));
  const kernels = hosts.map(({ profile }) => profile.name);
  const replayer = new Replayer(hosts, timeNs, context.reporter);

  await keepHeapSmall();
  const printer = flags.summary
    ? summaryPrinter(context, kernels)
    : rowPrinter(context, withKernelField(hosts, chosen), keep);
  const samples = new ReplaySamples(kernels);
  const reading = { ...REPLAY_READING, columns: flags.columns, keep, printedFields: chosen };
  for await (const batch of readInput(context, path, reading, !flags.summary)) {
    const replayed = replayer.replay(batch);
    printer.add(replayed);
    if (plot) samples.add(replayed);
  }
  const printsWhatItRead =
    keep || chosen.some((name) => name in PACKET_FIELDS || name in HEADER_FIELDS);
  if (!replayer.hasPredicted && !printsWhatItRead && replayer.missing.size > 0)
    throw new SecseqError(
      `no field could be computed without ${[...replayer.missing].join(' and ')}`,
    );
  if (!replayer.hasLackedTime) noteIdle(context, flags, ['time'], 'every row has its own time');
  printer.finish?.();
  await plot?.(replayFigure(path, samples));
}

export function define(command: Command): void {
  command
    .description('list the handshakes in a file, with what a kernel would choose')
    .argument('<file>', INPUT_HELP)
    .option(
      '--fields <list>',
      `any of the fields below (default: frame to seq, ${DEFAULT_PREDICTIONS.join(', ')})`,
    )
    .option('--keep <names>', "a table's own columns to print too, as text", collect)
    .addOption(
      new Option('--summary', 'compare the kernels and the wire, in a row for each').conflicts([
        'fields',
        'keep',
      ]),
    )
    .addOption(plotOption('kernel, and those on the wire'))
    .option('--time <instant>', "for rows that have no time (default: the host's clock)")
    .addHelpText('after', fieldsHelp(REPLAY_FIELDS))
    .addHelpText('after', fieldsHelp(COMPARISON_FIELDS, 'Fields of --summary'));
  addHostOptions(addColumnsOption(command), KERNEL_LIST_HELP);
  addRowOptions(command, 'secseq replay capture.pcap --kernel 4.10,v7 --seed demo');
  command.action((path: string, flags: Flags) =>
    Context.run(flags, [path], (context) => replay(path, flags, context)),
  );
}
