// Any capture or table, from a file or a pipe, as batches of packets. Content decides the format.
import { toHex } from '../core/bytes.js';
import { SecseqError, placed, type Reporter } from '../core/errors.js';
import type { PacketBatch } from '../wire/batch.js';
import { CaptureReader } from '../capture/capture-reader.js';
import { Skimmer } from '../capture/skimmer.js';
import { readBatches, type ReadOptions } from '../wire/reader.js';
import { readChunks, type Chunks, type OnProgress } from './chunks.js';
import { decompress } from './decompress.js';
import { inputName } from './file-errors.js';

async function* readTable(
  start: Uint8Array,
  chunks: Chunks,
  options: ReadOptions,
): AsyncGenerator<PacketBatch> {
  // Loaded only now: reading a capture needs none of these libraries.
  const { decodeText } = await import('./text-files.js');
  const { BinaryInput, TableReader } = await import('../tables/table-reader.js');
  const isUtf16 = /^(fffe|feff)/.test(toHex(start.subarray(0, 2)));
  try {
    yield* readBatches(new TableReader(options), decodeText(chunks), options.reporter);
  } catch (error) {
    if (!(error instanceof BinaryInput && isUtf16)) throw error;
    throw new SecseqError(
      'this is binary data saved as UTF-16 text, as PowerShell\'s ">" does, and bytes were lost; capture again with -w FILE',
    );
  }
}

export async function* readPackets(
  path: string,
  given: ReadOptions,
  onProgress?: OnProgress,
): AsyncGenerator<PacketBatch> {
  const name = inputName(path);
  const reporter: Reporter = {
    warn: (message) => given.reporter.warn(`${name}: ${message}`),
    note: (message) => given.reporter.note(`${name}: ${message}`),
  };
  const options = { ...given, reporter };
  const skimmer = new Skimmer();
  const source = readChunks(path, onProgress, () => skimmer.buffer);
  try {
    const [start, chunks] = await decompress(source);
    if (start.length === 0) throw new SecseqError('the file is empty');
    const capture = CaptureReader.open(start, options, skimmer);
    yield* capture ? readBatches(capture, chunks, reporter) : readTable(start, chunks, options);
  } catch (error) {
    throw placed(name, error);
  } finally {
    await source.return(undefined);
  }
}
