// The state compromise of random/compromise.ts, carried out on a host.
import { range } from '../core/integers.js';
import { keysOf, oneOf, parseInteger } from '../core/text.js';
import { parseDuration } from '../inet/time.js';
import { ATTACKERS, runCompromise, type Attacker, type Exposure } from '../random/compromise.js';
import { PROSE_NOTICE, RNG_NAMES, bootRng, isProse, type RngName } from '../random/designs.js';
import type { Host } from './host.js';
import type { Kernel } from './kernel.js';
import { DEFAULT_PID, randomEnvironment, scheduledCalls } from './random-calls.js';

export interface CompromiseOptions {
  /** Default: the host's own design. */
  rng?: RngName;
  op?: 'int' | 'long';
  cpus?: number;
  /** Calls since boot, which visit the CPUs in turn. */
  count?: number;
  /** Simulated time between calls, such as `25s`. */
  interval?: string;
  /** The state leaks after this call, counted from 1. Default: halfway. */
  after?: number;
  attacker?: Attacker;
}

export interface Compromise {
  /** What the attacker was taken to know, in words. */
  assumption: string;
  /** Set for a design that was never posted as code. */
  caveat: string | null;
  outputs: Exposure[];
}

/** Boots the host's generator afresh, leaks one CPU's state, and runs the attack. */
export function compromise(host: Host, options: CompromiseOptions = {}): Compromise {
  return compromiseKernel(host.model, options);
}

export function compromiseKernel(kernel: Kernel, options: CompromiseOptions): Compromise {
  const rng = oneOf('generator', options.rng ?? kernel.profile.rng, RNG_NAMES);
  const attacker = oneOf('attacker', options.attacker ?? 'all-inputs', keysOf(ATTACKERS));
  const count = parseInteger('count', options.count ?? 40, 1, 10_000);
  const schedule = {
    startNs: kernel.defaultTimeNs,
    intervalNs: parseDuration('interval', options.interval ?? '25s'),
    cpus: parseInteger('cpus', options.cpus ?? 1, 1, 8192),
    pid: DEFAULT_PID,
  };
  const env = randomEnvironment(kernel);
  return {
    assumption: `The attacker ${ATTACKERS[attacker]}.`,
    caveat: isProse(rng) ? `${rng} ${PROSE_NOTICE}` : null,
    outputs: runCompromise(bootRng(rng, env).words, env, {
      op: oneOf('op', options.op ?? 'long', ['int', 'long']),
      calls: range(count).map(scheduledCalls(kernel, schedule)),
      after: parseInteger('after', options.after ?? Math.ceil(count / 2), 1, count),
      attacker,
    }),
  };
}
