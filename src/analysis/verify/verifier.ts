// Takes a capture's packets in order, and gives their verdicts in order.
//
// Rows are held back while a clock offset or a cookie counter is still being worked out from the
// packets after them, so that early packets gain from late evidence.
import type { Reporter } from '../../core/errors.js';
import { range } from '../../core/integers.js';
import { plural } from '../../core/text.js';
import { formatDuration } from '../../inet/time.js';
import type { Output } from '../../kernel/doubts.js';
import type { HostConfig } from '../../kernel/host-config.js';
import { Kernel } from '../../kernel/kernel.js';
import { fastEngine } from '../../net/wasm-engine.js';
import { PacketBatch } from '../../wire/batch.js';
import { KindCode } from '../../wire/kinds.js';
import type { ReadOptions } from '../../wire/reader.js';
import { ClockOffset } from './clock-offset.js';
import { EvidenceGatherer } from './evidence.js';
import { VERDICTS, type Verdict, type Verified } from './fields.js';
import { Judge } from './judge.js';
import type { Judgement } from './judgement.js';
import { reportIdleChecks } from './leniency.js';
import type { VerifierSettings } from './options.js';
import { PendingPackets } from './pending.js';
import { describeTally } from './tally.js';

/** What the verdicts and remarks rest on. */
export function verifiedOutputs(judgesAcks = false): Output[] {
  return ['isn', 'tsval', 'cookie', 'cookie_tsval', ...(judgesAcks ? ['cookie_ack' as const] : [])];
}

const MAX_WAITING = 8192;

/** Packets that are being judged in turn, and the verdicts so far. */
class Progress {
  /** How many of `rows` have been judged. */
  judged = 0;
  /** Those of them that got a verdict. */
  readonly shown: number[];
  shownCount = 0;
  readonly verdict: Float64Array;
  readonly reason: (string | null)[];
  readonly lagNs: Float64Array;
  readonly expected: Float64Array;
  /** Places whose reason waits for the rows after them. */
  readonly unexplained: [at: number, () => Judgement][] = [];

  constructor(
    readonly pending: PendingPackets,
    readonly rows: readonly number[],
  ) {
    this.shown = new Array<number>(rows.length);
    this.verdict = pending.packets.newColumn();
    this.reason = new Array<string | null>(rows.length).fill(null);
    this.lagNs = pending.packets.newColumn();
    this.expected = pending.packets.newColumn();
  }

  describe(at: number, { reason, expected }: Judgement): void {
    this.reason[at] = reason;
    this.expected[at] = expected;
  }
}

export class Verifier {
  private readonly counts = VERDICTS.map(() => 0);
  private readonly gatherer: EvidenceGatherer;
  private readonly offset: ClockOffset;
  private readonly judge: Judge;
  /** What earlier batches left unjudged. */
  private waiting: PendingPackets | null = null;
  private readonly output = new PacketBatch();
  private readonly judged = { synAcks: 0, acks: 0 };
  private uncheckedSynAcks = 0;

  constructor(
    config: HostConfig,
    private readonly settings: VerifierSettings,
    private readonly reporter: Reporter,
  ) {
    const kernel = new Kernel(config, fastEngine);
    this.gatherer = new EvidenceGatherer(kernel, settings);
    this.offset = new ClockOffset(settings.toleranceNs, settings.clockOffsetNs === 'auto');
    this.judge = new Judge(kernel, this.offset, settings, reporter);
  }

  /** What the input must be read for. */
  get segments(): ReadOptions['segments'] {
    return this.settings.judgesAcks ? 'all' : 'handshakes and FINs';
  }

  /** Gives the rows that are ready, which may be of earlier batches. They last until the next call. */
  push(packets: PacketBatch): Verified {
    const [arrived, rows] = this.gatherer.gather(packets);
    const waitingRows = range(this.waiting?.packets.length ?? 0);
    const progress = this.waiting
      ? new Progress(
          PendingPackets.join([this.waiting, waitingRows], [arrived, rows]),
          range(waitingRows.length + rows.length),
        )
      : new Progress(arrived, rows);
    this.takeInTurn(progress, waitingRows.length);
    return this.finish(progress);
  }

  /** The input is over: gives the rest. */
  flush(): Verified {
    const [pending] = this.waiting ? [this.waiting] : this.gatherer.gather(new PacketBatch());
    const progress = new Progress(pending, range(pending.packets.length));
    this.judgeUpTo(progress, progress.rows.length);
    if (this.passed) reportIdleChecks(this.settings, this.judged, this.reporter);
    return this.finish(progress);
  }

  count(verdict: Verdict): number {
    return this.counts[VERDICTS.indexOf(verdict)];
  }

  get passed(): boolean {
    return this.count('mismatch') === 0 && this.matches > 0 && !this.leavesExpectationOpen;
  }

