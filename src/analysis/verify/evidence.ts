// The first look at a batch: what came before each packet, and what the model expects of it. No
// verdict is reached here.
import { instantAt, instantOf, shifted, type Instants } from '../../inet/instant.js';
import { DST_AT, SRC_AT, isAmong } from '../../inet/record.js';
import type { Kernel } from '../../kernel/kernel.js';
import { clockLag } from '../../net/secure-seq.js';
import type { PacketBatch } from '../../wire/batch.js';
import { carriesIsn } from '../../wire/kinds.js';
import { ConnectionTracker } from '../connection-tracker.js';
import { Predictions, Predictor } from '../predictions.js';
import type { VerifierSettings } from './options.js';
import { PendingPackets, type Evidence } from './pending.js';

export class EvidenceGatherer {
  readonly tracker = new ConnectionTracker();
  private readonly predictor: Predictor;

  constructor(
    kernel: Kernel,
    private readonly settings: VerifierSettings,
  ) {
    this.predictor = new Predictor(kernel);
  }

  /** Also gives the rows that are to be judged. */
  gather(packets: PacketBatch): [PendingPackets, number[]] {
    const history = this.tracker.track(packets);
    const times = this.senderTimes(packets);
    const model = new Predictions(this.predictor, packets, times);
    const lag = this.lags(packets, model.isn(), times);
    // A spread would have a new shape for each batch, and V8 would compile its readers again.
    const evidence = Object.assign({}, history, times, { lag, tsOffset: model.tsOffset() });
    return [new PendingPackets(packets, evidence), this.judgedRows(packets, evidence)];
  }

  private senderTimes(packets: PacketBatch): Instants {
    const { seconds, nanoseconds } = packets;
    const captured = { seconds, nanoseconds };
    const { clockOffsetNs } = this.settings;
    if (clockOffsetNs === 'auto' || clockOffsetNs === 0n) return captured;
    const correction = instantOf(-clockOffsetNs);
    const times = { seconds: packets.newColumn(), nanoseconds: packets.newColumn() };
    for (let row = 0; row < packets.length; row++) {
      const time = shifted(instantAt(captured, row), correction.nanoseconds);
      times.seconds[row] = time.seconds + correction.seconds;
      times.nanoseconds[row] = time.nanoseconds;
    }
    return times;
  }

  private lags(packets: PacketBatch, isn: Float64Array, times: Instants): Float64Array {
    const lag = packets.blankColumn();
    for (let row = 0; row < packets.length; row++) {
      if (carriesIsn(packets.kind[row]) && !Number.isNaN(times.seconds[row]))
        lag[row] = clockLag(packets.proto(row), packets.seq[row], isn[row], instantAt(times, row));
    }
    return lag;
  }

  private judgedRows(packets: PacketBatch, evidence: Evidence): number[] {
    const rows = new Array<number>(packets.length);
    let count = 0;
    for (let row = 0; row < packets.length; row++)
      if (this.isJudged(packets, evidence, row)) rows[count++] = row;
    rows.length = count;
    return rows;
  }

  /** Of the ACKs, only the first to answer a SYN-ACK counts, and it is the receiver that matters. */
  private isJudged({ kind, tuples }: PacketBatch, evidence: Evidence, row: number): boolean {
    const { senders, judgesAcks } = this.settings;
    const isAck = !carriesIsn(kind[row]);
    if (isAck && !judgesAcks) return false;
    if (
      isAck &&
      Number.isNaN(evidence.synAckSeq[row] + evidence.lastClientIsn[row] + evidence.seconds[row])
    )
      return false;
    return isAmong(tuples, row, isAck ? DST_AT : SRC_AT, senders);
  }
}
