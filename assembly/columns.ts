// Prints the columns of wire/columns.ts. Each `put` takes the address to write at and gives the
// address after; it may scribble up to 32 bytes past that.
import { RECORD_BYTES, Record } from './record';

/** A line is a list of steps, each of eight i32. A span is an address and a length. */
const enum Step {
  /** A span of text that goes before the value. */
  Before = 0,
  Type = 8,
  Values = 12,
  /** For a 64-bit integer, its units; for an address, its place in the record. */
  More = 16,
  /** A list of spans: the text for null, and then for each name. */
  Labels = 20,
  /** Spaces fill the value out to this width: on its left if the width is negative. */
  Width = 24,
  IsQuoted = 28,
  Bytes = 32,
}
const enum Type { Integer, Int64, Address, Name, LineEnd, TrimmedLineEnd }

const OUTPUT_BYTES = 1 << 17;

/** The caller has the memory from here on. */
export const FREE = __heap_base;
/** The first row that the last call left unprinted. */
export let NEXT_ROW = 0;

const OCTETS = memory.data(1024, 16);
const ZEROS: u64 = 0x3030303030303030;
const SPACE = 0x20, QUOTE = 0x22, MINUS = 0x2d, COLON = 0x3a;

@inline function putByte(at: usize, byte: i32): usize { store<u8>(at, byte); return at + 1; }

/** The eight decimal digits of n, one a byte, by halving in parallel: 4 + 4, then 2 + 2, then 1 + 1. */
@inline
function eightDigits(n: u32): u64 {
  const high = (((n as u64) * 109951163) >> 40) as u32; // n / 10000
  const fours = (high as u64) | (((n - high * 10000) as u64) << 32);
  const hundreds = ((fours * 10486) >> 20) & 0x0000007f0000007f;
  const twos = hundreds | ((fours - hundreds * 100) << 16);
  const tens = ((twos * 103) >> 10) & 0x000f000f000f000f;
  return tens | ((twos - tens * 10) << 8);
}

@inline
function putShort(at: usize, n: u32): usize {
  const digits = eightDigits(n);
  const leadingZeroBits = ctz(digits | ((1 as u64) << 56)) & 56;
  store<u64>(at, (digits | ZEROS) >> leadingZeroBits);
  return at + 8 - ((leadingZeroBits >> 3) as usize);
}

@inline
function putWhole(at: usize, n: u64): usize {
  if (n < 100_000_000) return putShort(at, n as u32);
  const high = (n >> 32 ? n / 100_000_000 : (n * 1441151881) >> 57) as u32;
  const next = putShort(at, high);
  store<u64>(next, eightDigits((n - (high as u64) * 100_000_000) as u32) | ZEROS);
  return next + 8;
}

@inline
function putInt64(at: usize, billions: u64, units: u32): usize {
  if (billions == 0) return putWhole(at, units);
  const first = units / 100_000_000, next = putByte(putWhole(at, billions), 0x30 + first);
  store<u64>(next, eightDigits(units - first * 100_000_000) | ZEROS);
  return next + 8;
}

@inline
function putOctet(at: usize, from: usize): usize {
  const text = load<u32>(OCTETS + ((load<u8>(from) as usize) << 2));
  store<u32>(at, text);
  return at + 4 - (clz(text) >> 3);
}

@inline
function putIpv4(at: usize, address: usize): usize {
  return putOctet(putOctet(putOctet(putOctet(at, address), address + 1), address + 2), address + 3) - 1;
}

