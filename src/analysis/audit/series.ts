// Some ISNs of one sender, with what several patterns ask about them worked out once.
import { fitClock, type ClockFit } from './clock-fit.js';
import { commonest, lastEquals, type Tally } from './statistics.js';

/** What is known of each of a sender's connections besides, by its number among them. */
export interface Connections {
  /** How far the ISN moved since its tuple was last used. NaN for a new tuple. */
  stepOnTuple(ordinal: number): number;
  /** Writes the two ports and the peer's address into the first three words, less 16 bits. */
  writeTuple(ordinal: number, words: Int32Array): void;
}

export class Series {
  readonly length: number;
  /** From each ISN to the next, the short way round. */
  readonly steps: number[] = [];
  private fit: ClockFit | undefined;
  private step: Tally | undefined;
  private equals: number[] | undefined;

  /** `isns` are the low 32 bits, signed, which spares V8 a float for each. */
  constructor(
    readonly isns: readonly number[],
    readonly seconds: readonly number[],
    readonly ordinals: readonly number[],
    readonly connections: Connections,
  ) {
    this.length = isns.length;
    for (let i = 1; i < isns.length; i++) this.steps.push((isns[i] - isns[i - 1]) | 0);
  }

  get clock(): ClockFit {
    return (this.fit ??= fitClock(this.steps, this.seconds));
  }

  get commonestStep(): Tally {
    return (this.step ??= commonest(this.steps));
  }

  /** An ISN that came before fits any rule that the first did, and so proves none. */
  isRepeat(index: number): boolean {
    return (this.equals ??= lastEquals(this.isns))[index] >= 0;
  }

  filter(keeps: (index: number) => boolean): Series {
    const kept = (values: readonly number[]): number[] => values.filter((_, i) => keeps(i));
    return new Series(kept(this.isns), kept(this.seconds), kept(this.ordinals), this.connections);
  }
}
