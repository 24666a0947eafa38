// Which minute a captured cookie was made in: from the host's clock or, failing that, by search.
import { signedMod } from '../../core/integers.js';
import { sameTuple, type Tuple } from '../../inet/address.js';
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

const MAX_GUESSES = 16;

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
  return reading || earliest === latest ? reading : readAt(kernel, candidate, earliest);
}

/** Every counter that fits, in four years of them. One in 500 searches finds one by chance. */
export function searchCounters(kernel: Kernel, candidate: Candidate): number[] {
  const { tuple, cookie, clientIsn, time } = candidate;
  const cookies = kernel.cookies(tuple);
  const unmasked = cookies.unmask(tuple, clientIsn, cookie);
  const first = kernel.cookieTime.searchStart(time);
  const found: number[] = [];
  for (
    let counter = first + (((unmasked >>> 24) - first) & 0xff);
    counter < first + SEARCHED_COUNTERS;
    counter += 256
  ) {
    if (cookies.unseal(tuple, unmasked, counter) !== null) found.push(counter);
  }
  return found;
}

interface Sighting {
  readonly candidate: Candidate;
  readonly counter: number;
}

/** Finds the counter without a clock, believes it once a second tuple agrees, and follows it. */
export class CounterSearch {
  private anchor: Sighting | null = null;
  private guesses: Sighting[] = [];
  /** Bounds on the counter, with its fraction, at the anchor's time. */
  private earliest = -Infinity;
  private latest = Infinity;
  /** A search costs 8,192 hashes, so a capture full of other hosts' SYN-ACKs gets only so many. */
  private searchesLeft = 2000;

  constructor(private readonly kernel: Kernel) {}

  get awaitsWitness(): boolean {
    return this.anchor === null && this.guesses.length > 0;
  }

  isUnconfirmed(candidate: Candidate): boolean {
    const isThis = ({ candidate: { tuple, cookie } }: Sighting): boolean =>
      cookie === candidate.cookie && sameTuple(tuple, candidate.tuple);
    return this.anchor === null && this.guesses.some(isThis);
  }

  observe(candidate: Candidate): void {
    if (this.anchor) return;
    const isWitness = (guess: Sighting): boolean =>
      !sameTuple(guess.candidate.tuple, candidate.tuple) &&
      this.readFrom(guess, candidate) !== null;
    this.anchor = this.guesses.find(isWitness) ?? null;
    if (this.anchor || (this.searchesLeft += 0.01) < 1) return;
    this.searchesLeft--;
    const found = searchCounters(this.kernel, candidate).map((counter) => ({ candidate, counter }));
    this.guesses = [...this.guesses, ...found].slice(-MAX_GUESSES);
  }

  read(candidate: Candidate): Reading | null {
    const reading = this.anchor && this.readFrom(this.anchor, candidate);
    if (!this.anchor || !reading) return null;
    const elapsed = this.countsBetween(this.anchor.candidate.time, candidate.time);
    this.earliest = Math.max(this.earliest + elapsed, reading.counter);
    this.latest = Math.min(this.latest + elapsed, reading.counter + 1);
    if (this.earliest > this.latest)
      [this.earliest, this.latest] = [reading.counter, reading.counter + 1];
    this.anchor = { candidate, counter: reading.counter };
    return reading;
  }

  /** The least and the most that the counter can be at some time. */
  bounds(time: Instant): [number, number] {
    const elapsed = this.countsBetween(this.anchor?.candidate.time ?? time, time);
    return [Math.floor(this.earliest + elapsed), Math.ceil(this.latest + elapsed) - 1];
  }

  private countsBetween(from: Instant, to: Instant): number {
    return nsBetween(from, to) / this.kernel.cookieTime.periodNs;
  }

  private readFrom(known: Sighting, candidate: Candidate): Reading | null {
    const { tuple, cookie, clientIsn, time } = candidate;
    const expected = Math.round(known.counter + this.countsBetween(known.candidate.time, time));
    const error = signedMod(
      (this.kernel.cookies(tuple).unmask(tuple, clientIsn, cookie) >>> 24) - expected,
      256,
    );
    return Math.abs(error) <= 1 ? readAt(this.kernel, candidate, expected + error) : null;
  }
}
