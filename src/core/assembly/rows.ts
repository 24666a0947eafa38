// The columns of wire/batch.ts: for each row, a 48-byte record of its tuple and twelve doubles.

export const MAX_ROWS = 2048;
export const RECORD_BYTES = 48;
export const ROW_BYTES = 96;

export const TUPLES = memory.data(MAX_ROWS * RECORD_BYTES, 16);
export const NUMBERS = memory.data(MAX_ROWS * ROW_BYTES, 16);

/** Byte offsets within a record. */
export const enum Record { Src = 0, Dst = 16, Sport = 32, Dport = 34, Family = 40 }

/** Byte offsets within a row of doubles. */
export const enum Column {
  Frame = 0, Seconds = 8, Nanoseconds = 16, Kind = 24, Seq = 32, Ack = 40, Flags = 48, Sack = 56,
}
