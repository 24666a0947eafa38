// Whole TCP segments and DCCP packets: what simulated endpoints send each other.
import type { Tuple } from '../inet/address.js';
import type { TcpOption } from './option-list.js';
import { TCP_FLAGS } from './tcp-flags.js';

/** The IP header's ECN field (RFC 3168, 5). */
export const ECN_MARKS = { noecn: 0, ect1: 1, ect0: 2, ce: 3 } as const;

export interface TcpSegment {
  readonly proto: 'tcp';
  readonly tuple: Tuple;
  readonly seq: number;
  readonly ack: number;
  readonly flags: number;
  readonly window: number;
  /** In wire order, padding included. */
  readonly options: readonly TcpOption[];
  readonly payload: Uint8Array;
  /** One of ECN_MARKS. */
  readonly ecn: number;
}

export function tcpSegment(
  tuple: Tuple,
  flags: number,
  seq: number,
  ack: number,
  window: number,
  options: readonly TcpOption[] = [],
  payload = NO_PAYLOAD,
  ecn: number = ECN_MARKS.noecn,
): TcpSegment {
  return { proto: 'tcp', tuple, seq, ack, flags, window, options, payload, ecn };
}

/** SEG.LEN: a SYN and a FIN each take a sequence number, as a byte does. */
export function sequenceLength({ flags, payload }: TcpSegment): number {
  return payload.length + (flags & TCP_FLAGS.SYN ? 1 : 0) + (flags & TCP_FLAGS.FIN ? 1 : 0);
}

/** RFC 4340, 5.1 */
export const DCCP_TYPES = { request: 0, response: 1, ack: 3, reset: 7 } as const;

export interface DccpPacket {
  readonly proto: 'dccp';
  readonly tuple: Tuple;
  readonly type: keyof typeof DCCP_TYPES;
  readonly seq: number;
  /** A Request has none on the wire. */
  readonly ack: number;
}

export type Segment = TcpSegment | DccpPacket;

export const NO_PAYLOAD: Uint8Array = new Uint8Array(0);
