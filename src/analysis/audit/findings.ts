// From one sender's samples to its row.
import { plural } from '../../core/text.js';
import { GENERATOR_PATTERNS, VAGUE_PATTERNS, type Pattern } from './patterns.js';
import { MAX_SAMPLES, type Sender } from './sender.js';
import { commonest, consecutive, spread, wrapped, type Sample } from './statistics.js';

export type AuditRow = {
  src: string;
  role: 'client' | 'server';
  proto: 'tcp' | 'dccp';
  samples: number;
  verdict: 'predictable' | 'weak' | 'no-weakness-found' | 'too-few-samples';
  pattern: string | null;
  /** Of the second half of the samples, the share that the first half predicts... */
  predicted: number | null;
  /** ...with this many guesses for each. */
  guesses: number | null;
  port_step: number | null;
  cookie_like: number | null;
  evidence: string;
};

export const AUDIT_FIELDS = [
  'src',
  'role',
  'proto',
  'samples',
  'verdict',
  'pattern',
  'predicted',
  'guesses',
  'port_step',
  'cookie_like',
  'evidence',
] as const;

const SAMPLES_TO_ACCUSE = 8;
const SAMPLES_TO_CLEAR = 32;
/** One in a thousand of all ISNs. */
const MOST_GUESSES_IF_PREDICTABLE = 2 ** 22;

const NOTHING_FOUND =
  'tried a constant; a fixed step; a clock; an LCG; few varying bits; small steps; repeated ISNs. None fits and that proves nothing more';

type Finding = Pick<AuditRow, 'verdict' | 'pattern' | 'predicted' | 'guesses' | 'evidence'>;

/** Learns from the first half of the samples, and guesses each of the rest from the one before. */
function trial(
  learn: NonNullable<Pattern['learn']>,
  samples: readonly Sample[],
): { predicted: number; guesses: number } {
  const half = Math.floor(samples.length / 2);
  const predict = learn(samples.slice(0, half));
  const errors = consecutive(samples.slice(half - 1), (previous, { isn, seconds }) =>
    Math.abs(Math.round(wrapped(isn - predict(previous, seconds)))),
  );
  const shareWithin = (reach: number): number =>
    errors.filter((error) => error <= reach).length / errors.length;
  // Where many guesses are exact, a wide net for the others would hide that.
  const reach = shareWithin(0) >= 0.15 && spread(errors) > 1000 ? 0 : spread(errors);
  return { predicted: Number(shareWithin(reach).toFixed(2)), guesses: 2 * reach + 1 };
}

function firstPattern(patterns: readonly Pattern[], samples: readonly Sample[]): Finding | null {
  for (const pattern of samples.length >= SAMPLES_TO_ACCUSE ? patterns : []) {
    const evidence = pattern.detect(samples);
    if (evidence === null) continue;
    const result = pattern.learn ? trial(pattern.learn, samples) : null;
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
  { repeats, connections, samples }: Sender,
  mustBeInOrder: boolean,
): Finding | null {
  const { count, inOrder, acrossFiles } = repeats;
  if (count < 4 || count < samples.length / 16 || (mustBeInOrder && inOrder < count / 2))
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

function judge(sender: Sender): Finding {
  const { connections, independentSamples: samples } = sender;
  const reusedTuples = sender.samples.length - samples.length;
  const finding =
    firstPattern(GENERATOR_PATTERNS, samples) ??
    repetition(sender, true) ??
    firstPattern(VAGUE_PATTERNS, samples) ??
    repetition(sender, false);
  const caveat = sender.samples.slice(1).every(({ earlier }) => earlier)
    ? '. All share one tuple so a hash of the tuple would not show'
    : '';
  if (finding) return { ...finding, evidence: finding.evidence + caveat };
  const nothing = { pattern: null, predicted: null, guesses: null };
  if (connections < SAMPLES_TO_CLEAR) {
    return {
      ...nothing,
      verdict: 'too-few-samples',
      evidence: `a clean result needs ${SAMPLES_TO_CLEAR} connections`,
    };
  }
  const limits = [
    !sender.hasTimes && 'The input has no times so a clock could not be tried',
    connections > MAX_SAMPLES && `Only the first ${MAX_SAMPLES} were tried for patterns`,
    reusedTuples > 0 &&
      `${plural(reusedTuples, 'connection')} reused a tuple and moved on as a hash plus a clock does; new source ports would tell more`,
  ];
  return {
    ...nothing,
    verdict: 'no-weakness-found',
    evidence: [NOTHING_FOUND, ...limits].filter(Boolean).join('. '),
  };
}

/** The step that most source ports take from the one before, if there is one. */
function portStep({ role, ports }: Sender): number | null {
  const { value, count } = commonest(consecutive(ports, (earlier, later) => later - earlier));
  return role === 'client' && count >= Math.max(3, ports.length / 2) ? value : null;
}

export function auditRow(sender: Sender): AuditRow {
  const { address, role, proto, connections, cookieSigns } = sender;
  const cookieLike = role === 'server' && proto === 'tcp' ? (cookieSigns?.count ?? 0) : null;
  return {
    src: address,
    role,
    proto,
    samples: connections,
    ...judge(sender),
    port_step: portStep(sender),
    cookie_like: cookieLike,
  };
}
