// The samples of all senders, in a fixed space. Each links to its sender's one before.
import { stir } from '../../inet/address.js';
import { DST_AT, RECORD_BYTES, SPORT_AT, addressWord } from '../../inet/record.js';
import type { PacketBatch } from '../../wire/batch.js';
import { isFromServer } from '../../wire/kinds.js';
import { cookieSign } from './cookie-signs.js';

/** Ends a chain of samples. Its own place holds a connection that is counted but not kept. */
export const NO_SAMPLE = 0;

/** A sender's samples lie far apart, so the parts of each share a cache line. */
const AT = { seconds: 0, nanoseconds: 8, isn: 12, tuple: 16, previous: 20, port: 24 };
const SAMPLE_BYTES = 26;

/** A batch of packets, with what the store needs to know besides. */
export interface Arrivals {
  readonly packets: PacketBatch;
  readonly tuples: DataView;
  /** The option bits of each connection's SYN. */
  readonly offers: Float64Array;
  /** Counts from 0. */
  readonly file: number;
}

export class SampleStore {
  size = 0;
  // Only later files and servers write to these four, and memory costs nothing until it is written.
  readonly file: Uint16Array;
  readonly ack: Uint32Array;
  readonly tsval: Uint32Array;
  readonly cookieSign: Uint16Array;
  private readonly view: DataView;
  private lastFreed = NO_SAMPLE;

  constructor(capacity: number) {
    this.view = new DataView(new ArrayBuffer(SAMPLE_BYTES * (capacity + 1)));
    this.file = new Uint16Array(capacity + 1);
    this.ack = new Uint32Array(capacity + 1);
    this.tsval = new Uint32Array(capacity + 1);
    this.cookieSign = new Uint16Array(capacity + 1);
  }

  /** Gives a place for the sample that follows `previous`. */
  allocate(previous: number): number {
    this.size++;
    const sample = this.lastFreed === NO_SAMPLE ? this.size : this.lastFreed;
    this.lastFreed = this.read(sample, AT.previous);
    this.view.setInt32(sample * SAMPLE_BYTES + AT.previous, previous);
    return sample;
  }

  /** Frees the chain that ends at `last`. */
  free(last: number): void {
    for (let sample = last; sample !== NO_SAMPLE; this.size--) {
      const previous = this.read(sample, AT.previous);
      this.view.setInt32(sample * SAMPLE_BYTES + AT.previous, this.lastFreed);
      this.lastFreed = sample;
      sample = previous;
    }
  }

  write(sample: number, { packets, tuples, offers, file }: Arrivals, row: number): void {
    const { view } = this;
    const at = sample * SAMPLE_BYTES;
    const record = row * RECORD_BYTES;
    let tuple = stir(0, tuples.getInt32(record + SPORT_AT));
    for (let i = 0; i < 4; i++) tuple = stir(tuple, addressWord(tuples, record, DST_AT, i));
    view.setFloat64(at + AT.seconds, packets.seconds[row]);
    view.setInt32(at + AT.nanoseconds, packets.nanoseconds[row]);
    view.setInt32(at + AT.isn, packets.seq[row]);
    view.setInt32(at + AT.tuple, tuple);
    view.setUint16(at + AT.port, tuples.getUint16(record + SPORT_AT));
    if (file > 0) this.file[sample] = file;
    if (!isFromServer(packets.kind[row])) return;
    this.ack[sample] = packets.ack[row];
    this.tsval[sample] = packets.options.tsval[row];
    this.cookieSign[sample] = cookieSign(packets, row, offers[row]);
  }

  /** The `length` samples that end at `last`, oldest first. */
  chain(last: number, length: number): number[] {
    const chain = new Array<number>(length);
    for (let i = length - 1; i >= 0; i--, last = this.read(last, AT.previous)) chain[i] = last;
    return chain;
  }

  private read(sample: number, at: number): number {
    return this.view.getInt32(sample * SAMPLE_BYTES + at);
  }

  /** NaN if the input does not say. */
  seconds = (sample: number): number => this.view.getFloat64(sample * SAMPLE_BYTES + AT.seconds);
  nanoseconds = (sample: number): number => this.read(sample, AT.nanoseconds);
  /** The low 32 bits, signed. */
  isn = (sample: number): number => this.read(sample, AT.isn);
  /** A hash, which tells one sender's tuples apart. */
  tuple = (sample: number): number => this.read(sample, AT.tuple);
  port = (sample: number): number => this.view.getUint16(sample * SAMPLE_BYTES + AT.port);
}
