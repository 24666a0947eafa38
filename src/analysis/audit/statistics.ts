import { signedMod } from '../../core/integers.js';

/** One connection's ISN; for DCCP, its low 32 bits. */
export interface Sample {
  /** Since the sender's first sample. */
  readonly seconds: number;
  readonly isn: number;
}

export const wrapped = (difference: number): number => signedMod(difference, 2 ** 32);

export function consecutive<T, Result>(
  items: readonly T[],
  combine: (earlier: T, later: T) => Result,
): Result[] {
  return items.slice(1).map((later, i) => combine(items[i], later));
}

export function stepsOf(samples: readonly Sample[]): number[] {
  return consecutive(samples, (earlier, later) => wrapped(later.isn - earlier.isn));
}

export function quantile(values: readonly number[], fraction: number): number {
  return Float64Array.from(values).sort()[Math.floor(fraction * (values.length - 1))];
}

/** How far from zero nine in ten of the values stay. Outliers, such as a reboot, do not count. */
export function spread(values: readonly number[]): number {
  return quantile(values.map(Math.abs), 0.9);
}

export function commonest(values: readonly number[]): { value: number; count: number } {
  const counts = new Map<number, number>();
  let best = { value: 0, count: 0 };
  for (const value of values) {
    const count = (counts.get(value) ?? 0) + 1;
    counts.set(value, count);
    if (count > best.count) best = { value, count };
  }
  return best;
}
