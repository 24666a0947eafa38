// The state compromise of random/compromise.ts, carried out on a host.
import { choice, omissible, optionalFields, wholeNumber } from '../core/argument-kinds.js';
import { checked, unlessIndex } from '../core/arguments.js';
import { range } from '../core/integers.js';
import { keysOf } from '../core/text.js';
import { DurationNs } from '../inet/arguments.js';
import { SECOND } from '../inet/time.js';
import { ATTACKERS, runCompromise, type Attacker, type Exposure } from '../random/compromise.js';
import { PROSE_NOTICE, RNG_NAMES, bootRng, isProse, type RngName } from '../random/designs.js';
import { modelOf, type Host } from './host.js';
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

const MAX_CALLS = 10_000;

const Options = optionalFields({
  rng: omissible(choice('generator', RNG_NAMES)),
  op: omissible(choice('op', ['int', 'long'])),
  cpus: omissible(wholeNumber(1, 8192)),
  count: omissible(wholeNumber(1, MAX_CALLS)),
  interval: omissible(DurationNs),
  after: omissible(wholeNumber(1, MAX_CALLS)),
  attacker: omissible(choice('attacker', keysOf(ATTACKERS))),
});

/** Boots the host's generator afresh, leaks one CPU's state, and runs the attack. */
export function compromise(host: Host, options: CompromiseOptions = {}): Compromise {
  const kernel = modelOf(host);
  const given = checked('options', Options, unlessIndex(options, arguments.length));
  const { rng = kernel.profile.rng, attacker = 'all-inputs', count = 40 } = given;
  const after = checked(
    'options.after',
    wholeNumber(1, count),
    given.after ?? Math.ceil(count / 2),
  );
  const schedule = {
    startNs: kernel.defaultTimeNs,
    intervalNs: given.interval ?? 25 * SECOND,
    cpus: given.cpus ?? 1,
    pid: DEFAULT_PID,
  };
  const env = randomEnvironment(kernel);
  return {
    assumption: `The attacker ${ATTACKERS[attacker]}.`,
    caveat: isProse(rng) ? `${rng} ${PROSE_NOTICE}` : null,
    outputs: runCompromise(bootRng(rng, env).words, env, {
      op: given.op ?? 'long',
      calls: range(count).map(scheduledCalls(kernel, schedule)),
      after,
      attacker,
    }),
  };
}
