// Reading values that people type, and writing them into messages.
import { SecseqError } from './errors.js';

/** Control characters and direction overrides, which could steer a terminal, and what XML forbids. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function asText(value: unknown): string {
  return typeof value === 'string' || typeof value === 'bigint'
    ? String(value)
    : (JSON.stringify(value) ?? 'nothing');
}

/** As many hex digits as the shortest secret has. */
const MAY_BE_SECRET = /[\da-f]{32,}/gi;

/** A user's value, fit to stand inside a one-line message, even if it is a misplaced secret. */
export function quote(value: unknown): string {
  return quoteAsItIs(asText(value).replace(MAY_BE_SECRET, '[hidden]'));
}

/** For a value that cannot be a secret. */
export function quoteAsItIs(value: unknown): string {
  const text = asText(value);
  return `"${printable(text.length > 80 ? `${text.slice(0, 77)}...` : text)}"`;
}

export function grouped(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function plural(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** "1 segment was" or "2 segments were"; with no noun, "1 was" or "2 were". */
export function counted(count: number, noun?: string): string {
  return `${noun ? plural(count, noun) : grouped(count)} ${count === 1 ? 'was' : 'were'}`;
}

/** "a, b and c". Intl.ListFormat would add its own loading time to every short command. */
export function listed(items: readonly string[]): string {
  return [items.slice(0, -1).join(', '), ...items.slice(-1)].filter(Boolean).join(' and ');
}

/** The one of `choices` that `text` names, in any letter case. */
export function oneOf<const T extends string>(
  what: string,
  text: string,
  choices: readonly T[],
): T {
  const wanted = String(text).trim().toLowerCase();
  const choice = choices.find((candidate) => candidate.toLowerCase() === wanted);
  if (choice !== undefined) return choice;
  throw new SecseqError(`unknown ${what} ${quote(text)}; use one of ${choices.join(', ')}`);
}

export function keysOf<T extends object>(table: T): (keyof T & string)[] {
  return Object.keys(table) as (keyof T & string)[];
}

/** "4.0000E+04" as "40000". One that a spreadsheet rounded, such as "4.0E+04", is left to fail. */
function withoutExponent(text: string): string {
  const [, first, rest, exponent] = /^(\d)\.(\d+)e\+?(\d\d?)$/i.exec(text) ?? [];
  const isWhole = rest?.length >= Number(exponent) && /^0*$/.test(rest.slice(Number(exponent)));
  return isWhole ? first + rest.slice(0, Number(exponent)) : text;
}

/** A whole number in decimal or 0x hex. "443.0" passes, as pandas writes that; "40.000" does not. */
export function parseBigInt(what: string, value: unknown, min: bigint, max: bigint): bigint {
  const isExact = typeof value !== 'number' || Number.isSafeInteger(value);
  const text = asText(value).trim();
  const digits = /^(-?\d{1,40}|0x[\da-f]{1,32})(?:[.,]0{1,2}|\.0{4,})?$/i.exec(
    withoutExponent(text),
  )?.[1];
  const parsed = isExact && digits !== undefined ? BigInt(digits) : null;
  if (parsed !== null && parsed >= min && parsed <= max) return parsed;
  throw new SecseqError(`${what} ${quote(value)} is not a whole number from ${min} to ${max}`);
}

export function parseInteger(what: string, value: unknown, min: number, max: number): number {
  return Number(parseBigInt(what, value, BigInt(min), BigInt(max)));
}

export function parseUint32(what: string, value: unknown): number {
  return parseInteger(what, value, 0, 0xffffffff);
}

export function parseUint64(what: string, value: unknown): bigint {
  return parseBigInt(what, value, 0n, 2n ** 64n - 1n);
}
