// Tuned code: the JavaScript side of core/assembly/packets.ts. Property tests hold it equal to the
// dissector and to csvLine().
import { utf8 } from '../core/bytes.js';
import { WASM_BASE64 } from '../core/packets.generated.js';
import { addressOf, instantiate } from '../core/wasm.js';
import { RECORD_BYTES } from '../inet/record.js';
import { ROW_NUMBERS, type PacketBatch } from './batch.js';
import { KINDS, protoOf } from './packet.js';

type Exports = Record<
  'EXTRAS' | 'LABELS' | 'MAX_ROWS' | 'NUMBERS' | 'TALLY' | 'TEXT' | 'TUPLES',
  WebAssembly.Global
> & {
  skim: (
    start: number,
    end: number,
    isPcapng: boolean,
    tickNs: number,
    lastFrame: number,
    makesRows: boolean,
  ) => number;
  formatRows: (count: number) => number;
};

const PAGE_BYTES = 65536;
/** With smaller chunks the JIT spends longer on the code between them than it saves. */
const CHUNK_PAGES = 48;

/** A little-endian Ethernet capture, in the terms that the skimmer needs. */
export interface PlainCapture {
  readonly isPcapng: boolean;
  readonly tickNs: number;
}

/** Running totals, which skimming adds to. */
interface SkimTarget {
  readonly batch: PacketBatch;
  frame: number;
  packets: number;
  handshakes: number;
}

const engines = new WeakMap<ArrayBufferLike, PacketEngine>();

export class PacketEngine {
  /** A page-aligned buffer to read a file into. What lies here can be skimmed without a copy. */
  readonly chunk: Uint8Array;
  private readonly exports: Exports;
  private readonly maxRows: number;
  private readonly tally: Int32Array;
  private readonly tuples: Uint8Array;
  private readonly numbers: Float64Array;
  private readonly extras: Float64Array;
  private readonly text: Uint8Array;

  constructor() {
    const { exports, bytes } = instantiate<Exports>(WASM_BASE64, CHUNK_PAGES);
    const { buffer } = bytes;
    this.exports = exports;
    this.chunk = bytes.subarray(-CHUNK_PAGES * PAGE_BYTES);
    this.maxRows = addressOf(exports.MAX_ROWS);
    this.tally = new Int32Array(buffer, addressOf(exports.TALLY), 2);
    this.tuples = bytes.subarray(addressOf(exports.TUPLES));
    this.numbers = new Float64Array(buffer, addressOf(exports.NUMBERS));
    this.extras = new Float64Array(buffer, addressOf(exports.EXTRAS));
    this.text = bytes.subarray(addressOf(exports.TEXT));
    KINDS.forEach((kind, i) => {
      const label = `,${protoOf(kind)},${kind},`;
      bytes.set([...utf8(label.padEnd(15)), label.length], addressOf(exports.LABELS) + 16 * i);
    });
    engines.set(buffer, this);
  }

  static holding(bytes: Uint8Array): PacketEngine | undefined {
    return engines.get(bytes.buffer);
  }

  /** Takes the plain records from `at` on, and gives the offset of the first that it leaves. */
  skim(
    bytes: Uint8Array,
    at: number,
    capture: PlainCapture,
    makesRows: boolean,
    target: SkimTarget,
  ): number {
    const base = bytes.byteOffset;
    const stop = this.exports.skim(
      base + at,
      base + bytes.length,
      capture.isPcapng,
      capture.tickNs,
      target.frame,
      makesRows,
    );
    const rows = this.tally[1];
    target.frame += this.tally[0];
    target.packets += this.tally[0];
    target.handshakes += rows;
    if (rows > 0) {
      const first = target.batch.grow(rows);
      target.batch.tuples.set(this.tuples.subarray(0, rows * RECORD_BYTES), first * RECORD_BYTES);
      target.batch.numbers.set(this.numbers.subarray(0, rows * ROW_NUMBERS), first * ROW_NUMBERS);
    }
    return stop - base;
  }

  /** The fields as read and two `extras` a row, as CSV. `write` must be done when it returns. */
  formatRows(batch: PacketBatch, extras: Float64Array, write: (text: Uint8Array) => void): void {
    for (let first = 0; first < batch.length; first += this.maxRows) {
      const end = Math.min(batch.length, first + this.maxRows);
      this.tuples.set(batch.tuples.subarray(first * RECORD_BYTES, end * RECORD_BYTES));
      this.numbers.set(batch.numbers.subarray(first * ROW_NUMBERS, end * ROW_NUMBERS));
      this.extras.set(extras.subarray(2 * first, 2 * end));
      write(this.text.subarray(0, this.exports.formatRows(end - first)));
    }
  }
}
