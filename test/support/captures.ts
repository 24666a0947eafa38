// Making and altering captures, by hand and apart from the product's own writer where it matters.
import { readFileSync } from 'node:fs';
import { parseConnection } from '../../src/inet/parse.js';
import { tcp_options_write } from '../../src/wire/option-list.js';
import { PcapWriter } from '../../src/wire/pcap-writer.js';
import { tcpSegment } from '../../src/wire/segment.js';

export const bytesOf = (hex) => Buffer.from(hex.replaceAll(' ', ''), 'hex');

export function pcapOf(linkType, frames) {
  const header = bytesOf('d4c3b2a1 02000400 00000000 00000000 ffff0000 00000000');
  header.writeUInt32LE(linkType, 20);
  const records = frames.map((frame, i) =>
    Buffer.concat([
      Buffer.from(new Uint32Array([1e9 + i, 0, frame.length, frame.length]).buffer),
      frame,
    ]),
  );
  return Buffer.concat([header, ...records]);
}

/** A little-endian pcapng block. */
export function block(type: number, words: number[], data = Buffer.alloc(0)): Buffer {
  const padded = Buffer.concat([data], (data.length + 3) & ~3);
  const length = 12 + 4 * words.length + padded.length;
  const bytes = (values: number[]): Buffer => Buffer.from(new Uint32Array(values).buffer);
  return Buffer.concat([bytes([type, length, ...words]), padded, bytes([length])]);
}

export const SECTION_BLOCK = block(0x0a0d0d0a, [0x1a2b3c4d, 1, -1, -1]);

export const packetBlock = (interfaceId, frame, length = frame.length) =>
  block(6, [interfaceId, 0, 0, length, length], frame);

/** The offset of each record in a little-endian pcap. */
export function recordOffsets(file) {
  const offsets = [];
  for (let at = 24; at < file.length; at += 16 + file.readUInt32LE(at + 8)) offsets.push(at);
  return offsets;
}

/** A nanosecond pcap with each time passed through `change`. */
export function retimed(path, change) {
  const file = readFileSync(path);
  for (const at of recordOffsets(file)) {
    const time = change(
      BigInt(file.readUInt32LE(at)) * 10n ** 9n + BigInt(file.readUInt32LE(at + 4)),
    );
    file.writeUInt32LE(Number(time / 10n ** 9n), at);
    file.writeUInt32LE(Number(time % 10n ** 9n), at + 4);
  }
  return file;
}

/** A capture of TCP segments, each `{ src, sport, dst, dport, ns, flags, seq, ack, ...options }`. */
export function captureOf(startNs, segments) {
  const pieces = [];
  const writer = new PcapWriter(startNs, (bytes) => pieces.push(Buffer.from(bytes)));
  for (const segment of segments) {
    const { flags = 2, seq, ack = 0, ns } = segment;
    writer.add(
      tcpSegment(parseConnection(segment), flags, seq, ack, 1000, tcp_options_write(segment)),
      ns,
    );
  }
  writer.flush();
  return Buffer.concat(pieces);
}
