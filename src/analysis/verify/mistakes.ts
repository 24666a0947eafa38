// When a number does not match, try the mistakes that people usually make, and name what fits.
import { machineFor } from '../../arch/machine.js';
import { swapWords } from '../../core/bytes.js';
import { unlessMissing } from '../../core/errors.js';
import { plural } from '../../core/text.js';
import { reversed, type Tuple } from '../../inet/address.js';
import { alternativesTo, describeNearest, withProfile } from '../../kernel/alternatives.js';
import type { Alternative } from '../../kernel/alternatives.js';
import { behavioursBehind } from '../../kernel/doubts.js';
import { KERNEL_NAMES } from '../../kernel/histories/kernel-names.js';
import type { HostConfig } from '../../kernel/host-config.js';
import { Kernel } from '../../kernel/kernel.js';
import { profileOf } from '../../kernel/profile.js';
import { fastEngine } from '../../net/wasm-engine.js';
import type { KindCode } from '../../wire/kinds.js';
import { ClockOffset, type Vote } from './clock-offset.js';

/** The model, changed so that it makes one mistake. */
export interface Theory {
  readonly mistake: string;
  readonly detail?: string;
  /** In place of `detail`, for a theory that the kernel follows other rules. */
  readonly alternative?: Alternative;
  readonly kernel: Kernel;
  readonly bendTuple?: (tuple: Tuple) => Tuple;
  readonly omitsClientIsn?: boolean;
  /** Accept a cookie of any minute. */
  readonly ignoresClock?: boolean;
}

const swap16 = (port: number): number => ((port & 0xff) << 8) | (port >> 8);
const swapPorts = (tuple: Tuple): Tuple => ({
  ...tuple,
  sport: swap16(tuple.sport),
  dport: swap16(tuple.dport),
});
const swapAddresses = (tuple: Tuple): Tuple => ({
  ...tuple,
  src: [...swapWords(Uint8Array.from(tuple.src), 4)],
  dst: [...swapWords(Uint8Array.from(tuple.dst), 4)],
});

function theoriesAbout(kernel: Kernel): Theory[] {
  const { config } = kernel;
  const variant = (changes: Partial<HostConfig>): Kernel =>
    new Kernel({ ...config, ...changes }, fastEngine);
  const otherOrder = machineFor(config.machine.order === 'little' ? 'mips' : 'x86_64');
  return [
    { mistake: 'ends swapped', kernel, bendTuple: reversed },
    { mistake: 'ports in host order', kernel, bendTuple: swapPorts },
    { mistake: 'addresses in host order', kernel, bendTuple: swapAddresses },
    {
      mistake: 'addresses and ports in host order',
      kernel,
      bendTuple: (tuple) => swapPorts(swapAddresses(tuple)),
    },
    { mistake: "the client's ISN left out of the cookie", kernel, omitsClientIsn: true },
    ...[8, 4].map((size) => ({
      mistake: 'key words byte-swapped',
      detail: `${8 * size}-bit words`,
      kernel: variant({
        secrets: new Map(
          [...config.secrets].map(([name, bytes]) => [name, swapWords(bytes, size)]),
        ),
      }),
    })),
    ...KERNEL_NAMES.map((name) => ({
      mistake: 'another profile',
      detail: name,
      kernel: variant(withProfile(config, profileOf(name))),
    })),
    ...(['isn', 'cookie'] as const)
      .flatMap((output) => alternativesTo(config, behavioursBehind([output], config)))
      .map((alternative) => ({
        mistake: 'another rule',
        alternative,
        kernel: variant(alternative.config),
      })),
    {
      mistake: 'another byte order',
      detail: `${otherOrder.order}-endian like ${otherOrder.name}`,
      kernel: variant({ machine: otherOrder }),
    },
    ...[100, 250, 300, 1000]
      .filter((hz) => hz !== config.hz)
      .map((hz) => ({ mistake: 'another HZ', detail: String(hz), kernel: variant({ hz }) })),
  ];
}

/** Tried last, since it fits wherever "another HZ" does. */
const WRONG_MINUTE =
  "a good cookie for another minute than the host's clock gives: another HZ or uptime or a clock offset";

const SAMPLES_PER_KIND = 8;

