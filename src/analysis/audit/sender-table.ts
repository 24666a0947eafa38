// What audit keeps of all senders, within fixed limits. Past them, the least promising give way.
import { grouped, plural } from '../../core/text.js';
import { stir } from '../../inet/address.js';
import { SRC_AT } from '../../inet/record.js';
import { AddressIndex, NO_ENTRY } from '../address-index.js';
import { isWeakness, judge } from './findings.js';
import { NO_SAMPLE, SampleStore, type Arrivals } from './sample-store.js';
import { Sender } from './sender.js';
import { MAX_SAMPLES } from './statistics.js';

export interface Limits {
  readonly senders: number;
  readonly samples: number;
}

/** Says whether a hash was added. It may say so wrongly, but it misses none. */
class BloomFilter {
  private readonly bits = new Uint8Array(2 ** 22);

  add(hash: number): void {
    for (let i = 0; i < 4; i++) this.bits[(hash = stir(hash, i)) >>> 10] |= 1 << (hash & 7);
  }

  mayHave(hash: number): boolean {
    for (let i = 0; i < 4; i++)
      if (!(this.bits[(hash = stir(hash, i)) >>> 10] & (1 << (hash & 7)))) return false;
    return true;
  }
}

const MARK = { mayHaveReturned: 1, showedWeakness: 2 };

export class SenderTable {
  /** A sender is an address and a kind of packet. */
  readonly index: AddressIndex;
  readonly store: SampleStore;
  private readonly sampleCount: Uint16Array;
  private readonly lastSample: Int32Array;
  private readonly marks: Uint8Array;
  /** The senders that have MAX_SAMPLES, by their last. Only these are kept as objects. */
  private readonly complete = new Map<number, Sender>();
  private readonly dropped = new BloomFilter();
  private drops = 0;
  private possibleReturns = 0;

  constructor(private readonly limits: Limits) {
    this.index = new AddressIndex(limits.senders, SRC_AT);
    this.store = new SampleStore(limits.samples);
    this.sampleCount = new Uint16Array(limits.senders + 1);
    this.lastSample = new Int32Array(limits.senders + 1);
    this.marks = new Uint8Array(limits.senders + 1);
  }

  add(arrivals: Arrivals, row: number): void {
    const { index, store, limits, lastSample } = this;
    const kind = arrivals.packets.kind[row];
    let id = index.find(kind, arrivals.tuples, row);
    if (this.sampleCount[id] === MAX_SAMPLES) {
      store.write(NO_SAMPLE, arrivals, row);
      return this.sender(id).count(NO_SAMPLE);
    }
    if (store.size === limits.samples || (id === NO_ENTRY && index.size === limits.senders)) {
      this.makeRoom();
      id = index.find(kind, arrivals.tuples, row);
    }
    if (id === NO_ENTRY) id = this.admit();
    lastSample[id] = store.allocate(lastSample[id]);
    store.write(lastSample[id], arrivals, row);
    if (++this.sampleCount[id] === MAX_SAMPLES) this.complete.set(lastSample[id], this.sender(id));
  }

  sender(id: number): Sender {
    const last = this.lastSample[id];
    return (
      this.complete.get(last) ??
      new Sender(this.index.tag(id), this.store, last, this.sampleCount[id])
    );
  }

  /** Makes the next senders quicker to read. */
  preload(first: number, count: number): void {
    this.store.preload(this.lastSample.slice(first, Math.min(first + count, this.index.size + 1)));
  }

  mayHaveReturned(id: number): boolean {
    return (this.marks[id] & MARK.mayHaveReturned) !== 0;
  }

  /** What the limits cost, if anything. */
  get warning(): string | null {
    const { limits, drops, possibleReturns } = this;
    if (drops === 0) return null;
    let partial = 0;
    for (let id = 1; id <= this.index.size; id++) partial += Number(this.mayHaveReturned(id));
    const leftOut = `${possibleReturns > 0 ? 'at least ' : ''}${plural(Math.max(0, drops - possibleReturns), 'sender')}`;
    return (
      `audit keeps ${grouped(limits.senders)} senders and ${grouped(limits.samples)} samples at most, so it left out ${leftOut}, those with the fewest samples first` +
      (partial > 0 ? `; ${plural(partial, 'row')} may lack a sender's earlier connections` : '') +
      '; take a part of the addresses at a time with --addr to audit them all'
    );
  }

  private admit(): number {
    const id = this.index.add();
    const mayHaveReturned = this.drops > 0 && this.dropped.mayHave(this.index.hash(id));
    if (mayHaveReturned) this.possibleReturns++;
    this.marks[id] = mayHaveReturned ? MARK.mayHaveReturned : 0;
    this.sampleCount[id] = 0;
    this.lastSample[id] = NO_SAMPLE;
    return id;
  }

  /**
   * Frees a quarter of each limit. Senders with one sample go first, oldest first, then those with
   * up to 2, 4 and so on. One that already shows a weakness goes only when no other is left.
   */
  private makeRoom(): void {
    const { index, store, limits, sampleCount, lastSample, marks } = this;
    const { size } = index;
    let senders = size;
    const isCrowded = (): boolean =>
      senders > 0.75 * limits.senders || store.size > 0.75 * limits.samples;
    for (const sparesWeak of [true, false]) {
      for (let most = 1; most <= MAX_SAMPLES; most *= 2) {
        for (let id = 1; id <= size && isCrowded(); id++) {
          if (sampleCount[id] === 0 || sampleCount[id] > most) continue;
          if (sparesWeak && this.showsWeakness(id)) continue;
          this.drop(id);
          senders--;
        }
      }
    }
    index.clear();
    for (let id = 1; id <= size; id++) {
      if (sampleCount[id] === 0) continue;
      const newId = index.add(id);
      sampleCount[newId] = sampleCount[id];
      lastSample[newId] = lastSample[id];
      marks[newId] = marks[id];
    }
  }

  private showsWeakness(id: number): boolean {
    if (this.marks[id] & MARK.showedWeakness) return true;
    if (!isWeakness(judge(this.sender(id)))) return false;
    this.marks[id] |= MARK.showedWeakness;
    return true;
  }

  private drop(id: number): void {
    this.drops++;
    this.dropped.add(this.index.hash(id));
    this.complete.delete(this.lastSample[id]);
    this.store.free(this.lastSample[id]);
    this.sampleCount[id] = 0;
  }
}
