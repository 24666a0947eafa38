// Judges each captured packet against a host's secrets. docs/model.md states the rule.
//
// Rows are held back while a clock offset or a cookie counter is still being worked out from the
// packets after them, so verdicts come out in order and early packets gain from late evidence.
import { MissingError, unlessMissing, type Reporter } from '../../core/errors.js';
import { grouped } from '../../core/text.js';
import type { Prefix, Tuple } from '../../inet/address.js';
import { formatDuration } from '../../inet/time.js';
import type { HostConfig } from '../../kernel/host-config.js';
import { Kernel } from '../../kernel/kernel.js';
import { clockLag } from '../../net/secure-seq.js';
import { fastEngine } from '../../net/wasm-engine.js';
import { protoOf, type Packet } from '../../wire/packet.js';
import { PACKET_FIELDS, packetRow, type PacketRow } from '../../wire/rows.js';
import { judgeAck } from './acks.js';
import { CaseBuilder, type Case } from './cases.js';
import { ClockOffset, type Vote } from './clock-offset.js';
import {
  CounterSearch,
  readByClock,
  searchCounters,
  type Candidate,
  type Reading,
} from './cookie-minutes.js';
import { Diagnosis, type Theory } from './mistakes.js';
import { mssRemark, tsvalRemark } from './remarks.js';

type Verdict = 'isn' | 'cookie' | 'retransmit' | 'mismatch' | 'unchecked' | 'accepted' | 'refused';
export type VerifyRow = PacketRow & {
  verdict: Verdict;
  reason: string | null;
  lag_ns: number | null;
};
export const VERIFY_FIELDS = [...PACKET_FIELDS, 'verdict', 'reason', 'lag_ns'] as const;

export interface VerifierSettings {
  /** Judge only these senders; all, if there are none. */
  readonly senders: readonly Prefix[];
  readonly toleranceNs: number;
  /** The capture's clock less the sender's. */
  readonly clockOffsetNs: bigint | 'auto';
}

interface Judgement {
  readonly verdict: Verdict;
  readonly reason: string | null;
  readonly lagNs?: number;
}

type Held = Case & { readonly lag: number | null };

const MAX_HELD = 8192;

export class Verifier {
  readonly counts: Record<Verdict, number> = {
    isn: 0,
    cookie: 0,
    retransmit: 0,
    mismatch: 0,
    unchecked: 0,
    accepted: 0,
    refused: 0,
  };
  /** Packets with a good sequence number and something else amiss. */
  private remarks = 0;
  private readonly kernel: Kernel;
  private readonly cases: CaseBuilder;
  private readonly offset: ClockOffset;
  private readonly search: CounterSearch;
  private readonly diagnosis: Diagnosis;
  private readonly held: Held[] = [];

  constructor(
    config: HostConfig,
    private readonly settings: VerifierSettings,
    private readonly reporter: Reporter,
  ) {
    const { senders, toleranceNs, clockOffsetNs } = settings;
    this.kernel = new Kernel(config, fastEngine);
    this.cases = new CaseBuilder(senders, clockOffsetNs === 'auto' ? 0n : clockOffsetNs);
    this.offset = new ClockOffset(toleranceNs, clockOffsetNs === 'auto');
    this.search = new CounterSearch(this.kernel);
    this.diagnosis = new Diagnosis(this.kernel, toleranceNs);
  }

  /** Gives the rows that are ready, which may be of earlier packets. */
  push(packet: Packet): VerifyRow[] {
    if (packet.kind === 'ack') {
      const answer = this.cases.isJudged(packet.tuple.dst) ? this.cases.ack(packet) : null;
      if (answer) this.held.push({ ...answer, lag: null });
    } else if (this.cases.isJudged(packet.tuple.src)) this.admit(packet);
    else if (packet.kind === 'syn') this.cases.handshake(packet, false);

    const isUndecided = !this.offset.isSettled || this.search.awaitsWitness;
    return isUndecided && this.held.length < MAX_HELD ? [] : this.flush();
  }

