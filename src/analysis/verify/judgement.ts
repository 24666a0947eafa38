import type { Verdict } from './fields.js';

export interface Judgement {
  readonly verdict: Verdict;
  readonly reason: string | null;
  /** NaN stands for null. */
  readonly expected: number;
  /** Gives a better reason, once the packets after this one have been looked at. */
  readonly reconsider: (() => Judgement) | null;
}

export function judgement(verdict: Verdict, reason: string | null): Judgement {
  return { verdict, reason, expected: NaN, reconsider: null };
}

/** Nearly every row has one of these. */
export const PLAIN = { isn: judgement('isn', null), cookie: judgement('cookie', null) };

export function mismatch(
  reason: string,
  expected: number,
  reconsider: Judgement['reconsider'] = null,
): Judgement {
  return { verdict: 'mismatch', reason, expected, reconsider };
}
