import type { Command } from 'commander';
import { Bench } from 'tinybench';
import { range } from '../../core/integers.js';
import { SeededStream } from '../../core/seeded.js';
import { loadWorkloads } from '../../core/workloads.js';
import { heading, prose, table, type Block } from '../../explain/blocks.js';
import {
  COMPARISONS,
  modelledRatio,
  type Comparison,
  type Timed,
} from '../../explain/comparisons.js';
import { parseDuration } from '../../inet/time.js';
import { Context } from '../context.js';
import { printBlocks } from '../draw.js';
import { addRowOptions, type CommonFlags } from '../output-flags.js';
import { printFewRows } from '../rows.js';

type Flags = CommonFlags & { each: string };
type Timings = Map<string, number>;

/** Enough that the call into WebAssembly costs nothing beside them. */
const CALLS_PER_SAMPLE = 2048;
const PASSES = 6;

const nameOf = ({ work, size }: Timed): string => `${work} ${size}`;

/** The least nanoseconds for one call of each workload. */
async function measure(eachMs: number, context: Context): Promise<Timings> {
  const inputs = new SeededStream('bench', 'inputs');
  const run = loadWorkloads(inputs.bytes(64), inputs.bytes(1024));
  const sides = COMPARISONS.flatMap(({ races }) =>
    races.flatMap(({ before, after }) => [before, after]),
  );
  const workloads = new Map(sides.map((side) => [nameOf(side), side]));
  const progress = await context.progress('measuring', false);
  const timings: Timings = new Map();
  // Several short passes, so that a busy moment on the machine does not fall on one side alone.
  const turns = range(PASSES).flatMap(() => [...workloads]);
  for (const [turn, [name, { work, size }]] of turns.entries()) {
    const bench = new Bench({ time: eachMs / PASSES, iterations: 2, warmup: false, throws: true });
    const [{ result }] = await bench.add(name, () => run(work, size, CALLS_PER_SAMPLE)).run();
    const best = result.state === 'completed' ? (1e6 * result.latency.min) / CALLS_PER_SAMPLE : NaN;
    timings.set(name, Math.min(best, timings.get(name) ?? Infinity));
    progress.update(turn + 1, turns.length);
  }
  progress.stop();
  return timings;
}

const rounded = (value: number | null | undefined, digits: number): number | null =>
  value == null ? null : Number(value.toFixed(digits));

function rowsOf(
  { title, names, races }: Comparison,
  timings: Timings,
): Record<string, string | number | null>[] {
  return races.map((race) => {
    const [before, after] = [race.before, race.after].map(
      (side) => timings.get(nameOf(side)) ?? NaN,
    );
    return {
      comparison: title,
      case: race.label,
      before: names[0],
      after: names[1],
      measured_before_ns: rounded(before, 1),
      measured_after_ns: rounded(after, 1),
      measured_ratio: rounded(before / after, 2),
      modelled_ratio: rounded(modelledRatio(race), 2),
      quoted_ratio: rounded(race.quoted?.ratio, 2),
      quoted_from: race.quoted?.by ?? null,
    };
  });
}

function blocksOf(comparison: Comparison, timings: Timings): Block[] {
  const fixed = (value: unknown, digits: number, unit = ''): string =>
    typeof value === 'number' ? value.toFixed(digits) + unit : '';
  const rows = rowsOf(comparison, timings).map((row) => [
    String(row.case),
    fixed(row.measured_before_ns, 1),
    fixed(row.measured_after_ns, 1),
    ...[row.measured_ratio, row.modelled_ratio, row.quoted_ratio].map((ratio) =>
      fixed(ratio, 2, 'x'),
    ),
    row.quoted_from ?? '',
  ]);
  return [
    heading(comparison.title),
    table(['ns a call', ...comparison.names, 'measured', 'modelled', 'quoted', 'from'], rows),
    prose(comparison.remark),
  ];
}

const KEY =
  prose(`Each ratio is how many times as fast the second is as the first. Measured: here, in WebAssembly, the
  best run of a loop in which each call waits for the last; "64-bit" uses 64-bit integers and "32-bit" uses pairs.
  Modelled: from operation counts. Quoted: as its author reported it, on other hardware. The reasons given for a difference are the likely ones, not measured.`);

export function define(command: Command): void {
  command
    .description('time the old and new hashes here, beside the figures of 2016')
    .option('--each <duration>', 'time to spend on each measurement', '300ms');
  addRowOptions(command, 'secseq bench').action((flags: Flags) =>
    Context.run(flags, [], async (context) => {
      const timings = await measure(parseDuration('--each', flags.each) / 1e6, context);
      if (context.format === 'table')
        return printBlocks(context, [
          KEY,
          ...COMPARISONS.flatMap((comparison) => blocksOf(comparison, timings)),
        ]);
      const rows = COMPARISONS.flatMap((comparison) =>
        rowsOf(comparison, timings).map((row) => ({ ...row, remark: comparison.remark })),
      );
      printFewRows(context, Object.keys(rows[0]), rows);
    }),
  );
}
