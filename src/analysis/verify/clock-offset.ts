// A capture made on another machine has another clock. This finds and follows the difference.
import { signedMod } from '../../core/integers.js';
import { fingerprint, type Proto, type Tuple } from '../../inet/address.js';
import { SECOND } from '../../inet/time.js';
import { clockPeriod } from '../../net/secure-seq.js';

const VOTERS = 64;
/** Random lags, as a wrong secret gives, agree this often about once in a million captures. */
const QUORUM = 4;

/** Two crystals drift apart by less than this share of the time. NTP steers by half as much. */
export const MAX_DRIFT = 1e-3;

export interface Vote {
  readonly proto: Proto;
  readonly tuple: Tuple;
  readonly lag: number;
}

export class ClockOffset {
  /** The offset that the packets implied, if one was adopted. TCP shows it only modulo 274.88 s. */
  adoptedNs: number | null = null;
  isSettled: boolean;
  private currentNs = 0;
  private followedSince: number | undefined;
  private knownModulo = Infinity;
  private readonly votes: Vote[] = [];

  constructor(
    private readonly toleranceNs: number,
    isAutomatic: boolean,
  ) {
    this.isSettled = !isAutomatic;
  }

  /** True once enough packets have voted. */
  vote(vote: Vote): boolean {
    return this.votes.push(vote) >= VOTERS;
  }

  settle(): void {
    this.isSettled = true;
    // More support wins, and then the tighter fit. A clock that is simply right wins any tie.
    let best = { count: Math.max(QUORUM - 1, this.supportFor(0, Infinity).count), error: 0 };
    // DCCP's clock takes days to wrap, so it has the first word.
    const hasDccp = this.votes.some(
      ({ proto, lag }) =>
        proto === 'dccp' && this.supportFor(lag, clockPeriod(proto)).count >= QUORUM,
    );
    for (const { proto, lag } of this.votes.filter((vote) => !hasDccp || vote.proto === 'dccp')) {
      const support = this.supportFor(lag, clockPeriod(proto));
      if (
        support.count < best.count ||
        (support.count === best.count && support.error >= best.error)
      )
        continue;
      best = support;
      this.adoptedNs = this.currentNs = lag;
      this.knownModulo = clockPeriod(proto);
    }
  }

  /** Whether the first packets agree with the clock as it is. */
  get isBorneOut(): boolean {
    return this.supportFor(0, Infinity).count >= QUORUM;
  }

  /** How many distinct tuples agree with an offset, and their summed distance from it. */
  private supportFor(offset: number, modulo: number): { count: number; error: number } {
    const distance = ({ proto, lag }: Vote): number =>
      Math.abs(signedMod(lag - offset, Math.min(modulo, clockPeriod(proto))));
    const agreeing = this.votes.filter((vote) => distance(vote) <= this.toleranceNs);
    return {
      count: new Set(agreeing.map(({ tuple }) => fingerprint(tuple))).size,
      error: agreeing.reduce((sum, vote) => sum + distance(vote), 0),
    };
  }

  /** What is left of a lag once the offset is taken out. */
  residual(proto: Proto, lag: number): number {
    return signedMod(lag - this.currentNs, Math.min(this.knownModulo, clockPeriod(proto)));
  }

  admits(residual: number): boolean {
    return Math.abs(residual) <= this.toleranceNs;
  }

  fits(proto: Proto, lag: number): boolean {
    return this.admits(this.residual(proto, lag));
  }

  /** Moves a little towards each packet that fits, but no faster than clocks drift apart. */
  follow(residual: number, seconds: number): void {
    if (this.adoptedNs === null) return;
    this.followedSince ??= seconds;
    const reach = this.toleranceNs + MAX_DRIFT * SECOND * Math.abs(seconds - this.followedSince);
    const moved = this.currentNs + Math.round(residual / 4);
    if (Math.abs(moved - this.adoptedNs) <= reach) this.currentNs = moved;
  }
}
