// The first look at a batch: what came before each packet, and what the model expects of it. No
// verdict is reached here.
import { inPrefix, type Prefix } from '../../inet/address.js';
import { instantAt, instantOf, shifted, type Instant, type Instants } from '../../inet/instant.js';
import { DST_AT, RECORD_BYTES, SRC_AT, readAddress } from '../../inet/record.js';
import type { Kernel } from '../../kernel/kernel.js';
import { clockLag } from '../../net/secure-seq.js';
import { KindCode, type PacketBatch } from '../../wire/batch.js';
import { ConnectionTracker } from '../connection-tracker.js';
import { Predictions, Predictor } from '../predictions.js';
import type { Evidence, PendingPackets } from './pending.js';

export class EvidenceGatherer {
  readonly tracker = new ConnectionTracker();
  private readonly predictor: Predictor;
  /** What turns the capture's time into the sender's. */
  private readonly correction: Instant;

  constructor(
    kernel: Kernel,
    private readonly senders: readonly Prefix[],
    clockOffsetNs: bigint,
  ) {
    this.predictor = new Predictor(kernel);
    this.correction = instantOf(-clockOffsetNs);
  }

  /** Adds those of the packets that are to be judged. */
  gather(packets: PacketBatch, into: PendingPackets): void {
    const { clientFirst: _tuples, ...history } = this.tracker.track(packets);
    const times = this.senderTimes(packets);
    const model = new Predictions(this.predictor, packets, times);
    const [isn, lag] = [model.isn(), packets.newColumn()];
    const evidence: Evidence = { ...history, ...times, lag, tsOffset: model.tsOffset() };
    const rows: number[] = [];
    for (let row = 0; row < packets.length; row++) {
      if (!this.isJudged(packets, evidence, row)) continue;
      rows.push(row);
      const isIsn = packets.kind[row] !== KindCode.Ack && !Number.isNaN(times.seconds[row]);
      lag[row] = isIsn
        ? clockLag(packets.proto(row), packets.seq[row], isn[row], instantAt(times, row))
        : NaN;
    }
    into.append(packets, evidence, rows);
  }

  private senderTimes(packets: PacketBatch): Instants {
    const times = { seconds: packets.newColumn(), nanoseconds: packets.newColumn() };
    for (let row = 0; row < packets.length; row++) {
      const { seconds, nanoseconds } = shifted(
        instantAt(packets, row),
        this.correction.nanoseconds,
      );
      times.seconds[row] = seconds + this.correction.seconds;
      times.nanoseconds[row] = nanoseconds;
    }
    return times;
  }

  /** Of the ACKs, only the first to answer a SYN-ACK counts, and it is the receiver that matters. */
  private isJudged({ kind, tuples }: PacketBatch, evidence: Evidence, row: number): boolean {
    const isAck = kind[row] >= KindCode.Ack;
    if (
      isAck &&
      Number.isNaN(evidence.synAckSeq[row] + evidence.lastClientIsn[row] + evidence.seconds[row])
    )
      return false;
    if (this.senders.length === 0) return true;
    const host = readAddress(tuples, row * RECORD_BYTES, isAck ? DST_AT : SRC_AT);
    return this.senders.some((prefix) => inPrefix(host, prefix));
  }
}
