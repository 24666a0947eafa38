import type { Command } from 'commander';
import {
  DEFAULT_REPLAY_FIELDS,
  REPLAY_FIELDS,
  Replayer,
  replayedOutputs,
} from '../../analysis/replay/replayer.js';
import { SecseqError } from '../../core/errors.js';
import { oneOf } from '../../core/text.js';
import { parseTime } from '../../inet/time.js';
import { configureHost } from '../../kernel/host-config.js';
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
import { RowWriter } from '../row-writer.js';

interface Flags extends HostFlags {
  fields?: string;
  columns?: string;
  time?: string;
}

async function replay(path: string, flags: Flags, context: Context): Promise<void> {
  const chosen =
    flags.fields?.split(',').map((field) => oneOf('field', field, [...REPLAY_FIELDS, 'kernel'])) ??
    DEFAULT_REPLAY_FIELDS;
  const timeNs = flags.time === undefined ? undefined : parseTime(flags.time);
  const hosts = await bootOptions(flags, context, replayedOutputs(chosen));
  const fields = withKernelField(hosts, [...new Set(chosen)]);
  const replayers = hosts.map(
    (options) => new Replayer(configureHost(options), fields, timeNs, context.reporter),
  );
  const [first] = replayers;

  await keepHeapSmall();
  const writer = new RowWriter(context, fields);
  for await (const batch of readInput(context, path, {
    columns: flags.columns,
  })) {
    for (const packet of batch) {
      for (const replayer of replayers)
        writer.write(Object.assign(replayer.row(packet), { kernel: replayer.kernel.profile.name }));
    }
    writer.flush();
  }
  if (first.missing.size > 0 && !replayers.some(({ hasGivenValue }) => hasGivenValue)) {
    throw new SecseqError(`no field could be computed without ${[...first.missing].join(' and ')}`);
  }
}

export function define(command: Command): void {
  command
    .description('list the handshakes in a file, with what a kernel would choose')
    .argument('<file>', INPUT_HELP)
    .option(
      '--fields <list>',
      `any of ${REPLAY_FIELDS.join(', ')} (default: all but the last three)`,
    )
    .option('--time <instant>', "for rows that have no time (default: the host's clock)");
  addHostOptions(addColumnsOption(command), KERNEL_LIST_HELP);
  addRowOptions(command, 'secseq replay capture.pcap --kernel 4.10,v7 --seed demo');
  command.action((path: string, flags: Flags) =>
    Context.run(flags, [path], (context) => replay(path, flags, context)),
  );
}
