import { SecseqError } from './errors.js';

export type ByteOrder = 'little' | 'big';

export function utf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

/** An integer as fixed-width hex, most significant digit first. */
export function hex(value: number | bigint, digits: number): string {
  return value.toString(16).padStart(digits, '0');
}

export function toHex(bytes: Iterable<number>, separator = ''): string {
  return Array.from(bytes, (byte) => hex(byte, 2)).join(separator);
}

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
  return Uint8Array.from(digits.match(/../g) ?? [], (pair) => parseInt(pair, 16));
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

export function readUint(bytes: Uint8Array, at: number, size: number, order: ByteOrder): bigint {
  let value = 0n;
  for (let i = 0; i < size; i++) {
    value = (value << 8n) | BigInt(bytes[order === 'big' ? at + i : at + size - 1 - i]);
  }
  return value;
}

export function uintToBytes(value: bigint | number, size: number, order: ByteOrder): Uint8Array {
  const bytes = Uint8Array.from({ length: size }, (_, i) =>
    Number((BigInt(value) >> BigInt(8 * i)) & 0xffn),
  );
  return order === 'big' ? bytes.reverse() : bytes;
}

export function bytesToWords(bytes: Uint8Array, order: ByteOrder): number[] {
  const view = viewOf(bytes);
  return Array.from({ length: bytes.length >> 2 }, (_, i) =>
    view.getUint32(4 * i, order === 'little'),
  );
}

export function wordsToBytes(words: ArrayLike<number>, order: ByteOrder): Uint8Array {
  const bytes = new Uint8Array(4 * words.length);
  const view = viewOf(bytes);
  for (let i = 0; i < words.length; i++) view.setUint32(4 * i, words[i], order === 'little');
  return bytes;
}

/** A copy in which each word of `size` bytes is reversed. */
export function swapWords(bytes: Uint8Array, size: number): Uint8Array {
  const swapped = bytes.slice();
  for (let at = 0; at + size <= bytes.length; at += size) swapped.subarray(at, at + size).reverse();
  return swapped;
}
