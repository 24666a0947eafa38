// Any capture or table as batches of packets, in Node or a browser. Content decides the format.
import { CaptureReader } from '../capture/capture-reader.js';
import { Skimmer } from '../capture/skimmer.js';
import { toHex } from '../core/bytes.js';
import { SecseqError, placed, type Reporter } from '../core/errors.js';
import type { PacketBatch } from '../wire/batch.js';
import { readBatches, type ReadOptions } from '../wire/reader.js';
import { decompress, type StartGunzip } from './decompress.js';

/** What the platform supplies. */
interface Source {
  /** Put in front of every message. */
  readonly name?: string;
  /** Bytes that are read into `buffer` are skimmed where they lie. */
  readonly read: (buffer: Uint8Array) => AsyncGenerator<Uint8Array>;
  /** False when the next bytes may be long in coming, as from a live capture. */
  readonly hasMoreAtHand: () => boolean;
  readonly startGunzip: StartGunzip;
}

async function* readTable(
  start: Uint8Array,
  chunks: AsyncIterable<Uint8Array>,
  options: ReadOptions,
  hasMoreAtHand: () => boolean,
): AsyncGenerator<PacketBatch> {
  // Loaded only now: reading a capture needs none of these libraries.
  const { decodeText } = await import('./text.js');
  const { BinaryInput, TableReader } = await import('../tables/table-reader.js');
  const isUtf16 = /^(fffe|feff)/.test(toHex(start.subarray(0, 2)));
  const table = new TableReader(options);
  try {
    yield* readBatches(
      table,
      decodeText(start, chunks, table.longestChunk),
      options.reporter,
      hasMoreAtHand,
    );
  } catch (error) {
    if (!(error instanceof BinaryInput && isUtf16)) throw error;
    throw new SecseqError(
      'this is binary data saved as UTF-16 text, as PowerShell\'s ">" does, and bytes were lost; capture again with -w FILE',
    );
  }
}

function naming(name: string, reporter: Reporter): Reporter {
  return {
    warn: (message) => reporter.warn(`${name}: ${message}`),
    note: (message) => reporter.note(`${name}: ${message}`),
  };
}

export async function* openPackets(
  { name, read, hasMoreAtHand, startGunzip }: Source,
  given: ReadOptions,
): AsyncGenerator<PacketBatch> {
  const reporter = name === undefined ? given.reporter : naming(name, given.reporter);
  const options = { ...given, reporter };
  const skimmer = new Skimmer();
  const bytes = read(skimmer.buffer);
  try {
    const [start, chunks] = await decompress(bytes, startGunzip);
    if (start.length === 0) throw new SecseqError('the file is empty');
    const capture = CaptureReader.open(start, options, skimmer);
    if (capture && options.keep)
      throw new SecseqError(
        '--keep is for tables, and this is a capture; --fields lists its fields',
      );
    if (capture && options.columns !== undefined)
      reporter.note('--columns has no effect here: it is for tables, and this is a capture');
    yield* capture
      ? readBatches(capture, chunks, reporter, hasMoreAtHand)
      : readTable(start, chunks, options, hasMoreAtHand);
  } catch (error) {
    throw name === undefined ? error : placed(name, error);
  } finally {
    await bytes.return(undefined);
  }
}
