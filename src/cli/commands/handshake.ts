import type { Command } from 'commander';
import { utf8 } from '../../core/bytes.js';
import { SecseqError } from '../../core/errors.js';
import { oneOf, parseInteger } from '../../core/text.js';
import type { Block } from '../../explain/blocks.js';
import { ladderEnds, watchAsLadder } from '../../explain/ladder.js';
import { RunSummary, outcomeFacts } from '../../explain/outcome.js';
import { PROTOS } from '../../inet/address.js';
import { parseDuration } from '../../inet/time.js';
import { reportRunDoubts } from '../../sim/doubts.js';
import { Handshakes } from '../../sim/handshakes.js';
import { LIFECYCLE_FIELDS, SEGMENT_FIELDS, SentSegments } from '../../sim/sent-segments.js';
import type { Applications } from '../../sim/setup.js';
import { rowsOf } from '../../wire/fields.js';
import { addSynOptions, synOptionsOf, type SynFlags } from '../connection-flags.js';
import { Context } from '../context.js';
import { drawLadderTop, drawRung, printBlocks, printLines } from '../draw.js';
import { sysctlsTyped } from '../host-flags.js';
import { addRowOptions } from '../output-flags.js';
import { fieldsHelp, rowWriter } from '../rows.js';
import {
  addSimulationOptions,
  attachOutputs,
  setupOf,
  type SimulationFlags,
} from '../simulation-flags.js';

interface Flags extends SimulationFlags, SynFlags {
  proto: string;
  count: string;
  close?: string;
  data?: string;
  interval?: string;
  fastopen?: boolean;
}

/** Few, since one connect() may search every port. */
const EVENTS_BETWEEN_PAUSES = 200;
const OUTCOMES_SHOWN = 10;

function applicationsOf({ close, data, interval, fastopen }: Flags): Applications {
  return {
    close: close === undefined ? undefined : oneOf('end for --close', close, ['client', 'server']),
    data: data ? utf8(data) : undefined,
    intervalNs: interval === undefined ? undefined : parseDuration('--interval', interval),
    fastOpen: fastopen,
  };
}

/** The flags that give the two programs more to do, and the rows more fields. */
function applicationFlags({ close, data, fastopen, acceptEvery, interval }: Flags): string[] {
  const given = { close, data, fastopen, 'accept-every': acceptEvery, interval };
  return Object.entries(given).flatMap(([name, value]) => (value === undefined ? [] : `--${name}`));
}

async function handshake(flags: Flags, context: Context): Promise<void> {
  const { reporter } = context;
  const count = parseInteger('--count', flags.count, 1, Number.MAX_SAFE_INTEGER);
  const proto = oneOf('protocol', flags.proto, PROTOS);
  const tcpOnly = applicationFlags(flags).find((flag) => flag !== '--interval');
  if (proto === 'dccp' && tcpOnly)
    throw new SecseqError(`${tcpOnly} is for TCP; of DCCP only the handshake is simulated`);
  const setup = await setupOf(flags, context, {
    proto,
    syn: synOptionsOf(flags),
    applications: applicationsOf(flags),
  });
  if (proto === 'dccp' && Object.values(setup.syn).some((option) => option !== undefined))
    reporter.note("the SYN's options are TCP's, and do nothing for DCCP");
  if (flags.fastopen && count === 1)
    reporter.note(
      'the first connection only fetches the Fast Open cookie; --count 2 shows it used',
    );
  const mayOverflow = count > Math.min(setup.backlog, setup.server.sysctl.somaxconn);
  reportRunDoubts(
    setup,
    { showsSegments: true, mayOverflow, mayReuse: count > 1, sysctls: sysctlsTyped(flags) },
    reporter,
  );

  const run = new Handshakes(setup, count, reporter);
  const { network } = run;
  const pcap = await attachOutputs(flags, context, setup, network);
  const hasStates = applicationFlags(flags).length > 0;
  const fields = hasStates ? LIFECYCLE_FIELDS : SEGMENT_FIELDS;
  const writer = context.format === 'table' ? null : rowWriter(context, fields);
  const log = context.log?.isLevelEnabled('debug') ? context.log : null;
  const sent = new SentSegments(setup.startNs);
  network.onSend = (segment, origin, lost): void => {
    const { now } = network.scheduler;
    pcap?.add(segment, now);
    sent.add(
      segment,
      origin,
      lost,
      now,
      hasStates && proto === 'tcp' ? run.stateOf(segment.tuple) : undefined,
    );
    log?.debug(rowsOf(fields, sent)[0], 'send');
    // The log has each segment in its place among the other events, so it takes batches of one.
    if (!sent.isFull && !log) return;
    writer?.write(sent);
    sent.packets.clear();
  };
  if (!writer) {
    printLines(context, drawLadderTop(ladderEnds(setup)));
    watchAsLadder(run, count > 1, (step) => printLines(context, drawRung(step)));
  }

  const outcomes: Block[] = [];
  const summary = new RunSummary(run, count);
  run.onOutcome = (attempt): void => {
    summary.add(attempt);
    if (!writer && outcomes.length < OUTCOMES_SHOWN) outcomes.push(outcomeFacts(attempt));
  };
  while (!network.scheduler.runUntil(Infinity, EVENTS_BETWEEN_PAUSES)) await context.pause();
  writer?.write(sent);
  pcap?.flush();
  context.log?.info({ ...network.counters }, 'counters');

  if (!writer) {
    printLines(context, ['']);
    printBlocks(context, outcomes);
  }
  context.summarize(...summary.lines);
}

export function define(command: Command): void {
  command
    .description('simulate TCP or DCCP connections between two kernels')
    .option('--proto <name>', 'tcp or dccp', 'tcp')
    .option('--count <n>', 'connections to open', '1')
    .option('--interval <duration>', 'the time from one connect() to the next (default: 1ms)')
    .option('--data <text>', 'what each client sends')
    .option('--close <end>', 'client or server: the end that closes first (default: neither)')
    .option('--fastopen', 'use TCP Fast Open, and so put the data in the SYN')
    .addHelpText('after', fieldsHelp(LIFECYCLE_FIELDS));
  addRowOptions(
    addSimulationOptions(addSynOptions(command)),
    'secseq handshake --kernel 4.10 --server-kernel v7 --data hello --close client',
  );
  command.action((flags: Flags) => Context.run(flags, [], (context) => handshake(flags, context)));
}
