// pcapng (draft-ietf-opsawg-pcapng): sections, each with its own byte order and interfaces.
import { divide64, join64 } from '../core/integers.js';
import { MAX_SECONDS } from '../wire/batch.js';
import { Damage, LIMITS } from '../wire/reader.js';
import { overlongDamage, type Container } from './container.js';
import type { Dissector } from './dissector.js';
import { OVERLONG, OverlongRecord } from './overlong-record.js';
import { LINK_TYPES, type Layer } from './protocols.js';
import type { Skimmer } from './skimmer.js';

const BLOCK = { section: 0x0a0d0d0a, interface: 1, oldPacket: 2, simplePacket: 3, packet: 6 };
const PACKET_BLOCKS = [BLOCK.packet, BLOCK.oldPacket, BLOCK.simplePacket];
const OPTION = { end: 0, resolution: 9, offset: 14 };
const BYTE_ORDER_MAGIC = 0x1a2b3c4d;
/** Journal entries and custom blocks hold no packet, but Wireshark gives them frame numbers. */
const NUMBERED_BLOCKS = [9, 0xbad, 0x40000bad];
const MAX_INTERFACES = 65536;

/** Faults inside a block whose own two lengths agree, so that the next block is still found. */
const OVERRUNS_BLOCK = 'with a length that overruns the pcapng block';
const LACKS_INTERFACE = 'from an interface that the file does not describe';

interface Interface {
  readonly linkType: number;
  readonly link: Layer | undefined;
  readonly snapLength: number;
  ticksPerSecond: bigint;
  /** Nanoseconds in a tick, or 0 if that is not a whole number. */
  tickNs: number;
  offsetSeconds: number;
}

export function isPcapng(start: DataView): boolean {
  return start.getUint32(0) === BLOCK.section;
}

export class Pcapng implements Container {
  readonly unknownLinks = new Map<number, number>();
  overlong: OverlongRecord | null = null;
  private littleEndian = true;
  /** One whose block is too short keeps its place, since packets name them by number. */
  private interfaces: (Interface | undefined)[] = [];

  constructor(
    private readonly dissector: Dissector,
    private readonly skimmer: Skimmer,
  ) {}

  read(view: DataView, at: number, available: number): number {
    if (this.overlong) return this.dropOverlong(this.overlong, view, at, available);
    if (available < 12) return 12;
    const type = view.getUint32(at, this.littleEndian);
    if (type === BLOCK.section) this.startSection(view, at);
    const length = view.getUint32(at + 4, this.littleEndian);
    if (length > LIMITS.recordBytes) return this.beginOverlong(type, length);
    if (length < 12 || length % 4 !== 0)
      throw new Damage(`a block declares an impossible length of ${length} bytes`);
    if (length > available) return length;
    const end = at + length - 4;
    this.checkLastWord(view, end, length);

    if (type === BLOCK.packet || type === BLOCK.oldPacket) this.readPacket(view, type, at + 8, end);
    else if (type === BLOCK.simplePacket) this.readSimplePacket(view, at + 8, end);
    else if (type === BLOCK.interface) this.readInterface(view, at + 8, end);
    else if (NUMBERED_BLOCKS.includes(type)) this.dissector.frame++;
    return length;
  }

  private checkLastWord(view: DataView, at: number, length: number): void {
    if (view.getUint32(at, this.littleEndian) !== length)
      throw new Damage(`a block starts with a length of ${length} bytes but ends with another`);
  }

  private beginOverlong(type: number, length: number): number {
    if (!PACKET_BLOCKS.includes(type) || length % 4 !== 0) throw overlongDamage(length);
    this.overlong = new OverlongRecord(length, length - 16);
    return 12;
  }

  private dropOverlong(
    record: OverlongRecord,
    view: DataView,
    at: number,
    available: number,
  ): number {
    if (!record.isDropped) return record.drop(available);
    if (available < 4) return 4;
    this.checkLastWord(view, at, record.length);
    this.overlong = null;
    this.dissector.skipNext(OVERLONG);
    return 4;
  }

