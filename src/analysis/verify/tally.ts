// How many packets got each verdict, in words.
import { counted, grouped, keysOf, listed, plural } from '../../core/text.js';
import type { Verdict } from './fields.js';

const PHRASES: Record<Verdict, (count: number) => string> = {
  isn: (count) => `${grouped(count)} had the right ISN`,
  cookie: (count) => `${grouped(count)} had the right cookie`,
  'time-wait': (count) => `${grouped(count)} had the right ISN after TIME-WAIT`,
  retransmit: (count) => `${grouped(count)} repeated an earlier one`,
  simultaneous: (count) => `${grouped(count)} answered a simultaneous open`,
  accepted: (count) => `${grouped(count)} returned a cookie that Linux accepts`,
  refused: (count) => `${grouped(count)} returned a cookie that Linux refuses`,
  unchecked: (count) => `${counted(count)} left unchecked`,
  mismatch: (count) => `${grouped(count)} mismatched`,
};

/** It always ends with the mismatches, even if there are none. */
export function describeTally(count: (verdict: Verdict) => number): string {
  const verdicts = keysOf(PHRASES).filter((each) => count(each) > 0 || each === 'mismatch');
  const total = verdicts.reduce((sum, verdict) => sum + count(verdict), 0);
  const parts = verdicts.map((verdict) => PHRASES[verdict](count(verdict)));
  return `of ${plural(total, 'packet')}, ${listed(parts)}`;
}
