// The model, changed so that it makes one mistake or two.
import { unlessMissing } from '../../core/errors.js';
import { low32, swap32 } from '../../core/integers.js';
import type { Proto, Tuple } from '../../inet/address.js';
import { shifted, timeNsOf, type Instant } from '../../inet/instant.js';
import { TCP_SPACE, spaceOf } from '../../inet/sequence.js';
import { describeNearest } from '../../kernel/alternatives.js';
import { cookieMss } from '../../kernel/cookie-exchange.js';
import { Kernel } from '../../kernel/kernel.js';
import { clockLag, sequenceClock } from '../../net/secure-seq.js';
import { fastEngine } from '../../net/wasm-engine.js';
import {
  linuxCounters,
  lowCounterOf,
  otherCounters,
  readAt,
  readByClock,
  readNear,
  searchCounters,
  type Candidate,
  type CounterRange,
  type Reading,
  type Sighting,
} from './cookie-minutes.js';
import type { Mistake } from './mistakes.js';

/** A packet whose number does not match. */
export interface Suspect {
  readonly proto: Proto;
  readonly tuple: Tuple;
  readonly seq: number;
  readonly time: Instant;
  readonly mayBeIsn: boolean;
  /** Null unless it may be a cookie. */
  readonly candidate: Candidate | null;
  /** NaN if its SYN was not seen. */
  readonly synMss: number;
}

/** What the theories have in common. */
export interface Grounds {
  readonly kernel: Kernel;
  readonly toleranceNs: number;
  readonly trustsClock: () => boolean;
  /** The counters that each search has found. */
  readonly searches: Map<string, number[]>;
}

export class Theory {
  /** The last cookie that a search found under this theory. */
  sighting: Sighting | null = null;
  private readonly effect: Omit<Mistake, 'name' | 'about'>;
  private changedKernel: Kernel | undefined;

  constructor(
    private readonly grounds: Grounds,
    readonly mistakes: readonly Mistake[],
  ) {
    this.effect = Object.assign({}, ...mistakes) as Mistake;
  }

  /** The lag that a number implies, as an ISN. NaN if that cannot be known. */
  lagOf({ proto, tuple, seq, time, mayBeIsn }: Suspect): number {
    const { swapsResult, swapsHash, tickNs } = this.effect;
    if (!mayBeIsn || (proto !== 'tcp' && (swapsResult || swapsHash || tickNs))) return NaN;
    const plain = unlessMissing(() => this.kernel.isnHash(proto, this.bend(tuple))) ?? NaN;
    if (Number.isNaN(plain)) return NaN;
    const [hash, number] = [swapsHash ? swap32(plain) : plain, swapsResult ? swap32(seq) : seq];
    if (tickNs) return tickNs * TCP_SPACE.ahead(hash + ticksAt(time, tickNs), number);
    return clockLag(proto, number, spaceOf(proto).add(hash, sequenceClock(proto, time)), time);
  }

  /** `maySearch` allows a search for the counter, which costs thousands of hashes. */
  fitsCookie({ candidate, synMss }: Suspect, maySearch: boolean): boolean {
    if (!candidate) return false;
    const bent = this.bendCandidate(candidate);
    const reading = unlessMissing(() => this.read(bent, maySearch));
    if (!reading) return false;
    if (this.effect.allowsAnyMss || Number.isNaN(synMss)) return true;
    return reading.mss === cookieMss(this.kernel.profile, bent.tuple, synMss);
  }

  /** A cheap test of whether a search is worth making: the top bytes hold the counter's low one. */
  agreesOnCounter(first: Candidate, second: Candidate): boolean {
    const [from, to] = [first, second].map(
      (each) => unlessMissing(() => lowCounterOf(this.kernel, this.bendCandidate(each))) ?? NaN,
    );
    const minutes = Math.round((second.time.seconds - first.time.seconds) / 60);
    return !Number.isNaN(to - from) && ((to - from - minutes + 1) & 0xff) <= 2;
  }

