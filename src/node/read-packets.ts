// Gives the opener the bytes of a file or a pipe.
import { openPackets } from '../io/opener.js';
import type { PacketBatch } from '../wire/batch.js';
import type { ReadOptions } from '../wire/reader.js';
import { readChunks, type OnProgress } from './chunks.js';
import { inputName } from './file-errors.js';
import { startGunzip } from './gunzip.js';

const PIPE_BYTES = 65536;

export function readPackets(
  path: string,
  options: ReadOptions,
  onProgress?: OnProgress,
): AsyncGenerator<PacketBatch> {
  let [position, isAhead] = [0, true];
  const follow: OnProgress = (done, total) => {
    // A pipe that gives less than it holds has run dry.
    isAhead = total !== null || done - position >= PIPE_BYTES;
    onProgress?.((position = done), total);
  };
  return openPackets(
    {
      name: inputName(path),
      read: (buffer) => readChunks(path, follow, buffer),
      hasMoreAtHand: () => isAhead,
      startGunzip,
    },
    options,
  );
}
