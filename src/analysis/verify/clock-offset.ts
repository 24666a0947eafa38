// A capture made on another machine has another clock. This finds and follows the difference.
import { signedMod } from '../../core/integers.js';
import { sameTuple, type Proto, type Tuple } from '../../inet/address.js';
import { clockPeriod } from '../../net/secure-seq.js';

const VOTERS = 64;
/** Random lags, as a wrong secret gives, agree this often about once in a million captures. */
const QUORUM = 4;

interface Vote {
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
    const supporters = (agrees: (vote: Vote) => boolean): number =>
      this.votes
        .filter(agrees)
        .filter((vote, i, all) => all.findIndex(({ tuple }) => sameTuple(tuple, vote.tuple)) === i)
        .length;
    let best = Math.max(
      QUORUM - 1,
      supporters(({ proto, lag }) => this.fits(proto, lag)),
    );
    // DCCP's clock takes days to wrap, so it has the first word.
    for (const candidate of this.votes.toSorted(
      (a, b) => clockPeriod(b.proto) - clockPeriod(a.proto),
    )) {
      const period = clockPeriod(candidate.proto);
      const count = supporters(
        ({ proto, lag }) =>
          Math.abs(signedMod(lag - candidate.lag, Math.min(period, clockPeriod(proto)))) <=
          this.toleranceNs,
      );
      if (count <= best) continue;
      best = count;
      this.adoptedNs = this.currentNs = candidate.lag;
      this.knownModulo = period;
    }
  }

  /** What is left of a lag once the offset is taken out. */
  residual(proto: Proto, lag: number): number {
    return signedMod(lag - this.currentNs, Math.min(this.knownModulo, clockPeriod(proto)));
  }

  fits(proto: Proto, lag: number): boolean {
    return Math.abs(this.residual(proto, lag)) <= this.toleranceNs;
  }

  /** Two crystals drift apart: move a little towards each packet that fits. */
  follow(residual: number): void {
    if (this.adoptedNs !== null) this.currentNs += Math.round(residual / 4);
  }
}
