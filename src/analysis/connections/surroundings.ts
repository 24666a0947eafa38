// What the rest of a capture shows, which bears on why one attempt failed.
import type { Proto } from '../../inet/address.js';
import { DPORT_AT, DST_AT, RECORD_BYTES } from '../../inet/record.js';
import { AddressIndex, NO_ENTRY } from '../address-index.js';
import { SAW, type Attempts } from './attempts.js';
import { OFFERS } from './offers.js';

const CAPACITY = 2 ** 17;
const DCCP_PORTS = 0x10000;
const ANY_PORT = 0x20000;

/** From the most that is known of a server to the least. */
export type Responsiveness =
  'listens' | 'replies on other ports' | 'silent' | 'all are silent' | 'unknown';

/** A server's port and protocol, as one tag for an AddressIndex. */
export function portTag(records: DataView, row: number, isDccp: boolean): number {
  return records.getUint16(row * RECORD_BYTES + DPORT_AT) + (isDccp ? DCCP_PORTS : 0);
}

export const isDccpTag = (tag: number): boolean => tag >= DCCP_PORTS;

export class Surroundings {
  /** False for a capture that was filtered down to its SYNs and SYN-ACKs. */
  readonly hasLaterPackets: Record<Proto, boolean> = { tcp: false, dccp: false };
  /** The addresses that have replied, and those of their ports that have sent a SYN-ACK. */
  private readonly servers = new AddressIndex(CAPACITY, DST_AT);
  private readonly everOffered = new Uint8Array(CAPACITY + 1);

  noteReply({ tuples }: Attempts, attempt: number): void {
    this.servers.findOrAdd(ANY_PORT, tuples, attempt);
  }

  noteSynAck(attempts: Attempts, attempt: number): void {
    let listener = this.find(attempts, attempt);
    if (listener === NO_ENTRY) {
      if (this.servers.size === CAPACITY) return;
      listener = this.servers.add();
      this.noteReply(attempts, attempt);
    }
    this.everOffered[listener] |= attempts.server.offers.bits[attempt];
  }

  responsiveness(attempts: Attempts, attempt: number): Responsiveness {
    const { servers } = this;
    if (servers.size === 0) return 'all are silent';
    if (this.find(attempts, attempt) !== NO_ENTRY) return 'listens';
    if (servers.size === CAPACITY) return 'unknown';
    const hasReplied = servers.find(ANY_PORT, attempts.tuples, attempt) !== NO_ENTRY;
    return hasReplied ? 'replies on other ports' : 'silent';
  }

  /** Whether this server has agreed to SACK or window scaling with anyone. */
  knowsOptions(attempts: Attempts, attempt: number): boolean {
    return (this.everOffered[this.find(attempts, attempt)] & (OFFERS.sack | OFFERS.wscale)) !== 0;
  }

  private find(attempts: Attempts, attempt: number): number {
    const { tuples } = attempts;
    const tag = portTag(tuples, attempt, attempts.has(attempt, SAW.dccp));
    return this.servers.find(tag, tuples, attempt);
  }
}
