// Gives the opener the bytes of a file or a pipe.
import { openPackets } from '../io/opener.js';
import type { PacketBatch } from '../wire/batch.js';
import type { ReadOptions } from '../wire/reader.js';
import { readChunks, type OnProgress } from './chunks.js';
import { inputName } from './file-errors.js';
import { startGunzip } from './gunzip.js';

export function readPackets(
  path: string,
  options: ReadOptions,
  onProgress?: OnProgress,
): AsyncGenerator<PacketBatch> {
  return openPackets(
    { name: inputName(path), read: (buffer) => readChunks(path, onProgress, buffer), startGunzip },
    options,
  );
}
