import type { Series } from '../series.js';

/** Guesses the ISN at an index, from its time, its tuple and the ISNs before it. */
export type Predictor = (series: Series, index: number) => number;

/** A weak generator that audit can recognise. */
export interface Pattern {
  readonly name: string;
  /** The evidence, or null if the series does not show this pattern. */
  detect(series: Series): string | null;
  /** Learns from the start of `all`. Gives null if that is too short. */
  readonly learn?: (series: Series, all: Series) => Predictor | null;
}
