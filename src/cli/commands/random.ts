import type { Command } from 'commander';
import { SecseqError } from '../../core/errors.js';
import { parseInteger } from '../../core/text.js';
import { fastPrimitives } from '../../core/wasm.js';
import { ROWS_TO_MEASURE } from '../../io/row-writer.js';
import { configureHost } from '../../kernel/host-config.js';
import { Kernel } from '../../kernel/kernel.js';
import { rawRandomBytes } from '../../kernel/raw-random.js';
import { PROSE_NOTICE, isHashChain, isProse } from '../../random/designs.js';
import { RANDOM_FIELDS, randomBatches } from '../../sim/random-rows.js';
import { Context } from '../context.js';
import { keepHeapSmall } from '../heap.js';
import { addHostOptions, bootOne, type HostFlags } from '../host-flags.js';
import { noteIdle, refuseIdle } from '../idle-flags.js';
import { addRowOptions } from '../output-flags.js';
import { addRandomOptions, seriesOf, type RandomFlags } from '../random-flags.js';
import { fieldsHelp, rowWriter } from '../rows.js';

type Flags = HostFlags & RandomFlags & { raw?: boolean };

/** A batch has fewer rows if each draws many bytes. */
const BATCH_BYTES = 65536;
/** A table is aligned by its first batch, but a signal must not wait long for one. */
const LARGEST_BATCH_BYTES = 2 ** 21;

async function printRaw(
  context: Context,
  pieces: Iterable<Uint8Array>,
  total: number,
): Promise<void> {
  const progress = await context.progress('writing');
  let done = 0;
  for (const piece of pieces) {
    context.out.writeBytes(piece);
    progress.update((done += piece.length), total);
    await context.pause();
  }
  progress.stop();
}

async function random(flags: Flags, countIsTyped: boolean, context: Context): Promise<void> {
  const series = seriesOf(
    flags.raw ? { ...flags, bytes: undefined } : flags,
    0n,
    Number.MAX_SAFE_INTEGER,
  );
  if (flags.raw && flags.bytes === undefined) throw new SecseqError('--raw needs --bytes N');
  if (flags.raw && context.isTerminal)
    throw new SecseqError('--raw writes binary data; pipe it, or give -o FILE');
  const kernel = new Kernel(
    configureHost(await bootOne(flags, context, series.rng ? [] : ['random'])),
  );
  const timed = flags.time === undefined ? { ...series, startNs: kernel.defaultTimeNs } : series;
  if (series.rng && isProse(series.rng)) context.reporter.note(`${series.rng} ${PROSE_NOTICE}`);
  const design = series.rng ?? kernel.profile.rng;
  if (series.rounds !== 20 && series.op !== 'bytes' && isHashChain(design))
    context.reporter.note('this design runs no ChaCha, so --rounds does nothing');
  if (flags.bytes !== undefined && !flags.raw && series.op !== 'bytes')
    throw new SecseqError('--bytes goes with --op bytes or --raw');

  noteIdle(context, flags, ['sysctl'], 'no generator reads a sysctl');

  if (flags.raw) {
    refuseIdle(flags, ['format'], '--raw writes bare bytes');
    if (countIsTyped) noteIdle(context, flags, ['count'], '--bytes sets the length of --raw');
    const total = parseInteger('--bytes', flags.bytes, 0, Number.MAX_SAFE_INTEGER);
    return printRaw(
      context,
      rawRandomBytes(kernel, timed, total, flags.op === undefined ? undefined : series.op),
      total,
    );
  }
  if (series.op === 'bytes') await keepHeapSmall();
  const writer = rowWriter(context, RANDOM_FIELDS);
  const rowsIn = (bytes: number): number => Math.floor(bytes / Math.max(16, series.length));
  const fewestRows =
    context.format === 'table' ? Math.min(ROWS_TO_MEASURE, rowsIn(LARGEST_BATCH_BYTES)) : 1;
  const rows = Math.max(fewestRows, rowsIn(BATCH_BYTES));
  for (const batch of randomBatches(kernel, timed, rows, fastPrimitives())) {
    writer.write(batch);
    await context.pause();
  }
}

export function define(command: Command): void {
  command.description('run get_random_int(), get_random_long() or get_random_bytes()');
  addRandomOptions(command).option('--raw', 'stream --bytes N bytes in place of rows');
  command.addHelpText('after', fieldsHelp(RANDOM_FIELDS));
  addRowOptions(
    addHostOptions(command),
    'secseq random --kernel v7 --cpus 2 --interval 75s --count 8',
  );
  command.action((flags: Flags) =>
    Context.run(flags, [], (context) =>
      random(flags, command.getOptionValueSource('count') === 'cli', context),
    ),
  );
}
