// Takes off gzip and zstd. All that could be decompressed is given before any damage is reported.
import { toHex } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import { unzstd } from '../io/zstd.js';
import { peek, type Chunks } from './chunks.js';
import { gunzip } from './gzip.js';

/** By the hex of their first bytes. A zstd file may open with a skippable frame. */
const DECODERS: [RegExp, (chunks: Chunks) => Chunks][] = [
  [/^1f8b/, gunzip],
  [/^28b52ffd|^5.2a4d18/, unzstd],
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
  return decompress(decoder[1](chunks), layers + 1);
}
