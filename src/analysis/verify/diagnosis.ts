// When numbers do not match, tries the usual mistakes on the first few, and names what fits.
import { plural } from '../../core/text.js';
import { sameTuple } from '../../inet/address.js';
import { nsBetween } from '../../inet/instant.js';
import { SECOND } from '../../inet/time.js';
import type { KindCode } from '../../wire/kinds.js';
import { ClockOffset } from './clock-offset.js';
import { readAt, type Candidate, type Sighting } from './cookie-minutes.js';
import { ANY_COUNTER, OTHER_CLOCKS, mistakesAbout } from './mistakes.js';
import { Theory, describeTheories, type Grounds, type Suspect } from './theory.js';

const SAMPLES_PER_KIND = 8;
const STUCK_COUNTER = 'a counter that never advances';

export interface Explanation {
  readonly reason: string;
  readonly origin: 'isn' | 'cookie';
}

/** The packets of one kind that every theory was tried on. */
class Samples {
  readonly suspects: Suspect[] = [];
  readonly fitCounts = new Map<Theory, number>();
  best: Theory[] = [];
}

export class Diagnosis {
  private theories: { singles: Theory[]; pairs: Theory[] } | undefined;
  private readonly noMistake: Theory;
  private readonly anyCounter: Theory;
  private readonly otherClocks: Theory[];
  private readonly samples = new Map<KindCode, Samples>();
  /** The first cookie with the latest counter. */
  private counterSince: Sighting | null = null;
  private stuckCookies = 0;
  /** A capture's mismatches mostly share a cause, so the last explanation is kept. */
  private last: { fitting: readonly Theory[]; reason: string } | undefined;

  constructor(
    private readonly grounds: Grounds,
    private readonly offset: ClockOffset,
  ) {
    this.noMistake = new Theory(grounds, []);
    this.anyCounter = new Theory(grounds, [ANY_COUNTER]);
    this.otherClocks = OTHER_CLOCKS.map((mistake) => new Theory(grounds, [mistake]));
  }

  /** For a few milliseconds, such a clock looks like the right one with an offset. */
  followsAnotherClock(suspect: Suspect): boolean {
    return this.otherClocks.some((theory) => this.offset.admits(theory.lagOf(suspect)));
  }

  noteCookie(candidate: Candidate, counter: number): void {
    if (counter !== this.counterSince?.counter) this.counterSince = { candidate, counter };
  }

  /** Whether there is any point in `explain`. */
  hasTheoryFor(kind: KindCode): boolean {
    const { suspects, best } = this.samplesOf(kind);
    return suspects.length < SAMPLES_PER_KIND || best.length > 0;
  }

  explainStuck(candidate: Candidate): Explanation | null {
    const { kernel } = this.grounds;
    const since = this.counterSince;
    const isOverdue =
      since &&
      nsBetween(since.candidate.time, candidate.time) > kernel.cookieTime.periodNs + SECOND;
    if (!isOverdue || !readAt(kernel, candidate, since.counter)) return null;
    this.stuckCookies++;
    return { reason: `would match with ${STUCK_COUNTER}`, origin: 'cookie' };
  }

  /** A sample's answer is a function, to be called late: the samples after it may bear it out. */
  explain(kind: KindCode, suspect: Suspect): Explanation | null | (() => Explanation | null) {
    const samples = this.samplesOf(kind);
    const byBest = (maySearch: boolean): Explanation | null =>
      this.explanationOf(
        samples.best.filter((theory) => this.fits(theory, suspect, maySearch)),
        suspect,
      );
    // Packets of one tuple share a hash, and so would share any fit that is only chance.
    const isNews = !samples.suspects.some(({ tuple }) => sameTuple(tuple, suspect.tuple));
    if (samples.suspects.length >= SAMPLES_PER_KIND || !isNews) return byBest(false);
    const alone = this.study(samples, suspect).filter(({ mistakes }) => mistakes.length === 1);
    return () => this.explanationOf(alone, suspect) ?? byBest(true);
  }

  /** A line for each likely cause. */
  causes(): string[] {
    if (this.stuckCookies > 0)
      return [
        `the check found a likely cause: ${STUCK_COUNTER}; ${plural(this.stuckCookies, 'cookie')} kept one for over a minute`,
      ];
    const fits = new Map<string, number>();
    for (const { best, fitCounts } of this.samples.values()) {
      if (best.length === 0) continue;
      const cause = describeTheories(best);
      fits.set(cause, (fits.get(cause) ?? 0) + (fitCounts.get(best[0]) ?? 0));
    }
    const examined = plural(this.suspects.length, 'packet');
    if (fits.size === 0) return this.causesWithOffset();
    return [...fits].map(
      ([cause, count]) =>
        `the check found a likely cause: ${cause}; it fits ${count} of the ${examined} examined`,
    );
  }

  private get suspects(): Suspect[] {
    return [...this.samples.values()].flatMap(({ suspects }) => suspects);
  }

