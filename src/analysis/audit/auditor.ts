// Drops the retransmissions among a capture's handshakes, and sorts the rest by sender and role.
import { viewOf } from '../../core/bytes.js';
import { SecseqError, type Reporter } from '../../core/errors.js';
import { RECORD_BYTES } from '../../inet/record.js';
import type { PacketBatch } from '../../wire/batch.js';
import { KindCode, carriesIsn } from '../../wire/kinds.js';
import { ConnectionTracker } from '../connection-tracker.js';
import type { AuditBatch } from './fields.js';
import { judge, type Finding } from './findings.js';
import { SenderTable, type Limits } from './sender-table.js';

/** Linux waits at most 120 s between tries. After that, the same ISN is a new connection's. */
const LONGEST_BACKOFF_SECONDS = 125;

/** With these, the process stays under 256 MB. */
const LIMITS: Limits = { senders: 1_500_000, samples: 2_000_000 };

const ROWS_PER_BATCH = 1024;

export const AUDIT_READING = { keepsRelativeTimes: true } as const;

export class Auditor {
  private readonly senders: SenderTable;
  private readonly tracker = new ConnectionTracker();
  private file = -1;
  private hasLeftOutRows = false;

  constructor(
    private readonly reporter: Reporter,
    limits = LIMITS,
  ) {
    this.senders = new SenderTable(limits);
  }

  /** Comes before each file. The same tuple and ISN in another is a finding, not a retransmission. */
  nextFile(): void {
    this.tracker.table.clear();
    this.file++;
  }

  push(packets: PacketBatch): void {
    const { sinceRepeated, clientIsn, lastClientIsn, synOptionBits } = this.tracker.track(packets);
    const tuples = viewOf(packets.tuples);
    const arrivals = { packets, tuples, offers: synOptionBits, file: this.file };
    for (let row = 0; row < packets.length; row++) {
      const kind: KindCode = packets.kind[row];
      if (!carriesIsn(kind)) continue;
      if (Number.isNaN(packets.seq[row])) {
        this.hasLeftOutRows = true;
        this.reporter.warn('rows with no raw sequence number were left out');
        continue;
      }
      // A SYN-ACK that acknowledges another number answers another SYN.
      const answersAnother =
        kind === KindCode.SynAck &&
        !Number.isNaN(packets.ack[row]) &&
        clientIsn[row] !== lastClientIsn[row];
      if (sinceRepeated[row] <= LONGEST_BACKOFF_SECONDS && !answersAnother) continue;
      this.senders.add(arrivals, row);
    }
  }

  /** A row for each sender, in order of first appearance. Each batch lasts until the next. */
  *batches(): Generator<AuditBatch> {
    const { index, warning } = this.senders;
    if (index.size === 0 && this.hasLeftOutRows)
      throw new SecseqError('nothing to audit: no row has a raw sequence number');
    if (warning !== null) this.reporter.warn(warning);
    const records = new Uint8Array(ROWS_PER_BATCH * RECORD_BYTES);
    const view = viewOf(records);
    const [connections, portSteps, cookieLike] = [0, 1, 2].map(
      () => new Float64Array(ROWS_PER_BATCH),
    );
    for (let first = 1; first <= index.size; first += ROWS_PER_BATCH) {
      const length = Math.min(ROWS_PER_BATCH, index.size + 1 - first);
      const batch: AuditBatch = {
        length,
        first,
        records,
        connections,
        portSteps,
        cookieLike,
        roles: [],
        protos: [],
        findings: [],
      };
      for (let row = 0; row < length; row++) {
        const sender = this.senders.sender(first + row);
        index.writeAddress(first + row, view, row);
        batch.roles.push(sender.role);
        batch.protos.push(sender.proto);
        batch.findings.push(this.findingOf(first + row, sender));
        connections[row] = sender.connections;
        portSteps[row] = sender.portStep;
        cookieLike[row] = sender.cookieLike;
      }
      yield batch;
    }
  }

  /** Judges the sender of a row, which counts from 1. */
  findingOf(row: number, sender = this.senders.sender(row)): Finding {
    const finding = judge(sender);
    if (!this.senders.mayHaveReturned(row)) return finding;
    return {
      ...finding,
      evidence: `${finding.evidence}. Earlier connections may have been left out for lack of room`,
    };
  }
}