  private startSection(view: DataView, at: number): void {
    this.littleEndian = this.dissector.cursor.littleEndian =
      view.getUint32(at + 8) !== BYTE_ORDER_MAGIC;
    if (view.getUint32(at + 8, this.littleEndian) !== BYTE_ORDER_MAGIC) {
      throw new Damage('a pcapng section has no byte-order mark');
    }
    this.interfaces = [];
    this.skimmer.forgetInterfaces();
  }

  private readInterface(view: DataView, body: number, end: number): void {
    const { littleEndian } = this;
    if (this.interfaces.length === MAX_INTERFACES)
      throw new Damage(`a section is over the limit of ${MAX_INTERFACES} interfaces`);
    if (body + 8 > end) return void this.interfaces.push(undefined);
    const linkType = view.getUint16(body, littleEndian);
    const snapLength = view.getUint32(body + 4, littleEndian) || Infinity;
    const added: Interface = {
      linkType,
      link: LINK_TYPES[linkType],
      snapLength,
      ticksPerSecond: 1_000_000n,
      tickNs: 1000,
      offsetSeconds: 0,
    };
    for (let at = body + 8; at + 4 <= end;) {
      const [code, size] = [view.getUint16(at, littleEndian), view.getUint16(at + 2, littleEndian)];
      if (code === OPTION.end || at + 4 + size > end) break;
      if (code === OPTION.resolution && size === 1) {
        const exponent = view.getUint8(at + 4);
        added.ticksPerSecond = (exponent & 0x80 ? 2n : 10n) ** BigInt(exponent & 0x7f);
        added.tickNs = exponent <= 9 ? 10 ** (9 - exponent) : 0;
      }
      if (code === OPTION.offset && size === 8)
        added.offsetSeconds = Number(view.getBigInt64(at + 4, littleEndian));
      at += 4 + ((size + 3) & ~3);
    }
    const id = this.interfaces.push(added) - 1;
    if (added.link !== undefined && added.offsetSeconds === 0)
      this.skimmer.describeInterface(id, added.link, added.tickNs);
  }

  private readPacket(view: DataView, type: number, body: number, end: number): void {
    const { littleEndian } = this;
    const data = body + 20;
    const captured = data <= end ? view.getUint32(body + 12, littleEndian) : 0;
    if (data + captured > end) return this.dissector.skipNext(OVERRUNS_BLOCK);
    const id =
      type === BLOCK.packet
        ? view.getUint32(body, littleEndian)
        : view.getUint16(body, littleEndian);
    const source = this.interfaces[id];
    if (!source) return this.dissector.skipNext(LACKS_INTERFACE);
    this.setTime(
      source,
      view.getUint32(body + 4, littleEndian),
      view.getUint32(body + 8, littleEndian),
    );
    this.deliver(source, data, data + captured);
  }

  private readSimplePacket(view: DataView, body: number, end: number): void {
    if (body + 4 > end) return this.dissector.skipNext(OVERRUNS_BLOCK);
    const source = this.interfaces[0];
    if (!source) return this.dissector.skipNext(LACKS_INTERFACE);
    const captured = Math.min(view.getUint32(body, this.littleEndian), source.snapLength);
    this.dissector.seconds = NaN;
    this.deliver(source, body + 4, Math.min(body + 4 + captured, end));
  }

  private setTime(
    { ticksPerSecond, tickNs, offsetSeconds }: Interface,
    high: number,
    low: number,
  ): void {
    let seconds: number;
    let nanoseconds: number;
    if (tickNs > 0) {
      const { quotient, remainder } = divide64(high, low, 1e9 / tickNs);
      seconds = quotient;
      nanoseconds = remainder * tickNs;
    } else {
      const ticks = join64(high, low);
      seconds = Number(ticks / ticksPerSecond);
      nanoseconds = Number(((ticks % ticksPerSecond) * 1_000_000_000n) / ticksPerSecond);
    }
    seconds += offsetSeconds;
    this.dissector.seconds = seconds >= 0 && seconds < MAX_SECONDS ? seconds : NaN;
    this.dissector.nanoseconds = nanoseconds;
  }

  private deliver({ link, linkType }: Interface, start: number, end: number): void {
    this.dissector.frame++;
    if (link === undefined)
      this.unknownLinks.set(linkType, (this.unknownLinks.get(linkType) ?? 0) + 1);
    else this.dissector.dissect(link, start, end);
  }
}
