// Reaches the verdict on one packet. docs/model.md states the rule.
import { MissingError, missingFor, unlessMissing, type Reporter } from '../../core/errors.js';
import { familyOf, type Family, type Proto, type Tuple } from '../../inet/address.js';
import type { Kernel } from '../../kernel/kernel.js';
import { clockLag } from '../../net/secure-seq.js';
import { KindCode } from '../../wire/kinds.js';
import { judgeAck } from './acks.js';
import type { ClockOffset, Vote } from './clock-offset.js';
import {
  CounterSearch,
  readByClock,
  searchCounters,
  type Candidate,
  type Reading,
} from './cookie-minutes.js';
import type { Verdict } from './fields.js';
import { Diagnosis, type Theory } from './mistakes.js';
import type { PendingPackets } from './pending.js';
import { Remarks } from './remarks.js';

interface Judgement {
  readonly verdict: Verdict;
  readonly reason: string | null;
  readonly lagNs?: number;
}

const unchecked = (reason: string): Judgement => ({ verdict: 'unchecked', reason });

/** The lag that a packet's number implies under a theory. Null if that cannot be known. */
function voteOf({ kernel, bendTuple }: Theory, pending: PendingPackets, row: number): Vote | null {
  const { packets } = pending;
  const [proto, tuple, time] = [packets.proto(row), packets.tuple(row), pending.time(row)];
  const isn = unlessMissing(() => kernel.isn(proto, bendTuple?.(tuple) ?? tuple, time));
  return isn === null ? null : { proto, tuple, lag: clockLag(proto, packets.seq[row], isn, time) };
}

export class Judge {
  readonly remarks: Remarks;
  readonly search: CounterSearch;
  readonly diagnosis: Diagnosis;
  /** What the host lacks for each protocol's ISNs and for each family's cookies, if anything. */
  private readonly lacks: Record<Proto | Family, string | null>;
  /** The verdict for want of each thing that the user has been warned of. */
  private readonly gaps = new Map<string, Judgement>();

  constructor(
    private readonly kernel: Kernel,
    private readonly offset: ClockOffset,
    private readonly toleranceNs: number,
    private readonly reporter: Reporter,
  ) {
    this.remarks = new Remarks(kernel, toleranceNs);
    this.search = new CounterSearch(kernel);
    this.diagnosis = new Diagnosis(kernel, toleranceNs);
    const secret = missingFor(() => kernel.secret('net_secret'));
    this.lacks = {
      tcp: secret,
      dccp: missingFor(() => kernel.requireProto('dccp')) ?? secret,
      4: missingFor(() => kernel.cookieKeys(4)),
      6: missingFor(() => kernel.cookieKeys(6)),
    };
  }

  /** Shows the counter search a packet that is no ISN. */
  learnCounter(pending: PendingPackets, row: number): void {
    const candidate = this.trustsClock || pending.isRepeat(row) ? null : pending.candidate(row);
    if (candidate && !this.cookiesLack(candidate.tuple)) this.search.observe(candidate);
  }

  /** Null for an ACK that answers no cookie. */
  verdictOn(pending: PendingPackets, row: number): Judgement | null {
    return pending.kind(row) === KindCode.Ack
      ? this.judgeAnswer(pending, row)
      : this.judgeHandshake(pending, row);
  }

  /** An offset found from TCP is ambiguous by minutes, so the host's clock is of no use. */
  private get trustsClock(): boolean {
    return this.kernel.config.clock !== null && this.offset.adoptedNs === null;
  }

  private cookiesLack({ src }: Tuple): string | null {
    return this.lacks[familyOf(src)];
  }

  private readCookie(candidate: Candidate): Reading | null {
    if (this.cookiesLack(candidate.tuple)) return null;
    return this.trustsClock
      ? readByClock(this.kernel, candidate, this.toleranceNs)
      : this.search.read(candidate);
  }