  flush(): VerifyRow[] {
    this.settleOffset();
    const rows: VerifyRow[] = [];
    for (const held of this.held.splice(0)) {
      const judgement = this.judgeIfPossible(held);
      if (!judgement) continue;
      const { verdict, reason, lagNs = null } = judgement;
      this.counts[verdict]++;
      rows.push(Object.assign(packetRow(held.packet), { verdict, reason, lag_ns: lagNs }));
    }
    return rows;
  }

  get passed(): boolean {
    return this.counts.mismatch === 0 && this.counts.isn + this.counts.cookie > 0;
  }

  /** What to tell the user at the end, a line each. */
  summary(): string[] {
    const { counts, remarks } = this;
    const { adoptedNs } = this.offset;
    const tally = Object.entries(counts).filter(
      ([verdict, count]) => count > 0 || verdict === 'mismatch',
    );
    return [
      adoptedNs !== null &&
        `adopted a clock offset of ${formatDuration(adoptedNs)} between the capture and the sender (TCP shows it only modulo 274.88s)`,
      tally.map(([verdict, count]) => `${grouped(count)} ${verdict}`).join(', '),
      remarks > 0 && `${grouped(remarks)} with a good sequence number have a remark in "reason"`,
      this.diagnosis.summary(),
      counts.mismatch > 0 &&
        this.cases.flows.crowdedOut > 0 &&
        'too many flows at once to remember them all: some mismatches may be retransmissions',
      counts.mismatch === 0 && !this.passed && 'nothing could be checked',
    ].filter((line) => typeof line === 'string');
  }

  /** An offset found from TCP is ambiguous by minutes, so the host's clock is of no use. */
  private get trustsClock(): boolean {
    return this.kernel.config.clock !== null && this.offset.adoptedNs === null;
  }

  private admit(packet: Packet): void {
    const { offset } = this;
    const vote = this.voteOf(this.kernel, packet);
    const fits = vote !== null && offset.fits(vote.proto, vote.lag);
    const held = Object.assign(this.cases.handshake(packet, fits), { lag: vote?.lag ?? null });
    this.held.push(held);
    if (offset.isSettled && !fits) this.learnCounter(held);
    if (!offset.isSettled && vote && held.repeats === null && offset.vote(vote))
      this.settleOffset();
  }

  private settleOffset(): void {
    if (this.offset.isSettled) return;
    this.offset.settle();
    for (const held of this.held) {
      if (held.lag === null || !this.offset.fits('tcp', held.lag)) this.learnCounter(held);
    }
  }

  private learnCounter({ packet, candidate, repeats }: Held): void {
    if (this.trustsClock || packet.kind !== 'syn-ack' || !candidate || repeats !== null) return;
    unlessMissing(() => this.search.observe(candidate));
  }

  /** The lag that a packet's number implies, if it is an ISN. Null if that cannot be known. */
  private voteOf(kernel: Kernel, packet: Packet, bendTuple?: Theory['bendTuple']): Vote | null {
    const [{ seq, tuple }, proto, timeNs] = [
      packet,
      protoOf(packet.kind),
      this.cases.senderTime(packet),
    ];
    const hash = unlessMissing(() => kernel.isnHash(proto, bendTuple?.(tuple) ?? tuple));
    return seq === null || timeNs === null || hash === null
      ? null
      : { proto, tuple, lag: clockLag(proto, seq, hash, timeNs) };
  }

  private readCookie(candidate: Candidate): Reading | null {
    return this.trustsClock
      ? readByClock(this.kernel, candidate, this.settings.toleranceNs)
      : this.search.read(candidate);
  }

  private judgeIfPossible(held: Held): Judgement | null {
    try {
      return held.packet.kind === 'ack' ? this.judgeAnswer(held) : this.judge(held);
    } catch (error) {
      if (!(error instanceof MissingError)) throw error;
      this.reporter.warn(`${error.message}, so the packets that need it are unchecked`);
      return { verdict: 'unchecked', reason: error.message };
    }
  }

