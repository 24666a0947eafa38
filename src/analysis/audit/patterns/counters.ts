// ISNs that stay put or count: connections, time, or small random amounts.
import type { Series } from '../series.js';
import { commonest, median, spread, wrapped } from '../statistics.js';
import type { Pattern, Predictor } from './pattern.js';

/** Random steps stay this small too rarely to matter: less than once in 10^8 senders. */
const noiseLimit = ({ length }: Series): number => (length < 32 ? 2 ** 23 : 2 ** 28);

export const constant: Pattern = {
  name: 'constant',
  detect({ isns, length }) {
    const { value, count } = commonest(isns);
    return count >= 0.75 * length ? `${count} of ${length} ISNs are ${value >>> 0}` : null;
  },
  learn:
    () =>
    ({ isns }, i) =>
      isns[i - 1],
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

export const fixedStep = (mostMissed: number): Pattern => ({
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
    return ({ isns }, i) => isns[i - 1] + step;
  },
});

function learnClock({ clock: { rate, errors } }: Series): Predictor {
  const perConnection = median(errors);
  return ({ isns, seconds }, i) =>
    isns[i - 1] + rate * (seconds[i] - seconds[i - 1]) + perConnection;
}

export const clock: Pattern = {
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

export const smallSteps: Pattern = {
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
