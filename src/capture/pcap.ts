// Classic pcap (draft-ietf-opsawg-pcap), in either byte order.
import { SecseqError } from '../core/errors.js';
import { FILE_HEADER_BYTES, NANOSECOND_MAGIC } from '../wire/pcap-writer.js';
import { LIMITS } from '../wire/reader.js';
import { KNOWN_FRAMINGS, overlongDamage, type Container } from './container.js';
import type { Dissector } from './dissector.js';
import { OVERLONG, OverlongRecord } from './overlong-record.js';
import { LINK_TYPES, type Layer } from './protocols.js';
import type { Skimmer } from './skimmer.js';

const FLAVOURS = new Map([
  [0xa1b2c3d4, { unitNs: 1000, headerBytes: 16 }],
  [NANOSECOND_MAGIC, { unitNs: 1, headerBytes: 16 }],
  // Alexey Kuznetzov's "modified" format adds an interface, a protocol and a packet type.
  [0xa1b2cd34, { unitNs: 1000, headerBytes: 24 }],
]);

export function isPcap(start: DataView): boolean {
  return FLAVOURS.has(start.getUint32(0)) || FLAVOURS.has(start.getUint32(0, true));
}

export class Pcap implements Container {
  readonly unknownLinks = new Map<number, number>();
  overlong: OverlongRecord | null = null;
  private link: Layer | undefined;
  private littleEndian = true;
  private unitNs = 0;
  private headerBytes = 0;
  private snapLength = 0;

  constructor(
    private readonly dissector: Dissector,
    private readonly skimmer: Skimmer,
  ) {}

  read(view: DataView, at: number, available: number): number {
    const { dissector, link, littleEndian, headerBytes } = this;
    if (link === undefined) return this.readFileHeader(view, at, available);
    if (this.overlong) return this.dropOverlong(this.overlong, available);
    if (available < headerBytes) return headerBytes;
    const captured = view.getUint32(at + 8, littleEndian);
    if (captured > LIMITS.recordBytes) return this.beginOverlong(view, at, captured);
    const length = headerBytes + captured;
    if (length > available) return length;

    const nanoseconds = view.getUint32(at + 4, littleEndian) * this.unitNs;
    const carry = nanoseconds < 1e9 ? 0 : Math.floor(nanoseconds / 1e9);
    dissector.frame++;
    dissector.seconds = view.getUint32(at, littleEndian) + carry;
    dissector.nanoseconds = nanoseconds - carry * 1e9;
    dissector.dissect(link, at + headerBytes, at + length);
    return length;
  }

  /** Nothing marks where a record ends, so the length is believed only if two others allow it. */
  private beginOverlong(view: DataView, at: number, captured: number): number {
    const original = view.getUint32(at + 12, this.littleEndian);
    if (captured > Math.min(original, this.snapLength)) throw overlongDamage(captured);
    this.overlong = new OverlongRecord(captured, captured);
    return this.headerBytes;
  }

  private dropOverlong(record: OverlongRecord, available: number): number {
    const bytes = record.drop(available);
    if (record.isDropped) {
      this.overlong = null;
      this.dissector.skipNext(OVERLONG);
    }
    return bytes;
  }

  private readFileHeader(view: DataView, at: number, available: number): number {
    if (available < FILE_HEADER_BYTES) return FILE_HEADER_BYTES;
    this.littleEndian = this.dissector.cursor.littleEndian = !FLAVOURS.has(view.getUint32(at));
    Object.assign(this, FLAVOURS.get(view.getUint32(at, this.littleEndian)));
    this.snapLength = view.getUint32(at + 16, this.littleEndian) || Infinity;
    const linkType = view.getUint32(at + 20, this.littleEndian) & 0xffff; // The rest is about checksums.
    this.link = LINK_TYPES[linkType];
    if (this.link === undefined) {
      throw new SecseqError(
        `link type ${linkType} is not supported; secseq reads ${KNOWN_FRAMINGS}`,
      );
    }
    if (this.headerBytes === 16) this.skimmer.describeInterface(0, this.link, this.unitNs);
    return FILE_HEADER_BYTES;
  }
}
