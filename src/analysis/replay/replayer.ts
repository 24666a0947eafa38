// What some kernels would have chosen for each packet of a capture.
import type { Reporter } from '../../core/errors.js';
import { instantOf, type Instant, type Instants } from '../../inet/instant.js';
import type { HostConfig } from '../../kernel/host-config.js';
import { Kernel } from '../../kernel/kernel.js';
import type { PacketBatch } from '../../wire/batch.js';
import { KindCode } from '../../wire/kinds.js';
import type { WithPackets } from '../../wire/packet-fields.js';
import { ConnectionTracker, type History } from '../connection-tracker.js';
import { Predictions, Predictor } from '../predictions.js';

/** A batch as one kernel sees it. Nothing is computed until a field asks for it. */
export interface Replayed extends WithPackets {
  readonly kernel: string;
  readonly model: Predictions;
  readonly track: () => History;
}

function timesOf(packets: PacketBatch, otherwise: Instant): Instants {
  const { seconds, nanoseconds, length } = packets;
  if (!seconds.subarray(0, length).includes(NaN)) return { seconds, nanoseconds };
  const times = { seconds: packets.newColumn(), nanoseconds: packets.newColumn() };
  for (let row = 0; row < length; row++) {
    const isKnown = !Number.isNaN(seconds[row]);
    times.seconds[row] = isKnown ? seconds[row] : otherwise.seconds;
    times.nanoseconds[row] = isKnown ? nanoseconds[row] : otherwise.nanoseconds;
  }
  return times;
}

export class Replayer {
  /** What the hosts lacked. */
  readonly missing = new Set<string>();
  private readonly predictors: Predictor[];
  private tracker: ConnectionTracker | undefined;

  /** `timeNs` stands in for the time of a packet that has none. Default: each host's own. */
  constructor(
    hosts: readonly HostConfig[],
    private readonly timeNs: bigint | undefined,
    private readonly reporter: Reporter,
  ) {
    const onMissing = (what: string): void => {
      if (!this.missing.has(what))
        reporter.warn(`the host has no ${what}, so the fields that need it are null`);
      this.missing.add(what);
    };
    this.predictors = hosts.map((host) => new Predictor(new Kernel(host), onMissing));
  }

  get hasPredicted(): boolean {
    return this.predictors.some(({ hasPredicted }) => hasPredicted);
  }

  /** One for each kernel. */
  replay(packets: PacketBatch): Replayed[] {
    let tracked: History | undefined;
    const track = (): History => (tracked ??= this.track(packets));
    return this.predictors.map((predictor) => {
      const { profile, defaultTimeNs } = predictor.kernel;
      const times = timesOf(packets, instantOf(this.timeNs ?? defaultTimeNs));
      const model = new Predictions(predictor, packets, times);
      return { length: packets.length, packets, kernel: profile.name, model, track };
    });
  }

  private track(packets: PacketBatch): History {
    const { kind, seq, options, length } = packets;
    for (let row = 0; row < length; row++) {
      const rowKind: KindCode = kind[row];
      if (rowKind !== KindCode.Syn || !Number.isNaN(seq[row] + options.sack[row])) continue;
      this.reporter.note(
        "a cookie needs its SYN's sequence number and MSS; where the input lacks them it is null",
      );
      break;
    }
    return (this.tracker ??= new ConnectionTracker()).track(packets);
  }
}
