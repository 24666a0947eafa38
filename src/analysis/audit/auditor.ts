// Sorts a capture's handshakes by sender and role, and drops the retransmissions.
import { SecseqError, type Reporter } from '../../core/errors.js';
import { formatAddress, reversed } from '../../inet/address.js';
import { isOpening, protoOf, type Packet } from '../../wire/packet.js';
import { FlowTable, packOffer, repeats, secondsOf } from '../flow-table.js';
import { CookieSigns } from './cookie-signs.js';
import { auditRow, type AuditRow } from './findings.js';
import { Sender } from './sender.js';

/** Linux waits at most 120 s between tries. After that, the same ISN is a new connection's. */
const LONGEST_BACKOFF_SECONDS = 125;

export const AUDIT_READING = { keepsRelativeTimes: true } as const;

export class Auditor {
  private readonly senders = new Map<string, Sender>();
  private flows = new FlowTable();
  private file = 0;
  private hasLeftOutRows = false;

  constructor(private readonly reporter: Reporter) {}

  /** The same tuple and ISN in another file is a finding, not a retransmission. */
  nextFile(): void {
    this.flows = new FlowTable();
    this.file++;
  }

  push(packet: Packet): void {
    const { kind, tuple, seq, frame } = packet;
    if (seq === null) {
      this.hasLeftOutRows = true;
      return this.reporter.warn('rows with no raw sequence number were left out');
    }
    const seconds = secondsOf(packet);
    const earlier = this.flows.find(kind, tuple, seconds);
    // A SYN-ACK that acknowledges another number answers another SYN.
    const detail = kind === 'syn' ? packOffer(packet) : (packet.ack ?? 0);
    this.flows.keep(kind, tuple, { seconds, seq, frame, detail });
    const isSameAnswer = kind === 'syn' || earlier?.detail === detail;
    if (
      earlier &&
      isSameAnswer &&
      repeats(packet, earlier) &&
      seconds - earlier.seconds <= LONGEST_BACKOFF_SECONDS
    )
      return;

    const sender = this.senderOf(packet);
    sender.add(packet, seq, this.file);
    const offer =
      kind === 'syn-ack' ? this.flows.find('syn', reversed(tuple), seconds)?.detail : undefined;
    if (offer !== undefined && !Number.isNaN(offer))
      (sender.cookieSigns ??= new CookieSigns()).observe(packet, offer);
  }

  /** In order of first appearance. */
  *rows(): Generator<AuditRow> {
    if (this.senders.size === 0 && this.hasLeftOutRows)
      throw new SecseqError('nothing to audit: no row has a raw sequence number');
    for (const sender of this.senders.values()) yield auditRow(sender);
  }

  private senderOf({ kind, tuple }: Packet): Sender {
    const address = formatAddress(tuple.src);
    const key = `${kind} ${address}`;
    const sender =
      this.senders.get(key) ??
      new Sender(address, isOpening(kind) ? 'client' : 'server', protoOf(kind));
    this.senders.set(key, sender);
    return sender;
  }
}
