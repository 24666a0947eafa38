// A segment as scenarios and reports see it.
import { toConnection, type Connection, type Proto } from '../inet/address.js';
import type { Origin } from '../transport/device.js';
import { KINDS, kindCodeOf } from '../wire/kinds.js';
import { TCP_FLAGS, formatFlags, NO_TCP_OPTIONS, type TcpOptions } from '../wire/packet.js';
import { NO_PAYLOAD, type Segment } from '../wire/segment.js';

export const SEGMENT_KINDS = [
  'syn',
  'syn-ack',
  'request',
  'response',
  'ack',
  'data',
  'reset',
] as const;

export interface SegmentView extends Connection, TcpOptions {
  /** Nanoseconds since the run began. */
  elapsedNs: number;
  proto: Proto;
  kind: (typeof SEGMENT_KINDS)[number];
  seq: number;
  /** Null if it acknowledges nothing. */
  ack: number | null;
  /** Such as `SYN|ACK`. Null for DCCP, like `window`. */
  flags: string | null;
  window: number | null;
  payload: Uint8Array;
  origin: Origin;
}

export function kindOf(segment: Segment): SegmentView['kind'] {
  if (segment.proto === 'dccp') return segment.type;
  if (segment.flags & TCP_FLAGS.RST) return 'reset';
  return segment.payload.length > 0 ? 'data' : (KINDS.at(kindCodeOf(segment.flags)) ?? 'data');
}

export function ackOf(segment: Segment): number | null {
  const hasAck =
    segment.proto === 'tcp' ? segment.flags & TCP_FLAGS.ACK : segment.type !== 'request';
  return hasAck ? segment.ack : null;
}

export function viewSegment(segment: Segment, origin: Origin, elapsedNs: number): SegmentView {
  const tcp = segment.proto === 'tcp' ? segment : null;
  return {
    elapsedNs,
    proto: segment.proto,
    ...toConnection(segment.tuple),
    seq: segment.seq,
    origin,
    ...(tcp?.options ?? NO_TCP_OPTIONS),
    kind: kindOf(segment),
    ack: ackOf(segment),
    flags: tcp && formatFlags(tcp.flags),
    window: tcp && tcp.window,
    payload: tcp?.payload ?? NO_PAYLOAD,
  };
}
