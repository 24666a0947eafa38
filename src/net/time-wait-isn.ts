// A connection that takes over a tuple in TIME-WAIT needs no hash and no clock.
import { TCP_SPACE } from '../inet/sequence.js';

/** The largest unscaled window, and two. */
const TAKEOVER_GAP = 65537;

/**
 * An ISN beyond any segment of the old connection that may still be on its way: that of
 * tcp_timewait_state_process() for a server, and of tcp_twsk_unique() for a client.
 */
export function isnAfterTimeWait(oldNext: number): number {
  return TCP_SPACE.add(oldNext, TAKEOVER_GAP) || 1;
}
