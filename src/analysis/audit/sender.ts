// One sender in one role, made from its samples when it is judged or has all that are kept.
import type { Proto } from '../../inet/address.js';
import { range } from '../../core/integers.js';
import { isDccp, isFromServer, type KindCode } from '../../wire/kinds.js';
import { CookieSigns } from './cookie-signs.js';
import { coincide } from './copies.js';
import { independentSamples } from './reuse.js';
import { NO_SAMPLE, type SampleStore } from './sample-store.js';
import { Series, type Connections } from './series.js';
import { MAX_SAMPLES, commonest, consecutive, lastEquals, mapped } from './statistics.js';

/** No sample's index comes right after this. */
const NO_REPEAT = -2;

/** Linux waits at most 120 s between tries. After that, the same ISN is a new connection's. */
export const LONGEST_BACKOFF_SECONDS = 125;

export class Sender {
  readonly role: 'client' | 'server';
  readonly proto: Proto;
  connections = 0;
  hasTimes = false;
  /** ISNs seen again later, and how many of those came right after the same ISN as before. */
  readonly repeats = { count: 0, inOrder: 0, acrossFiles: 0 };
  private cookieSigns: CookieSigns | undefined;
  private lastRepeated = NO_REPEAT;
  private file = 0;
  private connectionsBeforeFile = 0;
  readonly isns: readonly number[];
  private keptSamples: number[] | undefined;

  constructor(
    kind: KindCode,
    private readonly store: SampleStore,
    private readonly lastSample: number,
    private readonly storedSamples: number,
  ) {
    this.role = isFromServer(kind) ? 'server' : 'client';
    this.proto = isDccp(kind) ? 'dccp' : 'tcp';
    const { samples } = this;
    this.isns = mapped(samples, store.isn);
    for (const sample of samples) this.count(sample);
    // Thousands of senders may be kept as objects.
    if (storedSamples === MAX_SAMPLES) this.keptSamples = undefined;
  }

  get sampleCount(): number {
    return this.isns.length;
  }

  /** In a very large input, a copy or a retransmission may come after its first was forgotten. */
  private get samples(): number[] {
    if (this.keptSamples) return this.keptSamples;
    const { store } = this;
    const all = store.chain(this.lastSample, this.storedSamples);
    const equals = lastEquals(mapped(all, store.isn));
    const isNew = (sample: number, i: number): boolean =>
      equals[i] < 0 || !this.isSamePacket(all[equals[i]], sample);
    return (this.keptSamples = equals.every((index) => index < 0) ? all : all.filter(isNew));
  }

  /** Of two samples with one ISN. */
  private isSamePacket(earlier: number, later: number): boolean {
    const { store } = this;
    if (store.tuple(earlier) !== store.tuple(later) || store.ack[earlier] !== store.ack[later])
      return false;
    const [then, now] = [store.seconds(earlier), store.seconds(later)];
    if (store.file[earlier] !== store.file[later]) return coincide(then, now);
    return store.mayHoldRetransmissions && now - then <= LONGEST_BACKOFF_SECONDS;
  }

  /** Every connection counts here, even one that comes too late to be a sample. */
  count(sample: number): void {
    const { store, repeats } = this;
    if (store.file[sample] !== this.file) this.connectionsBeforeFile = this.connections;
    this.file = store.file[sample];
    const first = this.isns.indexOf(store.isn(sample));
    const isRepeat = first >= 0 && first < this.connections;
    if (isRepeat && sample === NO_SAMPLE && this.isSamePacket(this.samples[first], sample)) return;
    if (isRepeat) {
      repeats.count++;
      if (first === this.lastRepeated + 1) repeats.inOrder++;
      if (first < this.connectionsBeforeFile) repeats.acrossFiles++;
    }
    this.lastRepeated = isRepeat ? first : NO_REPEAT;
    this.connections++;
    this.hasTimes ||= !Number.isNaN(store.seconds(sample));
    if (this.role === 'server' && store.cookieSign[sample] !== 0)
      (this.cookieSigns ??= new CookieSigns()).observe(
        store.cookieSign[sample],
        store.tsval[sample],
      );
  }

  /** NaN unless this is a TCP server, and its SYN-ACKs can tell. */
  get cookieLike(): number {
    return this.cookieSigns?.countAmong(this.connections) ?? NaN;
  }

  /** The step that most of a client's source ports take from the one before, or else NaN. */
  get portStep(): number {
    const { store, sampleCount } = this;
    if (this.role === 'server' || sampleCount <= 3) return NaN;
    const ports = mapped(this.samples, store.port);
    const { value, count } = commonest(consecutive(ports, (earlier, later) => later - earlier));
    return count >= Math.max(3, sampleCount / 2) ? value : NaN;
  }

  /** The samples that say something of the generator, and how many tuples there are among all. */
  independentSamples(): { series: Series; tuples: number } {
    const { store, role, proto, samples, isns } = this;
    const { seconds, nanoseconds } = store;
    const start = samples.find((sample) => !Number.isNaN(seconds(sample))) ?? samples[0];
    const times = [];
    for (const sample of samples) {
      const ns =
        (seconds(sample) - seconds(start)) * 1e9 + (nanoseconds(sample) - nanoseconds(start));
      times.push(ns / 1e9 || 0);
    }
    const lastUses = lastEquals(mapped(samples, store.tuple));
    const connections: Connections = {
      stepOnTuple: (i) => (lastUses[i] < 0 ? NaN : (isns[i] - isns[lastUses[i]]) | 0),
      writeTuple: (i, words) => store.writeTuple(samples[i], words),
    };
    const all = new Series(isns, times, range(samples.length), connections);
    const tuples = lastUses.filter((index) => index < 0).length;
    if (tuples === samples.length) return { series: all, tuples };

    let grainNs = 1e9;
    for (const sample of samples) while (nanoseconds(sample) % grainNs !== 0) grainNs /= 10;
    const resolution = this.hasTimes ? grainNs / 1e9 : null;
    const acks = samples.map((sample) => store.ack[sample]);
    return { series: independentSamples(all, { role, proto, resolution, lastUses, acks }), tuples };
  }
}
