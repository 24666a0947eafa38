// Whole TCP segments and DCCP packets: what simulated endpoints send each other.
import type { Tuple } from '../inet/address.js';
import type { TcpOptions } from './packet.js';

export interface TcpSegment {
  readonly proto: 'tcp';
  readonly tuple: Tuple;
  readonly seq: number;
  readonly ack: number;
  readonly flags: number;
  readonly window: number;
  readonly options: TcpOptions;
  readonly payload: Uint8Array;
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
