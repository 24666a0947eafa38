// The one connection tracker: for each packet of a batch, what came before it in its connection.
import { machineFor } from '../arch/machine.js';
import { COUNTER_AT, RECORD_BYTES, reverseRecord } from '../inet/record.js';
import { DCCP_SPACE, TCP_SPACE } from '../inet/sequence.js';
import { optionBits } from '../net/cookie-timestamp.js';
import { COOKIE_HASHES } from '../net/tuple-hashes.js';
import { batchHash } from '../net/wasm-engine.js';
import type { PacketBatch } from '../wire/batch.js';
import { KindCode, carriesIsn, isDccp, isFromServer } from '../wire/kinds.js';
import type { OptionColumns } from '../wire/tcp-options.js';
import { ConnectionTable, MEMORY_SECONDS, NO_SLOT, SLOTS } from './connection-table.js';

/** In each column, NaN means that there is no such packet, or that the input does not say. */
export interface History {
  /** The connection's place in the table, or NO_SLOT. */
  readonly slot: Float64Array;
  /** Of a retransmission: the frame that first had its number, and the seconds since the last. */
  readonly repeatedFrame: Float64Array;
  readonly sinceRepeated: Float64Array;
  /** The latest SYN: its number, its MSS or else 0, and its other options as a cookie has them. */
  readonly synSeq: Float64Array;
  readonly synMss: Float64Array;
  readonly synOptionBits: Float64Array;
  /** The client's ISN as this SYN-ACK acknowledges it, and as the last SYN-ACK did. */
  readonly clientIsn: Float64Array;
  readonly lastClientIsn: Float64Array;
  /** Of the first ACK after a SYN-ACK: that SYN-ACK's number, and the seconds since it. */
  readonly synAckSeq: Float64Array;
  readonly sinceSynAck: Float64Array;
}

/** The latest handshake packet that one end of each connection sent. */
class End {
  private readonly hasSent = new Uint8Array(SLOTS);
  readonly seconds = new Float64Array(SLOTS);
  readonly seq = new Float64Array(SLOTS);
  /** The frame that first had that number. */
  readonly frame = new Float64Array(SLOTS);

  remembers(slot: number, now: number): boolean {
    return this.hasSent[slot] === 1 && Math.abs(now - this.seconds[slot]) <= MEMORY_SECONDS;
  }

  forget(slot: number): void {
    this.hasSent[slot] = 0;
  }

  record(slot: number, now: number, packets: PacketBatch, row: number, history: History): boolean {
    const seq = packets.seq[row];
    // DCCP gives even a retransmission a new number (RFC 4340, 7.1).
    const leeway = packets.proto(row) === 'tcp' ? 0 : 16;
    const ahead = this.remembers(slot, now) ? DCCP_SPACE.ahead(seq, this.seq[slot]) : -1;
    const isRepeat = ahead >= 0 && ahead <= leeway;
    if (isRepeat) {
      history.repeatedFrame[row] = this.frame[slot];
      history.sinceRepeated[row] = now - this.seconds[slot];
    } else this.frame[slot] = packets.frame[row];
    this.hasSent[slot] = 1;
    this.seconds[slot] = now;
    this.seq[slot] = seq;
    return isRepeat;
  }
}

const UNKNOWN_OPTIONS = 0xff;
const PRELOADED = 64;

function orient(records: Uint8Array, kind: Float64Array, length: number): void {
  const words = new Int32Array(records.buffer);
  for (let row = 0, at = 0; row < length; row++, at += RECORD_BYTES) {
    if (isFromServer(kind[row])) reverseRecord(words, at);
    words[(at + COUNTER_AT) >> 2] = isDccp(kind[row]) ? 1 : 0;
  }
}

const secondsAt = ({ seconds, nanoseconds }: PacketBatch, row: number): number =>
  seconds[row] + nanoseconds[row] / 1e9 || 0;

const isRecorded = ({ kind, seq }: PacketBatch, row: number): boolean =>
  carriesIsn(kind[row]) && !Number.isNaN(seq[row]);

export class ConnectionTracker {
  readonly table = new ConnectionTable();
  /** The last batch's tuples with the client first. Each counter is 0, except for DCCP. */
  clientFirst = new Uint8Array(0);
  private readonly client = new End();
  private readonly server = new End();
  private readonly synMss = new Uint16Array(SLOTS);
  private readonly synOptionBits = new Uint8Array(SLOTS);
  private readonly clientIsn = new Float64Array(SLOTS);
  private readonly awaitsAck = new Uint8Array(SLOTS);
  /** Any good hash of a tuple and a counter would do. The counter here is the protocol. */
  private readonly hash = batchHash({
    hash: COOKIE_HASHES.siphash,
    machine: machineFor('x86_64'),
    secret: new Uint8Array(16),
  });

