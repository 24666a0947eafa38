// Tuned code: walks a frame's headers to the innermost TCP or DCCP, and adds a row if that is
// part of a handshake. It allocates nothing.
import { range } from '../../core/integers.js';
import { DST_AT, FAMILY_AT, RECORD_BYTES, SPORT_AT } from '../../inet/record.js';
import { viewOf } from '../../core/bytes.js';
import { COLUMN, PacketBatch, ROW_NUMBERS } from '../batch.js';
import { KINDS, kindOfFlags } from '../packet.js';
import { Damage, LIMITS, type ReadOptions } from '../reader.js';
import { IP_HEADERS } from './ip-headers.js';
import { LINK_HEADERS } from './link-headers.js';
import { Cursor, Layer, type Header } from './protocols.js';

const HEADERS = range(Layer.Tcp).map(
  (layer: Layer) => (LINK_HEADERS[layer] ?? IP_HEADERS[layer]) as Header,
);
const MINIMUM = HEADERS.map(([minimum]) => minimum);
const STEP = HEADERS.map(([, step]) => step);

/** For each TCP flags byte, its index in KINDS, or -1. */
const KIND_BY_FLAGS = Int8Array.from(range(256), (flags) =>
  KINDS.findIndex((kind) => kind === kindOfFlags(flags)),
);
const [REQUEST, ACK] = [KINDS.indexOf('request'), KINDS.indexOf('ack')];

export class Dissector {
  readonly batch = new PacketBatch();
  readonly cursor = new Cursor();
  /** The number and time of the frame in hand, which the container sets. */
  frame = 0;
  seconds = NaN;
  nanoseconds = NaN;

  packets = 0;
  handshakes = 0;
  tooShort = 0;
  firstTooShort = 0;
  private tuples = this.batch.tuples;
  private tupleView = viewOf(this.tuples);
  private readonly wantsOptions: boolean;
  private readonly wantsAcks: boolean;

  constructor(detail: ReadOptions['detail']) {
    this.wantsOptions = detail !== 'numbers';
    this.wantsAcks = detail === 'acks';
  }

  dissect(link: Layer, start: number, end: number): void {
    const p = this.cursor;
    p.at = start;
    p.end = end;
    let layer = link;
    for (let depth = 0; layer < Layer.Tcp;) {
      // RawIp only looks at the version; it is no header.
      if (layer !== Layer.RawIp && ++depth > LIMITS.nestedHeaders) {
        throw new Damage(
          `frame ${this.frame} is over the limit of ${LIMITS.nestedHeaders} nested headers`,
        );
      }
      layer = p.has(MINIMUM[layer]) ? STEP[layer](p) : Layer.TooShort;
    }
    this.packets++;
    const wasRead =
      layer === Layer.Tcp
        ? this.tcp(p)
        : layer === Layer.Dccp
          ? this.dccp(p)
          : layer === Layer.Other;
    if (!wasRead && this.tooShort++ === 0) this.firstTooShort = this.frame;
  }

  /** RFC 9293, 3.1 */
  private tcp(p: Cursor): boolean {
    if (!p.has(14)) return false;
    const flags = p.u8(13);
    const kind = KIND_BY_FLAGS[flags];
    if (kind < 0 || (kind === ACK && !this.wantsAcks)) return true;
    const at = this.addRow(p, kind, p.view.getUint32(p.at + 4), p.view.getUint32(p.at + 8), flags);
    if (this.wantsOptions) this.tcpOptions(p, at);
    return true;
  }

  private tcpOptions(p: Cursor, at: number): void {
    const { numbers } = this.batch;
    const end = 4 * (p.u8(12) >> 4);
    if (!p.has(end)) return;
    numbers.fill(NaN, at + COLUMN.mss, at + ROW_NUMBERS);
    numbers[at + COLUMN.sack] = 0;
    for (let i = 20; i + 1 < end && p.u8(i) !== 0;) {
      const type = p.u8(i);
      const length = type === 1 ? 1 : p.u8(i + 1);
      if ((length < 2 && type !== 1) || i + length > end) return;
      if (type === 2 && length === 4) numbers[at + COLUMN.mss] = p.u16(i + 2);
      if (type === 3 && length === 3) numbers[at + COLUMN.wscale] = p.u8(i + 2);
      if (type === 4 && length === 2) numbers[at + COLUMN.sack] = 1;
      if (type === 8 && length === 10) {
        numbers[at + COLUMN.tsval] = p.view.getUint32(p.at + i + 2);
        numbers[at + COLUMN.tsecr] = p.view.getUint32(p.at + i + 6);
      }
      i += length;
    }
  }

  /** RFC 4340, 5.1. Type 0 is a Request and type 1 a Response; both need the long header. */
  private dccp(p: Cursor): boolean {
    if (!p.has(9)) return false;
    const type = (p.u8(8) >> 1) & 0x0f;
    if (type > 1 || (p.u8(8) & 1) === 0) return true;
    if (!p.has(16)) return false;
    this.addRow(p, REQUEST + type, p.u16(10) * 2 ** 32 + p.view.getUint32(p.at + 12), NaN, NaN);
    return true;
  }

  /** Gives the index of the row's first number. */
  private addRow(p: Cursor, kind: number, seq: number, ack: number, flags: number): number {
    const row = this.batch.grow();
    if (kind !== ACK) this.handshakes++;
    if (this.tuples !== this.batch.tuples)
      this.tupleView = viewOf((this.tuples = this.batch.tuples));

    const { view, addressAt, addressBytes } = p;
    const { tupleView } = this;
    const record = row * RECORD_BYTES;
    for (let i = 0; i < addressBytes; i += 4) {
      tupleView.setInt32(record + i, view.getInt32(addressAt + i, true), true);
      tupleView.setInt32(
        record + DST_AT + i,
        view.getInt32(addressAt + addressBytes + i, true),
        true,
      );
    }
    tupleView.setInt32(record + SPORT_AT, view.getInt32(p.at, true), true); // Both ports.
    tupleView.setUint8(record + FAMILY_AT, addressBytes === 4 ? 4 : 6);

    const { numbers } = this.batch;
    const at = row * ROW_NUMBERS;
    numbers[at + COLUMN.frame] = this.frame;
    numbers[at + COLUMN.seconds] = this.seconds;
    numbers[at + COLUMN.nanoseconds] = this.nanoseconds;
    numbers[at + COLUMN.kind] = kind;
    numbers[at + COLUMN.seq] = seq;
    numbers[at + COLUMN.ack] = ack;
    numbers[at + COLUMN.flags] = flags;
    numbers[at + COLUMN.sack] = NaN;
    return at;
  }
}
