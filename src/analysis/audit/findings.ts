// From one sender's samples to its verdict.
import { plural } from '../../core/text.js';
import { GENERATOR_PATTERNS, VAGUE_PATTERNS } from './patterns/index.js';
import { SAMPLES_FOR_32_BITS } from './patterns/linear-recurrence.js';
import type { Pattern, Predictor } from './patterns/pattern.js';
import type { Sender } from './sender.js';
import type { Series } from './series.js';
import { MAX_SAMPLES, commonest, spread, wrapped } from './statistics.js';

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
  'tried a constant; a fixed step; a clock; an LCG; a multiplier over a prime; linear generators and hashes; few or biased bits; small steps; repeated ISNs. None fits and that proves nothing more';

const TOO_FEW: Finding = {
  verdict: 'too-few-samples',
  pattern: null,
  predicted: null,
  guesses: null,
  evidence: `a clean result needs ${SAMPLES_TO_CLEAR} connections`,
};

interface Trial {
  readonly predicted: number;
  readonly guesses: number;
  /** How many samples it learned from. */
  readonly learned: number;
}

/** Guesses each ISN after those that were learned from. */
function tryOut(predict: Predictor, series: Series, learned: number): Trial {
  const errors: number[] = [];
  for (let i = learned; i < series.length; i++)
    errors.push(Math.abs(Math.round(wrapped(series.isns[i] - predict(series, i)))));
  const shareWithin = (reach: number): number =>
    errors.filter((error) => error <= reach).length / errors.length;
  // Where many guesses are exact, a wide net for the others would hide that.
  const reach = shareWithin(0) >= 0.15 && spread(errors) > 1000 ? 0 : spread(errors);
  return { predicted: Number(shareWithin(reach).toFixed(2)), guesses: 2 * reach + 1, learned };
}

/** Learns from the first half of the samples, or from more if the pattern needs them. */
function trial({ learn }: Pattern, series: Series): Trial | null {
  const { length } = series;
  for (const learned of [length >> 1, (3 * length) >> 2, length - 2]) {
    const predict = learn?.(
      series.filter((i) => i < learned),
      series,
    );
    if (predict) return tryOut(predict, series, learned);
  }
  return null;
}

function firstPattern(patterns: readonly Pattern[], series: Series): Finding | null {
  for (const pattern of series.length >= SAMPLES_TO_ACCUSE ? patterns : []) {
    const evidence = pattern.detect(series);
    if (evidence === null) continue;
    const { predicted = null, guesses = null, learned = 0 } = trial(pattern, series) ?? {};
    const finding = { pattern: pattern.name, predicted, guesses };
    if (predicted === null || guesses === null || guesses > MOST_GUESSES_IF_PREDICTABLE)
      return { verdict: 'weak', ...finding, evidence };
    const share = `${Math.round(100 * predicted)}%`;
    const proof =
      learned === series.length >> 1
        ? `the first half predicts ${share} of the second`
        : `the first ${learned} predict ${share} of the rest`;
    const tries = `${guesses} ${guesses === 1 ? 'guess' : 'guesses'}`;
    return {
      verdict: 'predictable',
      ...finding,
      evidence: `${evidence}; ${proof} in ${tries} each`,
    };
  }
  return null;
}

/** A generator that starts afresh at each boot may show only its first ISN again. */
function oneIsnAgain({ isns, repeats }: Sender): Finding | null {
  if (repeats.count === 0) return null;
  const { value, count } = commonest(isns);
  if (count < REPEATS_TO_ACCUSE) return null;
  return {
    verdict: 'predictable',
    pattern: 'repeats',
    predicted: Number((count / isns.length).toFixed(2)),
    guesses: 1,
    evidence: `${count} of ${isns.length} connections have the ISN ${value >>> 0} as if each came after a boot`,
  };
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
  const doubt =
    2 * count <= connections
      ? '. The same traffic captured twice by clocks over 10 s apart would also look so'
      : '';
  if (!mustBeInOrder)
    return {
      verdict: 'weak',
      pattern: 'repeats',
      predicted: null,
      guesses: null,
      evidence: evidence + doubt,
    };
  const predicted = Number((inOrder / count).toFixed(2));
  return {
    verdict: 'predictable',
    pattern: 'repeats',
    predicted,
    guesses: 1,
    evidence: `${evidence} so the first run predicts them${doubt}`,
  };
}

export function judge(sender: Sender): Finding {
  const { connections, sampleCount } = sender;
  if (connections < REPEATS_TO_ACCUSE) return TOO_FEW;
  const { series, tuples } = sender.independentSamples();
  const finding =
    firstPattern(GENERATOR_PATTERNS, series) ??
    repetition(sender, true) ??
    firstPattern(VAGUE_PATTERNS, series) ??
    oneIsnAgain(sender) ??
    repetition(sender, false);
  const caveat = tuples === 1 ? '. All share one tuple so a hash of the tuple would not show' : '';
  if (finding) return { ...finding, evidence: finding.evidence + caveat };
  if (connections < SAMPLES_TO_CLEAR) return TOO_FEW;
  const reusedTuples = sampleCount - series.length;
  const limits = [
    !sender.hasTimes && 'The input has no times so a clock could not be tried',
    series.length < SAMPLES_FOR_32_BITS &&
      `A linear generator shows only in ${SAMPLES_FOR_32_BITS} connections or more`,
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