  private samplesOf(kind: KindCode): Samples {
    let samples = this.samples.get(kind);
    if (!samples) this.samples.set(kind, (samples = new Samples()));
    return samples;
  }

  private get allTheories(): { singles: Theory[]; pairs: Theory[] } {
    if (this.theories) return this.theories;
    const mistakes = mistakesAbout(this.grounds.kernel.config);
    const pairs = mistakes.flatMap((first, i) =>
      [...mistakes.slice(i + 1), ANY_COUNTER]
        .filter(({ about }) => about !== first.about)
        .map((second) => new Theory(this.grounds, [first, second])),
    );
    const singles = mistakes.map((mistake) => new Theory(this.grounds, [mistake]));
    return (this.theories = { singles, pairs });
  }

  private fitsIsn(theory: Theory, suspect: Suspect): boolean {
    const lag = theory.lagOf(suspect);
    return this.offset.admits(lag) || this.offset.fits(suspect.proto, lag);
  }

  private fits(theory: Theory, suspect: Suspect, maySearch: boolean): boolean {
    return this.fitsIsn(theory, suspect) || theory.fitsCookie(suspect, maySearch);
  }

  /** The simplest theories that fit. */
  private tryAll(suspect: Suspect, previous: Candidate | null): Theory[] {
    const { singles, pairs } = this.allTheories;
    const { candidate } = suspect;
    const fits = (theory: Theory): boolean => this.fits(theory, suspect, true);
    // A cookie that is only of another minute fits every theory that leaves cookies alone.
    let fitting = fits(this.noMistake) ? [] : singles.filter(fits);
    if (fitting.length === 0) fitting = [this.anyCounter].filter(fits);
    if (fitting.length > 0) return fitting;
    const isWorthSearching = (theory: Theory): boolean =>
      theory.needsSearch &&
      !!previous &&
      !!candidate &&
      theory.agreesOnCounter(previous, candidate);
    fitting = pairs.filter((theory) => this.fits(theory, suspect, isWorthSearching(theory)));
    const precise = fitting.filter(({ mistakes }) => !mistakes.includes(ANY_COUNTER));
    return precise.length > 0 ? precise : fitting;
  }

  private study(samples: Samples, suspect: Suspect): Theory[] {
    const { suspects, fitCounts } = samples;
    const fitting = this.tryAll(suspect, suspects.at(-1)?.candidate ?? null);
    suspects.push(suspect);
    for (const theory of fitting) fitCounts.set(theory, (fitCounts.get(theory) ?? 0) + 1);
    // Whatever its base, the counter may yet turn out to be stuck.
    const isAboutCounter = fitting[0]?.mistakes.every(({ about }) => about === 'counter');
    const sighting =
      isAboutCounter && this.fits(this.anyCounter, suspect, true) && this.anyCounter.sighting;
    if (sighting) this.noteCookie(sighting.candidate, sighting.counter);

    // Among many packets, or among the many pairs, one fit could be chance.
    const isEnough = ({ mistakes }: Theory, count: number): boolean =>
      count > 1 || (mistakes.length === 1 && this.suspects.length <= 2);
    const most = Math.max(...fitCounts.values());
    samples.best = [...fitCounts].flatMap(([theory, count]) =>
      count === most && isEnough(theory, count) ? [theory] : [],
    );
    return fitting;
  }

  private explanationOf(fitting: readonly Theory[], suspect: Suspect): Explanation | null {
    if (fitting.length === 0) return null;
    let { last } = this;
    if (
      fitting.length !== last?.fitting.length ||
      fitting.some((each, i) => each !== last?.fitting[i])
    )
      this.last = last = { fitting, reason: `would match with ${describeTheories(fitting)}` };
    const isCookie = suspect.candidate !== null && !this.fitsIsn(fitting[0], suspect);
    return { reason: last.reason, origin: isCookie ? 'cookie' : 'isn' };
  }

  /** Under the right theory, packets from another machine's clock agree on one offset. */
  private causesWithOffset(): string[] {
    const { suspects } = this;
    const agreeUnder = (theory: Theory): boolean => {
      const offset = new ClockOffset(this.grounds.toleranceNs, true);
      for (const suspect of suspects) {
        const lag = theory.lagOf(suspect);
        if (!Number.isNaN(lag)) offset.vote({ ...suspect, lag });
      }
      offset.settle();
      return offset.adoptedNs !== null;
    };
    if (suspects.length === 0) return [];
    if (agreeUnder(this.noMistake))
      return [
        'the check found a likely cause: the packets agree on another clock offset than the one in use',
      ];
    const { singles, pairs } = this.allTheories;
    let shifted = singles.filter(agreeUnder);
    if (shifted.length === 0) shifted = pairs.filter(agreeUnder);
    if (shifted.length === 0) return [];
    return [
      `the check found a likely cause: ${describeTheories(shifted)}; with that, the packets agree on one clock offset`,
    ];
  }
}
