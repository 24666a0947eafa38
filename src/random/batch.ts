// A per-CPU buffer of random bytes, handed out a word at a time.
import { readUint, type ByteOrder } from '../core/bytes.js';
import { range } from '../core/integers.js';

export interface Batch {
  bytes: Uint8Array;
  position: number;
}

/** One batch for each size of word. */
export type Batches = Record<number, Batch>;

export function emptyBatches(): Batches {
  return {
    4: { bytes: new Uint8Array(0), position: 0 },
    8: { bytes: new Uint8Array(0), position: 0 },
  };
}

export function wipeBatches(batches: Batches): void {
  for (const batch of Object.values(batches)) batch.bytes.fill(0);
}

export function wordsIn({ bytes }: Batch, size: number, order: ByteOrder): bigint[] {
  return range(bytes.length / size).map((i) => readUint(bytes, i * size, size, order));
}
