// All that a host's transport knows of the world: a clock and a device.
import type { Tuple } from '../inet/address.js';
import type { Segment } from '../wire/segment.js';
import type { CounterName, Counters } from './counters.js';

export interface Timer {
  action: (() => void) | null;
}

export function cancel(timer: Timer | null): void {
  if (timer) timer.action = null;
}

/** `startNs` and `timeNs` count from 1970, and the other times from `startNs`. */
export interface Clock {
  readonly startNs: bigint;
  readonly timeNs: bigint;
  readonly now: number;
  timerAt(time: number, action: () => void): Timer;
}

/** Where a segment's sequence number came from, if it is a handshake's. */
export type Origin = 'isn' | 'cookie' | 'retransmit' | 'crafted' | null;

export interface Device {
  readonly counters: Counters;
  count(name: CounterName, tuple: Tuple): void;
  send(segment: Segment, origin: Origin): void;
}