  /** Batches must come in the order of the input. */
  track(packets: PacketBatch): History {
    const blank = (): Float64Array => packets.blankColumn();
    const history: History = {
      slot: packets.newColumn(),
      repeatedFrame: blank(),
      sinceRepeated: blank(),
      synSeq: blank(),
      synMss: blank(),
      synOptionBits: blank(),
      clientIsn: blank(),
      lastClientIsn: blank(),
      synAckSeq: blank(),
      sinceSynAck: blank(),
    };
    const keys = this.hash(this.putClientFirst(packets), packets.length);
    const isNew = new Uint8Array(packets.length);
    this.findSlots(packets, keys, history.slot, isNew);
    this.follow(packets, packets.options, isNew, history);
    return history;
  }

  private findSlots(
    packets: PacketBatch,
    keys: Uint32Array,
    slots: Float64Array,
    isNew: Uint8Array,
  ): void {
    for (let row = 0; row < packets.length; row++) {
      if (row % PRELOADED === 0)
        this.table.preload(keys, row, Math.min(packets.length, row + PRELOADED));
      const low = keys[2 * row] | 0;
      const high = keys[2 * row + 1] | 0;
      let slot = this.table.find(low, high);
      if (isRecorded(packets, row)) {
        isNew[row] = Number(slot === NO_SLOT);
        if (isNew[row]) slot = this.table.add(low, high, secondsAt(packets, row));
        this.table.touch(slot, secondsAt(packets, row));
      }
      slots[row] = slot;
    }
  }

  private follow(
    packets: PacketBatch,
    options: OptionColumns,
    isNew: Uint8Array,
    history: History,
  ): void {
    for (let row = 0; row < packets.length; row++) {
      const slot = history.slot[row] | 0;
      if (slot === NO_SLOT) continue;
      const kind: KindCode = packets.kind[row];
      const now = secondsAt(packets, row);
      if (isNew[row]) {
        this.client.forget(slot);
        this.server.forget(slot);
      }
      if (isRecorded(packets, row) && !isFromServer(kind)) {
        this.client.record(slot, now, packets, row, history);
        this.recordOffer(slot, options, row);
      }
      if (this.client.remembers(slot, now)) this.describeSyn(slot, row, history);
      if (this.server.remembers(slot, now)) history.lastClientIsn[row] = this.clientIsn[slot];
      if (isRecorded(packets, row) && isFromServer(kind))
        this.recordAnswer(slot, now, packets, row, history);
      if (kind === KindCode.Ack) this.recordAck(slot, now, row, history);
    }
  }

  private putClientFirst({ tuples, kind, length }: PacketBatch): Uint8Array {
    if (this.clientFirst.length < tuples.length) this.clientFirst = new Uint8Array(tuples.length);
    this.clientFirst.set(tuples.subarray(0, length * RECORD_BYTES));
    orient(this.clientFirst, kind, length);
    return this.clientFirst;
  }

  private recordOffer(slot: number, { mss, wscale, sack }: OptionColumns, row: number): void {
    const shift = Number.isNaN(wscale[row]) ? null : Math.min(wscale[row], 14);
    this.synMss[slot] = mss[row] || 0;
    this.synOptionBits[slot] = Number.isNaN(sack[row])
      ? UNKNOWN_OPTIONS
      : optionBits({ wscale: shift, sack: sack[row] === 1, ecn: false });
  }

  private describeSyn(slot: number, row: number, history: History): void {
    history.synSeq[row] = this.client.seq[slot];
    if (this.synOptionBits[slot] === UNKNOWN_OPTIONS) return;
    history.synMss[row] = this.synMss[slot];
    history.synOptionBits[row] = this.synOptionBits[slot];
  }

  private recordAnswer(
    slot: number,
    now: number,
    packets: PacketBatch,
    row: number,
    history: History,
  ): void {
    if (!this.server.record(slot, now, packets, row, history)) this.awaitsAck[slot] = 1;
    if (packets.proto(row) === 'tcp') {
      const ack = packets.ack[row];
      history.clientIsn[row] = Number.isNaN(ack) ? history.synSeq[row] : TCP_SPACE.add(ack, -1);
    }
    this.clientIsn[slot] = history.clientIsn[row];
  }

  private recordAck(slot: number, now: number, row: number, history: History): void {
    if (!this.awaitsAck[slot] || !this.server.remembers(slot, now)) return;
    this.awaitsAck[slot] = 0;
    history.synAckSeq[row] = this.server.seq[slot];
    history.sinceSynAck[row] = now - this.server.seconds[slot];
  }
}
