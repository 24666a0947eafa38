// Finds the rate of a clock from its readings, though it may wrap many times between two of them.
import { range } from '../../core/integers.js';
import { consecutive, spread, wrapped, type Sample } from './statistics.js';

const MAX_RATE = 4.3e9;
const MAX_WRAPS = 40;

interface Interval {
  readonly seconds: number;
  readonly step: number;
}

interface ClockFit {
  /** Counts a second. */
  readonly rate: number;
  /** How far each step is from what the rate predicts. */
  readonly errors: number[];
}

/** Least squares from the shortest interval up: each better rate unwraps the next longer one. */
function refine(guess: number, byLength: readonly Interval[]): number {
  let [rate, products, squares] = [guess, 0, 0];
  for (const { seconds, step } of byLength) {
    products += (rate * seconds + wrapped(step - rate * seconds)) * seconds;
    squares += seconds ** 2;
    rate = products / squares;
  }
  return rate;
}

export function fitClock(samples: readonly Sample[]): ClockFit {
  const intervals = consecutive(samples, (a, b) => ({
    seconds: b.seconds - a.seconds,
    step: wrapped(b.isn - a.isn),
  }));
  const errorsAt = (rate: number, among = intervals): number[] =>
    among.map(({ seconds, step }) => wrapped(step - rate * seconds));
  const byLength = intervals
    .filter(({ seconds }) => seconds > 0)
    .sort((a, b) => a.seconds - b.seconds);

  let best = { rate: 0, spread: spread(errorsAt(0)) };
  // Start at several places, in case the shortest intervals are all noise or one is an outlier.
  for (const fraction of byLength.length > 0 ? [0, 0.05, 0.25, 0.5] : []) {
    const usable = byLength.slice(Math.floor(fraction * byLength.length));
    for (const wraps of range(MAX_WRAPS)) {
      const guess = (usable[0].step + wraps * 2 ** 32) / usable[0].seconds;
      if (guess > MAX_RATE) break;
      const rough = refine(guess, usable);
      const limit = spread(errorsAt(rough, usable));
      const inliers = usable.filter(
        ({ seconds, step }) => Math.abs(wrapped(step - rough * seconds)) <= limit,
      );
      for (const rate of [refine(rough, inliers), guess]) {
        // A faster clock must fit clearly better: evenly spaced samples fit many rates alike.
        const fit = spread(errorsAt(rate));
        if (fit < 0.8 * best.spread - 1) best = { rate, spread: fit };
      }
    }
  }
  return { rate: best.rate, errors: errorsAt(best.rate) };
}
