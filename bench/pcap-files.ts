// Nanosecond pcap files of frames in any framing. The product's own writer knows only Ethernet.
import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import { FILE_HEADER_BYTES, NANOSECOND_MAGIC } from '../src/wire/pcap-writer.js';

export interface Frame {
  readonly seconds: number;
  readonly nanoseconds: number;
  /** Valid only until the next frame is made. */
  readonly bytes: Uint8Array;
}

export const LINKTYPE = { ethernet: 1, linuxSll: 113, linuxSll2: 276 };
export const RECORD_HEADER_BYTES = 16;

const SNAP_LENGTH = 2 ** 18;

export function writePcap(path: string, frames: Iterable<Frame>, type = LINKTYPE.ethernet): void {
  const fd = openSync(path, 'w');
  const buffer = Buffer.alloc(SNAP_LENGTH);
  let at = 0;
  const words = (...values: number[]): void => {
    for (const value of values) at = buffer.writeUInt32LE(value, at);
  };
  const flush = (): void => {
    for (let done = 0; done < at;) done += writeSync(fd, buffer, done, at - done);
    at = 0;
  };

  words(NANOSECOND_MAGIC, 2 | (4 << 16), 0, 0, SNAP_LENGTH, type);
  for (const { seconds, nanoseconds, bytes } of frames) {
    if (at + RECORD_HEADER_BYTES + bytes.length > buffer.length) flush();
    words(seconds, nanoseconds, bytes.length, bytes.length);
    buffer.set(bytes, at);
    at += bytes.length;
  }
  flush();
  closeSync(fd);
}

/** Reads what `writePcap` wrote. */
export function* readPcap(path: string): Generator<Frame> {
  const file = readFileSync(path);
  for (let at = FILE_HEADER_BYTES, end; at < file.length; at = end) {
    const start = at + RECORD_HEADER_BYTES;
    end = start + file.readUInt32LE(at + 8);
    yield {
      seconds: file.readUInt32LE(at),
      nanoseconds: file.readUInt32LE(at + 4),
      bytes: new Uint8Array(file.buffer, file.byteOffset + start, end - start),
    };
  }
}
