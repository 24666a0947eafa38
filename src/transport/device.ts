// All that a host's transport knows of the world, besides the time.
import type { Tuple } from '../inet/address.js';
import type { Segment } from '../wire/segment.js';
import type { CounterName } from './counters.js';
import type { State } from './states.js';

/** Where a segment's sequence number came from, if it is a handshake's. */
export type Origin = 'isn' | 'cookie' | 'retransmit' | 'crafted' | 'time-wait' | null;

export interface Device {
  send(segment: Segment, origin: Origin): void;
  /** For a drop, `tuple` is that of the segment. */
  count(name: CounterName, tuple: Tuple): void;
  /** `tuple` has this host first. */
  changeState(tuple: Tuple, from: State, to: State): void;
  /** From here on, a real kernel's connection may differ from ours, because of `what`. */
  approximate?(tuple: Tuple, what: string): void;
}
