// What pcap and pcapng have in common: a run of records, each of which states its own length.
import { Damage } from '../wire/reader.js';
import { OVERLONG, type OverlongRecord } from './overlong-record.js';

export interface Container {
  /** Packets skipped, by link type. */
  readonly unknownLinks: ReadonlyMap<number, number>;
  /** Set while the next bytes are the rest of such a record, which `read` takes in pieces. */
  readonly overlong: OverlongRecord | null;
  /**
   * Reads the record at `at`, and gives its length. If that is more than `available`, nothing was
   * read, and the call must be made again with at least that many bytes.
   */
  read(view: DataView, at: number, available: number): number;
}

export function overlongDamage(length: number): Damage {
  return new Damage(`a record declares a length of ${length} bytes, ${OVERLONG}`);
}

export const KNOWN_FRAMINGS =
  'Ethernet, Linux cooked, raw IP, loopback, PPP, Cisco HDLC, 802.11, NFLOG, PFLOG, PKTAP, PPI and InfiniBand';
