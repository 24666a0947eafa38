// What audit keeps of one sender in one role. All of it is bounded.
import { mod } from '../../core/integers.js';
import { fingerprint, type Proto } from '../../inet/address.js';
import { TICK_NS } from '../../net/secure-seq.js';
import type { Packet } from '../../wire/packet.js';
import type { CookieSigns } from './cookie-signs.js';
import { consecutive, wrapped, type Sample } from './statistics.js';

export const MAX_SAMPLES = 512;

/** How far a capture's times may be from the sender's clock: at any moment, and by drift. */
const CLOCK_SLACK_SECONDS = 0.1;
const CLOCK_DRIFT = 2e-4;

type KeptSample = Sample & {
  readonly tuple: number;
  readonly lessClientIsn: number;
  readonly file: number;
  /** Whether an earlier sample had this tuple and, if so, whether the ISN moved as Linux's does. */
  reuse?: 'linux' | 'other';
  step?: number;
};

export class Sender {
  connections = 0;
  readonly samples: KeptSample[] = [];
  readonly ports: number[] = [];
  /** ISNs seen again later, and how many of those came right after the same ISN as before. */
  readonly repeats = { count: 0, inOrder: 0, acrossFiles: 0 };
  cookieSigns: CookieSigns | undefined;
  private startNs: bigint | null = null;
  private lastRepeated = NaN;

  constructor(
    readonly address: string,
    readonly role: 'client' | 'server',
    readonly proto: Proto,
  ) {}

  add({ tuple, timeNs, ack }: Packet, seq: number, file: number): void {
    this.connections++;
    this.startNs ??= timeNs;
    if (this.ports.length < MAX_SAMPLES) this.ports.push(tuple.sport);
    const sample: KeptSample = {
      seconds: timeNs === null ? 0 : Number(timeNs - (this.startNs ?? timeNs)) / 1e9,
      isn: mod(seq, 2 ** 32),
      tuple: fingerprint(tuple, 0),
      lessClientIsn: mod(seq - (ack ?? NaN), 2 ** 32),
      file,
    };
    this.noteRepeat(sample);
    if (this.samples.length === MAX_SAMPLES) return;
    const sameTuple = this.samples.findLast((earlier) => earlier.tuple === sample.tuple);
    if (sameTuple) {
      sample.step = wrapped(sample.isn - sameTuple.isn);
      sample.reuse = this.isLinuxReuse(sameTuple, sample, sample.step) ? 'linux' : 'other';
    }
    this.samples.push(sample);
  }

  get hasTimes(): boolean {
    return this.startNs !== null;
  }

  /** If reused tuples mostly move as Linux's do, they tell nothing new and are left out. */
  get independentSamples(): readonly KeptSample[] {
    const reused = this.samples.filter(({ reuse }) => reuse);
    const isLinux = reused.filter(({ reuse }) => reuse === 'linux').length >= 0.75 * reused.length;
    // Different tuples on one line of the clock mean that there is no hash.
    const firsts = this.samples.filter(({ reuse }) => !reuse);
    const isUnhashed =
      firsts.length >= 3 &&
      consecutive(
        firsts,
        (a, b) => Math.abs(this.clockError(a, b)) < CLOCK_SLACK_SECONDS / 10,
      ).every(Boolean);
    return isLinux && !isUnhashed
      ? this.samples.filter(({ reuse }) => reuse !== 'linux')
      : this.samples;
  }

  private noteRepeat({ isn, file }: KeptSample): void {
    const index = this.samples.findIndex((earlier) => earlier.isn === isn);
    if (index >= 0) {
      this.repeats.count++;
      if (index === this.lastRepeated + 1) this.repeats.inOrder++;
      if (this.samples[index].file !== file) this.repeats.acrossFiles++;
    }
    this.lastRepeated = index < 0 ? NaN : index;
  }

  /** The same hash on a later clock, or the same cookie for a new client ISN. Neither is a flaw. */
  private isLinuxReuse(earlier: KeptSample, later: KeptSample, step: number): boolean {
    if (step === 0) return false;
    const isSameCookie = Math.abs(later.lessClientIsn - earlier.lessClientIsn) < 4;
    if (this.role === 'server' && isSameCookie && Math.abs(step) >= 4) return true;
    // A counter repeats its step exactly. A clock does so only if the times are just as even.
    const tightSlack = 0.05 * Math.min(later.seconds - earlier.seconds, CLOCK_SLACK_SECONDS);
    if (step === earlier.step) return Math.abs(this.clockError(earlier, later)) < tightSlack;
    return this.hasTimes ? this.followsLinuxClock(earlier, later) : step > 0;
  }

  private followsLinuxClock(earlier: Sample, later: Sample): boolean {
    return (
      Math.abs(this.clockError(earlier, later)) <=
      CLOCK_SLACK_SECONDS + CLOCK_DRIFT * Math.abs(later.seconds - earlier.seconds)
    );
  }

  /** In seconds: how far the step between two ISNs is from what Linux's clock adds. */
  private clockError(earlier: Sample, later: Sample): number {
    const rate = 1e9 / TICK_NS[this.proto];
    return wrapped(later.isn - earlier.isn - rate * (later.seconds - earlier.seconds)) / rate;
  }
}
