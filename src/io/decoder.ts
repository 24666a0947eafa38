// What the gzip and the zstd library have in common, and how a stream is fed to either.
import { grouped } from '../core/text.js';
import { Damage } from '../wire/reader.js';
import type { Chunks } from './chunks.js';

interface Step {
  /** How much input was taken. This is 0 for the zeros that pad a finished stream. */
  readonly used: number;
  /** Valid until the next step. */
  readonly output: Uint8Array;
  /** Why nothing more can be read, in words that follow "the stream". */
  readonly fault?: string;
}

/** Decompresses a bounded amount. A fault loses none of the blocks before it. */
export type Decoder = (input: Uint8Array) => Step | Promise<Step>;

export const FOLLOWED_BY_OTHER_DATA = 'is followed by other data';

/** Unlike other faults, this casts doubt on what has been read. */
export const corrupt = (cause: string): string =>
  `is corrupt (${cause}), so rows may be wrong or missing; this showed`;

export async function* decodeStream(format: string, decode: Decoder, chunks: Chunks): Chunks {
  let position = 0;
  const damage = (fault: string): Damage =>
    new Damage(`the ${format} stream ${fault} near byte ${grouped(position)}`);
  for await (const chunk of chunks) {
    for (const start = position; position < start + chunk.length;) {
      const { used, output, fault } = await decode(chunk.subarray(position - start));
      position += used;
      if (output.length > 0) yield output;
      if (fault) throw damage(fault);
      while (used === 0 && chunk[position - start] === 0) position++;
    }
  }
  // Only a finished stream takes one more zero for padding.
  const { used, fault } = await decode(Uint8Array.of(0));
  if (used > 0 || fault) throw damage('is cut short');
}
