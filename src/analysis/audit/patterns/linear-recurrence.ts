// Generators such as xorshift and LFSRs, in which each bit of an ISN is the XOR of some bits of the
// ISNs before it.
import type { Series } from '../series.js';
import type { Pattern } from './pattern.js';
import { XorBasis } from './xor-basis.js';

/** The state may show in one ISN, or only in several. Every fit uses these anew. */
const [SHALLOW, DEEP] = [1, 8].map((depth) => new XorBasis(depth + 1, 1));
/** A few small numbers fit some rule by chance. */
const LEAST_RANK = 12;
const HITS_TO_ACCUSE = 4;
/** A long register that shifts by a bit or so brings in a few that no recent ISN shows. */
const MOST_FRESH_BITS = 4;

/** A state of 32 bits, a constant, the first ISN and the proof. */
export const SAMPLES_FOR_32_BITS = 32 + 2 + HITS_TO_ACCUSE;
/** A state that one ISN does not show has more than 32 bits. */
const SAMPLES_FOR_DEEP = 16 + SAMPLES_FOR_32_BITS;
/** A missed connection spoils a stretch of ISNs, so a shallow fit starts again this often. */
const RETRY_EVERY = 12;

interface Fit {
  readonly basis: XorBasis;
  readonly hits: number;
  readonly misses: number;
  readonly freshBits: number;
}

const depthOf = ({ row }: XorBasis): number => row.length - 2;

/** The inputs are the ISNs before, and a 1 for any constant. Gives the place of the output. */
function fillRow(basis: XorBasis, { isns }: Series, index: number, output: number): number {
  const { row } = basis;
  const depth = depthOf(basis);
  for (let back = 0; back < depth; back++) row[back] = isns[index - 1 - back];
  row[depth] = 1;
  row[depth + 1] = output;
  return depth + 1;
}

function hasAtMost(count: number, bits: number): boolean {
  for (let i = 0; i < count; i++) bits &= bits - 1;
  return bits === 0;
}

function fitWith(basis: XorBasis, series: Series, needed: number): Fit | null {
  let [start, hits, misses, freshBits] = [depthOf(basis), 0, 0, 0];
  basis.clear();
  for (let i = start; i < series.length; i++) {
    if (series.isRepeat(i)) continue;
    const output = fillRow(basis, series, i, series.isns[i]);
    if (basis.learn()) continue;
    const wrongBits = freshBits | basis.row[output];
    if (hasAtMost(MOST_FRESH_BITS, wrongBits)) {
      freshBits = wrongBits;
      hits += Number(basis.rank >= LEAST_RANK);
    } else if (hits >= needed && hits > 3 * misses) misses++;
    else {
      if (basis === SHALLOW) i = start = Math.min(i, start + RETRY_EVERY);
      if (series.length - i <= basis.rank + 2 * needed) return null;
      hits = misses = freshBits = 0;
      basis.clear();
    }
  }
  return hits >= needed ? { basis, hits, misses, freshBits } : null;
}

function fitRecurrence(series: Series): Fit | null {
  const shallow = fitWith(SHALLOW, series, HITS_TO_ACCUSE);
  if (shallow?.freshBits === 0 || series.length < SAMPLES_FOR_DEEP) return shallow;
  const deep = fitWith(DEEP, series, HITS_TO_ACCUSE);
  return deep?.freshBits === 0 ? deep : (shallow ?? deep);
}

export const linearRecurrence: Pattern = {
  name: 'linear',
  detect(series) {
    const fit = fitRecurrence(series);
    if (!fit) return null;
    const { basis, hits, misses } = fit;
    const before = basis === SHALLOW ? 'ISN' : `${depthOf(basis)} ISNs`;
    return `its bits are XORs of bits of the ${before} before as in xorshift or an LFSR; that holds in ${hits} of ${hits + misses} checks`;
  },
  learn(series, all) {
    const basis = fitRecurrence(all)?.basis;
    if (!basis || !fitWith(basis, series, 2)) return null;
    return (_, i) => {
      const output = fillRow(basis, all, i, 0);
      basis.reduce();
      return basis.row[output];
    };
  },
};
