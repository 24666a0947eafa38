// Says when the settings let so much pass that a pass means little.
import type { Reporter } from '../../core/errors.js';
import { formatDuration } from '../../inet/time.js';
import { clockPeriod } from '../../net/secure-seq.js';
import type { VerifierSettings } from './options.js';

/** The odds against a random number passing for an ISN. The default tolerance gives 13,744. */
const ODDS = { worthANote: 100, worthAWarning: 10 };

/** An ISN is a hash plus a clock that wraps, so any number is the right one at some time. */
export function reportIsnTolerance(toleranceNs: number, reporter: Reporter): void {
  const odds = clockPeriod('tcp') / (2 * toleranceNs);
  const tolerance = `a tolerance of ${formatDuration(toleranceNs)}`;
  const advice = 'if the clocks are far apart, give a clock offset instead';
  if (odds <= 1) {
    const protocols = clockPeriod('dccp') <= 2 * toleranceNs ? 'TCP or DCCP' : 'TCP';
    reporter.warn(
      `${tolerance} lets any number pass for a ${protocols} ISN, so a pass proves nothing; ${advice}`,
    );
  } else if (odds < ODDS.worthANote) {
    const chance = `${tolerance} lets ${Math.floor(100 / odds)}% of all numbers pass for a TCP ISN`;
    if (odds < ODDS.worthAWarning) reporter.warn(`${chance}, so a pass means little; ${advice}`);
    else reporter.note(`${chance}; ${advice}`);
  }
}

/** `periodNs` is how long the cookies' counter stays the same. */
export function reportCookieTolerance(
  toleranceNs: number,
  periodNs: number,
  reporter: Reporter,
): void {
  if (toleranceNs < periodNs) return;
  reporter.warn(
    `a tolerance of ${formatDuration(toleranceNs)} lets a cookie of the wrong minute pass, and a TSval that is as far off`,
  );
}

/** A check that found nothing to judge has not failed, but the user must not take it for passed. */
export function reportIdleChecks(
  { expect, judgesAcks }: VerifierSettings,
  judged: { readonly synAcks: number; readonly acks: number },
  reporter: Reporter,
): void {
  if (expect && judged.synAcks === 0)
    reporter.warn(`no SYN-ACK was judged, so --expect ${expect} checked nothing`);
  // An input with no cookies is sound, and must still pass --strict.
  if (judgesAcks && judged.acks === 0)
    reporter.note('no ACK answered a cookie that matched, so --acks checked nothing');
}
