import { setImmediate } from 'node:timers/promises';
import type { Command } from 'commander';
import { oneOf, parseInteger } from '../../core/text.js';
import type { Block } from '../../explain/blocks.js';
import { ladderEnds, outcomeFacts, rungOf } from '../../explain/ladder.js';
import { PROTOS } from '../../inet/address.js';
import { reportRunDoubts } from '../../sim/doubts.js';
import { Handshakes } from '../../sim/handshakes.js';
import { viewSegment } from '../../sim/segment-view.js';
import { SEGMENT_FIELDS, SentSegments } from '../../sim/sent-segments.js';
import { describeCounters } from '../../transport/counters.js';
import { rowsOf } from '../../wire/fields.js';
import { addSynOptions, synOptionsOf, type SynFlags } from '../connection-flags.js';
import { Context, addRowOptions } from '../context.js';
import { drawLadderTop, drawRung, printBlocks, printLines } from '../draw.js';
import { keepHeapSmall } from '../heap.js';
import { say } from '../messages.js';
import { fieldsHelp, rowWriter } from '../rows.js';
import {
  addSimulationOptions,
  attachOutputs,
  setupOf,
  type SimulationFlags,
} from '../simulation-flags.js';

type Flags = SimulationFlags & SynFlags & { proto: string; count: string };

const OUTCOMES_SHOWN = 10;

async function handshake(flags: Flags, context: Context): Promise<void> {
  const count = parseInteger('--count', flags.count, 1, Number.MAX_SAFE_INTEGER);
  const setup = await setupOf(
    flags,
    context,
    oneOf('protocol', flags.proto, PROTOS),
    synOptionsOf(flags),
  );
  if (setup.proto === 'dccp' && Object.values(setup.syn).some((option) => option !== undefined)) {
    context.reporter.note("the SYN's options are TCP's, and do nothing for DCCP");
  }
  reportRunDoubts(
    setup,
    { showsSegments: true, mayOverflow: count > setup.backlog },
    context.reporter,
  );
  const run = new Handshakes(setup, count, context.reporter);
  const { network } = run;
  const pcap = await attachOutputs(flags, context, setup, network);
  const writer = context.format === 'table' ? null : rowWriter(context, SEGMENT_FIELDS);
  if (!writer) printLines(context, drawLadderTop(ladderEnds(setup)));

  const log = context.log?.isLevelEnabled('debug') ? context.log : null;
  const sent = new SentSegments(setup.startNs);
  network.onSend = (segment, origin, lost): void => {
    const { now } = network.scheduler;
    pcap?.add(segment, now);
    sent.add(segment, origin, lost, now);
    log?.debug(rowsOf(SEGMENT_FIELDS, sent)[0], 'send');
    if (!writer)
      printLines(
        context,
        drawRung(rungOf(viewSegment(segment, origin, now), lost, setup.ends.tuple)),
      );
    // The log has each segment in its place among the other events, so it takes batches of one.
    if (!sent.isFull && !log) return;
    writer?.write(sent);
    sent.packets.clear();
  };
  const outcomes: Block[] = [];
  run.onOutcome = (outcome): void =>
    void (outcomes.length < OUTCOMES_SHOWN && outcomes.push(outcomeFacts(outcome)));
  await keepHeapSmall();
  while (!network.scheduler.runUntil(Infinity, 10_000)) await setImmediate();
  writer?.write(sent);
  pcap?.flush();

  const { established } = network.counters;
  if (!writer) {
    printLines(context, ['']);
    printBlocks(context, outcomes);
  }
  context.out.flush();
  if (count > 1 || established < count)
    say(`the server accepted ${established} of ${count}; ${describeCounters(network.counters)}`);
}

export function define(command: Command): void {
  command
    .description('simulate a TCP or DCCP handshake between two kernels')
    .option('--proto <name>', 'tcp or dccp', 'tcp')
    .option('--count <n>', 'connections to open', '1')
    .addHelpText('after', fieldsHelp(SEGMENT_FIELDS));
  addRowOptions(
    addSimulationOptions(addSynOptions(command)),
    'secseq handshake --kernel 4.10 --server-kernel v7 --loss 0.3 --pcap run.pcap',
  );
  command.action((flags: Flags) => Context.run(flags, [], (context) => handshake(flags, context)));
}
