// Numbers and addresses as text. Each `put` takes the address to write at and gives the address
// after; it may scribble up to 8 bytes past that.

/** "0000" to "9999", and "0." to "255." */
const FOUR_DIGITS = memory.data(4 * 10_000, 16);
const OCTETS = memory.data(4 * 256, 16);
const ZEROS: u32 = 0x30303030;
const DOT = 0x2e, COLON = 0x3a;

export function fillTables(): void {
  for (let n = 0; n < 10_000; n++)
    store<u32>(FOUR_DIGITS + (n << 2), ZEROS | (n / 1000) | (((n / 100) % 10) << 8) | (((n / 10) % 10) << 16) | ((n % 10) << 24));
  for (let n = 0; n < 256; n++) putByte(putUpToFour(OCTETS + (n << 2), n), DOT);
}

@inline export function putByte(at: usize, byte: i32): usize { store<u8>(at, byte); return at + 1; }

// V8 compiles a plain conversion or division to twice as many instructions as these.
/** From 0 to 2^52. Adding that leaves the number in the low bits. */
@inline export function whole(value: f64): u64 { return reinterpret<u64>(value + 4503599627370496.0) & 0xfffffffffffff; }
@inline function over10000(n: u32): u32 { return (((n as u64) * 109951163) >> 40) as u32; }
@inline function over100Million(n: u32): u32 { return (((n as u64) * 1441151881) >> 57) as u32; }

@inline
function putFour(at: usize, n: u32): usize {
  store<u32>(at, load<u32>(n << 2, FOUR_DIGITS));
  return at + 4;
}

@inline
function putUpToFour(at: usize, n: u32): usize {
  const digits = load<u32>(n << 2, FOUR_DIGITS), leadingZeroBits = ctz((digits ^ ZEROS) | (1 << 24)) & 24;
  store<u32>(at, digits >> leadingZeroBits);
  return at + 4 - (leadingZeroBits >> 3);
}

@inline function putEight(at: usize, n: u32): usize { const high = over10000(n); return putFour(putFour(at, high), n - high * 10_000); }

@inline
export function putUpToEight(at: usize, n: u32): usize {
  if (n < 10_000) return putUpToFour(at, n);
  const high = over10000(n);
  return putFour(putUpToFour(at, high), n - high * 10_000);
}

/** Up to sixteen digits. */
@inline
export function putWhole(at: usize, n: u64): usize {
  if (n < 100_000_000) return putUpToEight(at, n as u32);
  const high = n >> 32 ? ((n / 100_000_000) as u32) : over100Million(n as u32);
  return putEight(putUpToEight(at, high), (n as u32) - high * 100_000_000);
}

@inline
export function putInt64(at: usize, billions: u64, units: u32): usize {
  if (billions == 0) return putWhole(at, units);
  const first = over100Million(units);
  return putEight(putByte(putWhole(at, billions), 0x30 + first), units - first * 100_000_000);
}

@inline
function putOctet(at: usize, from: usize): usize {
  const text = load<u32>((load<u8>(from) as usize) << 2, OCTETS);
  store<u32>(at, text);
  return at + 4 - (clz(text) >> 3);
}

@inline
export function putIpv4(at: usize, address: usize): usize {
  return putOctet(putOctet(putOctet(putOctet(at, address), address + 1), address + 2), address + 3) - 1;
}

/** RFC 5952 */
export function putIpv6(at: usize, address: usize): usize {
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
