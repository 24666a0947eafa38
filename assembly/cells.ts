// Rows as CSV. Each `put` takes the address to write at and gives the address after; it may
// scribble up to 16 bytes past that.
import { Column, MAX_ROWS, NUMBERS, RECORD_BYTES, ROW_BYTES, Record, TUPLES } from './rows';

/** For each kind, 15 bytes of text such as ",tcp,syn," and then its length. */
export const LABELS = memory.data(128, 16);
/** Two more doubles for the end of each row. */
export const EXTRAS = memory.data(MAX_ROWS * 16, 16);
export const TEXT = memory.data(MAX_ROWS * 224, 16);

const OCTETS = memory.data(1024, 16);
const ZEROS: u64 = 0x3030303030303030;
const COMMA = 0x2c, COLON = 0x3a;

@inline function putByte(at: usize, byte: i32): usize { store<u8>(at, byte); return at + 1; }

/** Adding 2^52 leaves a whole number in the low bits, without the checks of a conversion. */
@inline function whole(value: f64): u64 { return reinterpret<u64>(value + 4503599627370496.0) & 0xfffffffffffff; }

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

/** Nothing for NaN. */
@inline
function putNumber(at: usize, value: f64): usize {
  if (isNaN(value)) return at;
  const n = whole(value);
  if (n < 100_000_000) return putShort(at, n as u32);
  const high = (n >> 32 ? n / 100_000_000 : (n * 1441151881) >> 57) as u32;
  const next = putShort(at, high);
  store<u64>(next, eightDigits((n - (high as u64) * 100_000_000) as u32) | ZEROS);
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
function putEndpoint(at: usize, record: usize, address: usize, port: usize): usize {
  at = load<u8>(record, Record.Family) == 4 ? putIpv4(at, record + address) : putIpv6(at, record + address);
  return putByte(putShort(putByte(at, COMMA), bswap(load<u16>(record + port))), COMMA);
}

function fillOctets(): void {
  for (let n = 0; n < 256; n++) {
    store<u64>(TEXT, 0);
    store<u32>(putShort(TEXT, n), 0x2e);
    store<u32>(OCTETS + (n << 2), load<u32>(TEXT));
  }
}

/** Gives the length of the text. */
export function formatRows(count: i32): usize {
  if (load<u32>(OCTETS) == 0) fillOctets();
  let at = TEXT;
  for (let row = 0; row < count; row++) {
    const record = TUPLES + row * RECORD_BYTES, numbers = NUMBERS + row * ROW_BYTES;
    at = putByte(putNumber(at, load<f64>(numbers, Column.Frame)), COMMA);

    const seconds = load<f64>(numbers, Column.Seconds), nanoseconds = load<f64>(numbers, Column.Nanoseconds);
    if (seconds > 0) {
      const first = (whole(nanoseconds) as u32) / 100_000_000;
      at = putByte(putNumber(at, seconds), 0x30 + first);
      store<u64>(at, eightDigits((whole(nanoseconds) as u32) - first * 100_000_000) | ZEROS);
      at += 8;
    } else if (seconds == 0) at = putNumber(at, nanoseconds);

    const label = LABELS + ((whole(load<f64>(numbers, Column.Kind)) as i32) << 4);
    v128.store(at, v128.load(label));
    at = putEndpoint(at + load<u8>(label, 15), record, Record.Src, Record.Sport);
    at = putEndpoint(at, record, Record.Dst, Record.Dport);
    at = putByte(putNumber(at, load<f64>(numbers, Column.Seq)), COMMA);
    at = putByte(putNumber(at, load<f64>(EXTRAS + (row << 4))), COMMA);
    at = putByte(putNumber(at, load<f64>(EXTRAS + (row << 4), 8)), 0x0a);
  }
  return at - TEXT;
}
