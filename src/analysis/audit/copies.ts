// One packet may be captured twice: on both sides of a NAT, at both ends, or on a mirror port.
// Its sender's address and its ISN stay the same. So does its mark, which is a SYN's source port or
// a SYN-ACK's acknowledgement number, unless a middlebox rewrites that.
import { stir } from '../../inet/address.js';
import { secondsAt } from '../../inet/instant.js';
import { RECORD_BYTES, SPORT_AT, SRC_AT, addressWord } from '../../inet/record.js';
import { KindCode, carriesIsn } from '../../wire/kinds.js';
import type { Arrivals } from './sample-store.js';

/** How far apart two sightings may be. It allows for two machines' clocks, and for no reboot. */
const COPY_SECONDS = 10;
/**
 * A rewrite takes less than this, and two connections with one ISN are mostly further apart. A NAT
 * that keeps a SYN's address runs on the sender's own machine, so it is quicker than a firewall.
 */
const REWRITE_SECONDS = { ofPort: 0.0001, ofAck: 0.001 };
/** A packet is not seen more often than this in one file. A scanner's one ISN is. */
const MOST_SIGHTINGS = 4;
/** Earlier times are relative, and say nothing across files. */
const FIRST_DATE = 1e8;
/** So many SYN-ACKs from an earlier file, this nearly in step, show a file's clock offset. */
const WITNESSES = { count: 3, seconds: 0.25 };

const ENTRIES = 2 ** 17;
/** The low 16 bits of a mark and the low 8 of a file's number tell them apart well enough. */
const AT = { seconds: 0, key: 8, mark: 12, file: 14, sightings: 15 };
const ENTRY_BYTES = 16;
const BUCKET_BYTES = 4 * ENTRY_BYTES;

/** Whether one packet could have these times in two files. */
export const coincide = (first: number, second: number): boolean =>
  first > FIRST_DATE && Math.abs(second - first) <= COPY_SECONDS;

const isSynAck = ({ packets }: Arrivals, row: number): boolean =>
  Number(KindCode.SynAck) === packets.kind[row];

const markOf = (arrivals: Arrivals, row: number): number =>
  isSynAck(arrivals, row)
    ? arrivals.packets.ack[row] & 0xffff
    : arrivals.tuples.getUint16(row * RECORD_BYTES + SPORT_AT);

/** Remembers the latest packets, in a fixed space. */
export class Copies {
  private readonly entries = new DataView(new ArrayBuffer(ENTRIES * ENTRY_BYTES));
  /** This file's clock less the earlier one's, once it is known. */
  private offset = NaN;
  private witnesses: { seq: number; ack: number; offset: number }[] = [];
  /** Of the batch in hand. */
  private keys = new Int32Array(0);
  private buckets = new Int32Array(0);
  /** Of no use, except that it keeps V8 from dropping the reads. */
  protected preloaded = 0;

  nextFile(): void {
    this.offset = NaN;
    this.witnesses = [];
  }

  /** Comes before any of a batch's rows is asked about. */
  begin(arrivals: Arrivals): void {
    const { length } = arrivals.packets;
    if (this.keys.length < length)
      [this.keys, this.buckets] = [new Int32Array(2 * length), new Int32Array(2 * length)];
    this.hash(arrivals);
    this.preload(length);
    this.learnOffset(arrivals);
  }

  /** Two runs would not repeat both ends' ISNs and their timing too, however far apart the clocks are. */
  private learnOffset(arrivals: Arrivals): void {
    const { packets, file } = arrivals;
    for (let row = 0; file > 0 && Number.isNaN(this.offset) && row < packets.length; row++) {
      const [kind, seq, ack]: [KindCode, number, number] = [
        packets.kind[row],
        packets.seq[row],
        packets.ack[row],
      ];
      if (kind !== KindCode.SynAck || Number.isNaN(seq + ack)) continue;
      const at = this.find(row);
      if (!this.isSought(at, row) || this.isOfFile(at, file)) continue;
      if (this.entries.getUint16(at + AT.mark) !== markOf(arrivals, row)) continue;
      const offset = secondsAt(packets, row) - this.entries.getFloat64(at + AT.seconds);
      const others = this.witnesses.filter(
        (each) =>
          each.seq !== seq &&
          each.ack !== ack &&
          Math.abs(each.offset - offset) <= WITNESSES.seconds,
      );
      this.witnesses = [...others, { seq, ack, offset }];
      if (this.witnesses.length === WITNESSES.count) this.offset = offset;
    }
  }

