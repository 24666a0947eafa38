import type { Command } from 'commander';
import { SecseqError, unlessMissing } from '../../core/errors.js';
import { quote } from '../../core/text.js';
import { toConnection, type Tuple } from '../../inet/address.js';
import { parseEnds } from '../../inet/parse.js';
import { configureHost } from '../../kernel/host-config.js';
import { Kernel } from '../../kernel/kernel.js';
import type { Cell } from '../../wire/columns.js';
import { tupleOn } from '../../kernel/connect-tuple.js';
import { withKernelField } from '../../wire/fields.js';
import { addEndArguments, addTimeOption, timeOf } from '../connection-flags.js';
import { Context } from '../context.js';
import {
  KERNEL_LIST_HELP,
  addHostOptions,
  bootOptions,
  noteIdleSeed,
  type HostFlags,
} from '../host-flags.js';
import { addRowOptions } from '../output-flags.js';
import { printFewRows, type Row } from '../rows.js';

interface Flags extends HostFlags {
  time?: string;
}

const FIELDS = [
  'src',
  'sport',
  'dst',
  'dport',
  'tcp_isn',
  'ts_offset',
  'port_offset',
  'dccp_isn',
  'port',
];

function isnRow(kernel: Kernel, tuple: Tuple, timeNs: bigint, context: Context): Row {
  const missing = new Set<string>();
  const field = (compute: () => Cell): Cell => unlessMissing(compute, (what) => missing.add(what));
  const values = {
    tcp_isn: field(() => kernel.isn('tcp', tuple, timeNs)),
    ts_offset: field(() => kernel.tsOffset(tuple)),
    port_offset: field(() => String(kernel.portOffset(tuple, timeNs))),
    dccp_isn: kernel.profile.dccp ? field(() => kernel.isn('dccp', tuple, timeNs)) : null,
    port: field(() => kernel.takePort(tuple, timeNs)),
  };
  if (Object.values(values).every((value) => value === null)) {
    throw new SecseqError(
      `the host has no ${[...missing].join(' or ')}, so there is nothing to compute`,
    );
  }
  for (const what of missing)
    context.reporter.warn(`the host has no ${what}, so the fields that need it are null`);
  if (!kernel.profile.dccp)
    context.reporter.note(`kernel ${quote(kernel.profile.name)} has no DCCP, so dccp_isn is null`);
  return { kernel: kernel.profile.name, ...toConnection(tuple), ...values };
}

export function define(command: Command): void {
  command.description('the ISNs, timestamp offset and source port for one connection');
  addHostOptions(addTimeOption(addEndArguments(command, 'src', 'dst')), KERNEL_LIST_HELP);
  addRowOptions(
    command,
    'secseq isn 192.0.2.1:40000 198.51.100.7:443 --kernel 4.10,v7 --seed demo',
  );
  command.action((from: string | undefined, to: string | undefined, flags: Flags) =>
    Context.run(flags, [], async (context) => {
      const [ends, timeNs] = [parseEnds(from, to), timeOf(flags)];
      const kernels = (await bootOptions(flags, context, ['isn', 'dccp', 'ts_offset', 'port'])).map(
        (options) => new Kernel(configureHost(options)),
      );
      noteIdleSeed(flags, context);
      const when = timeNs ?? kernels[0].defaultTimeNs;
      const tuple = tupleOn(kernels, ends, when);
      const rows = kernels.map((kernel) => isnRow(kernel, tuple, when, context));
      printFewRows(context, withKernelField(kernels, FIELDS), rows);
    }),
  );
}
