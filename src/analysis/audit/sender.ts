// One sender in one role, made from its samples when it is judged or has all that are kept.
import type { Proto } from '../../inet/address.js';
import { isDccp, isFromServer, type KindCode } from '../../wire/kinds.js';
import { CookieSigns } from './cookie-signs.js';
import { independentSamples } from './reuse.js';
import type { SampleStore } from './sample-store.js';
import { Series } from './series.js';
import { commonest, consecutive, lastEquals } from './statistics.js';

/** No sample's index comes right after this. */
const NO_REPEAT = -2;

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
  private readonly isns: number[];

  constructor(
    kind: KindCode,
    private readonly store: SampleStore,
    private readonly lastSample: number,
    readonly sampleCount: number,
  ) {
    this.role = isFromServer(kind) ? 'server' : 'client';
    this.proto = isDccp(kind) ? 'dccp' : 'tcp';
    const samples = store.chain(lastSample, sampleCount);
    this.isns = samples.map(store.isn);
    for (const sample of samples) this.count(sample);
  }

  /** Every connection counts here, even one that comes too late to be a sample. */
  count(sample: number): void {
    const { store, repeats } = this;
    if (store.file[sample] !== this.file) this.connectionsBeforeFile = this.connections;
    this.file = store.file[sample];
    const first = this.isns.indexOf(store.isn(sample));
    const isRepeat = first >= 0 && first < this.connections;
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

  /** NaN unless this is a TCP server. */
  get cookieLike(): number {
    return this.role === 'server' && this.proto === 'tcp' ? (this.cookieSigns?.count ?? 0) : NaN;
  }

  /** The step that most of a client's source ports take from the one before, or else NaN. */
  get portStep(): number {
    const { store, sampleCount } = this;
    if (this.role === 'server' || sampleCount <= 3) return NaN;
    const ports = store.chain(this.lastSample, sampleCount).map(store.port);
    const { value, count } = commonest(consecutive(ports, (earlier, later) => later - earlier));
    return count >= Math.max(3, sampleCount / 2) ? value : NaN;
  }

  /** The samples that say something of the generator, and how many tuples there are among all. */
  independentSamples(): { series: Series; tuples: number } {
    const { store, role, proto } = this;
    const { seconds, nanoseconds } = store;
    const samples = store.chain(this.lastSample, this.sampleCount);
    const start = samples.find((sample) => !Number.isNaN(seconds(sample))) ?? samples[0];
    const times = [];
    for (const sample of samples) {
      const ns =
        (seconds(sample) - seconds(start)) * 1e9 + (nanoseconds(sample) - nanoseconds(start));
      times.push(ns / 1e9 || 0);
    }
    const all = new Series(this.isns, times);
    const lastUses = lastEquals(samples.map(store.tuple));
    const tuples = lastUses.filter((index) => index < 0).length;
    if (tuples === samples.length) return { series: all, tuples };

    let grainNs = 1e9;
    for (const sample of samples) while (nanoseconds(sample) % grainNs !== 0) grainNs /= 10;
    const resolution = this.hasTimes ? grainNs / 1e9 : null;
    const acks = samples.map((sample) => store.ack[sample]);
    return { series: independentSamples(all, { role, proto, resolution, lastUses, acks }), tuples };
  }
}
