// Bytes, words and hex. These run for every number made, so they loop over plain indexes: asking
// for a small array's buffer, as a DataView or subarray() does, costs more than the work itself.
import { SecseqError } from './errors.js';
import { low32 } from './integers.js';

export type ByteOrder = 'little' | 'big';

const ENCODER = new TextEncoder();
const DECODER = new TextDecoder();
const HEX_DIGITS = utf8('0123456789abcdef');

export function utf8(text: string): Uint8Array {
  return ENCODER.encode(text);
}

/** An integer as fixed-width hex, most significant digit first. */
export function hex(value: number | bigint, digits: number): string {
  return value.toString(16).padStart(digits, '0');
}

export function toHex(bytes: ArrayLike<number>, separator = ''): string {
  const digits = new Uint8Array(2 * bytes.length);
  for (let i = 0; i < bytes.length; i++) {
    digits[2 * i] = HEX_DIGITS[bytes[i] >> 4];
    digits[2 * i + 1] = HEX_DIGITS[bytes[i] & 15];
  }
  const text = DECODER.decode(digits);
  return separator === '' ? text : text.replace(/..(?!$)/g, `$&${separator}`);
}

/** The low four bits of a-f and A-F are 1 to 6, and only letters have bit 6. */
const digitValue = (code: number): number => (code & 15) + 9 * (code >> 6);

/** Spaces and colons may part the bytes. Errors do not repeat the text, which may be a secret. */
export function fromHex(what: string, text: string): Uint8Array {
  const digits = text.trim().replace(/^0x|[\s:]/gi, '');
  const stray = digits.search(/[^\da-f]/i);
  if (stray >= 0) {
    throw new SecseqError(`${what} is not hex: digit ${stray + 1} is not one of 0-9 and a-f`);
  }
  if (digits.length % 2 !== 0) {
    throw new SecseqError(`${what} has ${digits.length} hex digits; each byte takes two`);
  }
  const bytes = new Uint8Array(digits.length / 2);
  for (let i = 0; i < bytes.length; i++)
    bytes[i] = 16 * digitValue(digits.charCodeAt(2 * i)) + digitValue(digits.charCodeAt(2 * i + 1));
  return bytes;
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}

export function requireLength(what: string, bytes: Uint8Array, length: number): Uint8Array {
  if (bytes.length === length) return bytes;
  throw new SecseqError(
    `${what} must be ${length} bytes (${2 * length} hex digits), not ${bytes.length}`,
  );
}

export function concat(parts: readonly ArrayLike<number>[]): Uint8Array {
  const joined = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return joined;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** Up to four bytes. */
export function readWord(bytes: Uint8Array, at: number, size: number, order: ByteOrder): number {
  let word = 0;
  for (let i = 0; i < size; i++)
    word = (word << 8) | bytes[at + (order === 'big' ? i : size - 1 - i)];
  return word >>> 0;
}

export function readUint(bytes: Uint8Array, at: number, size: number, order: ByteOrder): bigint {
  if (size <= 4) return BigInt(readWord(bytes, at, size, order));
  const [lowAt, highAt] = order === 'big' ? [at + size - 4, at] : [at, at + 4];
  return (readUint(bytes, highAt, size - 4, order) << 32n) | readUint(bytes, lowAt, 4, order);
}

export function uintToBytes(value: bigint | number, size: number, order: ByteOrder): Uint8Array {
  const words: number[] = [];
  for (let rest = BigInt(value); 4 * words.length < size; rest >>= 32n) words.push(low32(rest));
  const bytes = wordsToBytes(words, 'little').slice(0, size);
  return order === 'big' ? bytes.reverse() : bytes;
}

export function bytesToWords(bytes: Uint8Array, order: ByteOrder): number[] {
  const words: number[] = [];
  for (let at = 0; at + 4 <= bytes.length; at += 4) words.push(readWord(bytes, at, 4, order));
  return words;
}

export function wordsToBytes(words: ArrayLike<number>, order: ByteOrder): Uint8Array {
  const bytes = new Uint8Array(4 * words.length);
  const flip = order === 'big' ? 3 : 0;
  for (let i = 0; i < bytes.length; i++) bytes[i ^ flip] = words[i >> 2] >>> (8 * (i & 3));
  return bytes;
}

/** A copy in which each whole word of `size` bytes is reversed. */
export function swapWords(bytes: Uint8Array, size: number): Uint8Array {
  return bytes.map((byte, i) =>
    i - (i % size) + size > bytes.length ? byte : bytes[i + size - 1 - 2 * (i % size)],
  );
}
