// Linear congruential generators modulo 2^32 or 2^31.
import type { Series } from '../series.js';
import type { Pattern } from './pattern.js';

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

export const lcg: Pattern = {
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
    return ({ isns }, i) => (Math.imul(a, isns[i - 1]) + c) & mask;
  },
};
