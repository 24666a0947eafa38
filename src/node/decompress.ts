// Takes off gzip and zstd. All that could be decompressed is given before any damage is reported.
import { toHex } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import { grouped } from '../core/text.js';
import { Damage } from '../wire/reader.js';
import { peek, type Chunks } from './chunks.js';

interface Decoder {
  readonly name: string;
  /** Small, so that one piece of a highly compressed file cannot fill the memory. */
  readonly pieceBytes: number;
  /** Null ends the stream. Output goes to the list that the decoder was made with. */
  write(piece: Uint8Array | null): Promise<void> | void;
}

async function gzipDecoder(output: Uint8Array[]): Promise<Decoder> {
  const { createGunzip } = await import('node:zlib');
  const gunzip = createGunzip({ chunkSize: 65536 }).on('data', (chunk: Buffer) =>
    output.push(chunk),
  );
  let fail: (error: Error) => void;
  gunzip.on('error', (error) => fail(error));
  const write: Decoder['write'] = (piece) =>
    new Promise((resolve, reject) => {
      fail = reject;
      if (gunzip.errored) reject(gunzip.errored);
      else if (gunzip.readableEnded)
        resolve(); // zlib ignores padding after the last member.
      else if (piece) gunzip.write(piece, () => resolve());
      else gunzip.on('end', resolve).end();
    });
  return { name: 'gzip', pieceBytes: 16384, write };
}

async function zstdDecoder(output: Uint8Array[]): Promise<Decoder> {
  const { Decompress } = await import('fzstd');
  const zstd = new Decompress((chunk) => output.push(chunk));
  // fzstd keeps the pieces it is given, and ours are reused.
  return {
    name: 'zstd',
    pieceBytes: 512,
    write: (piece) => void zstd.push(new Uint8Array(piece ?? []), piece === null),
  };
}

async function* decode(chunks: Chunks, makeDecoder: typeof gzipDecoder): Chunks {
  const output: Uint8Array[] = [];
  const decoder = await makeDecoder(output);
  let position = 0;
  async function* feed(piece: Uint8Array | null): Chunks {
    try {
      await decoder.write(piece);
    } catch (error) {
      const { message } = error as Error;
      const cause = /unexpected (end|EOF)/.test(message)
        ? 'is cut short'
        : `is corrupt (${message})`;
      yield* output;
      throw new Damage(`the ${decoder.name} stream ${cause} near byte ${grouped(position)}`);
    }
    yield* output.splice(0);
  }
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += decoder.pieceBytes) {
      const piece = chunk.subarray(at, at + decoder.pieceBytes);
      position += piece.length;
      yield* feed(piece);
    }
  }
  yield* feed(null);
}

/** By the hex of their first bytes. A zstd file may open with a skippable frame. */
const DECODERS: [RegExp, typeof gzipDecoder][] = [
  [/^1f8b/, gzipDecoder],
  [/^28b52ffd|^5.2a4d18/, zstdDecoder],
];
const UNREAD_ARCHIVES: [RegExp, string][] = [
  [/^fd377a58/, 'xz'],
  [/^425a683/, 'bzip2'],
  [/^04224d18/, 'lz4'],
  [/^504b0304/, 'zip (or an Excel workbook)'],
];
const MAX_LAYERS = 4;

/** The content's first bytes, and all of it. */
export async function decompress(source: Chunks, layers = 0): Promise<[Uint8Array, Chunks]> {
  const [start, chunks] = await peek(source, 4);
  const magic = toHex(start.subarray(0, 4));
  const archive = UNREAD_ARCHIVES.find(([pattern]) => pattern.test(magic));
  if (archive)
    throw new SecseqError(
      `this is ${archive[1]}; unpack it first, as only gzip and zstd are read directly`,
    );
  const decoder = DECODERS.find(([pattern]) => pattern.test(magic));
  if (!decoder) return [start, chunks];
  if (layers === MAX_LAYERS)
    throw new SecseqError(`over the limit of ${MAX_LAYERS} layers of compression`);
  return decompress(decode(chunks, decoder[1]), layers + 1);
}
