// An instant in two plain numbers. Where there are millions, a bigint for each costs too much.
import { floorDiv } from '../core/integers.js';
import { NS_PER_SECOND, SECOND } from './time.js';

/** Since 1970. The nanoseconds are from 0 to 999,999,999. */
export interface Instant {
  readonly seconds: number;
  readonly nanoseconds: number;
}

/** Many instants, by column. */
export type Instants = Readonly<Record<keyof Instant, Float64Array>>;

/** The model takes either an instant or its nanoseconds since 1970. */
export type Time = Instant | bigint;

export function instantOf(time: Time): Instant {
  if (typeof time !== 'bigint') return time;
  const seconds = floorDiv(time, NS_PER_SECOND);
  return { seconds: Number(seconds), nanoseconds: Number(time - seconds * NS_PER_SECOND) };
}

export function timeNsOf({ seconds, nanoseconds }: Instant): bigint {
  return BigInt(seconds) * NS_PER_SECOND + BigInt(nanoseconds);
}

/** With their fraction, which is good to about a microsecond. 0 for a row that has no time. */
export function secondsAt({ seconds, nanoseconds }: Instants, row: number): number {
  return seconds[row] + nanoseconds[row] / SECOND || 0;
}

export function instantAt({ seconds, nanoseconds }: Instants, row: number): Instant {
  return { seconds: seconds[row], nanoseconds: nanoseconds[row] };
}

export function shifted({ seconds, nanoseconds }: Instant, byNs: number): Instant {
  // The whole seconds come off first, since the sum could pass 2^53.
  const whole = Math.floor(byNs / SECOND);
  const rest = nanoseconds + (byNs - whole * SECOND);
  const carry = Math.floor(rest / SECOND);
  return { seconds: seconds + whole + carry, nanoseconds: rest - carry * SECOND };
}

/** The whole counts that a clock of this rate makes from one instant to another. */
export function countsBetween(from: Instant, to: Instant, perSecond: number): number {
  const inLastSecond = Math.floor(((to.nanoseconds - from.nanoseconds) * perSecond) / SECOND);
  return (to.seconds - from.seconds) * perSecond + inLastSecond;
}

/** Exact up to 104 days. */
export function nsBetween(from: Instant, to: Instant): number {
  return (to.seconds - from.seconds) * SECOND + (to.nanoseconds - from.nanoseconds);
}