  /** How many connections a packet adds: 0 for a copy, and more than 1 if earlier ones were none after all. */
  connectionsAddedBy(arrivals: Arrivals, row: number): number {
    const { entries } = this;
    const at = this.find(row);
    const [then, now] = [entries.getFloat64(at + AT.seconds), secondsAt(arrivals.packets, row)];
    const [isSameFile, mark] = [this.isOfFile(at, arrivals.file), markOf(arrivals, row)];
    const isRewritten = entries.getUint16(at + AT.mark) !== mark;
    const rewriteSeconds = isSynAck(arrivals, row) ? REWRITE_SECONDS.ofAck : REWRITE_SECONDS.ofPort;
    const isNear = isSameFile
      ? Math.abs(now - then) <= COPY_SECONDS &&
        (!isRewritten || (now > 0 && Math.abs(now - then) <= rewriteSeconds))
      : coincide(then, now) || Math.abs(now - then - this.offset) <= COPY_SECONDS;
    const isCopy = isNear && this.isSought(at, row);
    const earlier = isCopy && isSameFile ? entries.getUint8(at + AT.sightings) : 0;
    entries.setFloat64(at + AT.seconds, now);
    entries.setInt32(at + AT.key, this.keys[row]);
    entries.setUint16(at + AT.mark, mark);
    entries.setUint8(at + AT.file, arrivals.file);
    entries.setUint8(at + AT.sightings, Math.min(earlier, MOST_SIGHTINGS) + 1);
    if (earlier === MOST_SIGHTINGS) return MOST_SIGHTINGS;
    return Number(!isCopy || earlier > MOST_SIGHTINGS);
  }

  private isOfFile(at: number, file: number): boolean {
    return this.entries.getUint8(at + AT.file) === (file & 0xff);
  }

  private isSought(at: number, row: number): boolean {
    return this.entries.getInt32(at + AT.key) === this.keys[row];
  }

  private hash({ packets, tuples }: Arrivals): void {
    const { keys, buckets } = this;
    for (let row = 0; row < packets.length; row++) {
      const kind: KindCode = packets.kind[row];
      if (!carriesIsn(kind)) continue;
      const record = row * RECORD_BYTES;
      let hash = stir(0, kind);
      for (let i = 0; i < 4; i++) hash = stir(hash, addressWord(tuples, record, SRC_AT, i));
      keys[row] = stir(stir(hash, 0), packets.seq[row]) | 1;
      const place = hash ^ stir(stir(0, packets.seq[row]), 0);
      buckets[row] = Math.imul(place, BUCKET_BYTES) & (ENTRIES * ENTRY_BYTES - 1);
    }
  }

  /** Reads the buckets side by side, so that the waits for memory overlap. */
  private preload(rows: number): void {
    const { entries, buckets } = this;
    for (let row = 0; row < rows; row++)
      this.preloaded ^=
        entries.getInt8(buckets[row]) ^ entries.getInt8(buckets[row] + BUCKET_BYTES - 1);
  }

  /** The packet's entry, or else the one that should give way to it. */
  private find(row: number): number {
    const { entries } = this;
    const bucket = this.buckets[row];
    let oldest = bucket;
    for (let at = bucket; at < bucket + BUCKET_BYTES; at += ENTRY_BYTES) {
      if (this.isSought(at, row) || entries.getInt32(at + AT.key) === 0) return at;
      if (entries.getFloat64(at + AT.seconds) < entries.getFloat64(oldest + AT.seconds))
        oldest = at;
    }
    return oldest;
  }
}
