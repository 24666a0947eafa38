// A kernel's three clocks, tied together at one instant.
import { floorDiv, low32, lowBits } from '../core/integers.js';
import { parseInteger } from '../core/text.js';
import { countsBetween, instantOf, type Instant, type Time } from '../inet/instant.js';
import { NS_PER_SECOND, SECOND } from '../inet/time.js';
import { bootJiffies } from '../random/generator.js';

/** The instant at which some tick began, on each clock. */
export interface ClockReading {
  readonly realtimeNs: bigint;
  readonly jiffies: bigint;
  readonly monotonicNs: bigint;
}

/** 2017-01-01T00:00:00Z. A simulated host has been up for 30 s by then. */
export const DEFAULT_TIME_NS = 1_483_228_800n * NS_PER_SECOND;
const DEFAULT_UPTIME_S = 30n;

export const DEFAULT_HZ = 250;
export const MAX_HZ = 10_000;

export function defaultReading(hz: number): ClockReading {
  return {
    realtimeNs: DEFAULT_TIME_NS,
    jiffies: bootJiffies(hz) + DEFAULT_UPTIME_S * BigInt(hz),
    monotonicNs: DEFAULT_UPTIME_S * NS_PER_SECOND,
  };
}

export class Clock {
  private readonly readAt: Instant;
  private readonly bootedAt: Instant;
  private readonly lowJiffies: number;

  constructor(
    readonly reading: ClockReading,
    readonly hz: number,
  ) {
    this.readAt = instantOf(reading.realtimeNs);
    this.bootedAt = instantOf(reading.realtimeNs - reading.monotonicNs);
    this.lowJiffies = low32(reading.jiffies);
  }

  ticksSinceReading(time: Time): number {
    return countsBetween(this.readAt, instantOf(time), this.hz);
  }

  jiffies(time: Time): bigint {
    return lowBits(this.reading.jiffies + BigInt(this.ticksSinceReading(time)), 64);
  }

  /** tcp_jiffies32 */
  jiffies32(time: Time): number {
    return (this.lowJiffies + this.ticksSinceReading(time)) >>> 0;
  }

  /** When the tick `ticks` after the one at `time` begins. */
  tickStart(time: Time, ticks: number): bigint {
    const tick = BigInt(this.ticksSinceReading(time) + ticks);
    return this.reading.realtimeNs - floorDiv(-tick * NS_PER_SECOND, BigInt(this.hz));
  }

  /** The monotonic clock, in whole units. */
  uptime(time: Time, unitNs: number): number {
    return countsBetween(this.bootedAt, instantOf(time), SECOND / unitNs);
  }

  monotonicNs(timeNs: bigint): bigint {
    return this.reading.monotonicNs + timeNs - this.reading.realtimeNs;
  }
}

export function parseHz(what: string, value: unknown): number {
  return parseInteger(what, value, 1, MAX_HZ);
}
