// A small capture's TCP segments, whole: with their options as a list, and with their data.
import { viewOf } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import type { Instant } from '../inet/instant.js';
import { readRecord } from '../inet/record.js';
import { PacketBatch } from '../wire/batch.js';
import { decodeOptionList } from '../wire/option-list.js';
import { KEPT_FLAGS } from '../wire/reader.js';
import { tcpSegment, type TcpSegment } from '../wire/segment.js';
import { Dissector } from './dissector.js';
import { captureFormatOf } from './formats.js';
import type { Layer } from './protocols.js';
import { Skimmer } from './skimmer.js';

export interface CapturedSegment {
  readonly frame: number;
  readonly time: Instant;
  readonly segment: TcpSegment;
}

const TCP_HEADER_BYTES = 20;

class SegmentCollector extends Dissector {
  readonly segments: CapturedSegment[] = [];

  constructor(
    private readonly file: Uint8Array,
    private readonly row = new PacketBatch(1),
  ) {
    super(row, KEPT_FLAGS.all);
    this.cursor.view = viewOf(file);
  }

  override dissect(link: Layer, start: number, end: number): void {
    const { row, cursor, file, frame, seconds, nanoseconds } = this;
    row.clear();
    super.dissect(link, start, end);
    if (row.length === 0 || row.proto(0) !== 'tcp') return;
    const dataAt = cursor.at + Math.max(TCP_HEADER_BYTES, 4 * (cursor.u8(12) >> 4));
    if (!(dataAt + row.payloadLength[0] <= end))
      throw new SecseqError(`frame ${frame} was not captured whole`);
    const segment = tcpSegment(
      readRecord(row.tuples, 0),
      row.flags[0],
      row.seq[0],
      row.ack[0],
      row.window[0],
      decodeOptionList(file.subarray(cursor.at + TCP_HEADER_BYTES, dataAt)),
      file.slice(dataAt, dataAt + row.payloadLength[0]),
    );
    this.segments.push({ frame, time: { seconds, nanoseconds }, segment });
  }
}

let skimmer: Skimmer | undefined;

export function readWholeSegments(file: Uint8Array): CapturedSegment[] {
  const view = viewOf(file);
  const Format = captureFormatOf(file);
  if (!Format) throw new SecseqError('it is neither a pcap nor a pcapng file');
  const collector = new SegmentCollector(file);
  const container = new Format(collector, (skimmer ??= new Skimmer()));
  let at = 0;
  while (at < file.length) {
    at += container.read(view, at, file.length - at);
  }
  if (at > file.length || container.overlong)
    throw new SecseqError(`it is cut short after frame ${collector.frame}`);
  for (const [fault, { first }] of collector.faulty)
    throw new SecseqError(`frame ${first} is a packet ${fault}`);
  return collector.segments;
}
