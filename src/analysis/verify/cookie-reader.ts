// Reads SYN-ACKs as cookies: by the host's clock while that can be trusted, and else by search.
import { timeNsOf, type Instant } from '../../inet/instant.js';
import { SECOND, formatDuration } from '../../inet/time.js';
import type { Kernel } from '../../kernel/kernel.js';
import type { ClockOffset } from './clock-offset.js';
import { readByClock, type Candidate, type Reading } from './cookie-minutes.js';
import { CounterSearch } from './counter-search.js';

/** A counter that is further from the clock's than 30 days is on another base, or has another HZ. */
const MAX_OFFSET_MINUTES = 30 * 24 * 60;

export class CookieReader {
  readonly search: CounterSearch;
  private hasAdoptedOffset = false;
  private hasRead = false;

  /** With `doubtsClock`, the cookies may show that the capture's clock is not the host's. */
  constructor(
    private readonly kernel: Kernel,
    private readonly offset: ClockOffset,
    private readonly toleranceNs: number,
    private doubtsClock: boolean,
  ) {
    this.search = new CounterSearch(kernel);
  }

  /** An offset found from TCP is ambiguous by minutes, so the host's clock is then of no use. */
  get trustsClock(): boolean {
    const hasOffset = this.offset.adoptedNs !== null || this.hasAdoptedOffset;
    return this.kernel.config.clock !== null && !hasOffset;
  }

  get wantsToLearn(): boolean {
    return this.doubtsClock || !this.trustsClock;
  }

  /** Whether later packets may yet change how the first ones are read. */
  get awaitsEvidence(): boolean {
    if (!this.trustsClock) return this.search.awaitsWitness;
    return this.doubtsClock && !this.hasRead;
  }

  /** An ISN or a TSval has followed the host's clock. */
  confirmClock(): void {
    this.doubtsClock = false;
  }

  /** Takes a SYN-ACK that is no ISN, ahead of its verdict. */
  learn(candidate: Candidate): void {
    const { kernel, search } = this;
    if (!this.trustsClock) return search.observe(candidate);
    const reading = readByClock(kernel, candidate, this.toleranceNs);
    if (reading) {
      search.follow({ candidate, counter: reading.counter });
      if (search.knowsPhase) this.confirmClock();
      return;
    }
    const counter = kernel.cookieTime.tcp_cookie_time(candidate.time);
    search.observe(candidate, [counter - MAX_OFFSET_MINUTES, 2 * MAX_OFFSET_MINUTES]);
    this.hasAdoptedOffset = search.read(candidate) !== null;
  }

  read(candidate: Candidate): Reading | null {
    this.hasRead = true;
    return this.trustsClock
      ? readByClock(this.kernel, candidate, this.toleranceNs)
      : this.search.read(candidate);
  }

  /** The counter at some time, or the least and the most that it can be. Empty if it is unknown. */
  countersAt(time: Instant): number[] {
    if (this.trustsClock) return [this.kernel.cookieTime.tcp_cookie_time(time)];
    return this.search.bounds(time).filter(Number.isFinite);
  }

  summary(): string | null {
    const { estimate } = this.search;
    if (!this.hasAdoptedOffset || !estimate) return null;
    const { cookieTime } = this.kernel;
    const timeNs = timeNsOf(estimate.time);
    const untilNext = Number(cookieTime.nextChange(timeNs) - timeNs) / cookieTime.periodNs;
    const minutes = cookieTime.tcp_cookie_time(timeNs) + 1 - untilNext - estimate.counter;
    const offsetNs = Math.round((minutes * cookieTime.periodNs) / SECOND) * SECOND;
    return `the check adopted a clock offset of about ${formatDuration(offsetNs)} from the cookies' counter, which shows it only to the minute; if the clocks agree, give --clock-offset 0, since the counter is then on another base`;
  }
}