  get needsSearch(): boolean {
    const { counter } = this.effect;
    return counter === 'any' || (counter === undefined && !this.grounds.trustsClock());
  }

  private get kernel(): Kernel {
    const { kernel } = this.grounds;
    if (!this.effect.changeHost) return kernel;
    // Other rules bring their own secrets, so they come before a mistake about those.
    const inTurn = this.mistakes.toReversed();
    return (this.changedKernel ??= new Kernel(
      inTurn.reduce((config, { changeHost }) => changeHost?.(config) ?? config, kernel.config),
      fastEngine,
    ));
  }

  private bend(tuple: Tuple): Tuple {
    return this.mistakes.reduce((bent, { bendTuple }) => bendTuple?.(bent) ?? bent, tuple);
  }

  private bendCandidate({ tuple, cookie, clientIsn, time }: Candidate): Candidate {
    const { swapsResult, bendClientIsn } = this.effect;
    return {
      tuple: this.bend(tuple),
      cookie: swapsResult ? swap32(cookie) : cookie,
      clientIsn: bendClientIsn?.(clientIsn) ?? clientIsn,
      time,
    };
  }

  private read(candidate: Candidate, maySearch: boolean): Reading | null {
    const { kernel, effect, sighting } = this;
    const { toleranceNs } = this.grounds;
    const { counter } = effect;
    if (typeof counter === 'function') {
      const at = (ns: number): Reading | null =>
        readAt(kernel, candidate, counter(kernel, shifted(candidate.time, ns)));
      return at(toleranceNs) ?? at(-toleranceNs);
    }
    if (!this.needsSearch) return readByClock(kernel, candidate, toleranceNs);
    const near = sighting && readNear(kernel, sighting, candidate);
    if (near || !maySearch) return near;
    const { time } = candidate;
    const ranges = [linuxCounters(kernel, time), ...(counter === 'any' ? otherCounters(time) : [])];
    const [found] = ranges.flatMap((range) => this.search(candidate, range));
    if (found === undefined) return null;
    this.sighting = { candidate, counter: found };
    return readAt(kernel, candidate, found);
  }

  /** Many mistakes leave a cookie's two hashes alone, and so would repeat another's search. */
  private search(candidate: Candidate, range: CounterRange): number[] {
    const { kernel, grounds } = this;
    const { tuple, clientIsn, cookie } = candidate;
    const cookies = kernel.cookies(tuple);
    const hashes = [cookies.unmask(tuple, clientIsn, cookie), cookies.seal(tuple, 0)];
    const key = [...hashes, kernel.profile.rules.cookieMssTable, ...range].join();
    const found = grounds.searches.get(key) ?? searchCounters(kernel, candidate, range);
    grounds.searches.set(key, found);
    return found;
  }
}

/** The low 32 bits of a clock that has counted since 1970. */
function ticksAt(time: Instant, tickNs: number): number {
  return low32(timeNsOf(time) / BigInt(tickNs));
}

function describeMistakes(alike: readonly Mistake[]): string {
  const details =
    [...new Set(alike.flatMap(({ detail }) => detail ?? []))].join(' or ') ||
    describeNearest(alike.flatMap(({ alternative }) => alternative ?? []));
  return details ? `${alike[0].name} (${details})` : alike[0].name;
}

/** Theories that differ only in their details are named together. */
export function describeTheories(theories: readonly Theory[]): string {
  const namesOf = ({ mistakes }: Theory): string => mistakes.map(({ name }) => name).join();
  return [...new Set(theories.map(namesOf))]
    .map((names) => {
      const alike = theories.filter((theory) => namesOf(theory) === names);
      return alike[0].mistakes
        .map((_, i) => describeMistakes(alike.map(({ mistakes }) => mistakes[i])))
        .join(' together with ');
    })
    .join(' or ');
}
