// What is said of a number that does not match: the number that would have, and the likely cause.
import { unlessMissing } from '../../core/errors.js';
import { spaceOf } from '../../inet/sequence.js';
import { alwaysSendsCookies } from '../../kernel/cookie-exchange.js';
import type { Kernel } from '../../kernel/kernel.js';
import { TICK_NS } from '../../net/secure-seq.js';
import { KindCode } from '../../wire/kinds.js';
import type { ClockOffset } from './clock-offset.js';
import type { Candidate } from './cookie-minutes.js';
import type { CookieReader } from './cookie-reader.js';
import type { Diagnosis, Explanation } from './diagnosis.js';
import { mismatch, type Judgement } from './judgement.js';
import type { PendingPackets } from './pending.js';

export class Mismatches {
  /** What the last SYN-ACK that matched was. A listener under a flood mostly stays so. */
  lastSynAck: 'isn' | 'cookie' | null = null;
  hasGoodNumber = false;
  private hasUnexplained = false;
  private mayHaveBeenCookies = false;

  constructor(
    private readonly kernel: Kernel,
    private readonly offset: ClockOffset,
    private readonly cookies: CookieReader,
    private readonly diagnosis: Diagnosis,
  ) {}

  /** Hash + clock at the time of the capture. */
  expectedIsn({ packets, evidence }: PendingPackets, row: number): number {
    const proto = packets.proto(row);
    const ticks = Math.floor(this.offset.residual(proto, evidence.lag[row]) / TICK_NS[proto]);
    return spaceOf(proto).add(packets.seq[row], ticks);
  }

  /** NaN unless the SYN's MSS and the counter are known. */
  expectedCookie(pending: PendingPackets, row: number, knownCounter?: number): number {
    const candidate = pending.knowsOffer(row) ? pending.candidate(row) : null;
    if (!candidate) return NaN;
    const { tuple, clientIsn, time } = candidate;
    const [counter, most = counter] =
      knownCounter === undefined ? this.cookies.countersAt(time) : [knownCounter];
    if (counter === undefined || most > counter) return NaN;
    const mss = pending.evidence.synMss[row];
    const make = (): number =>
      this.kernel.cookies(tuple).cookie_v4_init_sequence(tuple, clientIsn, counter, mss);
    return unlessMissing(make) ?? NaN;
  }

  /** `candidate` is null unless the packet may be a cookie. */
  judge(
    pending: PendingPackets,
    row: number,
    mayBeIsn: boolean,
    candidate: Candidate | null,
  ): Judgement {
    const { diagnosis } = this;
    const kind = pending.kind(row);
    this.hasUnexplained = true;
    this.mayHaveBeenCookies ||= kind === KindCode.SynAck && candidate !== null;
    let explanation: ReturnType<Diagnosis['explain']> =
      candidate && diagnosis.explainStuck(candidate);
    if (!explanation && diagnosis.hasTheoryFor(kind))
      explanation = diagnosis.explain(kind, pending.suspect(row, mayBeIsn, candidate));

    const [asIsn, asCookie] = [
      this.expectedIsn(pending, row),
      candidate ? this.expectedCookie(pending, row) : NaN,
    ];
    const isUsuallyCookie =
      (this.lastSynAck ?? (alwaysSendsCookies(this.kernel.config) && 'cookie')) === 'cookie';
    const plain = !candidate
      ? 'not hash + clock'
      : mayBeIsn
        ? 'neither hash + clock nor a cookie'
        : 'not a cookie';
    const judge = (found: Explanation | null): Judgement => {
      const isCookie =
        candidate !== null && (!mayBeIsn || (found ? found.origin === 'cookie' : isUsuallyCookie));
      return mismatch(found?.reason ?? plain, isCookie ? asCookie : asIsn);
    };
    if (typeof explanation !== 'function') return judge(explanation);
    const explainLater = explanation;
    return mismatch(plain, NaN, () => judge(explainLater()));
  }

  summary(): string[] {
    if (!this.hasUnexplained) return [];
    const causes = this.diagnosis.causes();
    if (causes.length > 0) return causes;
    if (!this.hasGoodNumber)
      return [
        "no usual mistake fits: the secrets may be wrong or from another boot, the packets another host's (see --addr), or the clocks apart (see --clock-offset and --tolerance)",
      ];
    const isUntested = this.mayHaveBeenCookies && this.lastSynAck === null;
    return [
      "no usual mistake fits, and other packets match: these may be another host's (see --addr), forged, rewritten on the way or captured late (see --tolerance)" +
        (isUntested
          ? '; no SYN-ACK matches, though, so if they are cookies check their key too'
          : ''),
    ];
  }
}
