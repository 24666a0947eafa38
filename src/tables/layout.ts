// What a header settles: one converter for each of a batch's columns.
import { SecseqError, type Reporter } from '../core/errors.js';
import { RECORD_BYTES, writeRecord } from '../inet/record.js';
import type { PacketBatch } from '../wire/batch.js';
import { KindCode } from '../wire/kinds.js';
import type { ReadOptions } from '../wire/reader.js';
import { usualInteger, type Cells } from './cells.js';
import type { Header } from './header.js';
import { flagsConverter, kindConverter, protocolOf } from './kinds.js';
import { optionsConverter } from './options.js';
import { sequenceConverter } from './sequences.js';
import { summaryConverter, type Summary } from './summary.js';
import { timeConverter } from './times.js';
import { tupleConverter } from './tuples.js';

/** Writes a record into a row of the batch, and gives its kind, or null if it is passed over. */
export type Layout = (cells: Cells, ordinal: number, row: number) => KindCode | 'portless' | null;

const SILENT: Reporter = { warn: () => undefined, note: () => undefined };

export function settleLayout(header: Header, batch: PacketBatch, options: ReadOptions): Layout {
  const [icmp, proto, frame, length] = (['icmp', 'proto', 'frame', 'length'] as const).map((role) =>
    header.candidates(role),
  );
  const summaryOf = summaryConverter(header);
  const flagsOf = flagsConverter(header, options.reporter);
  const kindOf = kindConverter(header);
  const tupleOf = tupleConverter(header);
  const timeOf = timeConverter(header, options);
  const quietTimeOf = timeConverter(header, { ...options, reporter: SILENT });
  const seqOf = sequenceConverter(header, 'seq', options.reporter);
  const ackOf = sequenceConverter(header, 'ack', options.reporter);
  const writeOptions = optionsConverter(header, batch);

  function write(cells: Cells, summary: Summary, kind: KindCode, row: number): boolean {
    const tuple = tupleOf(cells, summary);
    if (tuple === null) return false;
    writeRecord(batch.tuples, row * RECORD_BYTES, tuple, 0);
    const time = kind === KindCode.Other ? quietTimeOf(cells) : timeOf(cells);
    batch.seconds[row] = time.seconds;
    batch.nanoseconds[row] = time.nanoseconds;
    batch.seq[row] = seqOf(cells, kind, summary.seq);
    batch.ack[row] = ackOf(cells, kind);
    batch.payloadLength[row] = usualInteger(length.text(cells) ?? '');
    writeOptions(cells, kind, row);
    return true;
  }

  return (cells, ordinal, row) => {
    const protoText = proto.text(cells);
    const protocol = protoText === null ? null : protocolOf(protoText);
    const summary = protocol?.isIcmp || icmp.first(cells) >= 0 ? null : summaryOf(cells);
    if (summary === null) return null;
    const flags = flagsOf(cells, summary.flags);
    const kind = kindOf(cells, protocol, flags, summary.flags);
    if (kind === null || (kind === KindCode.Other && options.segments !== 'all')) return null;
    const number = usualInteger(frame.text(cells) ?? '');
    batch.frame[row] = Number.isNaN(number) ? ordinal : number;
    batch.kind[row] = kind;
    batch.flags[row] = flags;
    if (kind !== KindCode.Other) return write(cells, summary, kind, row) ? kind : 'portless';
    // A RST is no part of a handshake, so an odd one draws no error, warning or note.
    try {
      return write(cells, summary, kind, row) ? kind : null;
    } catch (error) {
      if (error instanceof SecseqError) return null;
      throw error;
    }
  };
}
