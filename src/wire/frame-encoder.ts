// Lays a segment out as an Ethernet frame, with valid checksums.
import type { TcpOption } from './option-list.js';
import { DCCP_TYPES, type DccpPacket, type Segment, type TcpSegment } from './segment.js';
import { FAST_OPEN_EXPERIMENT, TCP_OPTION } from './tcp-options.js';

const PROTOCOL = { tcp: 6, dccp: 33 };
const DCCP_SERVICE_CODE = 42;
const DCCP_RESET_NO_CONNECTION = 3;

export const MAX_HEADER_BYTES = 14 + 40 + 60;

export class FrameEncoder {
  /** Where the next byte goes. */
  at = 0;
  readonly view: DataView;

  constructor(private readonly bytes: Uint8Array) {
    this.view = new DataView(bytes.buffer);
  }

  encode(segment: Segment): void {
    const { src, dst, sport, dport } = segment.tuple;
    const isIpv4 = src.length === 4;
    const protocol = PROTOCOL[segment.proto];
    // Locally administered MAC addresses, each ending like its IP address.
    this.u16(0x0200)
      .copy(dst, dst.length - 4)
      .u16(0x0200)
      .copy(src, src.length - 4);
    this.u16(isIpv4 ? 0x0800 : 0x86dd);

    const ip = this.at;
    const ecn = segment.proto === 'tcp' ? segment.ecn : 0;
    if (isIpv4)
      this.u32(0x45000000 | (ecn << 16))
        .u32(0x4000)
        .u8(64)
        .u8(protocol)
        .u16(0);
    else
      this.u32(0x60000000 | (ecn << 20))
        .u16(0)
        .u8(protocol)
        .u8(64);
    const addresses = this.at;
    const transport = this.copy(src, 0).copy(dst, 0).at;

    this.u16(sport).u16(dport);
    if (segment.proto === 'tcp') this.tcp(segment, transport);
    else this.dccp(segment);

    const length = this.at - transport;
    this.view.setUint16(ip + (isIpv4 ? 2 : 4), isIpv4 ? 20 + length : length);
    if (isIpv4) this.view.setUint16(ip + 10, this.checksum(ip, transport, 0));
    // The addresses lie just before the segment, so only the rest of the pseudo-header is added.
    const checksumAt = transport + (segment.proto === 'tcp' ? 16 : 6);
    this.view.setUint16(checksumAt, this.checksum(addresses, this.at, protocol + length));
  }

  private tcp({ seq, ack, flags, window, options, payload }: TcpSegment, start: number): void {
    this.u32(seq).u32(ack).u8(0).u8(flags).u16(window).u32(0);
    for (const option of options) this.tcpOption(option);
    while ((this.at - start) % 4 !== 0) this.u8(TCP_OPTION.end);
    this.bytes[start + 12] = (this.at - start) << 2;
    if (payload.length > 0) this.copy(payload, 0);
  }

  private tcpOption(option: TcpOption): this {
    switch (option.kind) {
      case 'nop':
        return this.u8(TCP_OPTION.nop);
      case 'mss':
        return this.u8(TCP_OPTION.mss).u8(4).u16(option.mss);
      case 'wscale':
        return this.u8(TCP_OPTION.wscale).u8(3).u8(option.shift);
      case 'sackOK':
        return this.u8(TCP_OPTION.sackOK).u8(2);
      case 'timestamps':
        return this.u8(TCP_OPTION.timestamps).u8(10).u32(option.tsval).u32(option.tsecr);
      case 'sack':
        this.u8(TCP_OPTION.sack).u8(2 + 8 * option.blocks.length);
        for (const { start, end } of option.blocks) this.u32(start).u32(end);
        return this;
      case 'fastOpen': {
        const { length } = option.cookie;
        if (!option.isExperimental) this.u8(TCP_OPTION.fastOpen).u8(2 + length);
        else
          this.u8(TCP_OPTION.experiment)
            .u8(4 + length)
            .u16(FAST_OPEN_EXPERIMENT);
        return this.copy(option.cookie, 0);
      }
      case 'other':
        return this.copy(option.bytes, 0);
    }
  }

  private dccp({ type, seq, ack }: DccpPacket): void {
    const words = { request: 5, response: 7, ack: 6, reset: 7 }[type];
    this.u8(words)
      .u8(0)
      .u16(0)
      .u8((DCCP_TYPES[type] << 1) | 1)
      .u8(0)
      .u48(seq);
    if (type !== 'request') this.u16(0).u48(ack);
    if (type === 'request' || type === 'response') this.u32(DCCP_SERVICE_CODE);
    if (type === 'reset') this.u32(DCCP_RESET_NO_CONNECTION << 24);
  }

  /** RFC 1071 */
  private checksum(start: number, end: number, initial: number): number {
    let sum = initial;
    for (let at = start; at + 1 < end; at += 2) sum += this.view.getUint16(at);
    if ((end - start) % 2 === 1) sum += this.bytes[end - 1] << 8;
    while (sum > 0xffff) sum = (sum & 0xffff) + (sum >>> 16);
    return ~sum & 0xffff;
  }

  private u8(value: number): this {
    this.bytes[this.at++] = value;
    return this;
  }

  private u16(value: number): this {
    return this.u8(value >> 8).u8(value);
  }

  private u32(value: number): this {
    this.view.setUint32(this.at, value);
    this.at += 4;
    return this;
  }

  private u48(value: number): this {
    return this.u16(Math.floor(value / 2 ** 32)).u32(value);
  }

  private copy(source: ArrayLike<number>, from: number): this {
    for (let i = from; i < source.length; i++) this.u8(source[i]);
    return this;
  }
}
