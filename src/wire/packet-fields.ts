// What every command prints of a packet.
import { DPORT_AT, DST_AT, RECORD_BYTES, SPORT_AT, SRC_AT } from '../inet/record.js';
import type { PacketBatch } from './batch.js';
import { address, int64, integer, oneName, orNull, type Batch, type Fields } from './fields.js';
import { KINDS, protoOf } from './packet.js';

/** Packets, alone or with what was found out about them. */
export interface WithPackets extends Batch {
  readonly packets: PacketBatch;
}

function ports(packets: PacketBatch, at: number): Float64Array {
  const { tuples, length } = packets;
  const column = packets.newColumn();
  for (let row = 0; row < length; row++, at += RECORD_BYTES)
    column[row] = (tuples[at] << 8) | tuples[at + 1];
  return column;
}

export const PACKET_FIELDS = {
  frame: integer("the packet's number in its file", ({ packets }) => packets.frame),
  time_ns: orNull(
    int64('nanoseconds since 1970', ({ packets }) => ({
      billions: packets.seconds,
      units: packets.nanoseconds,
    })),
  ),
  proto: oneName('tcp or dccp', KINDS.map(protoOf), ({ packets }) => packets.kind),
  kind: oneName('its part in the handshake, such as syn', KINDS, ({ packets }) => packets.kind),
  src: address("the sender's address", SRC_AT, ({ packets }) => packets.tuples),
  sport: integer("the sender's port", ({ packets }) => ports(packets, SPORT_AT)),
  dst: address("the receiver's address", DST_AT, ({ packets }) => packets.tuples),
  dport: integer("the receiver's port", ({ packets }) => ports(packets, DPORT_AT)),
  seq: orNull(integer('the sequence number on the wire', ({ packets }) => packets.seq)),
} satisfies Fields<WithPackets>;
