// A counter that the kernel gets by dividing `jiffies`: a cookie's minute, or the port hash's epoch.
import { low32, lowBits } from '../core/integers.js';
import type { Time } from '../inet/instant.js';
import type { Clock } from './clock.js';

export class TickCounter {
  private readonly period: bigint;
  /** The last value, and the ticks that it holds for. It spares a 64-bit division a packet. */
  private last = { value: 0, from: 0, until: 0 };

  /** `jiffies` is a `long`, so on a 32-bit machine it has only the low half of `jiffies_64`. */
  constructor(
    periodTicks: number,
    private readonly bits: 32 | 64,
  ) {
    this.period = BigInt(periodTicks);
  }

  atJiffies(jiffies: bigint): number {
    return low32(lowBits(jiffies, this.bits) / this.period);
  }

  /** A counter follows one clock for all its life. */
  at(clock: Clock, time: Time): number {
    const now = clock.ticksSinceReading(time);
    if (now < this.last.from || now >= this.last.until) {
      const jiffies = lowBits(clock.jiffies(time), this.bits);
      const from = now - Number(jiffies % this.period);
      const wrap = now + Number((1n << BigInt(this.bits)) - jiffies);
      const until = Math.min(from + Number(this.period), wrap);
      this.last = { value: this.atJiffies(jiffies), from, until };
    }
    return this.last.value;
  }

  nextChange(clock: Clock, time: Time): bigint {
    this.at(clock, time);
    return clock.tickStart(time, this.last.until - clock.ticksSinceReading(time));
  }
}
