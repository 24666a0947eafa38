// A capture made on another machine has another clock. This finds and follows the difference.
import { signedMod } from '../../core/integers.js';
import { fingerprint, type Proto, type Tuple } from '../../inet/address.js';
import { clockPeriod } from '../../net/secure-seq.js';

const VOTERS = 64;
/** Random lags, as a wrong secret gives, agree this often about once in a million captures. */
const QUORUM = 4;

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

  /** Two crystals drift apart: move a little towards each packet that fits. */
  follow(residual: number): void {
    if (this.adoptedNs !== null) this.currentNs += Math.round(residual / 4);
  }
}
