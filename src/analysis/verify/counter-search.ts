// Finds the cookies' counter without a clock, believes it once a second tuple agrees, and follows it.
import { sameTuple } from '../../inet/address.js';
import type { Instant } from '../../inet/instant.js';
import type { Kernel } from '../../kernel/kernel.js';
import { MAX_DRIFT } from './clock-offset.js';
import { minutesBetween, readNear, searchCounters } from './cookie-minutes.js';
import type { Candidate, CounterRange, Reading, Sighting } from './cookie-minutes.js';

const MAX_GUESSES = 16;
/** How long a SYN-ACK may take to reach the capture, in minutes. */
const DELAY = 1 / 60;

export class CounterSearch {
  private anchor: Sighting | null = null;
  private guesses: Sighting[] = [];
  /** Bounds on the counter, with its fraction, at the anchor's time. They may cross by DELAY. */
  private earliest = -Infinity;
  private latest = Infinity;
  /** A search costs 8,192 hashes, so a capture full of other hosts' SYN-ACKs gets only so many. */
  private searchesLeft = 2000;

  constructor(private readonly kernel: Kernel) {}

  get awaitsWitness(): boolean {
    return this.anchor === null && this.guesses.length > 0;
  }

  /** Whether the instant at which the counter changes is known. */
  get knowsPhase(): boolean {
    return this.latest - this.earliest < DELAY;
  }

  /** The counter with its fraction, as nearly as it is known, at one time. */
  get estimate(): { time: Instant; counter: number } | null {
    const counter = (this.earliest + this.latest) / 2;
    return this.anchor && { time: this.anchor.candidate.time, counter };
  }

  isUnconfirmed(candidate: Candidate): boolean {
    const isThis = ({ candidate: { tuple, cookie } }: Sighting): boolean =>
      cookie === candidate.cookie && sameTuple(tuple, candidate.tuple);
    return this.anchor === null && this.guesses.some(isThis);
  }

  /** Takes a packet that may be a cookie. */
  observe(candidate: Candidate, range?: CounterRange): void {
    if (this.anchor) return;
    const isWitness = (guess: Sighting): boolean =>
      !sameTuple(guess.candidate.tuple, candidate.tuple) &&
      readNear(this.kernel, guess, candidate) !== null;
    const confirmed = this.guesses.find(isWitness);
    if (confirmed) return void this.follow(confirmed);
    if ((this.searchesLeft += 0.01) < 1) return;
    this.searchesLeft--;
    const found = searchCounters(this.kernel, candidate, range);
    const guesses = found.map((counter) => ({ candidate, counter }));
    this.guesses = [...this.guesses, ...guesses].slice(-MAX_GUESSES);
  }

  read(candidate: Candidate): Reading | null {
    const reading = this.anchor && readNear(this.kernel, this.anchor, candidate);
    return reading && this.follow({ candidate, counter: reading.counter }) ? reading : null;
  }

  /** False if no counter that advances once a minute could give this cookie and those before it. */
  follow(sighting: Sighting): boolean {
    const { candidate, counter } = sighting;
    const elapsed = this.minutesTo(candidate.time);
    const [on, back] = [Math.max(0, elapsed), Math.max(0, -elapsed)];
    const [slow, fast] = [1 - MAX_DRIFT, 1 + MAX_DRIFT];
    const earliest = Math.max(this.earliest + slow * on, counter + slow * back);
    const latest = Math.min(this.latest + fast * on, counter + 1 + fast * back);
    if (earliest > latest + DELAY) return false;
    [this.earliest, this.latest] = [earliest, latest];
    if (back === 0) this.anchor = sighting;
    return true;
  }

  /** The least and the most that the counter can be at some time. */
  bounds(time: Instant): [number, number] {
    const elapsed = this.minutesTo(time);
    return [Math.floor(this.earliest + elapsed), Math.ceil(this.latest + elapsed) - 1];
  }

  private minutesTo(time: Instant): number {
    return minutesBetween(this.kernel, this.anchor?.candidate.time ?? time, time);
  }
}
