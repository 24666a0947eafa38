// The attempts that are still being followed, oldest first, in a ring of a fixed size.
// An attempt is a tuple and the client's ISN.
import { viewOf } from '../../core/bytes.js';
import { SECOND } from '../../inet/time.js';
import { RECORD_BYTES, copyRecord } from '../../inet/record.js';
import type { PacketBatch } from '../../wire/batch.js';
import { MEMORY_SECONDS, NO_SLOT } from '../connection-table.js';
import { Offers } from './offers.js';

export const MAX_ATTEMPTS = 2 ** 19;
export const FOLLOWED_NS = MEMORY_SECONDS * SECOND;

/** What the wire showed of an attempt, as bits. */
export const SAW = {
  dccp: 1 << 0,
  /** Every packet comes twice, as on a mirror port. */
  copies: 1 << 1,
  reuse: 1 << 2,
  oldConnectionOpen: 1 << 3,
  synOlderThanOld: 1 << 4,
  oldAck: 1 << 5,
  refusal: 1 << 6,
  synAckForAnother: 1 << 7,
  synAfterSynAck: 1 << 8,
  crossedSyns: 1 << 9,
  finalAck: 1 << 10,
  wrongAck: 1 << 11,
  synAckAfterAck: 1 << 12,
  clientReset: 1 << 13,
  /** In place of the server's next segment after its SYN-ACK. */
  serverReset: 1 << 14,
  /** Any other segment of the server's, besides its SYN-ACKs. */
  serverSegment: 1 << 15,
  /** A segment that only a made connection has, where the final ACK should have come first. */
  madeUnseen: 1 << 16,
  dataRepeated: 1 << 17,
  finOrReset: 1 << 18,
  finalAckOlder: 1 << 19,
  dataOlder: 1 << 20,
  timestampMissing: 1 << 21,
  fastOpen: 1 << 22,
  synData: 1 << 23,
  synDataTaken: 1 << 24,
  fastOpenCookie: 1 << 25,
  synAfterAck: 1 << 26,
  /** The first SYN-ACK echoes the timestamp of an earlier SYN than the last. */
  earlierSynAnswered: 1 << 27,
  /** One SYN drew SYN-ACKs with different ISNs. */
  rivalSynAcks: 1 << 28,
  /** The client's first byte of data, or a FIN in its place. */
  firstByte: 1 << 29,
  /** The server's RST came too long after the final ACK to be its answer. */
  lateReset: 1 << 30,
  /** The RST of a refusal did not acknowledge the SYN. */
  strayReset: 1 << 31,
} as const;

/** How far one side of each attempt has got. */
export class Side {
  /** For DCCP, the number of the latest Request or Response. */
  readonly isn = new Float64Array(MAX_ATTEMPTS);
  readonly next = new Uint32Array(MAX_ATTEMPTS);
  /** 0 stands for none, as it does in the kernel. */
  readonly tsval = new Uint32Array(MAX_ATTEMPTS);
  /** How many SYNs or SYN-ACKs it sent. */
  readonly openings = new Uint32Array(MAX_ATTEMPTS);
  readonly offers = new Offers(MAX_ATTEMPTS);
}

export class Attempts {
  size = 0;
  oldest = 0;
  readonly saw = new Int32Array(MAX_ATTEMPTS);
  readonly client = new Side();
  readonly server = new Side();
  /** Of the first SYN. */
  readonly file = new Uint32Array(MAX_ATTEMPTS);
  readonly frame = new Float64Array(MAX_ATTEMPTS);
  readonly seconds = new Float64Array(MAX_ATTEMPTS);
  readonly nanoseconds = new Int32Array(MAX_ATTEMPTS);
  readonly tuples = viewOf(new Uint8Array(MAX_ATTEMPTS * RECORD_BYTES));
  /** From the first SYN to the first SYN-ACK, and to the ACK or RST that settled the matter. */
  readonly synAckNs = new Float64Array(MAX_ATTEMPTS);
  readonly settledNs = new Float64Array(MAX_ATTEMPTS);
  /** How far the ISN is ahead of the old connection's next number. Only on a reused tuple. */
  readonly isnGap = new Float64Array(MAX_ATTEMPTS);
  /** The tracker's number for the client's end, while the attempt is followed. */
  readonly clientEnd = new Int32Array(MAX_ATTEMPTS);
  /** The attempt that this end made before, if its `clientEnd` still agrees. */
  readonly earlier = new Int32Array(MAX_ATTEMPTS);

  has(attempt: number, bits: number): boolean {
    return (this.saw[attempt] & bits) !== 0;
  }

  /** Nanoseconds from an attempt's first SYN to a time. */
  ageAt(attempt: number, seconds: number, nanoseconds: number): number {
    return (seconds - this.seconds[attempt]) * SECOND + (nanoseconds - this.nanoseconds[attempt]);
  }

  /** There must be room. `tuples` is a view of the batch's. */
  add(packets: PacketBatch, tuples: DataView, row: number): number {
    const attempt = (this.oldest + this.size++) % MAX_ATTEMPTS;
    // Most attempts of a flood are never answered, and what is never written takes no memory.
    if (this.server.openings[attempt] !== 0) this.server.openings[attempt] = 0;
    this.saw[attempt] = this.client.openings[attempt] = 0;
    this.frame[attempt] = packets.frame[row];
    this.seconds[attempt] = packets.seconds[row];
    this.nanoseconds[attempt] = packets.nanoseconds[row];
    copyRecord(tuples, row, this.tuples, attempt);
    return attempt;
  }

  dropOldest(): void {
    this.clientEnd[this.oldest] = NO_SLOT;
    this.oldest = (this.oldest + 1) % MAX_ATTEMPTS;
    this.size--;
  }
}