  private judge(held: Held): Judgement {
    const { packet, timeNs, candidate, repeats, lag } = held;
    const proto = protoOf(packet.kind);
    if (packet.seq === null)
      return {
        verdict: 'unchecked',
        reason: 'the input has no raw sequence number (in a table: see --columns)',
      };
    // Cookies come first. A repeated one is a new one, since the server remembers nothing; and a
    // cookie passes for an ISN 300 times as often as an ISN passes for a cookie.
    const reading = candidate && unlessMissing(() => this.readCookie(candidate));
    if (reading) return { verdict: 'cookie', reason: this.remark(held, reading) };
    if (repeats === null && timeNs !== null && lag !== null && this.offset.fits(proto, lag)) {
      const lagNs = this.offset.residual(proto, lag);
      this.offset.follow(lagNs);
      return { verdict: 'isn', reason: this.remark(held, null), lagNs };
    }
    if (repeats !== null) return { verdict: 'retransmit', reason: `repeats frame ${repeats}` };
    if (timeNs === null) return { verdict: 'unchecked', reason: 'the input has no time' };
    return this.judgeUnexplained(held);
  }

  /** It is a mismatch only if nothing that we lack could explain it. */
  private judgeUnexplained(held: Held): Judgement {
    const { packet, candidate } = held;
    const mayBeCookie = packet.kind === 'syn-ack' && this.kernel.config.sysctl.tcp_syncookies !== 0;
    this.kernel.secret('net_secret');
    if (mayBeCookie) this.kernel.cookies(packet.tuple);
    if (mayBeCookie && !candidate)
      return { verdict: 'unchecked', reason: 'not an ISN; to try it as a cookie needs its SYN' };
    if (candidate && this.search.isUnconfirmed(candidate)) {
      return {
        verdict: 'unchecked',
        reason: 'may be a cookie; without a clock that needs a second connection to confirm it',
      };
    }
    const mistake = this.diagnosis.explain(
      packet.kind,
      (theory) => this.fitsTheory(held, theory),
      ({ kernel, bendTuple }) => this.voteOf(kernel, packet, bendTuple),
    );
    const plain = mayBeCookie ? 'neither hash + clock nor a cookie' : 'not hash + clock';
    return { verdict: 'mismatch', reason: mistake ? `would match with ${mistake}` : plain };
  }

  private fitsTheory({ packet, candidate }: Held, theory: Theory): boolean {
    const { kernel, bendTuple = (tuple): Tuple => tuple } = theory;
    const vote = this.voteOf(kernel, packet, bendTuple);
    if (vote && this.offset.fits(vote.proto, vote.lag)) return true;
    if (!candidate) return false;
    const bent = {
      ...candidate,
      tuple: bendTuple(candidate.tuple),
      clientIsn: theory.omitsClientIsn ? 0 : candidate.clientIsn,
    };
    if (this.trustsClock && !theory.ignoresClock)
      return readByClock(kernel, bent, this.settings.toleranceNs) !== null;
    return searchCounters(kernel, bent).length > 0;
  }

  private remark({ packet, timeNs, offer }: Held, cookie: Reading | null): string | null {
    const checksTsval = this.trustsClock && timeNs !== null;
    const remarks = [
      cookie && mssRemark(packet, cookie.mss, offer),
      checksTsval &&
        tsvalRemark(
          this.kernel,
          packet,
          timeNs,
          this.settings.toleranceNs,
          cookie ? offer : undefined,
        ),
    ].filter(Boolean);
    if (remarks.length === 0) return null;
    this.remarks++;
    return remarks.join('; ');
  }

  private judgeAnswer({ packet, candidate, timeNs }: Held): Judgement | null {
    if (!candidate || timeNs === null || !unlessMissing(() => this.readCookie(candidate)))
      return null;
    if (packet.seq === null || packet.ack === null)
      return {
        verdict: 'unchecked',
        reason: 'the input lacks the raw numbers of this ACK (tcpdump needs -S -vv)',
      };
    const now = this.trustsClock ? this.kernel.clock.cookieCounter(timeNs) : null;
    return judgeAck(
      this.kernel,
      packet,
      candidate,
      now === null ? this.search.bounds(timeNs) : [now, now],
    );
  }
}