function describe(theories: readonly Theory[]): string {
  return [...new Set(theories.map(({ mistake }) => mistake))]
    .map((mistake) => {
      const alike = theories.filter((theory) => theory.mistake === mistake);
      const details =
        alike.flatMap(({ detail }) => detail ?? []).join(' or ') ||
        describeNearest(alike.flatMap(({ alternative }) => alternative ?? []));
      return details ? `${mistake} (${details})` : mistake;
    })
    .join(' or ');
}

export class Diagnosis {
  private theories: Theory[] | undefined;
  private readonly lastResort: Theory;
  private readonly fitCounts = new Map<Theory, number>();
  /** Under the right theory, packets from another machine's clock agree on one offset. */
  private readonly offsets = new Map<Theory, ClockOffset>();
  private best: Theory[] = [];
  private last: { fitting: readonly Theory[]; reason: string | null } = {
    fitting: [],
    reason: null,
  };
  private readonly sampled = new Map<KindCode, number>();

  constructor(
    private readonly kernel: Kernel,
    private readonly toleranceNs: number,
  ) {
    this.lastResort = { mistake: WRONG_MINUTE, kernel, ignoresClock: true };
  }

  /** Every theory gets the first few mismatches of each kind; later ones get only the best. */
  explain(
    kind: KindCode,
    fits: (theory: Theory) => boolean,
    voteUnder: (theory: Theory) => Vote | null,
  ): string | null {
    const tried = this.sampled.get(kind) ?? 0;
    const test = (theory: Theory): boolean => unlessMissing(() => fits(theory)) === true;
    if (tried >= SAMPLES_PER_KIND)
      return this.reasonFor(this.best.filter((theory) => !theory.ignoresClock && test(theory)));

    this.sampled.set(kind, tried + 1);
    this.theories ??= theoriesAbout(this.kernel);
    // A cookie that is only of another minute fits every theory that leaves cookies alone.
    const needsNoMistake = test({ mistake: 'none', kernel: this.kernel });
    let fitting = needsNoMistake ? [] : this.theories.filter(test);
    for (const theory of this.theories) {
      const vote = voteUnder(theory);
      const offset = this.offsets.get(theory) ?? new ClockOffset(this.toleranceNs, true);
      if (vote) offset.vote(vote);
      this.offsets.set(theory, offset);
    }
    if (fitting.length === 0) fitting = [this.lastResort].filter(test);
    for (const theory of fitting) this.fitCounts.set(theory, (this.fitCounts.get(theory) ?? 0) + 1);
    this.best = this.mostFitting();
    return this.reasonFor(fitting);
  }

  /** Null if nothing mismatched. */
  summary(): string | null {
    const { best, totalSampled: tried } = this;
    if (tried === 0) return null;
    if (best.length === 0) {
      for (const offset of this.offsets.values()) offset.settle();
      const shifted = [...this.offsets].flatMap(([theory, { adoptedNs }]) =>
        adoptedNs === null ? [] : [theory],
      );
      // If a theory that leaves ISNs alone fits, then the clock is all that is wrong.
      if (shifted.some(({ omitsClientIsn }) => omitsClientIsn))
        return 'likely cause: the packets agree on another clock offset than the one in use';
      if (shifted.length > 0)
        return `likely cause: ${describe(shifted)}; with that, the packets agree on one clock offset`;
      return "no usual mistake fits: the secrets may be wrong or from another boot, the packets another host's (see --addr), or the clocks apart (see --clock-offset and --tolerance)";
    }
    return `likely cause: ${describe(best)}; it fits ${this.fitCounts.get(best[0])} of the ${plural(tried, 'packet')} examined`;
  }

  /** A capture's mismatches mostly share a cause, so the last reason is kept. */
  private reasonFor(fitting: readonly Theory[]): string | null {
    const { last } = this;
    if (
      fitting.length !== last.fitting.length ||
      fitting.some((each, i) => each !== last.fitting[i])
    )
      this.last = {
        fitting,
        reason: fitting.length > 0 ? `would match with ${describe(fitting)}` : null,
      };
    return this.last.reason;
  }

  private get totalSampled(): number {
    return [...this.sampled.values()].reduce((sum, count) => sum + count, 0);
  }

  /** Among many packets, one fit could be chance. */
  private mostFitting(): Theory[] {
    const most = Math.max(this.totalSampled > 2 ? 2 : 1, ...this.fitCounts.values());
    return [...this.fitCounts].flatMap(([theory, count]) => (count === most ? [theory] : []));
  }
}
