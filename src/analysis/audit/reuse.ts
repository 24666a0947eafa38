// A hash plus a clock (RFC 6528) looks like a bare clock when one tuple is used again. Such samples
// say nothing of the hash, so they are left out.
import type { Proto } from '../../inet/address.js';
import { TICK_NS } from '../../net/secure-seq.js';
import type { Series } from './series.js';
import { consecutive, wrapped } from './statistics.js';

/** How far a capture's times may be from the sender's clock: at any moment, and by drift. */
const CLOCK_SLACK_SECONDS = 0.1;
const CLOCK_DRIFT = 2e-4;

const RFC_6528_RATE = 250_000;

interface Sample {
  readonly seconds: number;
  readonly isn: number;
  readonly lessClientIsn: number;
  /** The last sample with the same tuple. */
  readonly earlier: Sample | undefined;
}

interface Sampling {
  readonly role: 'client' | 'server';
  readonly proto: Proto;
  /** The grain of the input's times, in seconds. Null if it has none. */
  readonly resolution: number | null;
  /** For each sample: the index of the last one with its tuple or -1, and what it acknowledged. */
  readonly lastUses: readonly number[];
  readonly acks: readonly number[];
}

type Reuse = readonly [earlier: Sample, later: Sample];

const stepOf = (earlier: Sample, later: Sample): number => wrapped(later.isn - earlier.isn);

/** In seconds: how far the step between two ISNs is from what a clock of this rate adds. */
function clockError(rate: number, earlier: Sample, later: Sample): number {
  return wrapped(later.isn - earlier.isn - rate * (later.seconds - earlier.seconds)) / rate;
}

/** Within a minute, a cookie moves only with the client's ISN. */
function isSameCookie([earlier, later]: Reuse): boolean {
  const isSealAlike = Math.abs(later.lessClientIsn - earlier.lessClientIsn) < 4;
  return isSealAlike && Math.abs(stepOf(earlier, later)) >= 4;
}

function followsClock([earlier, later]: Reuse, rate: number, resolution: number | null): boolean {
  const [step, seconds] = [stepOf(earlier, later), later.seconds - earlier.seconds];
  const error = clockError(rate, earlier, later);
  // A counter repeats its step exactly. A clock does so only if the times are just as even.
  if (earlier.earlier && step === stepOf(earlier.earlier, earlier))
    return Math.abs(error) < 0.05 * Math.min(seconds, CLOCK_SLACK_SECONDS);
  if (resolution === null) return step > 0;
  const slack = CLOCK_SLACK_SECONDS + resolution + CLOCK_DRIFT * Math.abs(seconds);
  return step !== 0 && seconds + error > 0 && Math.abs(error) <= slack;
}

/** The slack admits any small step between close samples, but jitter cancels in the sum. */
function keepsPace(reuses: readonly Reuse[], rate: number, allowance: number): boolean {
  let [seconds, error] = [0, 0];
  for (const [earlier, later] of reuses) {
    seconds += later.seconds - earlier.seconds;
    error += clockError(rate, earlier, later);
  }
  return Math.abs(error) <= seconds / 3 + allowance;
}

export function independentSamples(
  series: Series,
  { role, proto, resolution, lastUses, acks }: Sampling,
): Series {
  const samples: Sample[] = [];
  const reuses: Reuse[] = [];
  series.isns.forEach((signed, i) => {
    const isn = signed >>> 0;
    const earlier = lastUses[i] < 0 ? undefined : samples[lastUses[i]];
    samples.push({
      seconds: series.seconds[i],
      isn,
      lessClientIsn: (isn - acks[i]) >>> 0,
      earlier,
    });
    if (earlier) reuses.push([earlier, samples[i]]);
  });
  const firsts = samples.filter(({ earlier }) => !earlier);
  const isCookie = (reuse: Reuse): boolean => role === 'server' && isSameCookie(reuse);
  const cookies = reuses.filter(isCookie);

  /** Different tuples on one line of the clock mean that there is no hash. */
  const shareOneLine = (rate: number, seconds: number): boolean =>
    consecutive(firsts, (a, b) => Math.abs(clockError(rate, a, b)) < seconds).every(Boolean);

  // Linux's odd rate marks it even on one tuple. Many unhashed stacks count at the RFC's rate.
  const linuxRate = 1e9 / TICK_NS[proto];
  const rates = [];
  if (firsts.length < 3 || !shareOneLine(linuxRate, CLOCK_SLACK_SECONDS / 10))
    rates.push(linuxRate);
  if (resolution !== null && !shareOneLine(RFC_6528_RATE, 4 * (CLOCK_SLACK_SECONDS + resolution)))
    rates.push(RFC_6528_RATE);

  for (const rate of rates) {
    const timed = reuses.filter(
      (reuse) => !isCookie(reuse) && followsClock(reuse, rate, resolution),
    );
    const isInPace =
      resolution === null || keepsPace(timed, rate, 2 * resolution * Math.sqrt(firsts.length));
    const explained = new Set([...cookies, ...(isInPace ? timed : [])].map(([, later]) => later));
    if (explained.size >= 0.75 * reuses.length)
      return series.filter((i) => !explained.has(samples[i]));
  }
  return series;
}
