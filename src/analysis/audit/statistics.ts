import { signedMod } from '../../core/integers.js';

/** Patterns are sought in this many of a sender's connections. No list here is longer. */
export const MAX_SAMPLES = 512;

export const wrapped = (difference: number): number => signedMod(difference, 2 ** 32);

/** For 32-bit integers. Array's own `map` makes another kind of array once V8 has compiled it. */
export function mapped(items: readonly number[], change: (item: number) => number): number[] {
  const results = [];
  for (let i = 0; i < items.length; i++) results.push(change(items[i]));
  return results;
}

export function consecutive<T, Result>(
  items: readonly T[],
  combine: (earlier: T, later: T) => Result,
): Result[] {
  const results = [];
  for (let i = 1; i < items.length; i++) results.push(combine(items[i - 1], items[i]));
  return results;
}

export const rankOf = (fraction: number, length: number): number =>
  Math.floor(fraction * (length - 1));

const unsorted = new Float64Array(MAX_SAMPLES);

/** Hoare's FIND: what would be at `rank` if the first `length` of `unsorted` were sorted. */
function select(rank: number, length: number): number {
  for (let low = 0, high = length - 1; low < high;) {
    const pivot = unsorted[rank];
    let [left, right] = [low, high];
    while (left <= right) {
      while (unsorted[left] < pivot) left++;
      while (unsorted[right] > pivot) right--;
      if (left > right) break;
      const swapped = unsorted[left];
      unsorted[left++] = unsorted[right];
      unsorted[right--] = swapped;
    }
    if (right < rank) low = left;
    if (rank < left) high = right;
  }
  return unsorted[rank];
}

export function median(values: readonly number[]): number {
  unsorted.set(values);
  return select(rankOf(0.5, values.length), values.length);
}

/** How far from zero nine in ten of the values stay. Outliers, such as a reboot, do not count. */
export function spread(values: ArrayLike<number>, length = values.length): number {
  for (let i = 0; i < length; i++) unsorted[i] = Math.abs(values[i]);
  return select(rankOf(0.9, length), length);
}

const latestInBucket = new Int16Array(4 * MAX_SAMPLES);

/** For each 32-bit value, the index of the last one before it that is equal, or -1. */
export function lastEquals(values: readonly number[]): number[] {
  const shift = Math.clz32(2 * values.length);
  const mask = -1 >>> shift;
  latestInBucket.fill(-1, 0, mask + 1);
  const lasts = new Array<number>(values.length);
  for (let i = 0; i < values.length; i++) {
    let bucket = Math.imul(values[i], 0x9e3779b1) >>> shift;
    while (latestInBucket[bucket] >= 0 && values[latestInBucket[bucket]] !== values[i])
      bucket = (bucket + 1) & mask;
    lasts[i] = latestInBucket[bucket];
    latestInBucket[bucket] = i;
  }
  return lasts;
}

export interface Tally {
  readonly value: number;
  readonly count: number;
}

/** Of values that are equally common, the one that gets there first. */
export function commonest(values: readonly number[]): Tally {
  const counts = lastEquals(values);
  let best = { value: 0, count: 0 };
  for (let i = 0; i < counts.length; i++) {
    counts[i] = counts[i] < 0 ? 1 : counts[counts[i]] + 1;
    if (counts[i] > best.count) best = { value: values[i], count: counts[i] };
  }
  return best;
}