  /** What to tell the user at the end, a line each. */
  summary(): string[] {
    const { remarks, cookies, mismatches } = this.judge;
    const { adoptedNs } = this.offset;
    const hasMismatch = this.count('mismatch') > 0;
    const { expect } = this.settings;
    return [
      adoptedNs !== null &&
        `the check adopted a clock offset of ${formatDuration(adoptedNs)} between the capture and the sender (TCP shows it only modulo 274.88s)`,
      cookies.summary(),
      describeTally((verdict) => this.count(verdict)),
      ...remarks.summary(),
      ...mismatches.summary(),
      hasMismatch &&
        this.gatherer.tracker.table.crowdedOut > 0 &&
        'there were too many flows at once to remember them all, so some mismatches may be retransmissions',
      this.leavesExpectationOpen &&
        `${plural(this.uncheckedSynAcks, 'SYN-ACK')} could not be checked, which --expect does not allow`,
      !expect &&
        this.uncheckedSynAcks > 0 &&
        this.judge.hasOnlyCookieSecrets &&
        'if every SYN-ACK should be a cookie, --expect cookie makes the others a mismatch',
      !hasMismatch && this.matches === 0 && 'nothing could be checked',
    ].filter((line) => typeof line === 'string');
  }

  get matches(): number {
    return this.count('isn') + this.count('cookie') + this.count('time-wait');
  }

  private get leavesExpectationOpen(): boolean {
    return this.settings.expect !== null && this.uncheckedSynAcks > 0;
  }

  private takeInTurn(progress: Progress, first: number): void {
    const { offset, judge } = this;
    for (let i = first; i < progress.rows.length; i++) {
      if (this.learnFrom(progress.pending, progress.rows[i])) this.settleOffset(progress, i + 1);
      const isUndecided = !offset.isSettled || judge.cookies.awaitsEvidence;
      if (!isUndecided || i + 1 - progress.judged >= MAX_WAITING) this.judgeUpTo(progress, i + 1);
    }
  }

  /** Takes what a packet says of the clock or the cookie counter. True once the offset is due. */
  private learnFrom(pending: PendingPackets, row: number): boolean {
    const { offset } = this;
    if (pending.kind(row) === KindCode.Ack) return false;
    const proto = pending.packets.proto(row);
    const lag = pending.evidence.lag[row];
    // The host's own ISNs are the last to be forgotten, since their retransmissions must pass.
    if (offset.fits(proto, lag)) this.gatherer.tracker.pin(pending.evidence.sender[row]);
    else if (offset.isSettled) this.judge.learnCounter(pending, row);
    if (offset.isSettled || pending.isRepeat(row)) return false;
    if (Number.isNaN(lag)) return !this.judge.canPredictIsns;
    const voter = pending.suspect(row, true, null);
    return !this.judge.diagnosis.followsAnotherClock(voter) && offset.vote({ ...voter, lag });
  }

  private settleOffset({ pending, rows, judged }: Progress, end: number): void {
    this.offset.settle();
    if (this.offset.isBorneOut) this.judge.cookies.confirmClock();
    for (const row of rows.slice(judged, end))
      if (!this.offset.fits('tcp', pending.evidence.lag[row]))
        this.judge.learnCounter(pending, row);
  }

  private judgeUpTo(progress: Progress, end: number): void {
    if (!this.offset.isSettled) this.settleOffset(progress, end);
    for (; progress.judged < end; progress.judged++) {
      const row = progress.rows[progress.judged];
      const judgement = this.judge.verdictOn(progress.pending, row);
      if (!judgement) continue;
      const at = progress.shownCount++;
      progress.shown[at] = row;
      const verdict = VERDICTS.indexOf(judgement.verdict);
      this.counts[verdict]++;
      progress.verdict[at] = verdict;
      progress.lagNs[at] = judgement.verdict === 'isn' ? this.judge.lagNs : NaN;
      progress.describe(at, judgement);
      if (judgement.reconsider) progress.unexplained.push([at, judgement.reconsider]);
      const kind = progress.pending.kind(row);
      if (kind === KindCode.Ack) this.judged.acks++;
      if (kind === KindCode.SynAck) this.judged.synAcks++;
      if (kind === KindCode.SynAck && judgement.verdict === 'unchecked') this.uncheckedSynAcks++;
    }
  }

  private finish(progress: Progress): Verified {
    const { pending, rows, judged, shown, verdict, reason, lagNs, expected } = progress;
    const columns = { verdict, reason, lagNs, expected };
    for (const [at, reconsider] of progress.unexplained) progress.describe(at, reconsider());
    this.waiting = judged < rows.length ? PendingPackets.join([pending, rows.slice(judged)]) : null;
    const length = (shown.length = progress.shownCount);
    if (length === pending.packets.length) return { length, packets: pending.packets, ...columns };
    this.output.clear();
    this.output.append(pending.packets, shown);
    return { length, packets: this.output, ...columns };
  }
}
