// The socket options that are modelled, with their defaults.
import { keysOf } from '../../core/text.js';
import { SECOND } from '../../inet/time.js';
import { backoff } from '../request-queue.js';

export const DEFAULT_OPTIONS = {
  SO_REUSEADDR: 0,
  /** Seconds, or -1 for off. Since no call blocks, only 0 does anything: close() then resets. */
  SO_LINGER: -1,
  IP_BIND_ADDRESS_NO_PORT: 0,
  TCP_NODELAY: 0,
  TCP_MAXSEG: 0,
  /** Seconds. */
  TCP_DEFER_ACCEPT: 0,
  /** How many Fast Open connections may wait for their final ACK. */
  TCP_FASTOPEN: 0,
  /** How often a SYN is repeated, or 0 to follow the sysctl. */
  TCP_SYNCNT: 0,
};

export type SocketOption = keyof typeof DEFAULT_OPTIONS;
export const SOCKET_OPTIONS = keysOf(DEFAULT_OPTIONS);

export function isLegalOption(name: SocketOption, value: number): boolean {
  if (name === 'TCP_MAXSEG') return value === 0 || (value >= 88 && value <= 32767);
  if (name === 'TCP_SYNCNT') return value >= 1 && value <= 127;
  return name !== 'TCP_FASTOPEN' || value >= 0;
}

/** How many of a request's timeouts it takes to cover this many seconds: 1, 3, 7 and so on. */
export function secs_to_retrans(seconds: number): number {
  let timeouts = 0;
  for (let waitedNs = 0; waitedNs < seconds * SECOND && timeouts < 255; timeouts++)
    waitedNs += backoff(SECOND, timeouts);
  return timeouts;
}
