// Walks a frame's headers to the innermost TCP or DCCP, and adds a row for it. It allocates nothing
// for each frame.
import { viewOf } from '../core/bytes.js';
import { range } from '../core/integers.js';
import { DST_AT, FAMILY_AT, RECORD_BYTES, SPORT_AT } from '../inet/record.js';
import type { PacketBatch } from '../wire/batch.js';
import { KindCode, carriesIsn, kindCodeOf } from '../wire/kinds.js';
import { KEPT_FLAGS, LIMITS, keeps } from '../wire/reader.js';
import { Tallies } from '../wire/tallies.js';
import { flagsLikeDccp } from '../wire/tcp-flags.js';
import { OPTIONS_UNKNOWN, OPTION_LENGTH_AT, OPTION_RECORD_BYTES } from '../wire/tcp-options.js';
import { IP_HEADERS } from './ip-headers.js';
import { LINK_HEADERS } from './link-headers.js';
import { Cursor, Layer, type Header } from './protocols.js';
import { SplitOptions } from './split-options.js';
import { TUNNEL_HEADERS } from './tunnel-headers.js';
import { UNOPENED_HEADERS } from './unopened-headers.js';

const BY_LAYER = { ...LINK_HEADERS, ...IP_HEADERS, ...TUNNEL_HEADERS, ...UNOPENED_HEADERS };
const HEADERS = range(Layer.Tcp).map((layer: Layer) => BY_LAYER[layer] as Header);
const MINIMUM = HEADERS.map(([minimum]) => minimum);
const STEP = HEADERS.map(([, step]) => step);

const TOO_DEEP = `with more than ${LIMITS.nestedHeaders} nested headers`;
const MALFORMED = 'with a malformed header';

export class Dissector {
  readonly cursor = new Cursor();
  /** The number and time of the frame in hand, which the container sets. */
  frame = 0;
  seconds = NaN;
  nanoseconds = NaN;

  packets = 0;
  handshakes = 0;
  tooShort = 0;
  firstTooShort = 0;
  /** Packets that may hide a handshake, by protocol. */
  readonly unopened = new Tallies();
  /** Packets that make no sense, by what is wrong with them, as it reads after "3 packets". */
  readonly faulty = new Tallies();
  readonly splitOptions: SplitOptions;
  private readonly tuples: DataView;
  private readonly options: DataView;

  /** The batch must have room for every row. `keptFlags` is one of KEPT_FLAGS. */
  constructor(
    private readonly batch: PacketBatch,
    readonly keptFlags: number,
  ) {
    this.splitOptions = new SplitOptions(batch);
    this.tuples = viewOf(batch.tuples);
    this.options = viewOf(batch.optionRecords);
  }

  dissect(link: Layer, start: number, end: number): void {
    const p = this.cursor;
    p.at = start;
    p.end = end;
    p.declaredEnd = NaN;
    p.isDoubtful = false;
    let layer = link;
    for (let depth = 0; layer < Layer.Tcp;) {
      // RawIp only looks at the version; it is no header.
      if (layer !== Layer.RawIp && ++depth > LIMITS.nestedHeaders) return this.skip(TOO_DEEP);
      layer = p.has(MINIMUM[layer]) ? STEP[layer](p) : Layer.TooShort;
    }
    this.packets++;
    // What may be no tunnel at all draws no warning, unless the capture cut it short.
    if (p.isDoubtful && (layer !== Layer.TooShort || p.declaredEnd === p.end)) return;
    if (layer === Layer.Unopened) return this.unopened.add(p.unopened, this.frame);
    if (layer === Layer.Malformed) return this.faulty.add(MALFORMED, this.frame);
    if (layer === Layer.LaterFragment) return this.splitOptions.continue(p, this.frame);
    const wasRead =
      layer === Layer.Tcp
        ? this.tcp(p)
        : layer === Layer.Dccp
          ? this.dccp(p)
          : layer === Layer.Other;
    if (!wasRead && this.tooShort++ === 0) this.firstTooShort = this.frame;
  }

