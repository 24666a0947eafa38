// A file or a pipe as a stream of chunks. A chunk is valid only until the next is asked for.
import { closeSync, createReadStream, fstatSync, openSync, readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { concat } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import { asFileError } from './file-errors.js';

/** Bytes read so far, and the file's size if it has one. */
export type OnProgress = (done: number, total: number | null) => void;

const CHUNK_BYTES = 2 ** 18;

/** A regular file is read into `buffer`. */
export async function* readChunks(
  path: string,
  onProgress?: OnProgress,
  buffer: Uint8Array = new Uint8Array(CHUNK_BYTES),
): AsyncGenerator<Uint8Array> {
  let fd: number | undefined;
  try {
    fd = path === '-' ? 0 : openSync(path, 'r');
    const stats = fstatSync(fd);
    let done = 0;
    if (stats.isFile()) {
      for (let size = readSync(fd, buffer); size > 0; size = readSync(fd, buffer)) {
        onProgress?.((done += size), stats.size);
        yield buffer.subarray(0, size);
        await setImmediate(); // Lets Ctrl-C through.
      }
    } else {
      const pipe = path === '-' ? process.stdin : createReadStream('', { fd, autoClose: false });
      for await (const chunk of pipe as AsyncIterable<Uint8Array>) {
        onProgress?.((done += chunk.length), null);
        yield chunk;
      }
    }
  } catch (error) {
    throw asFileError('read it', error);
  } finally {
    if (fd !== undefined && path !== '-') closeSync(fd);
  }
}

/** All of an input that must be small. `refusal` names the limit. */
export async function readAll(path: string, limit: number, refusal: string): Promise<Uint8Array> {
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of readChunks(path)) {
    if ((size += chunk.length) > limit) throw new SecseqError(refusal);
    pieces.push(new Uint8Array(chunk));
  }
  return concat(pieces);
}