/** RFC 5952 */
function putIpv6(at: usize, address: usize): usize {
  // After k rounds, a bit is left wherever k + 1 zero groups start.
  let runs = i16x8.bitmask(i16x8.eq(v128.load(address), i16x8.splat(0))), gapLength = 1;
  for (; runs & (runs >> 1); gapLength++) runs &= runs >> 1;
  const gapStart = gapLength > 1 ? ctz(runs) : -1;
  if (gapStart == 0) at = putByte(at, COLON);
  for (let group = 0; group < 8; group++) {
    if (group == gapStart) {
      at = putByte(at, COLON);
      group += gapLength - 1;
      if (group == 7) return at;
      continue;
    }
    const bytes = (load<u8>(address + 2 * group) as u32) | ((load<u8>(address + 2 * group, 1) as u32) << 16);
    const nibbles = ((bytes >> 4) & 0x000f000f) | ((bytes & 0x000f000f) << 8);
    const letters = (((nibbles + 0x06060606) >> 4) & 0x01010101) * 39;
    const leadingZeroBits = ctz(nibbles | (1 << 24)) & 24;
    store<u32>(at, (nibbles + letters + 0x30303030) >> leadingZeroBits);
    at = putByte(at + 4 - (leadingZeroBits >> 3), COLON);
  }
  return at - 1;
}

@inline
function putSpan(at: usize, span: usize): usize {
  const text = load<u32>(span) as usize, length = load<u32>(span, 4) as usize;
  v128.store(at, v128.load(text));
  for (let done: usize = 16; done < length; done += 16) v128.store(at + done, v128.load(text + done));
  return at + length;
}

/** Only a number, which fits in two vectors, is ever moved to the right. */
function pad(start: usize, end: usize, width: i32): usize {
  const spaces = abs(width) - ((end - start) as i32);
  if (spaces <= 0) return end;
  const first = v128.load(start), second = v128.load(start, 16), from = width < 0 ? start : end;
  for (let done = 0; done < spaces; done += 16) v128.store(from + done, i8x16.splat(SPACE as i8));
  if (width < 0) {
    v128.store(start + spaces, first);
    v128.store(start + spaces, second, 16);
  }
  return end + spaces;
}

function fillOctets(scratch: usize): void {
  for (let n = 0; n < 256; n++) {
    store<u32>(putShort(scratch, n), 0x2e);
    store<u32>(OCTETS + (n << 2), load<u32>(scratch));
  }
}

/** Prints from `row` on, until the rows or the room run out. Gives the end of the text. */
export function print(steps: usize, stepsEnd: usize, row: i32, rows: i32, output: usize): usize {
  if (load<u32>(OCTETS) == 0) fillOctets(output);
  let at = output;
  for (; row < rows && at < output + OUTPUT_BYTES; row++) {
    for (let step = steps; step < stepsEnd; step += Step.Bytes) {
      const type = load<Type>(step, Step.Type), values = load<usize>(step, Step.Values);
      if (type == Type.TrimmedLineEnd) while (at > output && load<u8>(at - 1) == SPACE) at--;
      const start = (at = putSpan(at, step + Step.Before));
      if (type >= Type.LineEnd) continue;

      const value = load<f64>(values + (row << 3));
      if (type != Type.Address && (type == Type.Name || isNaN(value))) {
        at = putSpan(at, load<usize>(step, Step.Labels) + (isNaN(value) ? 0 : ((value as i32) + 1) << 3));
        continue;
      }
      if (type == Type.Integer) {
        if (value < 0) at = putByte(at, MINUS);
        at = putWhole(at, abs(value) as i64);
      } else {
        const quotes = load<usize>(step, Step.IsQuoted), more = load<usize>(step, Step.More);
        const record = values + row * RECORD_BYTES;
        store<u8>(at, QUOTE);
        at += quotes;
        if (type == Type.Int64) at = putInt64(at, value as i64, load<f64>(more + (row << 3)) as i64 as u32);
        else at = load<u8>(record, Record.Family) == 4 ? putIpv4(at, record + more) : putIpv6(at, record + more);
        store<u8>(at, QUOTE);
        at += quotes;
      }
      const width = load<i32>(step, Step.Width);
      if (width != 0) at = pad(start, at, width);
    }
  }
  NEXT_ROW = row;
  return at;
}
