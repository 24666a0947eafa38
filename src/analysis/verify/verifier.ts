// Takes a capture's packets in order, and gives their verdicts in order.
//
// Rows are held back while a clock offset or a cookie counter is still being worked out from the
// packets after them, so that early packets gain from late evidence.
import type { Reporter } from '../../core/errors.js';
import { range } from '../../core/integers.js';
import { grouped } from '../../core/text.js';
import type { Prefix } from '../../inet/address.js';
import { formatDuration } from '../../inet/time.js';
import type { Output } from '../../kernel/doubts.js';
import type { HostConfig } from '../../kernel/host-config.js';
import { Kernel } from '../../kernel/kernel.js';
import { fastEngine } from '../../net/wasm-engine.js';
import { PacketBatch } from '../../wire/batch.js';
import { KindCode } from '../../wire/kinds.js';
import { ClockOffset } from './clock-offset.js';
import { EvidenceGatherer } from './evidence.js';
import { VERDICTS, type Verdict, type Verified } from './fields.js';
import { Judge } from './judge.js';
import { PendingPackets } from './pending.js';

export interface VerifierSettings {
  /** Judge only these senders; all, if there are none. */
  readonly senders: readonly Prefix[];
  readonly toleranceNs: number;
  /** The capture's clock less the sender's. */
  readonly clockOffsetNs: bigint | 'auto';
}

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
  readonly shown: number[] = [];
  readonly verdict: Float64Array;
  readonly reason: (string | null)[];
  readonly lagNs: Float64Array;

  constructor(
    readonly pending: PendingPackets,
    readonly rows: readonly number[],
  ) {
    this.verdict = pending.packets.newColumn();
    this.reason = new Array<string | null>(rows.length).fill(null);
    this.lagNs = pending.packets.newColumn();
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

  constructor(config: HostConfig, settings: VerifierSettings, reporter: Reporter) {
    const { senders, toleranceNs, clockOffsetNs } = settings;
    const kernel = new Kernel(config, fastEngine);
    this.gatherer = new EvidenceGatherer(
      kernel,
      senders,
      clockOffsetNs === 'auto' ? 0n : clockOffsetNs,
    );
    this.offset = new ClockOffset(toleranceNs, clockOffsetNs === 'auto');
    this.judge = new Judge(kernel, this.offset, toleranceNs, reporter);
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
    return this.finish(progress);
  }

  count(verdict: Verdict): number {
    return this.counts[VERDICTS.indexOf(verdict)];
  }

  get passed(): boolean {
    return this.count('mismatch') === 0 && this.count('isn') + this.count('cookie') > 0;
  }

  /** What to tell the user at the end, a line each. */
  summary(): string[] {
    const { remarks, diagnosis } = this.judge;
    const { adoptedNs } = this.offset;
    const hasMismatch = this.count('mismatch') > 0;
    return [
      adoptedNs !== null &&
        `adopted a clock offset of ${formatDuration(adoptedNs)} between the capture and the sender (TCP shows it only modulo 274.88s)`,
      VERDICTS.filter((verdict) => this.count(verdict) > 0 || verdict === 'mismatch')
        .map((verdict) => `${grouped(this.count(verdict))} ${verdict}`)
        .join(', '),
      ...remarks.summary(),
      diagnosis.summary(),
      hasMismatch &&
        this.gatherer.tracker.table.crowdedOut > 0 &&
        'too many flows at once to remember them all: some mismatches may be retransmissions',
      !hasMismatch && !this.passed && 'nothing could be checked',
    ].filter((line) => typeof line === 'string');
  }

  private takeInTurn(progress: Progress, first: number): void {
    const { offset, judge } = this;
    for (let i = first; i < progress.rows.length; i++) {
      if (this.learnFrom(progress.pending, progress.rows[i])) this.settleOffset(progress, i + 1);
      const isUndecided = !offset.isSettled || judge.search.awaitsWitness;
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
    if (offset.fits(proto, lag)) this.gatherer.tracker.table.pin(pending.evidence.slot[row]);
    else if (offset.isSettled) this.judge.learnCounter(pending, row);
    if (offset.isSettled || Number.isNaN(lag) || pending.isRepeat(row)) return false;
    return offset.vote({ proto, tuple: pending.packets.tuple(row), lag });
  }

  private settleOffset({ pending, rows, judged }: Progress, end: number): void {
    this.offset.settle();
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
      const at = progress.shown.push(row) - 1;
      const verdict = VERDICTS.indexOf(judgement.verdict);
      this.counts[verdict]++;
      progress.verdict[at] = verdict;
      progress.reason[at] = judgement.reason;
      progress.lagNs[at] = judgement.lagNs ?? NaN;
    }
  }

  private finish({ pending, rows, judged, shown, ...columns }: Progress): Verified {
    this.waiting = judged < rows.length ? PendingPackets.join([pending, rows.slice(judged)]) : null;
    const { length } = shown;
    if (length === pending.packets.length) return { length, packets: pending.packets, ...columns };
    this.output.clear();
    this.output.append(pending.packets, shown);
    return { length, packets: this.output, ...columns };
  }
}
