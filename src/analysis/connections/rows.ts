// Finished attempts, with their verdicts, by column.
import { viewOf } from '../../core/bytes.js';
import { copyRecord } from '../../inet/record.js';
import { PacketBatch } from '../../wire/batch.js';
import { KindCode } from '../../wire/kinds.js';
import { FOLLOWED_NS, SAW, type Attempts } from './attempts.js';
import { Outcome } from './findings.js';
import { OFFERS } from './offers.js';

const CAPACITY = 4096;

const column = (): Float64Array => new Float64Array(CAPACITY);

/** NaN stands for null. */
export class AttemptRows {
  length = 0;
  /** Of each first SYN: its frame, time, kind and tuple. */
  readonly packets = new PacketBatch(CAPACITY);
  readonly tuples = viewOf(this.packets.tuples);
  /** An index into `files`. */
  readonly file = column();
  readonly outcome = column();
  readonly syns = column();
  readonly synAcks = column();
  readonly handshakeNs = column();
  readonly mss = column();
  readonly clientWscale = column();
  readonly serverWscale = column();
  readonly sack = column();
  readonly timestamps = column();
  readonly ecn = column();
  readonly isnGap = column();
  /** Bits of FINDING. */
  readonly findings = column();
  readonly reason = new Array<string | null>(CAPACITY).fill(null);
  /** From the first SYN to the first SYN-ACK, and to the ACK or RST that answered it. */
  readonly synAckNs = column();
  readonly settledNs = column();

  constructor(readonly files: readonly string[]) {}

  get isFull(): boolean {
    return this.length === CAPACITY;
  }

  add(
    attempts: Attempts,
    attempt: number,
    outcome: Outcome,
    findings: number,
    reason: string | null,
  ): void {
    const { packets } = this;
    const row = this.length++;
    const isAnswered = attempts.server.openings[attempt] > 0;
    packets.frame[row] = attempts.frame[attempt];
    packets.seconds[row] = attempts.seconds[attempt];
    packets.nanoseconds[row] = attempts.nanoseconds[attempt];
    packets.kind[row] = attempts.has(attempt, SAW.dccp) ? KindCode.Request : KindCode.Syn;
    copyRecord(attempts.tuples, attempt, this.tuples, row);
    this.file[row] = attempts.file[attempt];
    this.outcome[row] = outcome;
    this.syns[row] = attempts.client.openings[attempt];
    this.synAcks[row] = attempts.server.openings[attempt];
    this.isnGap[row] = attempts.has(attempt, SAW.reuse) ? attempts.isnGap[attempt] : NaN;
    this.findings[row] = findings;
    this.reason[row] = reason;
    this.synAckNs[row] = isAnswered ? attempts.synAckNs[attempt] : NaN;
    this.settledNs[row] =
      outcome === Outcome.Established || outcome === Outcome.Reset
        ? attempts.settledNs[attempt]
        : NaN;
    const isTimed = outcome === Outcome.Established && !attempts.has(attempt, SAW.madeUnseen);
    const ns = this.settledNs[row];
    this.handshakeNs[row] = isTimed && ns >= 0 && ns <= FOLLOWED_NS ? ns : NaN;
    this.addOptions(row, attempts, isAnswered ? attempt : null);
  }

  private addOptions(row: number, { client, server }: Attempts, attempt: number | null): void {
    this.mss[row] = this.clientWscale[row] = this.serverWscale[row] = NaN;
    this.sack[row] = this.timestamps[row] = this.ecn[row] = NaN;
    if (attempt === null) return;
    const agreed = client.offers.bits[attempt] & server.offers.bits[attempt];
    this.mss[row] = Math.min(client.offers.mss[attempt], server.offers.mss[attempt]) || NaN;
    if (!(agreed & OFFERS.known)) return;
    this.sack[row] = Number((agreed & OFFERS.sack) !== 0);
    this.timestamps[row] = Number((agreed & OFFERS.timestamps) !== 0);
    this.ecn[row] = Number((agreed & OFFERS.ecn) !== 0);
    if (!(agreed & OFFERS.wscale)) return;
    this.clientWscale[row] = client.offers.shift[attempt];
    this.serverWscale[row] = server.offers.shift[attempt];
  }
}
