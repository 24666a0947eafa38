// The weak generators that audit can recognise. Each gives its evidence and a way to predict.
import { hex } from '../../core/bytes.js';
import { countBits, range } from '../../core/integers.js';
import { fitClock } from './clock-fit.js';
import {
  commonest,
  consecutive,
  quantile,
  spread,
  stepsOf,
  wrapped,
  type Sample,
} from './statistics.js';

/** Guesses an ISN from the sample before it and its own time. */
type Predictor = (previous: Sample, seconds: number) => number;

export interface Pattern {
  readonly name: string;
  /** The evidence, or null if the samples do not show this pattern. */
  detect(samples: readonly Sample[]): string | null;
  readonly learn?: (samples: readonly Sample[]) => Predictor;
}

const isns = (samples: readonly Sample[]): number[] => samples.map(({ isn }) => isn);

/** Random steps stay this small too rarely to matter: less than once in 10^8 senders. */
const noiseLimit = (samples: readonly Sample[]): number =>
  samples.length < 32 ? 2 ** 23 : 2 ** 28;

const constant: Pattern = {
  name: 'constant',
  detect(samples) {
    const { value, count } = commonest(isns(samples));
    return count >= 0.75 * samples.length
      ? `${count} of ${samples.length} ISNs are ${value}`
      : null;
  },
  learn: () => (previous) => previous.isn,
};

/** Connections that the capture missed leave small multiples of the step. */
function fitStep(samples: readonly Sample[], mostMissed: number): { step: number; hits: number } {
  const steps = stepsOf(samples);
  let best = { step: commonest(steps).value, hits: 0 };
  for (const step of new Set([best.step, ...steps.slice(0, mostMissed && 16)])) {
    const multiples = range(mostMissed + 1).map((missed) => Math.imul(step, missed + 1));
    const hits = step === 0 ? 0 : steps.filter((each) => multiples.includes(each)).length;
    if (hits > best.hits) best = { step, hits };
  }
  return best;
}

const fixedStep = (mostMissed: number): Pattern => ({
  name: 'fixed-step',
  detect(samples) {
    const { step, hits } = fitStep(samples, mostMissed);
    if (hits < 0.75 * (samples.length - 1)) return null;
    return `${hits} of ${samples.length - 1} steps are ${mostMissed > 0 ? 'small multiples of' : 'exactly'} ${step}`;
  },
  learn(samples) {
    const { step } = fitStep(samples, mostMissed);
    return (previous) => previous.isn + step;
  },
});

/** Of an odd number, modulo 2^32. Each Newton step doubles the correct bits. */
function inverse(odd: number): number {
  return range(4).reduce((x) => Math.imul(x, 2 - Math.imul(odd, x)), odd);
}

/** x' = a x + c makes each step a times the one before, so three ISNs in a row give a and c. */
function fitLcg(samples: readonly Sample[]): { a: number; c: number; mask: number; hits: number } {
  const x = isns(samples);
  const mask = x.every((isn) => isn < 2 ** 31) ? 0x7fffffff : -1; // C's rand() keeps 31 bits.
  let best = { a: 0, c: 0, mask, hits: 0 };
  for (let i = 0; i + 2 < Math.min(x.length, 64); i++) {
    const [first, second] = [(x[i + 1] - x[i]) | 0, (x[i + 2] - x[i + 1]) | 0];
    if (first === 0) continue;
    const twos = 31 - Math.clz32(first & -first);
    const a = (Math.imul(second >>> twos, inverse(first >>> twos)) & mask & (-1 >>> twos)) >>> 0;
    const c = ((x[i + 1] - Math.imul(a, x[i])) & mask) >>> 0;
    const hits = consecutive(x, (from, to) => ((Math.imul(a, from) + c - to) & mask) === 0).filter(
      Boolean,
    ).length;
    if (hits > best.hits) best = { a, c, mask, hits };
  }
  return best;
}

const lcg: Pattern = {
  name: 'lcg',
  detect(samples) {
    const { a, c, mask, hits } = fitLcg(samples);
    if (
      a <= 1 ||
      hits < Math.max(5, samples.length / 6) ||
      new Set(isns(samples)).size < samples.length / 2
    )
      return null;
    return `next = ${a} * ISN + ${c} mod 2^${mask < 0 ? 32 : 31} holds for ${hits} of ${samples.length - 1} steps`;
  },
  learn(samples) {
    const { a, c, mask } = fitLcg(samples);
    return (previous) => (Math.imul(a, previous.isn) + c) & mask;
  },
};

function learnClock(samples: readonly Sample[]): Predictor {
  const { rate, errors } = fitClock(samples);
  const perConnection = quantile(errors, 0.5);
  return (previous, seconds) => previous.isn + rate * (seconds - previous.seconds) + perConnection;
}

const clock: Pattern = {
  name: 'clock',
  detect(samples) {
    const { rate, errors } = fitClock(samples);
    const noise = spread(errors);
    if (noise > noiseLimit(samples)) return null;
    // A slow clock hides in the noise of single steps, so also look at the whole span.
    let total = 0;
    const drift = errors.map((error) => (total += Math.abs(error) > 8 * noise + 8 ? 0 : error));
    const span = samples[samples.length - 1].seconds - samples[0].seconds;
    const overall = rate + total / span;
    const wander = spread(
      drift.map((sum, i) => sum - (total * (samples[i + 1].seconds - samples[0].seconds)) / span),
    );
    const followsTime =
      noise < 0.1 * spread(stepsOf(samples)) ||
      (wander <= 1.5 * noise && overall * span > 6 * noise);
    return followsTime
      ? `the ISN counts ${Math.round(overall)} a second; 9 in 10 steps are within ${Math.ceil(noise)} of that`
      : null;
  },
  learn: learnClock,
};

const fewBits: Pattern = {
  name: 'few-bits',
  detect(samples) {
    const varying = samples.reduce((bits, { isn }) => bits | (isn ^ samples[0].isn), 0) >>> 0;
    const fixed = 32 - countBits(varying);
    // A given bit stays put by chance once in 2^(n - 1), and there are under 2^5 ways to pick each.
    if (fixed < 4 || fixed * (samples.length - 6) < 30) return null;
    return `only ${32 - fixed} of 32 bits vary (mask 0x${hex(varying, 8)})`;
  },
};

const smallSteps: Pattern = {
  name: 'small-steps',
  detect(samples) {
    const { errors } = fitClock(samples);
    const usual = quantile(errors, 0.5);
    const noise = spread(errors.map((error) => wrapped(error - usual)));
    return noise <= noiseLimit(samples)
      ? `9 in 10 ISNs lie within ${Math.ceil(noise)} of where the one before points`
      : null;
  },
  learn: learnClock,
};

/** Most specific first: a counter is also an LCG, and varies in few bits. */
export const GENERATOR_PATTERNS: readonly Pattern[] = [
  constant,
  fixedStep(0),
  lcg,
  clock,
  fixedStep(7),
];
export const VAGUE_PATTERNS: readonly Pattern[] = [fewBits, smallSteps];
