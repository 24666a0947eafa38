// An initial sequence number is a keyed hash of the connection plus a clock (RFC 6528).
import { lowBits } from '../core/integers.js';
import type { Proto } from '../inet/address.js';
import { spaceOf } from '../inet/sequence.js';

/** seq_scale() ticks every 64 ns, so TCP's clock wraps in 274.88 s. DCCP counts nanoseconds. */
export const TICK_NS: Readonly<Record<Proto, number>> = { tcp: 64, dccp: 1 };

export function sequenceClock(proto: Proto, timeNs: bigint): number {
  return Number(proto === 'tcp' ? lowBits(timeNs >> 6n, 32) : lowBits(timeNs, 48));
}

export function initialSequence(proto: Proto, hash: number, timeNs: bigint): number {
  return spaceOf(proto).add(hash, sequenceClock(proto, timeNs));
}

/** How long the clock takes to wrap, in nanoseconds. */
export function clockPeriod(proto: Proto): number {
  return spaceOf(proto).size * TICK_NS[proto];
}

/** How far `timeNs` is past the clock reading that `seq` implies, modulo the clock's period. */
export function clockLag(proto: Proto, seq: number, hash: number, timeNs: bigint): number {
  const ticks = spaceOf(proto).ahead(initialSequence(proto, hash, timeNs), seq);
  return ticks * TICK_NS[proto] + (proto === 'tcp' ? Number(timeNs & 63n) : 0);
}
