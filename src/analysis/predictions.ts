// The model by column: what one kernel would choose for each packet of a batch. The batch is hashed
// in one go, and each digest then goes to the same function that serves a single connection.
import { viewOf } from '../core/bytes.js';
import { missingFor, unlessMissing } from '../core/errors.js';
import type { Family } from '../inet/address.js';
import { instantAt, type Instants } from '../inet/instant.js';
import { COUNTER_AT, FAMILY_AT, RECORD_BYTES } from '../inet/record.js';
import type { HashUse, Kernel } from '../kernel/kernel.js';
import { secure_ipv4_port_ephemeral, secure_tcp_ts_off } from '../net/secure-seq.js';
import { mssIndex, secure_tcp_syn_cookie } from '../net/syncookies.js';
import { batchHash, digestAt, type BatchHash } from '../net/wasm-engine.js';
import { isDccp, isFromServer, type PacketBatch } from '../wire/batch.js';
import { setUint64, type Int64s } from '../wire/columns.js';
import type { History } from './connection-tracker.js';

/** One kernel's hashes, each keyed at its first use. */
export class Predictor {
  /** Whether any column has had a value. */
  hasPredicted = false;
  private readonly hashes: Partial<Record<HashUse, BatchHash>> = {};
  private readonly cookieHashes: Partial<Record<Family, BatchHash[]>> = {};

  /** A value is NaN if the host lacks something for it, and `onMissing` hears what. */
  constructor(
    readonly kernel: Kernel,
    readonly onMissing?: (what: string) => void,
  ) {}

  hash(use: HashUse): BatchHash {
    return (this.hashes[use] ??= batchHash(this.kernel.hashSetup(use)));
  }

  cookieHash(family: Family): BatchHash[] {
    const { profile, machine } = this.kernel.config;
    return (this.cookieHashes[family] ??= this.kernel
      .cookieKeys(family)
      .map((secret) => batchHash({ hash: profile.cookieHash, family, machine, secret })));
  }
}

function setCounter(records: DataView, row: number, counter: number): void {
  records.setUint32(row * RECORD_BYTES + COUNTER_AT, counter);
}

export class Predictions {
  private readonly kernel: Kernel;
  private connectionDigests: Uint32Array | undefined;

  /** `times` are on the kernel's own clock. */
  constructor(
    private readonly predictor: Predictor,
    private readonly packets: PacketBatch,
    private readonly times: Instants,
  ) {
    this.kernel = predictor.kernel;
  }

  isn(times = this.times): Float64Array {
    const { kernel, packets } = this;
    const noDccp = missingFor(() => kernel.requireProto('dccp'));
    return this.column((isn) => {
      let digests: Uint32Array | undefined;
      for (let row = 0; row < packets.length; row++) {
        const proto = packets.proto(row);
        if (proto === 'dccp' && noDccp) this.predictor.onMissing?.(noDccp);
        else {
          digests ??= this.digests('connection');
          isn[row] = kernel.isnFrom(proto, digestAt(digests, row), instantAt(times, row));
        }
      }
    });
  }

  /** The ISN without its clock. */
  isnHash(): Float64Array {
    const zeros = this.packets.newColumn().fill(0, 0, this.packets.length);
    return this.isn({ seconds: zeros, nanoseconds: zeros });
  }

  tsOffset(): Float64Array {
    const { kind, length } = this.packets;
    const { hasTsOffset, tsOffsetHalf, profile } = this.kernel;
    const use = profile.timestampOffset.source === 'ts_secret' ? 'tsOffset' : 'connection';
    return this.column((offset) => {
      let digests: Uint32Array | undefined;
      for (let row = 0; row < length; row++) {
        if (isDccp(kind[row])) continue;
        if (hasTsOffset) digests ??= this.digests(use);
        offset[row] = digests ? secure_tcp_ts_off(digestAt(digests, row), tsOffsetHalf) : 0;
      }
    });
  }

  /** Only the end that opens a connection picks a port. */
  portOffset(): Int64s {
    const { kernel, packets, times } = this;
    const { kind, length, tuples } = packets;
    const units = packets.newColumn();
    const billions = this.column((billions) => {
      if (kind.subarray(0, length).every(isFromServer)) return;
      const [records, offsets] = [viewOf(tuples), { billions, units }];
      for (let row = 0; row < length; row++)
        setCounter(records, row, kernel.portEpoch(instantAt(times, row)));
      const digests = this.digests('port');
      const { bits } = kernel.profile.portHash;
      for (let row = 0; row < length; row++) {
        const { high, low } = secure_ipv4_port_ephemeral(digestAt(digests, row), bits);
        if (!isFromServer(kind[row])) setUint64(offsets, row, high, low);
      }
    });
    return { billions, units };
  }

  /** For a SYN, the cookie that would answer it; for a SYN-ACK, the one for the SYN it answers. */
  cookie(history: History): Float64Array {
    return this.column((cookie) => {
      for (const family of [4, 6] as const) {
        const rows = this.rowsWithSyn(family, history);
        const fill = (): void => this.fillCookies(cookie, family, rows, history);
        if (rows.length > 0) unlessMissing(fill, this.predictor.onMissing);
      }
    });
  }

  private rowsWithSyn(family: Family, { synMss }: History): number[] {
    const { tuples, kind, seq, length } = this.packets;
    const rows: number[] = [];
    for (let row = 0; row < length; row++) {
      if (tuples[row * RECORD_BYTES + FAMILY_AT] !== family || isDccp(kind[row])) continue;
      if (!Number.isNaN(synMss[row]) && (isFromServer(kind[row]) || !Number.isNaN(seq[row])))
        rows.push(row);
    }
    return rows;
  }

  /** cookie_v4_init_sequence(), with each of its two hashes done for the whole batch. */
  private fillCookies(
    cookie: Float64Array,
    family: Family,
    rows: number[],
    history: History,
  ): void {
    const { kernel, packets, times } = this;
    const { clientFirst, synSeq, synMss } = history;
    const [mask, seal] = this.predictor.cookieHash(family);
    const [records, counters] = [viewOf(clientFirst), packets.newColumn()];
    for (const row of rows) setCounter(records, row, 0);
    const masks = mask(clientFirst, packets.length);
    for (const row of rows) {
      counters[row] = kernel.cookieTime.tcp_cookie_time(instantAt(times, row));
      setCounter(records, row, counters[row]);
    }
    const seals = seal(clientFirst, packets.length);
    const table = kernel.profile.cookieMssTable[family];
    for (const row of rows) {
      const index = mssIndex(table, synMss[row]);
      cookie[row] = secure_tcp_syn_cookie(
        masks[2 * row],
        seals[2 * row],
        synSeq[row],
        counters[row],
        index,
      );
    }
  }

  private digests(use: HashUse): Uint32Array {
    const hash = (): Uint32Array =>
      this.predictor.hash(use)(this.packets.tuples, this.packets.length);
    return use === 'connection' ? (this.connectionDigests ??= hash()) : hash();
  }

  /** A column that is NaN wherever `fill` gives no value, or lacks what it needs for one. */
  private column(fill: (column: Float64Array) => void): Float64Array {
    const column = this.packets.blankColumn();
    unlessMissing(() => fill(column), this.predictor.onMissing);
    this.predictor.hasPredicted ||= !column.subarray(0, this.packets.length).every(Number.isNaN);
    return column;
  }
}
