// Attempts added up for each server, which is an address, a port and a protocol.
import { viewOf } from '../../core/bytes.js';
import type { Reporter } from '../../core/errors.js';
import { grouped, plural } from '../../core/text.js';
import { DPORT_AT, DST_AT, RECORD_BYTES } from '../../inet/record.js';
import { SECOND } from '../../inet/time.js';
import { isDccp } from '../../wire/kinds.js';
import { AddressIndex, NO_ENTRY } from '../address-index.js';
import { FINDINGS, OUTCOMES } from './findings.js';
import { HalfOpenPeaks } from './half-open-peaks.js';
import type { AttemptRows } from './rows.js';
import { portTag } from './surroundings.js';

/** Every port of one host, with room to spare. */
export const MAX_SERVERS = 100_000;
const ROWS_PER_BATCH = 1024;

const column = (): Float64Array => new Float64Array(MAX_SERVERS + 1);

export class Servers {
  readonly index = new AddressIndex(MAX_SERVERS, DST_AT);
  readonly attempts = column();
  readonly outcomes = OUTCOMES.map(column);
  readonly findings = FINDINGS.map(column);
  readonly handshakes = { count: column(), totalNs: column(), leastNs: column(), mostNs: column() };
  readonly halfOpen = new HalfOpenPeaks(MAX_SERVERS + 1);
  /** Seconds count from here, so that they keep their nanoseconds. */
  private start = NaN;

  get hasTimes(): boolean {
    return !Number.isNaN(this.start);
  }

  add(rows: AttemptRows): void {
    for (let row = 0; row < rows.length; row++) {
      const tag = portTag(rows.tuples, row, isDccp(rows.packets.kind[row]));
      // Attempts at servers for which there is no room are counted under NO_ENTRY.
      const server = this.index.findOrAdd(tag, rows.tuples, row);
      this.attempts[server]++;
      this.outcomes[rows.outcome[row]][server]++;
      for (let bits = rows.findings[row], i = 0; bits > 0; bits >>= 1, i++)
        this.findings[i][server] += bits & 1;
      this.addTimes(server, rows, row);
    }
  }

  /** In order of first appearance. Each batch lasts until the next. */
  *batches(reporter: Reporter): Generator<ServerRows> {
    this.halfOpen.advanceTo(Infinity);
    if (this.attempts[NO_ENTRY] > 0)
      reporter.warn(
        `the summary holds ${grouped(MAX_SERVERS)} servers, so it left out ${plural(this.attempts[NO_ENTRY], 'attempt')} at others; split the input by server to see them all`,
      );
    if (this.halfOpen.isCutShort)
      reporter.warn(
        'too many attempts were half-open at once to time them all, so most_half_open may be too low',
      );
    for (let first = 1; first <= this.index.size; first += ROWS_PER_BATCH)
      yield new ServerRows(this, first, Math.min(ROWS_PER_BATCH, this.index.size + 1 - first));
  }

  private addTimes(server: number, rows: AttemptRows, row: number): void {
    const { seconds, nanoseconds } = rows.packets;
    if (Number.isNaN(seconds[row])) return;
    if (!this.hasTimes) this.start = seconds[row];
    const syn = seconds[row] - this.start + nanoseconds[row] / SECOND;
    const [synAck, settled] = [rows.synAckNs[row] / SECOND, rows.settledNs[row] / SECOND];
    if (!Number.isNaN(synAck)) this.halfOpen.add(server, syn, syn + synAck, syn + settled);

    const ns = rows.handshakeNs[row];
    if (Number.isNaN(ns)) return;
    const { count, totalNs, leastNs, mostNs } = this.handshakes;
    leastNs[server] = count[server]++ === 0 ? ns : Math.min(leastNs[server], ns);
    mostNs[server] = Math.max(mostNs[server], ns);
    totalNs[server] += ns;
  }
}

export type ValueOf = (servers: Servers, server: number) => number;

export class ServerRows {
  readonly records: Uint8Array;

  constructor(
    readonly servers: Servers,
    private readonly first: number,
    readonly length: number,
  ) {
    this.records = new Uint8Array(length * RECORD_BYTES);
    const view = viewOf(this.records);
    for (let row = 0; row < length; row++) {
      servers.index.writeAddress(first + row, view, row);
      view.setUint16(row * RECORD_BYTES + DPORT_AT, servers.index.tag(first + row));
    }
  }

  map(valueOf: ValueOf): Float64Array {
    return Float64Array.from({ length: this.length }, (_, row) =>
      valueOf(this.servers, this.first + row),
    );
  }
}