  private judgeHandshake(pending: PendingPackets, row: number): Judgement {
    const { packets, evidence } = pending;
    if (Number.isNaN(packets.seq[row]))
      return unchecked('the input has no raw sequence number (in a table: see --columns)');
    // Cookies come first. A repeated one is a new one, since the server remembers nothing; and a
    // cookie passes for an ISN 300 times as often as an ISN passes for a cookie.
    const candidate = pending.candidate(row);
    const reading = candidate && this.readCookie(candidate);
    if (reading)
      return {
        verdict: 'cookie',
        reason: this.remarks.on(pending, row, reading, this.trustsClock),
      };
    if (pending.isRepeat(row))
      return { verdict: 'retransmit', reason: `repeats frame ${evidence.repeatedFrame[row]}` };
    if (!pending.hasTime(row)) return unchecked('the input has no time');
    const lagNs = this.offset.residual(packets.proto(row), evidence.lag[row]);
    if (!this.offset.admits(lagNs)) return this.judgeUnexplained(pending, row, candidate);
    this.offset.follow(lagNs);
    return { verdict: 'isn', reason: this.remarks.on(pending, row, null, this.trustsClock), lagNs };
  }

  /** It is a mismatch only if nothing that we lack could explain it. */
  private judgeUnexplained(
    pending: PendingPackets,
    row: number,
    candidate: Candidate | null,
  ): Judgement {
    const { packets } = pending;
    const mayBeCookie =
      pending.kind(row) === KindCode.SynAck && this.kernel.config.sysctl.tcp_syncookies !== 0;
    const missing =
      this.lacks[packets.proto(row)] ?? (mayBeCookie ? this.cookiesLack(packets.tuple(row)) : null);
    if (missing) return this.uncheckedFor(missing);
    if (mayBeCookie && !candidate)
      return unchecked('not an ISN; to try it as a cookie needs its SYN');
    if (candidate && this.search.isUnconfirmed(candidate))
      return unchecked(
        'may be a cookie; without a clock that needs a second connection to confirm it',
      );
    const voteUnder = (theory: Theory): Vote | null => voteOf(theory, pending, row);
    const mistake = this.diagnosis.explain(
      pending.kind(row),
      (theory) => this.fitsTheory(theory, voteUnder(theory), candidate),
      voteUnder,
    );
    const plain = mayBeCookie ? 'neither hash + clock nor a cookie' : 'not hash + clock';
    return { verdict: 'mismatch', reason: mistake ?? plain };
  }

  private fitsTheory(theory: Theory, vote: Vote | null, candidate: Candidate | null): boolean {
    if (vote && this.offset.fits(vote.proto, vote.lag)) return true;
    if (!candidate) return false;
    const bent = {
      ...candidate,
      tuple: theory.bendTuple?.(candidate.tuple) ?? candidate.tuple,
      clientIsn: theory.omitsClientIsn ? 0 : candidate.clientIsn,
    };
    if (this.trustsClock && !theory.ignoresClock)
      return readByClock(theory.kernel, bent, this.toleranceNs) !== null;
    return searchCounters(theory.kernel, bent).length > 0;
  }

  private judgeAnswer(pending: PendingPackets, row: number): Judgement | null {
    const [sent, time] = [pending.answered(row), pending.time(row)];
    if (!this.readCookie(sent)) return null;
    if (Number.isNaN(pending.packets.seq[row] + pending.packets.ack[row]))
      return unchecked('the input lacks the raw numbers of this ACK (tcpdump needs -S -vv)');
    const counters = this.trustsClock
      ? [this.kernel.cookieTime.tcp_cookie_time(time)]
      : this.search.bounds(time);
    try {
      return judgeAck(this.kernel, pending.packets, row, sent, counters);
    } catch (error) {
      if (error instanceof MissingError) return this.uncheckedFor(error.missing);
      throw error;
    }
  }

  private uncheckedFor(missing: string): Judgement {
    let judgement = this.gaps.get(missing);
    if (!judgement) {
      this.reporter.warn(`the host has no ${missing}, so the packets that need it are unchecked`);
      this.gaps.set(missing, (judgement = unchecked(`the host has no ${missing}`)));
    }
    return judgement;
  }
}
