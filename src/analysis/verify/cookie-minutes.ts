// Which minute a captured cookie was made in: from the host's clock or, failing that, by search.
import { signedMod } from '../../core/integers.js';
import type { Tuple } from '../../inet/address.js';
import { nsBetween, shifted, type Instant } from '../../inet/instant.js';
import { SEARCHED_COUNTERS } from '../../kernel/cookie-time.js';
import type { Kernel } from '../../kernel/kernel.js';

/** A SYN-ACK's sequence number, taken as a cookie. The tuple has the client first. */
export interface Candidate {
  readonly tuple: Tuple;
  readonly cookie: number;
  readonly clientIsn: number;
  readonly time: Instant;
}

export interface Reading {
  readonly counter: number;
  readonly mss: number;
}

/** A cookie whose counter is known. */
export interface Sighting {
  readonly candidate: Candidate;
  readonly counter: number;
}

/** The counters from `first` on, `count` of them. */
export type CounterRange = readonly [first: number, count: number];

export function readAt(
  kernel: Kernel,
  { tuple, cookie, clientIsn }: Candidate,
  counter: number,
): Reading | null {
  const cookies = kernel.cookies(tuple);
  const mss = cookies.unseal(tuple, cookies.unmask(tuple, clientIsn, cookie), counter);
  return mss === null ? null : { counter, mss };
}

export function readByClock(
  kernel: Kernel,
  candidate: Candidate,
  toleranceNs: number,
): Reading | null {
  const { cookieTime } = kernel;
  const latest = cookieTime.tcp_cookie_time(shifted(candidate.time, toleranceNs));
  const earliest = cookieTime.tcp_cookie_time(shifted(candidate.time, -toleranceNs));
  const reading = readAt(kernel, candidate, latest);
  if (reading || earliest === latest) return reading;
  // A tolerance may span more than two minutes, and the cookie's low byte says which to try.
  const now = cookieTime.tcp_cookie_time(candidate.time);
  const named = now + signedMod(lowCounterOf(kernel, candidate) - now, 256);
  const isBetween = named === now || (named > earliest && named < latest);
  return (
    readAt(kernel, candidate, earliest) ?? (isBetween ? readAt(kernel, candidate, named) : null)
  );
}

/** The counter's low byte, if this is a cookie. */
export function lowCounterOf(kernel: Kernel, { tuple, cookie, clientIsn }: Candidate): number {
  return kernel.cookies(tuple).unmask(tuple, clientIsn, cookie) >>> 24;
}

export function minutesBetween({ cookieTime }: Kernel, from: Instant, to: Instant): number {
  return nsBetween(from, to) / cookieTime.periodNs;
}

/** At the counter that a known cookie leads to, give or take one. */
export function readNear(kernel: Kernel, known: Sighting, candidate: Candidate): Reading | null {
  const minutes = minutesBetween(kernel, known.candidate.time, candidate.time);
  const expected = Math.round(known.counter + minutes);
  const error = signedMod(lowCounterOf(kernel, candidate) - expected, 256);
  return Math.abs(error) <= 1 ? readAt(kernel, candidate, expected + error) : null;
}

/** The first four years of a Linux host's counter. */
export function linuxCounters({ cookieTime }: Kernel, time: Instant): CounterRange {
  return [cookieTime.searchStart(time), SEARCHED_COUNTERS];
}

/** Where other stacks' counters lie: from 0, or with the wall clock. */
export function otherCounters({ seconds }: Instant): CounterRange[] {
  const margin = SEARCHED_COUNTERS / 16;
  const around = (period: number): CounterRange => [
    Math.floor(seconds / period) - margin,
    2 * margin,
  ];
  return [[0, SEARCHED_COUNTERS / 4], around(60), around(64)];
}

/** Every counter that fits. In four years of them, one search in 500 finds one by chance. */
export function searchCounters(
  kernel: Kernel,
  { tuple, cookie, clientIsn, time }: Candidate,
  [first, count] = linuxCounters(kernel, time),
): number[] {
  const cookies = kernel.cookies(tuple);
  const unmasked = cookies.unmask(tuple, clientIsn, cookie);
  const found: number[] = [];
  const start = first + (((unmasked >>> 24) - first) & 0xff);
  for (let counter = start; counter < first + count; counter += 256)
    if (cookies.unseal(tuple, unmasked, counter) !== null) found.push(counter);
  return found;
}
