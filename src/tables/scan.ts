// Numbers and addresses in their usual spellings, read without a regular expression or a BigInt.
// Whatever is declined here goes to the full parsers, which also word the errors.
import type { Endpoint } from '../inet/parse.js';

const [DOT, ZERO, NINE, COLON, BRACKET, LOWER_A] = [...'.09:[a'].map((c) => c.charCodeAt(0));
const IPV4_MAPPED = '::ffff:';

const codeAt = (text: string, at: number): number => (at < text.length ? text.charCodeAt(at) : 0);
const isDigit = (code: number): boolean => code >= ZERO && code <= NINE;
export const startsWithDigit = (text: string): boolean => isDigit(codeAt(text, 0));

/** Up to 15 digits, perhaps with pandas's ".0", from `start` to the end. Otherwise NaN. */
export function scanInteger(text: string, start = 0): number {
  let value = 0;
  let at = start;
  for (let code; isDigit((code = codeAt(text, at))); at++) value = 10 * value + code - ZERO;
  const isWhole = at === text.length || text.slice(at) === '.0';
  return isWhole && at > start && at - start <= 15 ? value : NaN;
}

/** The number that these places of `digits` spell. Places before or after it count as 0. */
export function digitsAt(digits: string, start: number, end: number): number {
  let value = 0;
  for (let at = Math.max(start, 0); at < end; at++)
    value = 10 * value + (at < digits.length ? digits.charCodeAt(at) - ZERO : 0);
  return value;
}

/** Fills in four bytes, and gives the index after them, or -1. */
function scanIpv4(text: string, at: number, bytes: number[]): number {
  for (let i = 0; i < 4; i++) {
    if (i > 0 && codeAt(text, at++) !== DOT) return -1;
    if (!isDigit(codeAt(text, at))) return -1;
    let byte = text.charCodeAt(at++) - ZERO;
    for (let code; byte > 0 && isDigit((code = codeAt(text, at))); at++)
      byte = 10 * byte + code - ZERO;
    if (byte > 255) return -1;
    bytes[i] = byte;
  }
  return at;
}

function hexDigit(code: number): number {
  const letter = (code | 0x20) - LOWER_A;
  return isDigit(code) ? code - ZERO : letter >= 0 && letter < 6 ? 10 + letter : -1;
}

/** The same for sixteen bytes, which must be zero at first (RFC 4291, 2.2, forms 1 and 2). */
function scanIpv6(text: string, at: number, bytes: number[]): number {
  let length = 0;
  let gap = -1;
  while (length < 16) {
    const isColon = codeAt(text, at) === COLON;
    const isGap = isColon && gap < 0 && codeAt(text, at + 1) === COLON;
    if (isGap) gap = length;
    else if (isColon !== length > 0) break;
    const start = (at += isGap ? 2 : Number(isColon));
    let group = 0;
    for (let digit; (digit = hexDigit(codeAt(text, at))) >= 0; at++) group = (group << 4) | digit;
    if (at === start && isGap) break;
    if (at === start || at - start > 4) return -1;
    bytes[length++] = group >> 8;
    bytes[length++] = group & 0xff;
  }
  if (gap < 0 !== (length === 16)) return -1;
  for (let to = 15; gap >= 0 && length > gap; to--) {
    bytes[to] = bytes[--length];
    bytes[length] = 0;
  }
  return at;
}

/** An address, alone or with its port as in `192.0.2.1:80`, `[2001:db8::1]:80` or `::1.80`. */
export function scanEndpoint(text: string): Endpoint | null {
  const start = codeAt(text, 0) === BRACKET ? 1 : 0;
  const isMapped = codeAt(text, start) === COLON && text.startsWith(IPV4_MAPPED, start);
  let address = [0, 0, 0, 0];
  let end = scanIpv4(text, isMapped ? start + IPV4_MAPPED.length : start, address);
  if (end < 0) {
    address = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    end = scanIpv6(text, start, address);
    if (end < 0 || (address[0] === 0 && address[10] === 0xff)) return null; // Perhaps IPv4-mapped.
  }
  if (end === text.length && start === 0) return { address, port: null };
  const isParted =
    start === 1
      ? text.startsWith(']:', end)
      : !isMapped && (text[end] === '.' || (text[end] === ':' && address.length === 4));
  const port = scanInteger(text, end + 1 + start);
  return isParted && port <= 65535 && text[text.length - 2] !== '.' ? { address, port } : null;
}
