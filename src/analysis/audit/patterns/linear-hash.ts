// A CRC, or any other linear hash of the tuple, plus a count or a clock.
//
// Wherever some tuples XOR to zero, so do their hashes. But the ISN is the hash plus an unknown
// number, whose carries hide that. So the number is narrowed down, from the top bit to the lowest.
import { mod } from '../../../core/integers.js';
import type { Series } from '../series.js';
import { mapped } from '../statistics.js';
import type { Pattern } from './pattern.js';
import { XorBasis } from './xor-basis.js';

const TUPLE_WORDS = 3;
/** Each check is a set of tuples that XOR to zero. Sound ISNs pass these limits once in 10^10. */
const CHECKS = { least: 12, most: 32 };
const LEAST_BITS = 5;
/** Bits that hardly vary are linear in anything, and so is a ramp over ports that count up. */
const LEAST_VALUES = 16;

interface Trend {
  readonly name: string;
  readonly at: (series: Series, index: number) => number;
}

const counting = (step: number): Trend => ({
  name: ` plus ${step} for each connection`,
  at: ({ ordinals }, i) => step * ordinals[i],
});
const ticking = (rate: number): Trend => ({
  name: ` plus a clock of ${rate} a second`,
  at: ({ seconds }, i) => Math.floor(rate * seconds[i]),
});

/** A smaller step or a slower clock only blurs the low bits, and is found all the same. */
const TRENDS: Trend[] = [
  { name: '', at: () => 0 },
  ...[1, 64_000].map(counting),
  ...[250_000, 1e6, 15_625_000].map(ticking),
];

/** The outputs mark which of the basis's own samples a row is made of. */
const basis = new XorBasis(TUPLE_WORDS, TUPLE_WORDS);

function fillRow({ connections, ordinals }: Series, index: number): Int32Array {
  const row = basis.row.fill(0);
  connections.writeTuple(ordinals[index], row);
  row[TUPLE_WORDS - 1] |= 1 << 16; // For any constant.
  return row;
}

/** The samples that take part in some check, and for each a bit for every check that it is in. */
function findChecks(series: Series): { indexes: number[]; checks: number[] } | null {
  const [learned, indexes]: number[][] = [[], []];
  const checksOf = new Array<number>(series.length).fill(0);
  basis.clear();
  for (let i = 0; i < series.length && indexes.length < CHECKS.most; i++) {
    if (indexes.length + series.length - i < CHECKS.least) return null;
    // One tuple has one hash under any function.
    if (!Number.isNaN(series.connections.stepOnTuple(series.ordinals[i]))) continue;
    const row = fillRow(series, i);
    row[TUPLE_WORDS + (learned.length >> 5)] = 1 << learned.length;
    if (basis.learn()) learned.push(i);
    else {
      checksOf[i] = 1 << indexes.length;
      for (let n = 0; n < learned.length; n++)
        if ((row[TUPLE_WORDS + (n >> 5)] >>> n) & 1) checksOf[learned[n]] |= checksOf[i];
      indexes.push(i);
    }
  }
  if (indexes.length < CHECKS.least) return null;
  indexes.push(...learned.filter((i) => checksOf[i] !== 0));
  return { indexes, checks: mapped(indexes, (i) => checksOf[i]) };
}

interface Interval {
  readonly from: number;
  readonly to: number;
}

const MAX_TAKING_PART = 128;
const flips = new Float64Array(MAX_TAKING_PART);

/** The first offsets in an interval under which one bit of each value less the offset passes all checks. */
function narrow(
  values: number[],
  checks: number[],
  bit: number,
  { from, to: limit }: Interval,
): Interval | null {
  const period = 2 ** bit;
  const to = Math.min(limit, from + period);
  let [failing, count] = [0, 0];
  for (let i = 0; i < values.length; i++) {
    if (((values[i] - from) >>> bit) & 1) failing ^= checks[i];
    const flipsAt = from + mod(values[i] - from, period) + 1;
    if (flipsAt < to) flips[count++] = flipsAt * MAX_TAKING_PART + i;
  }
  let start = from;
  flips.subarray(0, count).sort();
  for (let n = 0; n < count; n++) {
    const flip = flips[n];
    const offset = Math.floor(flip / MAX_TAKING_PART);
    if (failing === 0 && offset > start) return { from: start, to: offset };
    failing ^= checks[flip - offset * MAX_TAKING_PART];
    start = offset;
  }
  return failing === 0 ? { from: start, to } : null;
}

interface Fit {
  readonly trend: Trend;
  readonly offset: number;
  /** How many of the top bits are linear. */
  readonly bits: number;
}

function fitHash(series: Series): Fit | null {
  const found = findChecks(series);
  if (!found) return null;
  const { indexes, checks } = found;
  let best: Fit | null = null;
  for (const trend of TRENDS) {
    const values = mapped(indexes, (i) => (series.isns[i] - trend.at(series, i)) | 0);
    // It starts where a bit flips, so that the answer does not wrap round its ends.
    let interval: Interval = { from: (values[0] >>> 0) + 1, to: Infinity };
    let bits = 0;
    for (let next; bits < 32 && (next = narrow(values, checks, 31 - bits, interval)); bits++)
      interval = next;
    if (bits < LEAST_BITS || bits <= (best?.bits ?? 0)) continue;
    const offset = Math.floor((interval.from + interval.to) / 2);
    const varies = (numbers: readonly number[]): boolean =>
      new Set(numbers.map((number) => (number - offset) >>> (32 - bits))).size >= LEAST_VALUES;
    if (varies(values) && varies(series.isns)) best = { trend, offset, bits };
  }
  return best;
}

export const linearHash: Pattern = {
  name: 'linear',
  detect(series) {
    const fit = fitHash(series);
    if (!fit) return null;
    const subject = fit.bits === 32 ? 'the ISN is' : `the ISN's top ${fit.bits} bits are`;
    const rest = fit.bits < 32 && fit.trend.name ? ' or something near that' : '';
    return `${subject} a linear function of the tuple such as a CRC${fit.trend.name}${rest}`;
  },
  learn(series, all) {
    const fit = fitHash(series);
    if (!fit) return null;
    const { trend, offset, bits } = fit;
    const unknown = 2 ** (32 - bits);
    basis.clear();
    for (let i = 0; i < series.length; i++) {
      fillRow(series, i)[TUPLE_WORDS] = series.isns[i] - trend.at(series, i) - offset;
      basis.learn();
    }
    // Ports that count up may yet reach a bit that these never changed.
    let unseen = 0;
    for (let i = series.length; i < all.length; i++) {
      fillRow(all, i);
      if (basis.reduce() >= 0) unseen++;
    }
    if (unseen > (all.length - series.length) / 10) return null;
    return (_, i) => {
      const row = fillRow(all, i);
      basis.reduce();
      const hash = (row[TUPLE_WORDS] & -unknown) + Math.floor(unknown / 2);
      return hash + offset + trend.at(all, i);
    };
  },
};
