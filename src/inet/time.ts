// Instants are nanoseconds since 1970 in a bigint, because they pass 2^53. Durations are numbers.
import { SecseqError } from '../core/errors.js';
import { quote } from '../core/text.js';

export const MILLISECOND = 1e6;
export const SECOND = 1e9;
export const NS_PER_SECOND = 1_000_000_000n;

const UNIT_NS: Record<string, bigint> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  ms: 1_000_000n,
  s: NS_PER_SECOND,
  m: 60n * NS_PER_SECOND,
  min: 60n * NS_PER_SECOND,
  h: 3600n * NS_PER_SECOND,
  d: 86400n * NS_PER_SECOND,
};

/** A decimal number of some unit, such as "1.5" and "ms", without rounding on the way. */
export function toNanoseconds(decimal: string, unit: string): bigint {
  const [whole, fraction = ''] = decimal.split(/[.,]/);
  return (BigInt(whole + fraction) * UNIT_NS[unit]) / 10n ** BigInt(fraction.length);
}

function parseQuantity(text: string): bigint | null {
  const parts = /^([+-]?)(\d{1,24}(?:\.\d{1,24})?|\.\d{1,24}) ?(ns|us|µs|ms|s|min|m|h|d)$/.exec(
    text.trim().toLowerCase(),
  );
  return parts && toNanoseconds(parts[2], parts[3]) * (parts[1] === '-' ? -1n : 1n);
}

export function parseSignedDuration(what: string, text: string): bigint {
  const ns = String(text).trim() === '0' ? 0n : parseQuantity(String(text));
  if (ns !== null) return ns;
  throw new SecseqError(
    `${what} ${quote(text)} is not a duration; give a number and ns, us, ms, s, m, h or d, as in 20ms`,
  );
}

export function parseDuration(what: string, text: string): number {
  const ns = parseSignedDuration(what, text);
  if (ns < 0n || ns > 100n * UNIT_NS.d) {
    throw new SecseqError(`${what} ${quote(text)} must not be negative, nor above 100d`);
  }
  return Number(ns);
}

const ISO_8601 =
  /^(\d{4})-?(\d\d)-?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d)(?:[.,](\d{1,18}))?)?)? ?(?:Z|UTC|GMT|(?:UTC|GMT)?([+-])(\d\d):?(\d\d)?(?: UTC)?)?$/i;

/** Null unless `text` is a real date in ISO 8601. With no zone it is UTC. */
export function parseIsoTime(text: string): bigint | null {
  const parts = ISO_8601.exec(text);
  if (!parts) return null;
  const [, year, month, day, hour = '00', minute = '00', second = '00', fraction = '0'] = parts;
  const [sign, zoneHours = '0', zoneMinutes = '0'] = parts.slice(8);
  const local = `${year}-${month}-${day}T${hour}:${minute}:${second}`;
  const date = new Date(`${local}Z`);
  // Date would turn 30 February into March.
  if (Number.isNaN(date.getTime()) || !date.toISOString().startsWith(local)) return null;
  const zoneSeconds = (sign === '-' ? -60 : 60) * (60 * Number(zoneHours) + Number(zoneMinutes));
  return (
    BigInt(date.getTime() / 1000 - zoneSeconds) * NS_PER_SECOND +
    toNanoseconds(`0.${fraction}`, 's')
  );
}

/** ISO 8601, or a count since 1970 with its unit. The kernel's clock has 63 bits. */
export function parseTime(time: string | bigint): bigint {
  const ns =
    typeof time === 'bigint'
      ? time
      : (parseIsoTime(String(time).trim()) ?? parseQuantity(String(time)));
  if (ns !== null && ns >= 0n && ns < 2n ** 63n) return ns;
  throw new SecseqError(
    `time ${quote(time)} is not an instant from 1970 to 2262; write 2026-12-25T10:00:00Z or 1798195774814002299ns`,
  );
}

export function formatDuration(ns: number): string {
  const size = Math.abs(ns);
  const [unit, scale] =
    size >= 1e9 ? ['s', 1e9] : size >= 1e6 ? ['ms', 1e6] : size >= 1e3 ? ['us', 1e3] : ['ns', 1];
  return ns === 0 ? '0s' : `${Number((ns / scale).toFixed(3))}${unit}`;
}
