// Results as columns. A column's type says how to print it, and nothing says what it means.
import { divide64 } from '../core/integers.js';
import { formatAddress } from '../inet/address.js';
import { RECORD_BYTES, readAddress, readPort } from '../inet/record.js';

/** One value at the library's edge. One that can pass 2^53 is a decimal string. */
export type Cell = string | number | boolean | null;

/** Each value is billions × 10^9 + units, as a time is its seconds and nanoseconds. */
export interface Int64s {
  readonly billions: Float64Array;
  readonly units: Float64Array;
}

/** NaN stands for null. A number in a column is whole, and within 2^52 of zero. */
export type Column =
  | { readonly type: 'integer'; readonly values: Float64Array }
  | ({ readonly type: 'int64' } & Int64s)
  /** The address or the port at `at` in each record of inet/record.ts. */
  | { readonly type: 'address' | 'port'; readonly records: Uint8Array; readonly at: number }
  /** Each value is an index into `names`. */
  | { readonly type: 'name'; readonly values: Float64Array; readonly names: readonly Cell[] }
  | { readonly type: 'text'; readonly cells: readonly Cell[] };

export function setUint64(column: Int64s, row: number, high: number, low: number): void {
  const { quotient, remainder } = divide64(high, low, 1e9);
  column.billions[row] = quotient;
  column.units[row] = remainder;
}

/** `rows` must be in rising order. Each has `size` elements. */
export function copyRows<Elements extends Float64Array | Int32Array>(
  source: Elements,
  rows: readonly number[],
  target: Elements,
  first: number,
  size = 1,
): void {
  const [start, end] = [rows[0], rows[rows.length - 1] + 1];
  if (end - start === rows.length)
    return target.set(source.subarray(start * size, end * size), first * size);
  for (let i = 0, to = first * size; i < rows.length; i++)
    for (let part = 0; part < size; part++) target[to++] = source[rows[i] * size + part];
}

export function cellAt(column: Column, row: number): Cell {
  switch (column.type) {
    case 'integer':
      return Number.isNaN(column.values[row]) ? null : column.values[row];
    case 'int64': {
      const [billions, units] = [column.billions[row], String(column.units[row])];
      if (Number.isNaN(billions)) return null;
      return billions === 0 ? units : `${billions}${units.padStart(9, '0')}`;
    }
    case 'address':
      return formatAddress(readAddress(column.records, row * RECORD_BYTES, column.at));
    case 'port':
      return readPort(column.records, row * RECORD_BYTES, column.at);
    case 'name':
      return column.names[column.values[row]] ?? null;
    case 'text':
      return column.cells[row];
  }
}
