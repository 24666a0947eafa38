// Finds the rate of a clock from its readings, though it may wrap many times between two of them.
import { MAX_SAMPLES, rankOf, spread, wrapped } from './statistics.js';

const MAX_RATE = 4.3e9;
const MAX_WRAPS = 40;

export interface ClockFit {
  /** Counts a second. */
  readonly rate: number;
  /** How far each step is from what the rate predicts. */
  readonly errors: readonly number[];
}

/** How long each interval between two readings was, and how far the clock moved in it. */
class Intervals {
  length = 0;
  readonly seconds = new Float64Array(MAX_SAMPLES);
  readonly steps = new Int32Array(MAX_SAMPLES);
  private readonly errors = new Float64Array(MAX_SAMPLES);

  push(seconds: number, step: number): void {
    this.seconds[this.length] = seconds;
    this.steps[this.length++] = step;
  }

  /** Keeps the shortest first. */
  insert(seconds: number, step: number): void {
    let at = this.length++;
    for (; at > 0 && this.seconds[at - 1] > seconds; at--) {
      this.seconds[at] = this.seconds[at - 1];
      this.steps[at] = this.steps[at - 1];
    }
    this.seconds[at] = seconds;
    this.steps[at] = step;
  }

  errorAt(rate: number, i: number): number {
    return wrapped(this.steps[i] - rate * this.seconds[i]);
  }

  spreadAt(rate: number, start = 0): number {
    for (let i = start; i < this.length; i++) this.errors[i - start] = this.errorAt(rate, i);
    return spread(this.errors, this.length - start);
  }

  /** Whether the spread is under `bound`. Most rates fail within a few intervals. */
  fitsWithin(bound: number, rate: number): boolean {
    let outliersLeft = this.length - 1 - rankOf(0.9, this.length);
    for (let i = 0; i < this.length && outliersLeft >= 0; i++)
      outliersLeft -= Number(Math.abs(this.errorAt(rate, i)) >= bound);
    return outliersLeft >= 0;
  }

  /**
   * Least squares from the shortest interval up: each better rate unwraps the next longer one.
   * Intervals that are further than `limit` from the guess are passed over.
   */
  refine(guess: number, start: number, limit: number): number {
    let rate = guess;
    let products = 0;
    let squares = 0;
    for (let i = start; i < this.length; i++) {
      if (Math.abs(this.errorAt(guess, i)) > limit) continue;
      const seconds = this.seconds[i];
      products += (rate * seconds + this.errorAt(rate, i)) * seconds;
      squares += seconds ** 2;
      rate = products / squares;
    }
    return rate;
  }
}

// Every fit uses these anew.
const [inOrder, byLength] = [new Intervals(), new Intervals()];

/** `times` has one more entry than `steps`: each step lies between two of them. */
export function fitClock(steps: readonly number[], times: readonly number[]): ClockFit {
  inOrder.length = byLength.length = 0;
  for (let i = 0; i < steps.length; i++) {
    const seconds = times[i + 1] - times[i];
    inOrder.push(seconds, steps[i]);
    if (seconds > 0) byLength.insert(seconds, steps[i]);
  }
  // Start at several places, in case the shortest intervals are all noise or one is an outlier.
  const starts = [0, 0.05, 0.25, 0.5].map((fraction) => Math.floor(fraction * byLength.length));

  let best = { rate: 0, spread: inOrder.spreadAt(0) };
  for (const start of byLength.length > 0 ? new Set(starts) : []) {
    for (let wraps = 0; wraps < MAX_WRAPS; wraps++) {
      const guess = (byLength.steps[start] + wraps * 2 ** 32) / byLength.seconds[start];
      if (guess > MAX_RATE) break;
      const rough = byLength.refine(guess, start, Infinity);
      for (const rate of [byLength.refine(rough, start, byLength.spreadAt(rough, start)), guess]) {
        // A faster clock must fit clearly better: evenly spaced samples fit many rates alike.
        if (inOrder.fitsWithin(0.8 * best.spread - 1, rate))
          best = { rate, spread: inOrder.spreadAt(rate) };
      }
    }
  }
  return { rate: best.rate, errors: steps.map((_, i) => inOrder.errorAt(best.rate, i)) };
}
