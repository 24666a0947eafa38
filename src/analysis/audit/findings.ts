// From one sender's samples to its verdict.
import { plural } from '../../core/text.js';
import { GENERATOR_PATTERNS, VAGUE_PATTERNS, type Pattern } from './patterns.js';
import type { Sender } from './sender.js';
import type { Series } from './series.js';
import { MAX_SAMPLES, spread, wrapped } from './statistics.js';

export interface Finding {
  readonly verdict: 'predictable' | 'weak' | 'no-weakness-found' | 'too-few-samples';
  readonly pattern: string | null;
  readonly predicted: number | null;
  readonly guesses: number | null;
  readonly evidence: string;
}

export const isWeakness = ({ pattern }: Finding): boolean => pattern !== null;

const REPEATS_TO_ACCUSE = 4;
const SAMPLES_TO_ACCUSE = 8;
const SAMPLES_TO_CLEAR = 32;
/** One in a thousand of all ISNs. */
const MOST_GUESSES_IF_PREDICTABLE = 2 ** 22;

const NOTHING_FOUND =
  'tried a constant; a fixed step; a clock; an LCG; few varying bits; small steps; repeated ISNs. None fits and that proves nothing more';

const TOO_FEW: Finding = {
  verdict: 'too-few-samples',
  pattern: null,
  predicted: null,
  guesses: null,
  evidence: `a clean result needs ${SAMPLES_TO_CLEAR} connections`,
};

/** Learns from the first half of the samples, and guesses each of the rest from the one before. */
function trial(
  learn: NonNullable<Pattern['learn']>,
  series: Series,
): { predicted: number; guesses: number } {
  const { isns, seconds } = series;
  const half = Math.floor(series.length / 2);
  const predict = learn(series.filter((i) => i < half));
  const errors: number[] = [];
  for (let i = half; i < series.length; i++) {
    const guess = predict(isns[i - 1] >>> 0, seconds[i] - seconds[i - 1]);
    errors.push(Math.abs(Math.round(wrapped((isns[i] >>> 0) - guess))));
  }
  const shareWithin = (reach: number): number =>
    errors.filter((error) => error <= reach).length / errors.length;
  // Where many guesses are exact, a wide net for the others would hide that.
  const reach = shareWithin(0) >= 0.15 && spread(errors) > 1000 ? 0 : spread(errors);
  return { predicted: Number(shareWithin(reach).toFixed(2)), guesses: 2 * reach + 1 };
}

function firstPattern(patterns: readonly Pattern[], series: Series): Finding | null {
  for (const pattern of series.length >= SAMPLES_TO_ACCUSE ? patterns : []) {
    const evidence = pattern.detect(series);
    if (evidence === null) continue;
    const result = pattern.learn ? trial(pattern.learn, series) : null;
    if (!result || result.guesses > MOST_GUESSES_IF_PREDICTABLE) {
      return {
        verdict: 'weak',
        pattern: pattern.name,
        predicted: null,
        guesses: null,
        ...result,
        evidence,
      };
    }
    const proof = `the first half predicts ${Math.round(100 * result.predicted)}% of the second in ${result.guesses} ${result.guesses === 1 ? 'guess' : 'guesses'} each`;
    return {
      verdict: 'predictable',
      pattern: pattern.name,
      ...result,
      evidence: `${evidence}; ${proof}`,
    };
  }
  return null;
}

/** Among 512 random ISNs, even one repeat turns up only once in 30,000 senders. */
function repetition(
  { repeats, connections, sampleCount }: Sender,
  mustBeInOrder: boolean,
): Finding | null {
  const { count, inOrder, acrossFiles } = repeats;
  if (
    count < REPEATS_TO_ACCUSE ||
    count < sampleCount / 16 ||
    (mustBeInOrder && inOrder < count / 2)
  )
    return null;
  const where = acrossFiles > count / 2 ? 'in another file' : 'later on as after a reboot';
  const evidence = `${count} of ${connections} ISNs come again ${where}; ${inOrder} follow the same ISN as before`;
  if (!mustBeInOrder)
    return { verdict: 'weak', pattern: 'repeats', predicted: null, guesses: null, evidence };
  const predicted = Number((inOrder / count).toFixed(2));
  return {
    verdict: 'predictable',
    pattern: 'repeats',
    predicted,
    guesses: 1,
    evidence: `${evidence} so the first run predicts them`,
  };
}

export function judge(sender: Sender): Finding {
  const { connections, sampleCount } = sender;
  if (connections <= REPEATS_TO_ACCUSE) return TOO_FEW;
  const { series, tuples } = sender.independentSamples();
  const finding =
    firstPattern(GENERATOR_PATTERNS, series) ??
    repetition(sender, true) ??
    firstPattern(VAGUE_PATTERNS, series) ??
    repetition(sender, false);
  const caveat = tuples === 1 ? '. All share one tuple so a hash of the tuple would not show' : '';
  if (finding) return { ...finding, evidence: finding.evidence + caveat };
  if (connections < SAMPLES_TO_CLEAR) return TOO_FEW;
  const reusedTuples = sampleCount - series.length;
  const limits = [
    !sender.hasTimes && 'The input has no times so a clock could not be tried',
    connections > MAX_SAMPLES && `Only the first ${MAX_SAMPLES} were tried for patterns`,
    reusedTuples > 0 &&
      `${plural(reusedTuples, 'connection')} reused a tuple and moved on as a hash plus a clock does; new source ports would tell more`,
  ];
  return {
    ...TOO_FEW,
    verdict: 'no-weakness-found',
    evidence: [NOTHING_FOUND, ...limits].filter(Boolean).join('. '),
  };
}
