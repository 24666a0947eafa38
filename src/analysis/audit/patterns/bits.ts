// ISNs whose bits are not evenly 0 and 1.
import { hex } from '../../../core/bytes.js';
import { countBits } from '../../../core/integers.js';
import { plural } from '../../../core/text.js';
import type { Series } from '../series.js';
import type { Pattern } from './pattern.js';
import { XorBasis } from './xor-basis.js';

const LEAST_LOST_BITS = 4;
/** Random ISNs lose that many bits, over this many, less than once in 10^12 senders. */
const SAMPLES_FOR_RANK = 40;

const differences = new XorBasis(1, 0);

/** Bits that all vary may yet be copies or XORs of each other, as when both halves are equal. */
function dependentBits(series: Series): string | null {
  let count = 0;
  differences.clear();
  for (let i = 1; i < series.length; i++) {
    differences.row[0] = series.isns[i] ^ series.isns[0];
    differences.learn();
    if (differences.rank > 32 - LEAST_LOST_BITS) return null;
    const isNewTuple = Number.isNaN(series.connections.stepOnTuple(series.ordinals[i]));
    if (isNewTuple && !series.isRepeat(i)) count++;
  }
  if (count < SAMPLES_FOR_RANK) return null;
  return `only ${differences.rank} of 32 bits are free; the others are fixed or are XORs of those`;
}

export const fewBits: Pattern = {
  name: 'few-bits',
  detect(series) {
    const { isns, length } = series;
    const varying = isns.reduce((bits, isn) => bits | (isn ^ isns[0]), 0) >>> 0;
    const fixed = countBits(~varying >>> 0);
    // A given bit stays put by chance once in 2^(n - 1), and there are under 2^5 ways to pick each.
    if (fixed < LEAST_LOST_BITS || fixed * (length - 6) < 30) return dependentBits(series);
    return `only ${32 - fixed} of 32 bits vary (mask 0x${hex(varying, 8)})`;
  },
};

/** In standard deviations: for one bit, and as the sum of the squares of all 32 (chi-squared). */
const CHANCE_LIMITS = { one: 6.1, all: 100 };
/** On one tuple, a hash plus a slow clock keeps its top bits. */
const NEAR = 2 ** 29;

/** Every count uses this anew. */
const ones = new Int32Array(32);

/** Counts the independent ISNs, and in `ones` how many of them have each bit set. */
function countOnes(series: Series): number {
  let count = 0;
  ones.fill(0);
  for (let i = 0; i < series.length; i++) {
    const step = series.connections.stepOnTuple(series.ordinals[i]);
    if (series.isRepeat(i) || Math.abs(step) < NEAR) continue;
    count++;
    for (let bits = series.isns[i]; bits !== 0; bits &= bits - 1)
      ones[31 - Math.clz32(bits & -bits)]++;
  }
  return count;
}

/** Even bits pass either limit less than once in 10^7 senders. */
export const biasedBits: Pattern = {
  name: 'biased-bits',
  detect(series) {
    const count = countOnes(series);
    const deviationOf = (set: number): number => Math.abs(2 * set - count) / Math.sqrt(count);
    let [bit, squares] = [0, 0];
    for (let each = 0; each < 32; each++) {
      if (deviationOf(ones[each]) > deviationOf(ones[bit])) bit = each;
      squares += deviationOf(ones[each]) ** 2;
    }
    const worst = deviationOf(ones[bit]);
    if (!(worst > CHANCE_LIMITS.one || squares > CHANCE_LIMITS.all)) return null;

    const biased = ones.filter((set) => deviationOf(set) >= Math.min(3, worst));
    const lost = biased.reduce(
      (sum, each) => sum + Math.log2((2 * Math.max(each, count - each)) / count),
      0,
    );
    return `the bias in ${plural(biased.length, 'bit')} leaves about ${Math.round(32 - lost)} bits of min-entropy at most; bit ${bit} is 1 in ${ones[bit]} of ${count} ISNs`;
  },
};
