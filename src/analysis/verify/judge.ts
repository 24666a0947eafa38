// Reaches the verdict on one packet. docs/model.md states the rule.
import { MissingError, missingFor, type Reporter } from '../../core/errors.js';
import { familyOf, type Family, type Proto, type Tuple } from '../../inet/address.js';
import { alwaysSendsCookies } from '../../kernel/cookie-exchange.js';
import type { Kernel } from '../../kernel/kernel.js';
import { KindCode } from '../../wire/kinds.js';
import { judgeAck } from './acks.js';
import type { ClockOffset } from './clock-offset.js';
import type { Candidate, Reading } from './cookie-minutes.js';
import { CookieReader } from './cookie-reader.js';
import { Diagnosis } from './diagnosis.js';
import { PLAIN, judgement, mismatch, type Judgement } from './judgement.js';
import { reportCookieTolerance, reportIsnTolerance } from './leniency.js';
import { Mismatches } from './mismatches.js';
import type { VerifierSettings } from './options.js';
import type { PendingPackets } from './pending.js';
import { Remarks } from './remarks.js';
import { judgeNearTakeover, pastTakeover, takesOver } from './takeovers.js';

const unchecked = (reason: string): Judgement => judgement('unchecked', reason);

export class Judge {
  readonly remarks: Remarks;
  readonly cookies: CookieReader;
  readonly diagnosis: Diagnosis;
  readonly mismatches: Mismatches;
  /** That of the last `isn`. */
  lagNs = NaN;
  /** What the host lacks for each protocol's ISNs and for each family's cookies, if anything. */
  private readonly lacks: Record<Proto | Family, string | null>;
  /** The verdict for want of each thing that the user has been warned of. */
  private readonly gaps = new Map<string, Judgement>();

  constructor(
    private readonly kernel: Kernel,
    private readonly offset: ClockOffset,
    private readonly settings: VerifierSettings,
    private readonly reporter: Reporter,
  ) {
    const secret = missingFor(() => kernel.secret('net_secret'));
    this.lacks = {
      tcp: secret,
      dccp: missingFor(() => kernel.requireProto('dccp')) ?? secret,
      4: missingFor(() => kernel.cookieKeys(4)),
      6: missingFor(() => kernel.cookieKeys(6)),
    };
    const { toleranceNs, clockOffsetNs, expect } = settings;
    if (secret === null) reportIsnTolerance(toleranceNs, reporter);
    if (this.lacks[4] === null || this.lacks[6] === null)
      reportCookieTolerance(toleranceNs, kernel.cookieTime.periodNs, reporter);
    // With no ISNs to show a clock offset, the cookies must.
    const hasNoIsns = expect === 'cookie' || secret !== null || alwaysSendsCookies(kernel.config);
    const cookies = new CookieReader(
      kernel,
      offset,
      toleranceNs,
      hasNoIsns && clockOffsetNs === 'auto',
    );
    this.cookies = cookies;
    this.remarks = new Remarks(kernel, settings, reporter);
    this.diagnosis = new Diagnosis(
      { kernel, toleranceNs, trustsClock: () => cookies.trustsClock, searches: new Map() },
      offset,
    );
    this.mismatches = new Mismatches(kernel, offset, cookies, this.diagnosis);
  }

  get canPredictIsns(): boolean {
    return this.lacks.tcp === null;
  }

  get hasOnlyCookieSecrets(): boolean {
    return !this.canPredictIsns && (this.lacks[4] === null || this.lacks[6] === null);
  }

  /** Shows the cookie reader a packet that is no ISN. */
  learnCounter(pending: PendingPackets, row: number): void {
    const { cookies } = this;
    const candidate = cookies.wantsToLearn && !pending.isRepeat(row) && pending.candidate(row);
    if (!candidate || this.cookiesLack(candidate.tuple)) return;
    if (cookies.trustsClock && this.remarks.cookieFollowsClock(pending, row))
      cookies.confirmClock();
    else cookies.learn(candidate);
  }

  /** Null for an ACK that answers no cookie. */
  verdictOn(pending: PendingPackets, row: number): Judgement | null {
    return pending.kind(row) === KindCode.Ack
      ? this.judgeAnswer(pending, row)
      : this.judgeHandshake(pending, row);
  }

  private cookiesLack({ src }: Tuple): string | null {
    return this.lacks[familyOf(src)];
  }

  private readCookie(candidate: Candidate): Reading | null {
    return this.cookiesLack(candidate.tuple) ? null : this.cookies.read(candidate);
  }

  private judgeHandshake(pending: PendingPackets, row: number): Judgement {
    const { packets, evidence } = pending;
    if (Number.isNaN(packets.seq[row]))
      return unchecked('the input has no raw sequence number (in a table: see --columns)');
    // Cookies come first. A repeated one is a new one, since the server remembers nothing; and a
    // cookie passes for an ISN 300 times as often as an ISN passes for a cookie.
    const candidate = pending.candidate(row);
    const reading = candidate && this.readCookie(candidate);
    if (reading) {
      this.diagnosis.noteCookie(candidate, reading.counter);
      return this.judgeMatch(pending, row, PLAIN.cookie, reading);
    }
    if (pending.isRepeat(row) && this.expectationFor(pending, row) !== 'cookie')
      return judgement('retransmit', `repeats frame ${evidence.repeatedFrame[row]}`);
    if (!Number.isNaN(evidence.ownSynFrame[row])) {
      const origin = `repeats its sender's SYN in frame ${evidence.ownSynFrame[row]}`;
      return this.judgeMatch(pending, row, judgement('simultaneous', origin), null);
    }
    if (evidence.oldFinFrame[row] > 0 && pastTakeover(pending, row) === 0)
      return this.judgeTakeover(pending, row);
    if (!pending.hasTime(row)) return unchecked('the input has no time');
    const lagNs = this.offset.residual(packets.proto(row), evidence.lag[row]);
    if (!this.offset.admits(lagNs)) return this.judgeUnexplained(pending, row, candidate);
    this.offset.follow(lagNs, evidence.seconds[row]);
    this.lagNs = lagNs;
    return this.judgeMatch(pending, row, PLAIN.isn, null);
  }

