// A packet's part in a handshake: as a name for people, and as a code for a column.
import type { Proto } from '../inet/address.js';
import { TCP_FLAGS } from './tcp-flags.js';

/** `ack` is a TCP segment with ACK and neither SYN nor RST. Readers give those only on request. */
export const KINDS = ['syn', 'syn-ack', 'request', 'response', 'ack'] as const;
export type Kind = (typeof KINDS)[number];

/** The first five are in the order of KINDS. */
export enum KindCode {
  Syn,
  SynAck,
  Request,
  Response,
  Ack,
  /** A RST, or any segment without ACK or SYN. */
  Other,
  /** Any other DCCP packet. Its row has the TCP flags that mean the same. */
  OtherDccp,
}

export function kindCodeOf(flags: number): KindCode {
  const { SYN, ACK, RST } = TCP_FLAGS;
  if (flags & SYN) return flags & ACK ? KindCode.SynAck : KindCode.Syn;
  return (flags & (ACK | RST)) === ACK ? KindCode.Ack : KindCode.Other;
}

export const carriesIsn = (kind: KindCode): boolean => kind < KindCode.Ack;

export const isDccp = (kind: KindCode): boolean =>
  kind === KindCode.Request || kind === KindCode.Response || kind === KindCode.OtherDccp;

export const isFromClient = (kind: KindCode): boolean =>
  kind === KindCode.Syn || kind === KindCode.Request;

export const isFromServer = (kind: KindCode): boolean =>
  kind === KindCode.SynAck || kind === KindCode.Response;

export const protoOf = (kind: Kind): Proto => (isDccp(KINDS.indexOf(kind)) ? 'dccp' : 'tcp');
