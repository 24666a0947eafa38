// When a packet's sequence number is right and something else is not, finds the rule that fits.
import { unlessMissing } from '../../core/errors.js';
import { plural } from '../../core/text.js';
import { alternativesTo, describeNearest } from '../../kernel/alternatives.js';
import type { Alternative } from '../../kernel/alternatives.js';
import type { Behaviour } from '../../kernel/histories/index.js';
import type { HostConfig } from '../../kernel/host-config.js';
import { Kernel } from '../../kernel/kernel.js';
import { fastEngine } from '../../net/wasm-engine.js';

interface Trial extends Alternative {
  readonly kernel: Kernel;
  fits: number;
}

const SAMPLES = 8;

export class RuleSearch {
  private trials: Trial[] | undefined;
  private readonly sampled = { isn: 0, cookie: 0 };

  constructor(
    private readonly config: HostConfig,
    private readonly behaviours: readonly Behaviour[],
  ) {}

  wantsSample(origin: 'isn' | 'cookie'): boolean {
    return this.sampled[origin] < SAMPLES;
  }

  /** The first few packets are tried under every rule; later ones, under those that have fitted. */
  explain(origin: 'isn' | 'cookie', fits: (kernel: Kernel) => boolean): string | null {
    this.trials ??= alternativesTo(this.config, this.behaviours).map((alternative) => ({
      ...alternative,
      kernel: new Kernel(alternative.config, fastEngine),
      fits: 0,
    }));
    const isFit = ({ kernel }: Trial): boolean => unlessMissing(() => fits(kernel)) === true;
    if (!this.wantsSample(origin))
      return this.trials.find((trial) => trial.fits > 0 && isFit(trial))?.flags ?? null;
    this.sampled[origin]++;
    const fitting = this.trials.filter(isFit);
    for (const trial of fitting) trial.fits++;
    return describeNearest(fitting);
  }

  /** Null unless some rule fitted most of them. */
  summary(): string | null {
    const most = Math.max(1, ...(this.trials ?? []).map(({ fits }) => fits));
    const best = this.trials?.filter(({ fits }) => fits === most) ?? [];
    const { isn, cookie } = this.sampled;
    // A rule may be about one origin alone.
    if (best.length === 0 || 2 * most <= Math.min(isn || cookie, cookie || isn)) return null;
    return `${describeNearest(best)}; it fits ${most} of the ${plural(isn + cookie, 'packet')} examined`;
  }
}
