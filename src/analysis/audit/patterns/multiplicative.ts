// Lehmer's generators, x' = a x modulo a prime, and any LCG whose modulus is not a power of two.
import { range } from '../../../core/integers.js';
import type { Series } from '../series.js';
import type { Pattern } from './pattern.js';

/** The usual prime, which is tried even if the capture misses too many connections to reveal it. */
const MERSENNE_31 = 2n ** 31n - 1n;
/** Five ISNs in a row reveal the modulus, or a small multiple of it. */
const RUN = 5;
const RUNS_TRIED = 3;
const MULTIPLES = range(64).map((i) => BigInt(i + 1));

interface Fit {
  readonly a: bigint;
  readonly c: bigint;
  readonly modulus: bigint;
  readonly hits: number;
}

const absolute = (value: bigint): bigint => (value < 0n ? -value : value);
const modulo = (value: bigint, modulus: bigint): bigint => ((value % modulus) + modulus) % modulus;

const nextUnder = ({ a, c, modulus }: Omit<Fit, 'hits'>, isn: number): number =>
  Number((a * BigInt(isn >>> 0) + c) % modulus);

/** By Euclid's algorithm. Null if there is none. */
function inverse(value: bigint, modulus: bigint): bigint | null {
  let [r, nextR, t, nextT] = [modulus, modulo(value, modulus), 0n, 1n];
  while (nextR !== 0n) [r, nextR, t, nextT] = [nextR, r % nextR, nextT, t - (r / nextR) * nextT];
  return r === 1n ? t : null;
}

const stepAt = ({ isns }: Series, i: number): bigint =>
  BigInt((isns[i + 1] >>> 0) - (isns[i] >>> 0));

/** Each step is `a` times the one before, so d0 d2 - d1 d1 is a multiple of the modulus. */
function moduliAt(series: Series, i: number, largest: bigint): bigint[] {
  const [d0, d1, d2, d3] = [
    stepAt(series, i),
    stepAt(series, i + 1),
    stepAt(series, i + 2),
    stepAt(series, i + 3),
  ];
  let [divisor, rest] = [absolute(d0 * d2 - d1 * d1), absolute(d1 * d3 - d2 * d2)];
  while (rest > largest) {
    const remainder = divisor % rest;
    divisor = rest;
    rest = remainder;
  }
  if (rest !== 0n) return [];
  return MULTIPLES.flatMap((k) =>
    divisor % k === 0n && divisor / k > largest ? [divisor / k] : [],
  );
}

function fitAt(series: Series, i: number, modulus: bigint): Fit | null {
  const { isns } = series;
  const divided = inverse(stepAt(series, i), modulus);
  if (divided === null) return null;
  const a = modulo(stepAt(series, i + 1) * divided, modulus);
  const c = modulo(BigInt(isns[i + 1] >>> 0) - a * BigInt(isns[i] >>> 0), modulus);
  let hits = 0;
  for (let j = 1; j < isns.length; j++)
    if (!series.isRepeat(j) && nextUnder({ a, c, modulus }, isns[j - 1]) === isns[j] >>> 0) hits++;
  return { a, c, modulus, hits };
}

function fitMultiplier(series: Series, needed: number): Fit | null {
  const largest = BigInt(series.isns.reduce((most, isn) => Math.max(most, isn >>> 0), 0));
  const isGood = (fit: Fit | null): boolean => fit !== null && fit.a > 1n && fit.hits >= needed;
  for (let i = 0; i < RUN * RUNS_TRIED && i + RUN <= series.length; i += RUN) {
    const fits = moduliAt(series, i, largest).flatMap((modulus) => fitAt(series, i, modulus) ?? []);
    const [best = null] = fits.sort((x, y) => y.hits - x.hits);
    if (isGood(best)) return best;
  }
  for (let i = 0; largest < MERSENNE_31 && i < 24 && i + 2 < series.length; i++) {
    const fit = fitAt(series, i, MERSENNE_31);
    if (isGood(fit)) return fit;
  }
  return null;
}

export const multiplicative: Pattern = {
  name: 'multiplicative',
  detect(series) {
    const fit = fitMultiplier(series, Math.max(RUN + 1, series.length / 6));
    if (!fit) return null;
    const { a, c, modulus, hits } = fit;
    return `next = ${a} * ISN${c > 0n ? ` + ${c}` : ''} mod ${modulus} holds for ${hits} of ${series.length - 1} steps`;
  },
  learn(series) {
    const fit = fitMultiplier(series, Math.max(RUN - 1, series.length / 6));
    return fit && (({ isns }, i): number => nextUnder(fit, isns[i - 1]));
  },
};
