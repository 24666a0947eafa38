import type { Command } from 'commander';
import { SecseqError } from '../../core/errors.js';
import { parseInteger } from '../../core/text.js';
import { FloodChart } from '../../explain/flood-chart.js';
import { parseDuration } from '../../inet/time.js';
import { ROWS_TO_MEASURE } from '../../io/row-writer.js';
import { reportRunDoubts } from '../../sim/doubts.js';
import { FLOOD_FIELDS, Flood, floodFields, type FloodSecond } from '../../sim/flood.js';
import { Context } from '../context.js';
import { printBlocks, printLines } from '../draw.js';
import { keepHeapSmall } from '../heap.js';
import { sysctlsTyped } from '../host-flags.js';
import { addRowOptions } from '../output-flags.js';
import { fieldsHelp, rowWriter } from '../rows.js';
import {
  addSimulationOptions,
  attachOutputs,
  setupOf,
  type SimulationFlags,
} from '../simulation-flags.js';

type Flags = SimulationFlags & {
  rate: string;
  duration: string;
  clients: string;
  timeline?: boolean;
};

async function flood(flags: Flags, context: Context): Promise<void> {
  const settings = {
    rate: parseInteger('--rate', flags.rate, 0, Number.MAX_SAFE_INTEGER),
    durationNs: parseDuration('--duration', flags.duration),
    clients: parseInteger('--clients', flags.clients, 0, Number.MAX_SAFE_INTEGER),
  };
  if (settings.durationNs === 0) throw new SecseqError('--duration must be above zero, as in 10s');
  const setup = await setupOf(flags, context);
  reportRunDoubts(
    setup,
    { showsSegments: flags.pcap !== undefined, mayOverflow: true, sysctls: sysctlsTyped(flags) },
    context.reporter,
  );
  const run = new Flood(setup, settings, context.reporter);
  const { network } = run;
  const pcap = await attachOutputs(flags, context, setup, network);
  if (pcap) run.attacker.recordTo(pcap);

  await keepHeapSmall();
  const acceptsSlowly = flags.acceptEvery !== undefined;
  const writer = rowWriter(context, floodFields(flags.timeline === true, acceptsSlowly));
  const seconds: FloodSecond[] = [];
  const chart = new FloodChart(settings.durationNs, acceptsSlowly);
  const progress = await context.progress('flooding', false);
  for (const second of run.slices()) {
    if (second) chart.add(second);
    if (second && flags.timeline) seconds.push(second);
    if (seconds.length === ROWS_TO_MEASURE) writer.write(seconds.splice(0));
    progress.update(network.scheduler.now, settings.durationNs);
    await context.pause();
  }
  progress.stop();
  pcap?.flush();
  context.log?.info({ ...network.counters }, 'counters');

  writer.write(flags.timeline ? seconds : [run.tally]);
  if (context.format !== 'table') return;
  printLines(context, ['']);
  printBlocks(context, [chart.block]);
}

export function define(command: Command): void {
  command
    .description('simulate a SYN flood, and count the real clients that get in')
    .option('--rate <n>', 'spoofed SYNs a second', '1000')
    .option('--duration <duration>', 'simulated time', '10s')
    .option('--clients <n>', 'real clients, arriving from 10% to 90% of the duration', '100')
    .option('--timeline', 'a row for each second, in place of the summary')
    .addHelpText('after', fieldsHelp(FLOOD_FIELDS));
  addRowOptions(
    addSimulationOptions(command),
    'secseq flood --rate 30000 --backlog 64 --sysctl tcp_syncookies=0',
  );
  command.action((flags: Flags) => Context.run(flags, [], (context) => flood(flags, context)));
}