  /** Counts a frame that the container cannot hand over. */
  skipNext(fault: string): void {
    this.frame++;
    this.skip(fault);
  }

  private skip(fault: string): void {
    this.packets++;
    this.faulty.add(fault, this.frame);
  }

  /** RFC 9293, 3.1 */
  private tcp(p: Cursor): boolean {
    if (!p.has(14)) return false;
    if (!keeps(this.keptFlags, p.u8(13))) return true;

    const { batch, options } = this;
    const row = this.addRow(p, kindCodeOf(p.u8(13)), p.view.getUint32(p.at + 4));
    const headerBytes = 4 * (p.u8(12) >> 4);
    const optionBytes = Math.max(0, headerBytes - 20);
    const payloadLength = p.declaredEnd - p.at - 20 - optionBytes;
    batch.ack[row] = p.view.getUint32(p.at + 8);
    batch.flags[row] = p.u8(13);
    if (p.has(16)) batch.window[row] = p.u16(14);
    if (payloadLength >= 0) batch.payloadLength[row] = payloadLength;
    if (!p.has(headerBytes)) {
      if (p.fragmentId >= 0) this.splitOptions.begin(p, row, headerBytes);
      return true;
    }
    const record = row * OPTION_RECORD_BYTES;
    copyWords(p.view, p.at + 20, options, record, optionBytes);
    options.setUint8(record + OPTION_LENGTH_AT, optionBytes);
    return true;
  }

  /** RFC 4340, 5.1. Type 0 is a Request and type 1 a Response; both need the long header. */
  private dccp(p: Cursor): boolean {
    if (!p.has(9)) return false;
    const type = (p.u8(8) >> 1) & 0x0f;
    if (type > 1) return this.otherDccp(p, type);
    if ((p.u8(8) & 1) === 0) {
      this.faulty.add(MALFORMED, this.frame);
      return true;
    }
    if (!p.has(16)) return false;
    const row = this.addRow(p, KindCode.Request + type, p.u48(10));
    if (type === 1 && p.has(24)) this.batch.ack[row] = p.u48(18);
    return true;
  }

  /** After the handshake only a packet's meaning matters, and its numbers are left unread. */
  private otherDccp(p: Cursor, type: number): boolean {
    if (this.keptFlags !== KEPT_FLAGS.all) return true;
    const resetCode = p.has(25) ? p.u8(24) : NaN;
    this.batch.flags[this.addRow(p, KindCode.OtherDccp, NaN)] = flagsLikeDccp(type, resetCode);
    return true;
  }

  /** Fills in what TCP and DCCP share, and gives the row's index. */
  private addRow(p: Cursor, kind: KindCode, seq: number): number {
    const { batch, tuples } = this;
    const { view, addressAt, addressBytes } = p;
    const row = batch.length++;
    if (carriesIsn(kind)) this.handshakes++;

    const record = row * RECORD_BYTES;
    copyWords(view, addressAt, tuples, record, addressBytes);
    copyWords(view, addressAt + addressBytes, tuples, record + DST_AT, addressBytes);
    copyWords(view, p.at, tuples, record + SPORT_AT, 4); // Both ports.
    tuples.setUint8(record + FAMILY_AT, addressBytes === 4 ? 4 : 6);

    batch.frame[row] = this.frame;
    batch.seconds[row] = this.seconds;
    batch.nanoseconds[row] = this.nanoseconds;
    batch.kind[row] = kind;
    batch.seq[row] = seq;
    batch.ttl[row] = p.ttl;
    batch.ack[row] = batch.flags[row] = batch.window[row] = batch.payloadLength[row] = NaN;
    this.options.setUint8(row * OPTION_RECORD_BYTES + OPTION_LENGTH_AT, OPTIONS_UNKNOWN);
    return row;
  }
}

function copyWords(from: DataView, start: number, to: DataView, at: number, bytes: number): void {
  for (let i = 0; i < bytes; i += 4) to.setInt32(at + i, from.getInt32(start + i, true), true);
}
