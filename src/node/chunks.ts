// A file or a pipe as a stream of chunks. A chunk is valid only until the next is asked for.
import { closeSync, createReadStream, fstatSync, openSync, readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { concat } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import { asFileError } from './file-errors.js';

export type Chunks = AsyncGenerator<Uint8Array>;

/** Bytes read so far, and the file's size if it has one. */
export type OnProgress = (done: number, total: number | null) => void;

const CHUNK_BYTES = 2 ** 18;

async function* readRegularFile(fd: number, buffer: Uint8Array): Chunks {
  for (let size = readSync(fd, buffer); size > 0; size = readSync(fd, buffer)) {
    yield buffer.subarray(0, size);
    await setImmediate(); // Lets Ctrl-C through.
  }
}

/** `makeBuffer` gives the memory that a regular file is read into. */
export async function* readChunks(
  path: string,
  onProgress?: OnProgress,
  makeBuffer = (): Uint8Array => new Uint8Array(CHUNK_BYTES),
): Chunks {
  let fd: number | undefined;
  try {
    fd = path === '-' ? 0 : openSync(path, 'r');
    const stats = fstatSync(fd);
    const openStream = (): AsyncIterable<Uint8Array> =>
      path === '-' ? process.stdin : createReadStream('', { fd, autoClose: false });
    let done = 0;
    for await (const chunk of stats.isFile() ? readRegularFile(fd, makeBuffer()) : openStream()) {
      yield chunk;
      onProgress?.((done += chunk.length), stats.isFile() ? stats.size : null);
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

/** At least the first `length` bytes, if there are that many, and the whole stream again. */
export async function peek(chunks: Chunks, length: number): Promise<[Uint8Array, Chunks]> {
  let start: Uint8Array = new Uint8Array(0);
  while (start.length < length) {
    const next = await chunks.next();
    if (next.done) break;
    if (start.length === 0 && next.value.length >= length) start = next.value;
    else start = concat([start, next.value]);
  }
  async function* whole(): Chunks {
    try {
      yield start;
      yield* chunks;
    } finally {
      await chunks.return(undefined);
    }
  }
  return [start, whole()];
}
