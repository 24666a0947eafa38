// Some ISNs of one sender, with what several patterns ask about them worked out once.
import { fitClock, type ClockFit } from './clock-fit.js';
import { commonest, type Tally } from './statistics.js';

export class Series {
  readonly length: number;
  /** From each ISN to the next, the short way round. */
  readonly steps: number[] = [];
  private fit: ClockFit | undefined;
  private step: Tally | undefined;

  /** `isns` are the low 32 bits, signed, which spares V8 a float for each. */
  constructor(
    readonly isns: readonly number[],
    readonly seconds: readonly number[],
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

  filter(keeps: (index: number) => boolean): Series {
    const kept = (values: readonly number[]): number[] => values.filter((_, i) => keeps(i));
    return new Series(kept(this.isns), kept(this.seconds));
  }
}
