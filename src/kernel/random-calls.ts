// A kernel's random numbers over simulated time.
import type { ChaChaRounds } from '../core/chacha.js';
import { MissingError } from '../core/errors.js';
import { lowBits } from '../core/integers.js';
import { REFERENCE_PRIMITIVES, type Primitives } from '../core/primitives.js';
import { SeededStream } from '../core/seeded.js';
import { instantOf, shifted, timeNsOf, type Instant } from '../inet/instant.js';
import { bootRng, type Rng, type RngName } from '../random/designs.js';
import type { Call, Environment, WordOp } from '../random/generator.js';
import type { Clock } from './clock.js';
import type { Kernel } from './kernel.js';

export const DEFAULT_PID = 1000;

/** The modelled CPU runs at 3 GHz. */
const CYCLES_PER_NS = 3n;

export function randomEnvironment(
  kernel: Kernel,
  rounds: ChaChaRounds = 20,
  primitives = REFERENCE_PRIMITIVES,
): Environment {
  const { machine, hz, seed } = kernel.config;
  if (seed === null) throw new MissingError("seed, and a host file holds no generator's state");
  return {
    machine,
    hz,
    rounds,
    primitives,
    draw: (name, length) => new SeededStream(seed, name, primitives).bytes(length),
  };
}

/** It reads a clock only when asked to, which a batched design seldom does. */
export class TimedCall implements Call {
  private readonly clock: Clock;
  private ticks: bigint | undefined;

  constructor(
    private readonly kernel: Kernel,
    readonly time: Instant,
    readonly cpu: number,
    readonly pid: number,
  ) {
    this.clock = kernel.clock;
  }

  get jiffies(): bigint {
    return (this.ticks ??= this.clock.jiffies(this.time));
  }

  get cycles(): bigint {
    const { cycleCounterBits } = this.kernel.config.machine;
    const timeNs = timeNsOf(this.time);
    return lowBits(this.clock.monotonicNs(timeNs) * CYCLES_PER_NS, cycleCounterBits);
  }
}

/** Evenly spaced calls that visit the CPUs in turn. */
interface Schedule {
  readonly startNs: bigint;
  readonly intervalNs: number;
  readonly cpus: number;
  readonly pid: number;
}

/** Gives the schedule's calls, one at a time. */
export function scheduledCalls(kernel: Kernel, schedule: Schedule): () => TimedCall {
  let [time, index] = [instantOf(schedule.startNs), 0];
  return () => {
    const call = new TimedCall(kernel, time, index++ % schedule.cpus, schedule.pid);
    time = shifted(time, schedule.intervalNs);
    return call;
  };
}

export interface RandomSeries extends Schedule {
  /** Default: the kernel's own design. */
  readonly rng?: RngName;
  readonly rounds: ChaChaRounds;
  readonly op: WordOp | 'bytes';
  /** For `bytes`. */
  readonly length: number;
  readonly count: number;
}

export function bootSeries(kernel: Kernel, series: RandomSeries, primitives: Primitives): Rng {
  const env = randomEnvironment(kernel, series.rounds, primitives);
  return bootRng(series.rng ?? kernel.profile.rng, env);
}
