// A series of calls for random numbers, as columns.
import { toHex } from '../core/bytes.js';
import { high32, low32 } from '../core/integers.js';
import { REFERENCE_PRIMITIVES, type Primitives } from '../core/primitives.js';
import type { Kernel } from '../kernel/kernel.js';
import { bootSeries, scheduledCalls, type RandomSeries } from '../kernel/random-calls.js';
import { RANDOM_EVENTS } from '../random/generator.js';
import { setUint64, type Column, type Int64s } from '../wire/columns.js';
import { int64, integer, oneName, rowsOf } from '../wire/fields.js';
import type { Field, Fields, RowOf } from '../wire/fields.js';

interface CallBatch {
  readonly length: number;
  readonly call: Float64Array;
  readonly cpu: Float64Array;
  readonly time: Int64s;
  readonly value: Column;
  readonly event: Float64Array;
}

const VALUE: Field<CallBatch, string> = {
  help: 'a word in decimal, or bytes in hex',
  column: ({ value }) => value,
};

export const RANDOM_FIELDS = {
  call: integer("the call's number, from 1", ({ call }) => call),
  cpu: integer('the CPU that it ran on', ({ cpu }) => cpu),
  time_ns: int64('nanoseconds since 1970', ({ time }) => time),
  value: VALUE,
  event: oneName('rekey, refill or reseed, if it caused one', RANDOM_EVENTS, ({ event }) => event),
} satisfies Fields<CallBatch>;

/** Boots the generator afresh and makes the calls. Each batch is valid until the next. */
export function* randomBatches(
  kernel: Kernel,
  series: RandomSeries,
  size: number,
  primitives: Primitives,
): Generator<CallBatch> {
  const { op, count } = series;
  const rng = bootSeries(kernel, series, primitives);
  const nextCall = scheduledCalls(kernel, series);
  const column = (): Float64Array => new Float64Array(size);
  const time = { billions: column(), units: column() };
  const words = { type: 'int64', billions: column(), units: column() } as const;
  const cells: string[] = [];
  const values: Column = op === 'bytes' ? { type: 'text', cells } : words;
  const columns = { call: column(), cpu: column(), time, value: values, event: column() };
  for (let first = 0; first < count; first += size) {
    const length = Math.min(size, count - first);
    for (let row = 0; row < length; row++) {
      const call = nextCall();
      const { value, event } =
        op === 'bytes'
          ? rng.pool().get_random_bytes(series.length, call)
          : rng.words.word(op, call);
      if (typeof value === 'bigint') setUint64(words, row, high32(value), low32(value));
      else cells[row] = toHex(value);
      time.billions[row] = call.time.seconds;
      time.units[row] = call.time.nanoseconds;
      columns.call[row] = first + row + 1;
      columns.cpu[row] = call.cpu;
      columns.event[row] = RANDOM_EVENTS.indexOf(event);
    }
    yield { ...columns, length };
  }
}

/** For a lesson: a short series, run on the reference primitives. */
export function randomRows(kernel: Kernel, series: RandomSeries): RowOf<typeof RANDOM_FIELDS>[] {
  const batches = [...randomBatches(kernel, series, series.count, REFERENCE_PRIMITIVES)];
  return batches.flatMap((batch) => rowsOf(RANDOM_FIELDS, batch));
}
