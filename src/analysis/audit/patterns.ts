// The weak generators that audit can recognise. Each gives its evidence and a way to predict.
import { hex } from '../../core/bytes.js';
import { countBits } from '../../core/integers.js';
import type { Series } from './series.js';
import { commonest, median, spread, wrapped } from './statistics.js';

/** Guesses an ISN from the one before it and the seconds between them. */
type Predictor = (previous: number, seconds: number) => number;

export interface Pattern {
  readonly name: string;
  /** The evidence, or null if the series does not show this pattern. */
  detect(series: Series): string | null;
  readonly learn?: (series: Series) => Predictor;
}

/** Random steps stay this small too rarely to matter: less than once in 10^8 senders. */
const noiseLimit = ({ length }: Series): number => (length < 32 ? 2 ** 23 : 2 ** 28);

const constant: Pattern = {
  name: 'constant',
  detect({ isns, length }) {
    const { value, count } = commonest(isns);
    return count >= 0.75 * length ? `${count} of ${length} ISNs are ${value >>> 0}` : null;
  },
  learn: () => (previous) => previous,
};

/** Connections that the capture missed leave small multiples of the step. */
function isMultiple(seen: number, step: number, mostMissed: number): boolean {
  for (let times = 1; times <= mostMissed + 1; times++)
    if (seen === Math.imul(step, times)) return true;
  return false;
}

function fitStep(
  { steps, commonestStep }: Series,
  mostMissed: number,
): { step: number; hits: number } {
  let best = { step: commonestStep.value, hits: 0 };
  for (const step of [best.step, ...steps.slice(0, mostMissed && 16)]) {
    let hits = 0;
    for (const seen of steps) if (step !== 0 && isMultiple(seen, step, mostMissed)) hits++;
    if (hits > best.hits) best = { step, hits };
  }
  return best;
}

const fixedStep = (mostMissed: number): Pattern => ({
  name: 'fixed-step',
  detect(series) {
    const needed = 0.75 * series.steps.length;
    // No multiple can come more often than the commonest step does.
    if ((mostMissed + 1) * series.commonestStep.count < needed) return null;
    const { step, hits } = fitStep(series, mostMissed);
    if (hits < needed) return null;
    return `${hits} of ${series.steps.length} steps are ${mostMissed > 0 ? 'small multiples of' : 'exactly'} ${step}`;
  },
  learn(series) {
    const { step } = fitStep(series, mostMissed);
    return (previous) => previous + step;
  },
});

/** Of an odd number, modulo 2^32. Each Newton step doubles the correct bits. */
function inverse(odd: number): number {
  let x = odd;
  for (let bits = 3; bits < 32; bits *= 2) x = Math.imul(x, 2 - Math.imul(odd, x));
  return x;
}

const nibblePairs = new Uint16Array(256);

/** An LCG's low four bits are an LCG too. That bounds its hits, in 16 steps for any series. */
function mostHitsAmong(x: readonly number[]): (a: number, c: number) => number {
  nibblePairs.fill(0);
  for (let i = 1; i < x.length; i++) nibblePairs[16 * (x[i - 1] & 15) + (x[i] & 15)]++;
  return (a, c) => {
    let hits = 0;
    for (let from = 0; from < 16; from++)
      hits += nibblePairs[16 * from + ((Math.imul(a, from) + c) & 15)];
    return hits;
  };
}

/** x' = a x + c makes each step a times the one before, so three ISNs in a row give a and c. */
function fitLcg(
  { isns: x, steps }: Series,
  needed = 1,
): { a: number; c: number; mask: number; hits: number } {
  const mask = x.every((isn) => isn >= 0) ? 0x7fffffff : -1; // C's rand() keeps 31 bits.
  const mostHits = mostHitsAmong(x);
  let best = { a: 0, c: 0, mask, hits: 0 };
  for (let i = 0; i + 2 < Math.min(x.length, 64); i++) {
    if (steps[i] === 0) continue;
    const twos = 31 - Math.clz32(steps[i] & -steps[i]);
    const ratio = Math.imul(steps[i + 1] >>> twos, inverse(steps[i] >>> twos));
    const a = ratio & mask & (-1 >>> twos);
    const c = (x[i + 1] - Math.imul(a, x[i])) & mask;
    if (mostHits(a, c) < Math.max(needed, best.hits + 1)) continue;
    let hits = 0;
    for (let j = 1; j < x.length; j++)
      if (((Math.imul(a, x[j - 1]) + c - x[j]) & mask) === 0) hits++;
    if (hits > best.hits) best = { a: a >>> 0, c: c >>> 0, mask, hits };
  }
  return best;
}

const lcg: Pattern = {
  name: 'lcg',
  detect(series) {
    const { isns, length } = series;
    const needed = Math.max(5, length / 6);
    const { a, c, mask, hits } = fitLcg(series, needed);
    if (a <= 1 || hits < needed || new Set(isns).size < length / 2) return null;
    return `next = ${a} * ISN + ${c} mod 2^${mask < 0 ? 32 : 31} holds for ${hits} of ${length - 1} steps`;
  },
  learn(series) {
    const { a, c, mask } = fitLcg(series);
    return (previous) => (Math.imul(a, previous) + c) & mask;
  },
};

function learnClock({ clock: { rate, errors } }: Series): Predictor {
  const perConnection = median(errors);
  return (previous, seconds) => previous + rate * seconds + perConnection;
}

const clock: Pattern = {
  name: 'clock',
  detect(series) {
    const { seconds, steps } = series;
    const { rate, errors } = series.clock;
    const noise = spread(errors);
    if (noise > noiseLimit(series)) return null;
    // A slow clock hides in the noise of single steps, so also look at the whole span.
    let total = 0;
    const drift = errors.map((error) => (total += Math.abs(error) > 8 * noise + 8 ? 0 : error));
    const span = seconds[series.length - 1] - seconds[0];
    const overall = rate + total / span;
    const wander = spread(
      drift.map((sum, i) => sum - (total * (seconds[i + 1] - seconds[0])) / span),
    );
    const followsTime =
      noise < 0.1 * spread(steps) || (wander <= 1.5 * noise && overall * span > 6 * noise);
    return followsTime
      ? `the ISN counts ${Math.round(overall)} a second; 9 in 10 steps are within ${Math.ceil(noise)} of that`
      : null;
  },
  learn: learnClock,
};

const fewBits: Pattern = {
  name: 'few-bits',
  detect({ isns, length }) {
    const varying = isns.reduce((bits, isn) => bits | (isn ^ isns[0]), 0) >>> 0;
    const fixed = countBits(~varying >>> 0);
    // A given bit stays put by chance once in 2^(n - 1), and there are under 2^5 ways to pick each.
    if (fixed < 4 || fixed * (length - 6) < 30) return null;
    return `only ${32 - fixed} of 32 bits vary (mask 0x${hex(varying, 8)})`;
  },
};

const smallSteps: Pattern = {
  name: 'small-steps',
  detect(series) {
    const { errors } = series.clock;
    const usual = median(errors);
    const noise = spread(errors.map((error) => wrapped(error - usual)));
    return noise <= noiseLimit(series)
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
