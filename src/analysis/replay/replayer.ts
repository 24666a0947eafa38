// What some kernels would have chosen for each packet of a capture.
import { SecseqError, type Reporter } from '../../core/errors.js';
import { range } from '../../core/integers.js';
import { instantOf, type Instant, type Instants } from '../../inet/instant.js';
import { RECORD_BYTES, writeSourcePort } from '../../inet/record.js';
import { behavioursBehind, reportDoubtsAbout } from '../../kernel/doubts.js';
import type { HostConfig } from '../../kernel/host-config.js';
import { Kernel } from '../../kernel/kernel.js';
import { PacketBatch } from '../../wire/batch.js';
import { KindCode, isDccp } from '../../wire/kinds.js';
import type { WithPackets } from '../../wire/packet-fields.js';
import { KNOWN } from '../../wire/tcp-options.js';
import { ConnectionTracker, type History } from '../connection-tracker.js';
import { Predictions, Predictor } from '../predictions.js';
import { SourcePorts } from '../source-ports.js';

export const REPLAY_READING = { mayLackSourcePorts: true } as const;

/** A batch as one kernel sees it. Nothing is computed until a field asks for it. */
export interface Replayed extends WithPackets {
  readonly kernel: string;
  readonly model: Predictions;
  readonly kept: PacketBatch['kept'];
  readonly track: () => History;
  readonly ports: () => Float64Array;
}

function once<T>(make: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= make());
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

/** With no source ports, a SYN's own number is all that tells the tracker its connection. */
function standInForPorts({ tuples, kind, seq, length }: PacketBatch): void {
  for (let row = 0; row < length; row++)
    if (!isDccp(kind[row])) writeSourcePort(tuples, row * RECORD_BYTES, seq[row] & 0xffff);
}

/** What lasts of one kernel from batch to batch. */
interface Boot {
  readonly predictor: Predictor;
  readonly sourcePorts: SourcePorts;
  /** For a table with no source ports: its rows, with this kernel's ports. */
  readonly completed: PacketBatch;
}

export class Replayer {
  /** What the hosts lacked. */
  readonly missing = new Set<string>();
  /** Whether some packet had no time of its own. */
  hasLackedTime = false;
  private readonly boots: Boot[];
  private readonly tracker = once(() => new ConnectionTracker());
  private hasExplainedPorts = false;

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
    this.boots = hosts.map((host) => {
      const kernel = new Kernel(host);
      return {
        predictor: new Predictor(kernel, onMissing),
        sourcePorts: new SourcePorts(kernel, reporter, onMissing),
        completed: new PacketBatch(),
      };
    });
  }

  get hasPredicted(): boolean {
    return this.boots.some(({ predictor }) => predictor.hasPredicted);
  }

  /** One for each kernel. */
  replay(read: PacketBatch): Replayed[] {
    if (read.lacksSourcePorts) {
      this.explainPorts();
      standInForPorts(read);
    }
    const history = once(() => this.tracker().track(read));
    const track = once(() => (this.noteMissingOffers(read), history()));
    return this.boots.map(({ predictor, sourcePorts, completed }) => {
      const { profile, defaultTimeNs } = predictor.kernel;
      const times = timesOf(read, instantOf(this.timeNs ?? defaultTimeNs));
      this.hasLackedTime ||= times.seconds !== read.seconds;
      const ports = once(() =>
        new Predictions(predictor, read, times).port(sourcePorts, history()),
      );
      const packets = read.lacksSourcePorts ? this.complete(completed, read, ports()) : read;
      const model = new Predictions(predictor, packets, times);
      const { length, kept } = read;
      return { length, packets, kept, kernel: profile.name, model, track, ports };
    });
  }

  private complete(completed: PacketBatch, read: PacketBatch, ports: Float64Array): PacketBatch {
    completed.clear();
    completed.append(read, range(read.length));
    for (let row = 0; row < read.length; row++) {
      if (Number.isNaN(ports[row])) throw this.noPort(read.frame[row]);
      writeSourcePort(completed.tuples, row * RECORD_BYTES, ports[row]);
    }
    return completed;
  }

  private noPort(frame: number): SecseqError {
    const cause =
      this.missing.size > 0
        ? `the host has no ${[...this.missing].join(' and no ')}`
        : 'every port in the range is reserved';
    return new SecseqError(`row ${frame} has no source port, and none can be chosen: ${cause}`);
  }

  private explainPorts(): void {
    if (this.hasExplainedPorts) return;
    this.hasExplainedPorts = true;
    this.reporter.note(
      'the table has no source ports, so sport is the port that connect() would take, row after row',
    );
    for (const { config } of this.boots.map(({ predictor }) => predictor.kernel))
      reportDoubtsAbout(config.profile, behavioursBehind(['port'], config), this.reporter);
  }

  private noteMissingOffers({ kind, seq, options, length }: PacketBatch): void {
    for (let row = 0; row < length; row++) {
      const rowKind: KindCode = kind[row];
      const isKnown = !Number.isNaN(seq[row]) && options.known[row] & KNOWN.mss;
      if (rowKind !== KindCode.Syn || isKnown) continue;
      return this.reporter.note(
        "a cookie needs its SYN's sequence number and MSS; where the input lacks them it is null",
      );
    }
  }
}
