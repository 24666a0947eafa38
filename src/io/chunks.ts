import { concat } from '../core/bytes.js';

/** A stream of bytes. A chunk is valid only until the next is asked for. */
export type Chunks = AsyncIterableIterator<Uint8Array>;

/** Enough for any magic number or byte-order mark. */
const START_BYTES = 4;

/** The stream's first bytes, which tell its format, and the whole stream again. */
export async function peek(chunks: Chunks): Promise<[Uint8Array, Chunks]> {
  let start: Uint8Array = new Uint8Array(0);
  while (start.length < START_BYTES) {
    const next = await chunks.next();
    if (next.done) break;
    const isEnough = start.length === 0 && next.value.length >= START_BYTES;
    start = isEnough ? next.value : concat([start, next.value]);
  }
  // A generator would cost every later chunk one more hop.
  const first = [Promise.resolve({ value: start })];
  const whole: Chunks = {
    next: () => first.pop() ?? chunks.next(),
    [Symbol.asyncIterator]: () => whole,
  };
  return [start, whole];
}
