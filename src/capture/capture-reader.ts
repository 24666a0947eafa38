// Reads a capture from chunks of any size. Records are read where they lie; only one that
// straddles two chunks is copied.
import { viewOf } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import { grouped, plural } from '../core/text.js';
import type { PacketBatch } from '../wire/batch.js';
import { Damage, KEPT_FLAGS, type ReadOptions, type Reader } from '../wire/reader.js';
import { KNOWN_FRAMINGS, overlongDamage, type Container } from './container.js';
import { Dissector } from './dissector.js';
import { captureFormatOf, type CaptureFormat } from './formats.js';
import { Pcapng } from './pcapng.js';
import { Skimmer } from './skimmer.js';

export class CaptureReader implements Reader<Uint8Array> {
  readonly batch: PacketBatch;
  readonly longestChunk: number;
  private readonly dissector: Dissector;
  private readonly container: Container;
  private carry = new Uint8Array(4096);
  private carried = 0;
  /** Bytes that the carried record needs before it is worth another look. */
  private needed = 0;
  /** Where in the file the next record starts. */
  private position = 0;

  /** A reader for the file that begins with `start`, or null if that is no capture. */
  static open(
    start: Uint8Array,
    options: ReadOptions,
    skimmer = new Skimmer(),
  ): CaptureReader | null {
    const Format = captureFormatOf(start);
    return Format && new CaptureReader(Format, options, skimmer);
  }

  private constructor(
    Format: CaptureFormat,
    private readonly options: ReadOptions,
    private readonly skimmer: Skimmer,
  ) {
    this.batch = skimmer.batch;
    this.longestChunk = skimmer.buffer.length;
    this.dissector = new Dissector(this.batch, KEPT_FLAGS[options.segments ?? 'handshakes']);
    this.container = new Format(this.dissector, skimmer);
  }

  get recordsRead(): number {
    return this.dissector.packets;
  }

  get mayCorrectRows(): boolean {
    return this.dissector.splitOptions.isWaitingAt(this.dissector.frame);
  }

  push(bytes: Uint8Array): void {
    const chunk = this.skimmer.takeIn(bytes);
    try {
      let at = 0;
      while (this.carried > 0 && at < chunk.length) {
        const piece = chunk.subarray(at, at + this.needed - this.carried);
        this.keep(piece);
        at += piece.length;
        if (this.carried === this.needed && this.readRecords(this.carry, 0, this.carried) > 0)
          this.carried = 0;
      }
      if (at < chunk.length) this.keep(chunk.subarray(this.readRecords(chunk, at, chunk.length)));
    } catch (error) {
      if (error instanceof Damage) error.message += ` (at byte ${grouped(this.position)})`;
      throw error;
    }
  }

  flush(): void {
    if (this.container.overlong) throw overlongDamage(this.container.overlong.length);
    if (this.carried === 0) return;
    const where =
      this.position === 0
        ? 'the file header'
        : `the record at byte ${grouped(this.position)}, after frame ${this.dissector.frame}`;
    throw new Damage(`the capture is cut short, or still being written: it ends inside ${where}`);
  }

  summarize(): void {
    const { packets, handshakes, tooShort, firstTooShort, faulty, unopened } = this.dissector;
    const { reporter } = this.options;
    const { unknownLinks } = this.container;
    if (packets === 0 && unknownLinks.size > 0) {
      throw new SecseqError(
        `link type ${[...unknownLinks.keys()].join(' and ')} is not supported; secseq reads ${KNOWN_FRAMINGS}`,
      );
    }
    for (const [linkType, count] of unknownLinks) {
      reporter.warn(
        `the reader skipped ${plural(count, 'packet')} of the unsupported link type ${linkType}`,
      );
    }
    if (tooShort > 0) {
      reporter.warn(
        `the reader skipped ${plural(tooShort, 'packet')} too short to read, first at frame ${firstTooShort}; the snapshot length may be too small`,
      );
    }
    for (const [fault, { count, first }] of faulty)
      reporter.warn(
        `the reader skipped ${plural(count, 'packet')} ${fault}, first at frame ${first}`,
      );
    for (const [protocol, { count, first }] of unopened) {
      reporter.warn(
        `the reader did not look inside ${plural(count, 'packet')} of ${protocol}, first at frame ${first}; handshakes may be hidden there`,
      );
    }
    if (packets === 0) reporter.warn('the capture has no packets');
    else if (handshakes === 0)
      reporter.warn(
        `the capture holds no TCP or DCCP handshake in its ${plural(packets, 'packet')}`,
      );
  }

  /** Reads whole records, and gives the offset of the first that is not whole. */
  private readRecords(bytes: Uint8Array, start: number, end: number): number {
    const view = (this.dissector.cursor.view = viewOf(bytes));
    const canSkim = this.skimmer.holds(bytes);
    const hasBlocks = this.container instanceof Pcapng;
    let at = start;
    while (at < end) {
      if (canSkim && !this.container.overlong) {
        const stop = this.skimmer.skim(bytes, at, hasBlocks, this.dissector);
        this.position += stop - at;
        if ((at = stop) === end) break;
      }
      const length = this.container.read(view, at, end - at);
      if (length > end - at) {
        this.needed = length;
        break;
      }
      at += length;
      this.position += length;
    }
    return at;
  }

  private keep(piece: Uint8Array): void {
    if (this.carry.length < this.needed) {
      const old = this.carry;
      (this.carry = new Uint8Array(this.needed)).set(old);
    }
    this.carry.set(piece, this.carried);
    this.carried += piece.length;
  }
}
