// What audit keeps of one sender in one role. All of it is bounded.
import { mod } from '../../core/integers.js';
import { fingerprint, type Proto } from '../../inet/address.js';
import { NS_PER_SECOND } from '../../inet/time.js';
import type { Packet } from '../../wire/packet.js';
import type { CookieSigns } from './cookie-signs.js';
import { independentSamples, type TupleSample } from './reuse.js';
import type { Sample } from './statistics.js';

export const MAX_SAMPLES = 512;

type KeptSample = TupleSample & { readonly tuple: number; readonly file: number };

export class Sender {
  connections = 0;
  readonly samples: KeptSample[] = [];
  readonly ports: number[] = [];
  /** ISNs seen again later, and how many of those came right after the same ISN as before. */
  readonly repeats = { count: 0, inOrder: 0, acrossFiles: 0 };
  cookieSigns: CookieSigns | undefined;
  private startNs: bigint | null = null;
  private resolutionNs = NS_PER_SECOND;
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
    const isn = mod(seq, 2 ** 32);
    this.noteRepeat(isn, file);
    if (this.samples.length === MAX_SAMPLES) return;
    while ((timeNs ?? 0n) % this.resolutionNs !== 0n) this.resolutionNs /= 10n;
    const key = fingerprint(tuple, 0);
    this.samples.push({
      seconds: timeNs === null ? 0 : Number(timeNs - (this.startNs ?? timeNs)) / 1e9,
      isn,
      tuple: key,
      lessClientIsn: mod(seq - (ack ?? NaN), 2 ** 32),
      file,
      earlier: this.samples.findLast((sample) => sample.tuple === key),
    });
  }

  get hasTimes(): boolean {
    return this.startNs !== null;
  }

  get independentSamples(): readonly Sample[] {
    const resolution = this.hasTimes ? Number(this.resolutionNs) / 1e9 : null;
    return independentSamples(this.samples, { role: this.role, proto: this.proto, resolution });
  }

  private noteRepeat(isn: number, file: number): void {
    const index = this.samples.findIndex((earlier) => earlier.isn === isn);
    if (index >= 0) {
      this.repeats.count++;
      if (index === this.lastRepeated + 1) this.repeats.inOrder++;
      if (this.samples[index].file !== file) this.repeats.acrossFiles++;
    }
    this.lastRepeated = index < 0 ? NaN : index;
  }
}
