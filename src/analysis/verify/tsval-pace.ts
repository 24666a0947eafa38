// Where the sender's clock is unknown, its TSvals must still keep pace with the capture's.
import { countsBetween, nsBetween, type Instant } from '../../inet/instant.js';
import { TCP_SPACE } from '../../inet/sequence.js';
import { SECOND } from '../../inet/time.js';
import { MAX_DRIFT } from './clock-offset.js';

interface ClockReading {
  readonly ticks: number;
  readonly time: Instant;
}

export class TsvalPace {
  private anchor: ClockReading | undefined;
  /** The last reading that did not fit. If the next agrees with it, the anchor was the odd one. */
  private rival: ClockReading | undefined;

  /** `grain` is how many ticks a reading may be rounded by. */
  constructor(
    private readonly perSecond: number,
    private readonly grain: number,
    private readonly toleranceNs: number,
  ) {}

  /** Takes a TSval less its offset. Gives how far that is from the earlier ones, or 0 if it fits. */
  errorOf(reading: ClockReading): number {
    const { rival } = this;
    const error = this.errorFrom((this.anchor ??= reading), reading);
    this.rival = error === 0 ? undefined : reading;
    if (error === 0 || !rival || this.errorFrom(rival, reading) !== 0) return error;
    this.anchor = rival;
    return 0;
  }

  private errorFrom(known: ClockReading, { ticks, time }: ClockReading): number {
    const error = TCP_SPACE.ahead(
      ticks,
      known.ticks + countsBetween(known.time, time, this.perSecond),
    );
    const slackNs = 2 * this.toleranceNs + MAX_DRIFT * Math.abs(nsBetween(known.time, time));
    return Math.abs(error) <= this.grain + (slackNs * this.perSecond) / SECOND ? 0 : error;
  }
}
