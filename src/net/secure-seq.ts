// net/core/secure_seq.c: a keyed hash of the connection, plus a clock (RFC 6528). Each function
// here is given the hash, which tuple-hashes.ts describes, and so also stands for its IPv6 twin.
import type { Proto } from '../inet/address.js';
import { instantOf, type Instant, type Time } from '../inet/instant.js';
import { DCCP_SPACE, spaceOf } from '../inet/sequence.js';
import { SECOND } from '../inet/time.js';
import type { Digest } from './keyed-hash.js';

export type Half = keyof Digest;

const halfOf = ({ low, high }: Digest, half: Half): number => (half === 'low' ? low : high);

/** TCP's clock ticks every 64 ns, so it wraps in 274.88 s. DCCP counts nanoseconds. */
export const TICK_NS: Readonly<Record<Proto, number>> = { tcp: 64, dccp: 1 };

/** The low 32 bits of the nanoseconds since 1970, over 64. */
function tcpClock({ seconds, nanoseconds }: Instant): number {
  return (Math.imul(seconds, SECOND / 64) + (nanoseconds >> 6)) >>> 0;
}

/** The low 48 bits of the nanoseconds. The seconds go in two parts, so that no product is rounded. */
function dccpClock({ seconds, nanoseconds }: Instant): number {
  const high = Math.imul(Math.floor(seconds / 2 ** 16), SECOND) * 2 ** 16;
  return DCCP_SPACE.add(high, (seconds & 0xffff) * SECOND + nanoseconds);
}

export function sequenceClock(proto: Proto, time: Time): number {
  return (proto === 'tcp' ? tcpClock : dccpClock)(instantOf(time));
}

function seq_scale(hash: number, time: Instant): number {
  return (hash + tcpClock(time)) >>> 0;
}

/** Called secure_tcp_seq() from 4.12. */
export function secure_tcp_sequence_number(hash: Digest, half: Half, time: Instant): number {
  return seq_scale(halfOf(hash, half), time);
}

export function secure_dccp_sequence_number({ low, high }: Digest, time: Instant): number {
  return DCCP_SPACE.add((high & 0xffff) * 2 ** 32 + low, dccpClock(time));
}

export function secure_tcp_ts_off(hash: Digest, half: Half): number {
  return halfOf(hash, half);
}

export function secure_ipv4_port_ephemeral({ low, high }: Digest, bits: 32 | 64): Digest {
  return { low, high: bits === 64 ? high : 0 };
}

/** How long the clock takes to wrap, in nanoseconds. */
export function clockPeriod(proto: Proto): number {
  return spaceOf(proto).size * (proto === 'tcp' ? TICK_NS.tcp : TICK_NS.dccp);
}

/** How far `time` is past the clock reading that `seq` implies, modulo the clock's period. */
export function clockLag(proto: Proto, seq: number, isnNow: number, time: Instant): number {
  const ticks = spaceOf(proto).ahead(isnNow, seq);
  return proto === 'tcp' ? ticks * TICK_NS.tcp + (time.nanoseconds & 63) : ticks;
}
