// Tuned code: numbers and addresses as ASCII, straight into a buffer. Each function takes the
// offset to write at and gives the offset after. All may scribble up to 3 bytes past that.

/** Four characters as one little-endian word. */
function packed(text: string): number {
  return [...text].reduce((word, character, i) => word | (character.charCodeAt(0) << (8 * i)), 0);
}

const FOUR_DIGITS = new Int32Array(10_000);
for (let n = 0; n < 10_000; n++) {
  FOUR_DIGITS[n] =
    0x30303030 | (n / 1000) | (((n / 100) % 10) << 8) | (((n / 10) % 10) << 16) | ((n % 10) << 24);
}
const OCTETS = Int32Array.from({ length: 256 }, (_, n) => packed(`${n}.`));
const OCTET_LENGTHS = Uint8Array.from({ length: 256 }, (_, n) => `${n}.`.length);
const HEX_PAIRS = Int32Array.from({ length: 256 }, (_, n) =>
  packed(n.toString(16).padStart(2, '0')),
);
const COLON = 0x3a;

function putBelow10k(out: DataView, at: number, n: number): number {
  const digits = n >= 1000 ? 4 : n >= 100 ? 3 : n >= 10 ? 2 : 1;
  out.setInt32(at, FOUR_DIGITS[n] >> (32 - 8 * digits), true);
  return at + digits;
}

function putEightDigits(out: DataView, at: number, n: number): number {
  const high = (n / 10_000) | 0;
  out.setInt32(at, FOUR_DIGITS[high], true);
  out.setInt32(at + 4, FOUR_DIGITS[n - high * 10_000], true);
  return at + 8;
}

export function putBelow100m(out: DataView, at: number, n: number): number {
  if (n < 10_000) return putBelow10k(out, at, n);
  const high = (n / 10_000) | 0;
  const next = putBelow10k(out, at, high);
  out.setInt32(next, FOUR_DIGITS[n - high * 10_000], true);
  return next + 4;
}

/** `numbers[index]`, or nothing for NaN. Passing the double itself would box it on the heap. */
export function putNumber(out: DataView, at: number, numbers: Float64Array, index: number): number {
  const n = numbers[index];
  if (n < 1e8) return putBelow100m(out, at, n | 0);
  if (Number.isNaN(n)) return at;
  const high = Math.floor(n / 1e8);
  return putEightDigits(out, putBelow100m(out, at, high | 0), (n - high * 1e8) | 0);
}

export function putNineDigits(out: DataView, at: number, n: number): number {
  const first = (n / 1e8) | 0;
  out.setUint8(at, 0x30 + first);
  return putEightDigits(out, at + 1, n - first * 100_000_000);
}

export function putIpv4(out: DataView, start: number, bytes: Uint8Array, from: number): number {
  let at = start;
  for (let i = from; i < from + 4; i++) {
    out.setInt32(at, OCTETS[bytes[i]], true);
    at += OCTET_LENGTHS[bytes[i]];
  }
  return at - 1;
}

/** The same text as formatAddress(). */
export function putIpv6(out: DataView, start: number, bytes: Uint8Array, from: number): number {
  let gapLength = 1;
  let gapStart = -1;
  for (let group = 0, run = 0; group < 8; group++) {
    run = (bytes[from + 2 * group] | bytes[from + 2 * group + 1]) === 0 ? run + 1 : 0;
    if (run > gapLength) {
      gapLength = run;
      gapStart = group + 1 - run;
    }
  }
  let at = start;
  for (let group = 0; group < 8; group++) {
    if (group === gapStart) {
      if (group === 0) out.setUint8(at++, COLON);
      out.setUint8(at++, COLON);
      group += gapLength - 1;
      continue;
    }
    const high = bytes[from + 2 * group];
    const low = bytes[from + 2 * group + 1];
    const digits = high > 15 ? 4 : high > 0 ? 3 : low > 15 ? 2 : 1;
    out.setInt32(at, (HEX_PAIRS[high] | (HEX_PAIRS[low] << 16)) >> (32 - 8 * digits), true);
    at += digits;
    if (group < 7) out.setUint8(at++, COLON);
  }
  return at;
}
