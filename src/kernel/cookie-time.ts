// The counter that dates a SYN cookie. It has run on three different clocks.
import { instantOf, type Time } from '../inet/instant.js';
import { NS_PER_SECOND, SECOND } from '../inet/time.js';
import { bootJiffies } from '../random/generator.js';
import type { Clock } from './clock.js';
import { TickCounter } from './tick-counter.js';

export type CookieClock = 'jiffies' | 'jiffies_64' | 'wall clock';

const WALL_PERIOD_SECONDS = 64;

/** Four years of counters. */
export const SEARCHED_COUNTERS = 2 ** 21;

export class CookieTime {
  readonly isWallClock: boolean;
  readonly periodNs: number;
  private readonly tickBits: 32 | 64;
  private readonly minutes: TickCounter;

  /** `clock` is asked for only if the counter needs it. */
  constructor(
    source: CookieClock,
    wordBits: 32 | 64,
    private readonly hz: number,
    private readonly clock: () => Clock,
  ) {
    this.isWallClock = source === 'wall clock';
    this.periodNs = (this.isWallClock ? WALL_PERIOD_SECONDS : 60) * SECOND;
    this.tickBits = source === 'jiffies' ? wordBits : 64;
    this.minutes = new TickCounter(60 * hz, this.tickBits);
  }

  tcp_cookie_time(time: Time): number {
    return this.isWallClock
      ? (instantOf(time).seconds / WALL_PERIOD_SECONDS) >>> 0
      : this.minutes.at(this.clock(), time);
  }

  /** Only for a counter that runs on ticks. */
  atJiffies(jiffies: bigint): number {
    return this.minutes.atJiffies(jiffies);
  }

  /** When the counter next changes. */
  nextChange(timeNs: bigint): bigint {
    if (!this.isWallClock) return this.minutes.nextChange(this.clock(), timeNs);
    const period = BigInt(WALL_PERIOD_SECONDS) * NS_PER_SECOND;
    return timeNs + period - (timeNs % period);
  }

  /** Where a search begins, for a cookie seen at `time` from a host whose clock is unknown. */
  searchStart(time: Time): number {
    if (this.isWallClock) return Math.max(0, this.tcp_cookie_time(time) - SEARCHED_COUNTERS / 2);
    return this.tickBits === 32 ? 0 : this.atJiffies(bootJiffies(this.hz));
  }
}
