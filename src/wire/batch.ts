// Packets in reused columns, so that a reader makes no object, string or BigInt for each one.
import { floorDiv } from '../core/integers.js';
import { RECORD_BYTES, readRecord, writeRecord } from '../inet/record.js';
import { NS_PER_SECOND } from '../inet/time.js';
import { KINDS, type Packet } from './packet.js';

/** Where each number lies within a row. NaN stands for null. */
export const COLUMN = {
  frame: 0,
  seconds: 1,
  nanoseconds: 2,
  /** An index into KINDS. */
  kind: 3,
  seq: 4,
  ack: 5,
  flags: 6,
  /** 1 or 0, and NaN if the options are unknown. */
  sack: 7,
  mss: 8,
  wscale: 9,
  tsval: 10,
  tsecr: 11,
} as const;

export const ROW_NUMBERS = 12;

/** Times are held exactly up to here, some nine million years on. */
export const MAX_SECONDS = 2 ** 48;

const orNull = (value: number): number | null => (Number.isNaN(value) ? null : value);

export class PacketBatch {
  length = 0;
  /** One record of inet/record.ts for each row. */
  tuples = new Uint8Array(256 * RECORD_BYTES);
  numbers = new Float64Array(256 * ROW_NUMBERS);

  /** Adds rows, which the caller must fill, and gives the index of the first. */
  grow(rows = 1): number {
    while ((this.length + rows) * ROW_NUMBERS > this.numbers.length) {
      const { tuples, numbers } = this;
      (this.tuples = new Uint8Array(2 * tuples.length)).set(tuples);
      (this.numbers = new Float64Array(2 * numbers.length)).set(numbers);
    }
    return (this.length += rows) - rows;
  }

  push({ frame, timeNs, kind, tuple, seq, ack, flags, options }: Packet): void {
    const row = this.grow();
    const seconds = timeNs === null ? null : floorDiv(timeNs, NS_PER_SECOND);
    const nanoseconds = seconds === null ? null : (timeNs ?? 0n) - seconds * NS_PER_SECOND;
    const { sack, mss, wscale, tsval, tsecr } = options ?? {};
    const values = [
      frame,
      seconds,
      nanoseconds,
      KINDS.indexOf(kind),
      seq,
      ack,
      flags,
      sack,
      mss,
      wscale,
      tsval,
      tsecr,
    ];
    writeRecord(this.tuples, row * RECORD_BYTES, tuple, 0);
    values.forEach(
      (value, column) => (this.numbers[row * ROW_NUMBERS + column] = Number(value ?? NaN)),
    );
  }

  packet(row: number): Packet {
    const read = (column: number): number | null =>
      orNull(this.numbers[row * ROW_NUMBERS + column]);
    const [seconds, sack] = [read(COLUMN.seconds), read(COLUMN.sack)];
    return {
      frame: read(COLUMN.frame) ?? 0,
      timeNs:
        seconds === null
          ? null
          : BigInt(seconds) * NS_PER_SECOND + BigInt(read(COLUMN.nanoseconds) ?? 0),
      kind: KINDS[read(COLUMN.kind) ?? 0],
      tuple: readRecord(this.tuples, row * RECORD_BYTES),
      seq: read(COLUMN.seq),
      ack: read(COLUMN.ack),
      flags: read(COLUMN.flags),
      options:
        sack === null
          ? null
          : {
              mss: read(COLUMN.mss),
              wscale: read(COLUMN.wscale),
              sack: sack === 1,
              tsval: read(COLUMN.tsval),
              tsecr: read(COLUMN.tsecr),
            },
    };
  }

  *[Symbol.iterator](): Generator<Packet> {
    for (let row = 0; row < this.length; row++) yield this.packet(row);
  }
}
