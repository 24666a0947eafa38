import type { Command } from 'commander';
import {
  DEFAULT_PREDICTIONS,
  PREDICTIONS,
  REPLAY_FIELDS,
  predictionsAmong,
} from '../../analysis/replay/fields.js';
import { Replayer, type Replayed } from '../../analysis/replay/replayer.js';
import { SecseqError } from '../../core/errors.js';
import { keysOf } from '../../core/text.js';
import { parseTime } from '../../inet/time.js';
import { configureHost } from '../../kernel/host-config.js';
import { pickFields } from '../../wire/fields.js';
import { PACKET_FIELDS } from '../../wire/packet-fields.js';
import { Context, addRowOptions } from '../context.js';
import {
  KERNEL_LIST_HELP,
  addHostOptions,
  bootOptions,
  withKernelField,
  type HostFlags,
} from '../host-flags.js';
import { keepHeapSmall } from '../heap.js';
import { INPUT_HELP, addColumnsOption, readInput } from '../input.js';
import { chosenFields, fieldsHelp, rowWriter } from '../rows.js';

interface Flags extends HostFlags {
  fields?: string;
  columns?: string;
  time?: string;
}

const DEFAULT_FIELDS = [...keysOf(PACKET_FIELDS), ...DEFAULT_PREDICTIONS];

async function replay(path: string, flags: Flags, context: Context): Promise<void> {
  const chosen = chosenFields(flags.fields, REPLAY_FIELDS) ?? DEFAULT_FIELDS;
  const timeNs = flags.time === undefined ? undefined : parseTime(flags.time);
  const outputs = predictionsAmong(chosen).map((name) => PREDICTIONS[name].restsOn);
  const hosts = (await bootOptions(flags, context, outputs)).map((host) => configureHost(host));
  const replayer = new Replayer(hosts, timeNs, context.reporter);

  await keepHeapSmall();
  const fields = pickFields(REPLAY_FIELDS, withKernelField(hosts, chosen));
  const writer = rowWriter<Replayed>(context, fields);
  for await (const batch of readInput(context, path, { columns: flags.columns }))
    writer.write(...replayer.replay(batch));
  const isEmpty = !replayer.hasPredicted && !chosen.some((name) => name in PACKET_FIELDS);
  if (isEmpty && replayer.missing.size > 0)
    throw new SecseqError(
      `no field could be computed without ${[...replayer.missing].join(' and ')}`,
    );
}

export function define(command: Command): void {
  command
    .description('list the handshakes in a file, with what a kernel would choose')
    .argument('<file>', INPUT_HELP)
    .option(
      '--fields <list>',
      `any of the fields below (default: frame to ${DEFAULT_FIELDS.at(-1)})`,
    )
    .option('--time <instant>', "for rows that have no time (default: the host's clock)")
    .addHelpText('after', fieldsHelp(REPLAY_FIELDS));
  addHostOptions(addColumnsOption(command), KERNEL_LIST_HELP);
  addRowOptions(command, 'secseq replay capture.pcap --kernel 4.10,v7 --seed demo');
  command.action((path: string, flags: Flags) =>
    Context.run(flags, [path], (context) => replay(path, flags, context)),
  );
}
