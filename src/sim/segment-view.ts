// A segment as scenarios and reports see it.
import { toConnection, type Connection, type Proto } from '../inet/address.js';
import type { Origin } from '../transport/device.js';
import {
  TCP_FLAGS,
  formatFlags,
  kindOfFlags,
  NO_TCP_OPTIONS,
  type TcpOptions,
} from '../wire/packet.js';
import { NO_PAYLOAD, type Segment } from '../wire/segment.js';

export interface SegmentView extends Connection, TcpOptions {
  /** Nanoseconds since the run began. */
  elapsedNs: number;
  proto: Proto;
  kind: 'syn' | 'syn-ack' | 'request' | 'response' | 'ack' | 'data' | 'reset';
  seq: number;
  /** Null if it acknowledges nothing. */
  ack: number | null;
  /** Such as `SYN|ACK`. Null for DCCP, like `window`. */
  flags: string | null;
  window: number | null;
  payload: Uint8Array;
  origin: Origin;
}

export function viewSegment(segment: Segment, origin: Origin, elapsedNs: number): SegmentView {
  const common = {
    elapsedNs,
    proto: segment.proto,
    ...toConnection(segment.tuple),
    seq: segment.seq,
    origin,
  };
  if (segment.proto === 'dccp') {
    const ack = segment.type === 'request' ? null : segment.ack;
    return {
      ...common,
      ...NO_TCP_OPTIONS,
      kind: segment.type,
      ack,
      flags: null,
      window: null,
      payload: NO_PAYLOAD,
    };
  }
  const { flags, window, options, payload } = segment;
  const kind =
    flags & TCP_FLAGS.RST ? 'reset' : payload.length > 0 ? 'data' : (kindOfFlags(flags) ?? 'data');
  return {
    ...common,
    ...options,
    kind,
    ack: flags & TCP_FLAGS.ACK ? segment.ack : null,
    flags: formatFlags(flags),
    window,
    payload,
  };
}
