// Numbers, strings and addresses in their usual spellings, read from ASCII codes that end in a 0.
// Whatever is declined here goes to the full parsers, which also word the errors.
import { LONG_NUMBER } from '../core/json.js';

/** Letters are in lower case. */
export enum Char {
  Nul = 0x00,
  VerticalTab = 0x0b,
  Space = 0x20,
  Quote = 0x22,
  Apostrophe = 0x27,
  Comma = 0x2c,
  Dot = 0x2e,
  Zero = 0x30,
  Colon = 0x3a,
  Less = 0x3c,
  Equals = 0x3d,
  OpenBracket = 0x5b,
  Backslash = 0x5c,
  CloseBracket = 0x5d,
  A = 0x61,
  E = 0x65,
  N = 0x6e,
  OpenBrace = 0x7b,
  CloseBrace = 0x7d,
  Delete = 0x7f,
}

export type Codes = Uint8Array & Record<number, Char>;

export function lowerCase(code: Char): Char {
  return code | 0x20;
}

export function isDigit(code: Char): boolean {
  return (code - Char.Zero) >>> 0 < 10;
}

export function isSpace(code: Char): boolean {
  return code === Char.Space || (code - 9) >>> 0 < 5;
}

export function skipDigits(codes: Codes, at: number): number {
  while (isDigit(codes[at])) at++;
  return at;
}

/** The last index of `code` before `at`, or -1. */
export function backTo(code: Char, codes: Codes, at: number): number {
  while (--at >= 0 && codes[at] !== code);
  return at;
}

/** Up to 15 digits, perhaps with pandas's ".0". Otherwise NaN. */
export function scanInteger(codes: Codes, start: number, end: number): number {
  if (end - start > 2 && codes[end - 2] === Char.Dot && codes[end - 1] === Char.Zero) end -= 2;
  if (end <= start || end - start > 15) return NaN;
  let value = 0;
  for (let at = start; at < end; at++) {
    if (!isDigit(codes[at])) return NaN;
    value = 10 * value + (codes[at] - Char.Zero);
  }
  return value;
}

/** The decimal digits from place `from` to place `to` of a number whose point stands at `dot`. */
export function digitsAt(codes: Codes, from: number, to: number, dot: number, end: number): number {
  let value = 0;
  for (let place = from; place < to; place++) {
    const at = place < dot ? place : place + 1;
    value = 10 * value + (at < end ? codes[at] - Char.Zero : 0);
  }
  return value;
}

/** The index after a JSON string with no escape, or after a number as JavaScript prints it; or -1. */
export function skipJsonLiteral(codes: Codes, start: number): number {
  if (codes[start] === Char.Quote) {
    let at = start + 1;
    while (codes[at] !== Char.Quote && codes[at] !== Char.Backslash && codes[at] >= Char.Space)
      at++;
    return codes[at] === Char.Quote ? at + 1 : -1;
  }
  const dot = skipDigits(codes, start);
  const end = codes[dot] === Char.Dot ? skipDigits(codes, dot + 1) : dot;
  if (dot === start || end === dot + 1 || lowerCase(codes[end]) === Char.E) return -1;
  if (codes[start] === Char.Zero && end > start + 1) return -1;
  return end === dot || codes[end - 1] !== Char.Zero || end - start >= LONG_NUMBER ? end : -1;
}

export function hasAt(codes: Codes, at: number, wanted: readonly Char[]): boolean {
  for (let i = 0; i < wanted.length; i++) if (codes[at + i] !== wanted[i]) return false;
  return true;
}

/** Fills in four bytes, and gives the index after them, or -1. */
function scanIpv4(codes: Codes, at: number, bytes: number[]): number {
  for (let i = 0; i < 4; i++) {
    if ((i > 0 && codes[at++] !== Char.Dot) || !isDigit(codes[at])) return -1;
    let byte = codes[at++] - Char.Zero;
    while (byte > 0 && byte < 100 && isDigit(codes[at])) byte = 10 * byte + codes[at++] - Char.Zero;
    if (byte > 255) return -1;
    bytes[i] = byte;
  }
  return at;
}

function hexDigit(code: number): number {
  const letter = lowerCase(code) - Char.A;
  return isDigit(code) ? code - Char.Zero : letter >>> 0 < 6 ? 10 + letter : -1;
}

/** The same for sixteen bytes (RFC 4291, 2.2, forms 1 and 2). */
function scanIpv6(codes: Codes, at: number, bytes: number[]): number {
  let length = 0;
  let gap = -1;
  while (length < 16) {
    const isColon = codes[at] === Char.Colon;
    const isGap = isColon && gap < 0 && codes[at + 1] === Char.Colon;
    if (isGap) gap = length;
    else if (isColon !== length > 0) break;
    const start = (at += isGap ? 2 : isColon ? 1 : 0);
    let group = 0;
    for (let digit; (digit = hexDigit(codes[at])) >= 0; at++) group = (group << 4) | digit;
    if (at === start && isGap) break;
    if (at === start || at - start > 4) return -1;
    bytes[length++] = group >> 8;
    bytes[length++] = group & 0xff;
  }
  if (gap < 0 ? length < 16 : length === 16) return -1;
  for (let to = 15; gap >= 0 && to >= gap; to--) bytes[to] = length > gap ? bytes[--length] : 0;
  return at;
}

const IPV4_MAPPED = [...'::ffff:'].map((character) => character.charCodeAt(0));

/** An address, alone or with its port. It is reused for the next that is scanned. */
export class ScannedEndpoint {
  private readonly ipv4 = [0, 0, 0, 0];
  private readonly ipv6 = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
  address = this.ipv4;
  port: number | null = null;

  /** Takes `192.0.2.1`, `192.0.2.1:80`, `[2001:db8::1]:80`, `::1.80` and the like. */
  scan(codes: Codes, start: number, end: number): boolean {
    const isBracketed = codes[start] === Char.OpenBracket;
    if (isBracketed) start++;
    const isMapped = codes[start] === Char.Colon && hasAt(codes, start, IPV4_MAPPED);
    let at = scanIpv4(codes, isMapped ? start + IPV4_MAPPED.length : start, this.ipv4);
    const isIpv4 = at >= 0;
    if (!isIpv4) {
      at = scanIpv6(codes, start, this.ipv6);
      if (at < 0 || (this.ipv6[0] === 0 && this.ipv6[10] === 0xff)) return false; // IPv4-mapped?
    }
    this.address = isIpv4 ? this.ipv4 : this.ipv6;
    this.port = null;
    if (at === end) return !isBracketed;
    const isParted = isBracketed
      ? codes[at] === Char.CloseBracket && codes[++at] === Char.Colon
      : !isMapped && (codes[at] === Char.Dot || (codes[at] === Char.Colon && isIpv4));
    if (!isParted || skipDigits(codes, at + 1) !== end) return false;
    this.port = scanInteger(codes, at + 1, end);
    return this.port <= 65535;
  }
}
