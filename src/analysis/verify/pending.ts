// Packets that await a verdict, by column, each with what was known of it as it arrived.
import { keysOf } from '../../core/text.js';
import { reversed } from '../../inet/address.js';
import { instantAt, shifted, type Instant, type Instants } from '../../inet/instant.js';
import { SECOND } from '../../inet/time.js';
import { PacketBatch } from '../../wire/batch.js';
import { KindCode } from '../../wire/kinds.js';
import { copyRows } from '../../wire/columns.js';
import type { History } from '../connection-tracker.js';
import type { Candidate } from './cookie-minutes.js';
import type { Suspect } from './theory.js';

/** NaN stands for what cannot be known. */
export interface Evidence extends History {
  /** The time on the sender's clock, as far as the user has told us the offset. */
  readonly seconds: Float64Array;
  readonly nanoseconds: Float64Array;
  /** The lag that the packet's number implies, if it is an ISN. */
  readonly lag: Float64Array;
  readonly tsOffset: Float64Array;
}

export class PendingPackets {
  private readonly times: Instants;

  constructor(
    readonly packets: PacketBatch,
    readonly evidence: Evidence,
  ) {
    this.times = { seconds: evidence.seconds, nanoseconds: evidence.nanoseconds };
  }

  /** A copy of some rows of each, which outlives the batches that they came in. */
  static join(...parts: [PendingPackets, readonly number[]][]): PendingPackets {
    const length = parts.reduce((sum, [, rows]) => sum + rows.length, 0);
    const packets = new PacketBatch(length);
    const evidence: Record<keyof Evidence, Float64Array> = Object.assign({}, parts[0][0].evidence);
    for (const name of keysOf(evidence)) evidence[name] = new Float64Array(length);
    for (const [part, rows] of parts) {
      for (const name of keysOf(evidence))
        copyRows(part.evidence[name], rows, evidence[name], packets.length);
      packets.append(part.packets, rows);
    }
    return new PendingPackets(packets, evidence);
  }

  kind(row: number): KindCode {
    return this.packets.kind[row];
  }

  hasTime(row: number): boolean {
    return !Number.isNaN(this.evidence.seconds[row]);
  }

  time(row: number): Instant {
    return instantAt(this.times, row);
  }

  isRepeat(row: number): boolean {
    return !Number.isNaN(this.evidence.repeatedFrame[row]);
  }

  /** Whether we saw the options of the very SYN that this SYN-ACK answers. */
  knowsOffer(row: number): boolean {
    const { synSeq, synMss, clientIsn } = this.evidence;
    return synSeq[row] === clientIsn[row] && !Number.isNaN(synMss[row]);
  }

  /** Whether a SYN-ACK acknowledges neither its tuple's last SYN nor Fast Open data in it. */
  isStray(row: number): boolean {
    const { synSeq, clientIsn } = this.evidence;
    return (clientIsn[row] - synSeq[row]) >>> 0 > 0xffff;
  }

  /** A SYN-ACK as a cookie, if enough is known of it. */
  candidate(row: number): Candidate | null {
    if (Number.isNaN(this.evidence.clientIsn[row]) || !this.hasTime(row)) return null;
    const [cookie, clientIsn] = [this.packets.seq[row], this.evidence.clientIsn[row]];
    return { tuple: reversed(this.packets.tuple(row)), cookie, clientIsn, time: this.time(row) };
  }

  /** `candidate` is null unless it may be a cookie. */
  suspect(row: number, mayBeIsn: boolean, candidate: Candidate | null): Suspect {
    const { packets } = this;
    const synMss = this.knowsOffer(row) ? this.evidence.synMss[row] : NaN;
    const [proto, tuple, seq] = [packets.proto(row), packets.tuple(row), packets.seq[row]];
    return { proto, tuple, seq, time: this.time(row), mayBeIsn, candidate, synMss };
  }

  /** As a cookie, the SYN-ACK that an ACK answers. */
  answered(row: number): Candidate {
    const { synAckSeq, lastClientIsn, sinceSynAck } = this.evidence;
    return {
      tuple: this.packets.tuple(row),
      cookie: synAckSeq[row],
      clientIsn: lastClientIsn[row],
      time: shifted(this.time(row), -Math.round(sinceSynAck[row] * SECOND)),
    };
  }
}
