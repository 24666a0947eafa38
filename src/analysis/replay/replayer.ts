// What a kernel would have chosen for each packet of a capture, one row at a time.
import { unlessMissing, type Reporter } from '../../core/errors.js';
import { reversed } from '../../inet/address.js';
import type { Output } from '../../kernel/doubts.js';
import type { HostConfig } from '../../kernel/host-config.js';
import { Kernel } from '../../kernel/kernel.js';
import { fastEngine } from '../../net/wasm-engine.js';
import { isOpening, protoOf, type Packet } from '../../wire/packet.js';
import { PACKET_FIELDS, packetRow, type Cell, type PacketRow } from '../../wire/rows.js';
import { FlowTable, secondsOf } from '../flow-table.js';

export type ReplayRow = PacketRow & {
  isn?: number | null;
  ts_offset?: number | null;
  hash?: number | null;
  port_offset?: string | null;
  cookie?: number | null;
};

export const PREDICTIONS = ['isn', 'ts_offset', 'hash', 'port_offset', 'cookie'] as const;
type Prediction = (typeof PREDICTIONS)[number];

export const REPLAY_FIELDS = [...PACKET_FIELDS, ...PREDICTIONS] as const;
export const DEFAULT_REPLAY_FIELDS = [...PACKET_FIELDS, 'isn', 'ts_offset'] as const;

/** What these fields rest on. */
export function replayedOutputs(fields: readonly string[]): Output[] {
  const predictions = PREDICTIONS.filter((field) => fields.includes(field));
  return predictions.map((field) => (field === 'hash' ? 'isn' : field));
}

export class Replayer {
  /** Whether any of the fields asked for has had a value. */
  hasGivenValue: boolean;
  readonly missing = new Set<string>();
  readonly kernel: Kernel;
  private readonly wanted: Prediction[];
  readonly timeNs: bigint;
  private syns: FlowTable | undefined;

  /** `timeNs` stands in for the time of a packet that has none. */
  constructor(
    config: HostConfig,
    fields: readonly string[],
    timeNs: bigint | undefined,
    private readonly reporter: Reporter,
  ) {
    this.kernel = new Kernel(config, fastEngine);
    this.wanted = PREDICTIONS.filter((field) => fields.includes(field));
    this.hasGivenValue = PACKET_FIELDS.some((field) => fields.includes(field));
    this.timeNs = timeNs ?? this.kernel.defaultTimeNs;
  }

  row(packet: Packet): ReplayRow {
    const row: Record<string, Cell> = packetRow(packet);
    for (const field of this.wanted) {
      row[field] = unlessMissing(() => this.predict(field, packet), this.onMissing);
      this.hasGivenValue ||= row[field] !== null;
    }
    return row as ReplayRow;
  }

  readonly onMissing = (what: string): void => {
    if (!this.missing.has(what))
      this.reporter.warn(`the host has no ${what}, so the fields that need it are null`);
    this.missing.add(what);
  };

  private predict(field: Prediction, packet: Packet): Cell {
    const { kernel } = this;
    const { tuple, kind } = packet;
    const [proto, timeNs] = [protoOf(kind), packet.timeNs ?? this.timeNs];
    switch (field) {
      case 'isn':
        return kernel.isn(proto, tuple, timeNs);
      case 'hash':
        return kernel.isnHash(proto, tuple);
      case 'ts_offset':
        return proto === 'tcp' ? kernel.tsOffset(tuple) : null;
      case 'port_offset':
        return isOpening(kind) ? String(kernel.portOffset(tuple, timeNs)) : null;
      case 'cookie':
        return proto === 'tcp' ? this.cookie(packet, timeNs) : null;
    }
  }

  /** For a SYN, the cookie that would answer it; for a SYN-ACK, the one for the SYN it answers. */
  private cookie(packet: Packet, timeNs: bigint): number | null {
    const { kind, seq, options, frame } = packet;
    const tuple = kind === 'syn' ? packet.tuple : reversed(packet.tuple);
    const seconds = secondsOf(packet);
    this.syns ??= new FlowTable();
    if (kind === 'syn' && seq !== null && options !== null) {
      this.syns.keep('syn', tuple, { seconds, seq, frame, detail: options.mss ?? 0 });
    } else if (kind === 'syn') {
      this.reporter.note(
        "a cookie needs its SYN's sequence number and MSS; where the input lacks them it is null",
      );
      return null;
    }
    const syn = this.syns.find('syn', tuple, seconds);
    return (
      syn &&
      this.kernel
        .cookies(tuple)
        .cookie_v4_init_sequence(
          tuple,
          syn.seq,
          this.kernel.cookieTime.tcp_cookie_time(timeNs),
          syn.detail,
        )
    );
  }
}
