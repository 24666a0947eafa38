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
import { KindCode, PacketBatch } from '../../wire/batch.js';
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

/** The verdicts since the last batch was given out, and the pending rows that they are on. */
class Verdicts {
  readonly rows: number[] = [];
  readonly verdict: number[] = [];
  readonly reason: (string | null)[] = [];
  readonly lagNs: number[] = [];
}

export class Verifier {
  private readonly counts = VERDICTS.map(() => 0);
  private readonly gatherer: EvidenceGatherer;
  private readonly offset: ClockOffset;
  private readonly judge: Judge;
  private pending = new PendingPackets();
  private spare = new PendingPackets();
  /** How many of the pending packets have been judged. */
  private judged = 0;
  private verdicts = new Verdicts();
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
    const first = this.pending.length;
    this.gatherer.gather(packets, this.pending);
    this.takeInTurn(first);
    return this.takeVerdicts();
  }

  /** The input is over: gives the rest. */
  flush(): Verified {
    this.judgeUpTo(this.pending.length);
    return this.takeVerdicts();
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

  private takeInTurn(first: number): void {
    const { pending, offset, judge } = this;
    for (let row = first; row < pending.length; row++) {
      if (pending.kind(row) !== KindCode.Ack) this.learnFrom(row);
      const isUndecided = !offset.isSettled || judge.search.awaitsWitness;
      if (!isUndecided || row + 1 - this.judged >= MAX_WAITING) this.judgeUpTo(row + 1);
    }
  }

  /** Takes what a handshake packet says of the clock offset or of the cookie counter. */
  private learnFrom(row: number): void {
    const { pending, offset } = this;
    const [proto, lag] = [pending.packets.proto(row), pending.evidence.lag[row]];
    // The host's own ISNs are the last to be forgotten, since their retransmissions must pass.
    if (offset.fits(proto, lag)) this.gatherer.tracker.table.pin(pending.evidence.slot[row]);
    else if (offset.isSettled) this.judge.learnCounter(pending, row);
    if (offset.isSettled || Number.isNaN(lag) || pending.isRepeat(row)) return;
    if (offset.vote({ proto, tuple: pending.packets.tuple(row), lag })) this.settleOffset(row + 1);
  }

  private settleOffset(end: number): void {
    const { pending, offset } = this;
    offset.settle();
    for (let row = this.judged; row < end; row++)
      if (!offset.fits('tcp', pending.evidence.lag[row])) this.judge.learnCounter(pending, row);
  }

  private judgeUpTo(end: number): void {
    const { verdicts } = this;
    if (!this.offset.isSettled) this.settleOffset(end);
    for (; this.judged < end; this.judged++) {
      const judgement = this.judge.verdictOn(this.pending, this.judged);
      if (!judgement) continue;
      const verdict = VERDICTS.indexOf(judgement.verdict);
      this.counts[verdict]++;
      verdicts.rows.push(this.judged);
      verdicts.verdict.push(verdict);
      verdicts.reason.push(judgement.reason);
      verdicts.lagNs.push(judgement.lagNs ?? NaN);
    }
  }

  private takeVerdicts(): Verified {
    const { pending, spare, judged, output: packets } = this;
    const { rows, verdict, reason, lagNs } = this.verdicts;
    this.verdicts = new Verdicts();
    packets.clear();
    packets.append(pending.packets, rows);
    if (judged > 0) {
      const waiting = range(pending.length - judged).map((i) => judged + i);
      spare.packets.clear();
      spare.append(pending.packets, pending.evidence, waiting);
      [this.pending, this.spare, this.judged] = [spare, pending, 0];
    }
    const columns = { verdict: packets.newColumn(), lagNs: packets.newColumn() };
    columns.verdict.set(verdict);
    columns.lagNs.set(lagNs);
    return { length: packets.length, packets, reason, ...columns };
  }
}
