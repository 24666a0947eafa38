// Takes off gzip and zstd. All that could be decompressed is given before any damage is reported.
import { toHex } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import { peek, type Chunks } from './chunks.js';
import { decodeStream } from './decoder.js';
import { gzipDecoder, type Gunzip } from './gzip.js';

export type StartGunzip = () => Gunzip | Promise<Gunzip>;

/** By the hex of their first bytes. A zstd file may open with a skippable frame. */
const FORMATS: [RegExp, string][] = [
  [/^1f8b/, 'gzip'],
  [/^28b52ffd|^5.2a4d18/, 'zstd'],
  [/^fd377a58/, 'xz'],
  [/^425a683/, 'bzip2'],
  [/^04224d18/, 'lz4'],
  [/^504b0304/, 'zip (or an Excel workbook)'],
];
const MAX_LAYERS = 4;

/** The content's first bytes, and all of it. */
export async function decompress(
  source: Chunks,
  startGunzip: StartGunzip,
  layers = 0,
): Promise<[Uint8Array, Chunks]> {
  const [start, chunks] = await peek(source);
  const magic = toHex(start.subarray(0, 4));
  const format = FORMATS.find(([pattern]) => pattern.test(magic))?.[1];
  if (!format) return [start, chunks];
  if (format !== 'gzip' && format !== 'zstd')
    throw new SecseqError(
      `this is ${format}; unpack it first, as only gzip and zstd are read directly`,
    );
  if (layers === MAX_LAYERS)
    throw new SecseqError(`over the limit of ${MAX_LAYERS} layers of compression`);
  const decoder =
    format === 'gzip'
      ? gzipDecoder(await startGunzip())
      : (await import('./zstd.js')).zstdDecoder();
  return decompress(decodeStream(format, decoder, chunks), startGunzip, layers + 1);
}
