// A generator's output as a plain stream of bytes, for statistical test suites.
import { viewOf } from '../core/bytes.js';
import { chachaStream, fastPrimitives } from '../core/wasm.js';
import { wordBytes } from '../random/generator.js';
import type { Kernel } from './kernel.js';
import { bootSeries, scheduledCalls, type RandomSeries } from './random-calls.js';

const PIECE_BYTES = 4096;

/**
 * One long get_random_bytes(), or one word after another as they lie in memory. With no `op`, a
 * design gives bytes if it is itself a source of bytes. Each piece is valid until the next.
 */
export function* rawRandomBytes(
  kernel: Kernel,
  series: RandomSeries,
  total: number,
  chosenOp?: RandomSeries['op'],
): Generator<Uint8Array> {
  const { machine } = kernel.config;
  const rng = bootSeries(kernel, series, fastPrimitives());
  const nextCall = scheduledCalls(kernel, series);
  const op = chosenOp ?? ('openStream' in rng.words ? 'bytes' : 'int');
  if (op === 'bytes') {
    const { head, state } = rng.pool().openStream(nextCall());
    yield head.subarray(0, total);
    yield* chachaStream(state, series.rounds, total - head.length);
    return;
  }
  const size = wordBytes(op, machine);
  const piece = new Uint8Array(PIECE_BYTES);
  const view = viewOf(piece);
  for (let done = 0; done < total; done += PIECE_BYTES) {
    const length = Math.min(PIECE_BYTES, total - done);
    for (let at = 0; at < length; at += size) {
      const { value } = rng.words.word(op, nextCall());
      if (size === 4) view.setUint32(at, Number(value), machine.order === 'little');
      else view.setBigUint64(at, value, machine.order === 'little');
    }
    yield piece.subarray(0, length);
  }
}