  private expectationFor(pending: PendingPackets, row: number): VerifierSettings['expect'] {
    return pending.kind(row) === KindCode.SynAck ? this.settings.expect : null;
  }

  private judgeTakeover(pending: PendingPackets, row: number): Judgement {
    const origin = `goes on from the FIN in frame ${pending.evidence.oldFinFrame[row]}`;
    if (takesOver(this.kernel, pending, row))
      return this.judgeMatch(pending, row, judgement('time-wait', origin), null);
    return mismatch(
      `${origin} as this kernel's listeners do not; would match with --behaviour time-wait-isn=continued`,
      this.mismatches.expectedIsn(pending, row),
    );
  }

  /** The number is one of the host's, but `--expect` or `--exact` may ask for more. */
  private judgeMatch(
    pending: PendingPackets,
    row: number,
    match: Judgement,
    cookie: Reading | null,
  ): Judgement {
    if (match === PLAIN.isn || match === PLAIN.cookie) this.mismatches.hasGoodNumber = true;
    const unexpected = pending.kind(row) === KindCode.SynAck && this.judgeKind(pending, row, match);
    if (unexpected) return unexpected;
    const remark = this.remarks.on(pending, row, cookie, this.cookies.trustsClock);
    if (remark === null) return match;
    if (!this.settings.isExact)
      return judgement(match.verdict, match.reason ? `${match.reason}; ${remark}` : remark);
    const expected = cookie ? this.mismatches.expectedCookie(pending, row, cookie.counter) : NaN;
    return mismatch(remark, Number.isNaN(expected) ? pending.packets.seq[row] : expected);
  }

  /** Null unless a SYN-ACK is of the other kind than `--expect` names. */
  private judgeKind(pending: PendingPackets, row: number, match: Judgement): Judgement | null {
    const { mismatches } = this;
    const { expect } = this.settings;
    mismatches.lastSynAck = match.verdict === 'cookie' ? 'cookie' : 'isn';
    if (expect === null || expect === mismatches.lastSynAck) return null;
    if (expect === 'isn')
      return mismatch('a cookie where an ISN is expected', mismatches.expectedIsn(pending, row));
    const reason = `${match.reason ?? 'hash + clock'} where a cookie is expected`;
    return mismatch(reason, mismatches.expectedCookie(pending, row));
  }

  /** It is a mismatch only if nothing that we lack could explain it. */
  private judgeUnexplained(
    pending: PendingPackets,
    row: number,
    candidate: Candidate | null,
  ): Judgement {
    const { packets } = pending;
    const expect = this.expectationFor(pending, row);
    const mayBeIsn = expect !== 'cookie';
    const cookiesAreOn = this.kernel.config.sysctl.tcp_syncookies !== 0;
    const mayBeCookie =
      pending.kind(row) === KindCode.SynAck && (expect ? !mayBeIsn : cookiesAreOn);
    const missing =
      (mayBeIsn ? this.lacks[packets.proto(row)] : null) ??
      (mayBeCookie ? this.cookiesLack(packets.tuple(row)) : null);
    if (missing) return this.uncheckedFor(missing);
    if (mayBeCookie && !candidate)
      return unchecked('not an ISN; to try it as a cookie needs its SYN');
    const possibleCookie = mayBeCookie ? candidate : null;
    const { trustsClock, search } = this.cookies;
    if (possibleCookie && !trustsClock && search.isUnconfirmed(possibleCookie))
      return unchecked(
        'may be a cookie; without a clock that needs a second connection to confirm it',
      );
    return (
      (mayBeIsn ? judgeNearTakeover(this.kernel, pending, row) : null) ??
      this.mismatches.judge(pending, row, mayBeIsn, possibleCookie)
    );
  }

  private judgeAnswer(pending: PendingPackets, row: number): Judgement | null {
    const [sent, time] = [pending.answered(row), pending.time(row)];
    if (!this.readCookie(sent)) return null;
    if (Number.isNaN(pending.packets.seq[row] + pending.packets.ack[row]))
      return unchecked('the input lacks the raw numbers of this ACK (tcpdump needs -S -vv)');
    try {
      return judgeAck(this.kernel, pending.packets, row, sent, this.cookies.countersAt(time));
    } catch (error) {
      if (error instanceof MissingError) return this.uncheckedFor(error.missing);
      throw error;
    }
  }

  private uncheckedFor(missing: string): Judgement {
    let found = this.gaps.get(missing);
    if (!found) {
      this.reporter.warn(`the host has no ${missing}, so the packets that need it are unchecked`);
      this.gaps.set(missing, (found = unchecked(`the host has no ${missing}`)));
    }
    return found;
  }
}
