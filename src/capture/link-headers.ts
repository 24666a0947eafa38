// Framings below IP. To add one, name it in protocols.ts and give it a row here.
import { Layer, byEtherType, byPppProtocol, type Cursor, type Header } from './protocols.js';

/** In IEEE 802.3 a value up to 1500 is a length, and LLC follows. */
const byTypeOrLength = (value: number): Layer => (value <= 1500 ? Layer.Llc : byEtherType(value));

/** Linux's cooked headers say 4 for LLC. */
const byCookedProtocol = (value: number): Layer => (value === 4 ? Layer.Llc : byEtherType(value));

/** AF_INET, and AF_INET6 as each system numbers it. */
const IP_FAMILIES = [2, 10, 23, 24, 28, 30];

function mpls(p: Cursor): Layer {
  if ((p.u8(2) & 1) === 0) return p.skip(4, Layer.Mpls);
  if (!p.has(5)) return Layer.TooShort;
  // A zero nibble is a pseudowire's control word (RFC 4385).
  return p.u8(4) >> 4 === 0 ? p.skip(8, Layer.Ethernet) : p.skip(4, Layer.RawIp);
}

/** RFC 1661 and 1662: ff 03 may be absent, and the protocol may be one byte. */
function ppp(p: Cursor): Layer {
  if (p.u8(0) === 0x0f || p.u8(0) === 0x8f) return Layer.CiscoHdlc;
  if (p.u16(0) === 0xff03) p.at += 2;
  return p.u8(0) & 1 ? p.skip(1, byPppProtocol(p.u8(0))) : p.skip(2, byPppProtocol(p.u16(0)));
}

function nflog(p: Cursor): Layer {
  const NFULA_PAYLOAD = 9;
  for (p.at += 4; p.has(4);) {
    const length = p.view.getUint16(p.at, p.littleEndian);
    if (p.view.getUint16(p.at + 2, p.littleEndian) === NFULA_PAYLOAD) return p.skip(4, Layer.RawIp);
    if (length < 4) break;
    p.at += (length + 3) & ~3;
  }
  return p.at > p.end ? Layer.TooShort : Layer.Other;
}

function wifi(p: Cursor): Layer {
  const [type, flags] = [p.u8(0), p.u8(1)];
  const isPlainData = (type & 0x4c) === 0x08 && (flags & 0x40) === 0;
  if (!isPlainData) return Layer.Other;
  const fourthAddress = (flags & 3) === 3 ? 6 : 0;
  const qos = type & 0x80 ? (flags & 0x80 ? 6 : 2) : 0;
  const length = 24 + fourthAddress + qos;
  // Some drivers pad the header to four bytes.
  const isPadded =
    length % 4 !== 0 &&
    p.has(length + 4) &&
    p.u16(length) !== 0xaaaa &&
    p.u16(length + 2) === 0xaaaa;
  return p.skip(isPadded ? length + 2 : length, Layer.Llc);
}

function llc(p: Cursor): Layer {
  if (p.u16(0) !== 0xaaaa) return Layer.Other;
  return p.has(8) ? p.skip(8, byEtherType(p.u16(6))) : Layer.TooShort;
}

export const LINK_HEADERS: Partial<Record<Layer, Header>> = {
  [Layer.Ethernet]: [14, (p) => p.skip(14, byTypeOrLength(p.u16(12)))],
  [Layer.Vlan]: [4, (p) => p.skip(4, byTypeOrLength(p.u16(2)))],
  [Layer.Backbone]: [4, (p) => p.skip(4, Layer.Ethernet)],
  [Layer.Llc]: [3, llc],
  [Layer.Mpls]: [4, mpls],
  [Layer.Pppoe]: [6, (p) => p.skip(6, p.u8(1) === 0 ? Layer.Ppp : Layer.Other)],
  [Layer.Ppp]: [4, ppp],
  [Layer.CiscoHdlc]: [4, (p) => p.skip(4, byEtherType(p.u16(2)))],
  // The family is a u32 in either byte order, so it is in the first byte or the last.
  [Layer.BsdLoopback]: [
    4,
    (p) => p.skip(4, IP_FAMILIES.includes(p.u8(0) | p.u8(3)) ? Layer.RawIp : Layer.Other),
  ],
  [Layer.LinuxSll]: [16, (p) => p.skip(16, byCookedProtocol(p.u16(14)))],
  [Layer.LinuxSll2]: [20, (p) => p.skip(20, byCookedProtocol(p.u16(0)))],
  [Layer.Nflog]: [4, nflog],
  [Layer.InfiniBand]: [44, (p) => p.skip(44, byEtherType(p.u16(40)))],
  [Layer.Radiotap]: [4, (p) => p.skip(p.view.getUint16(p.at + 2, true), Layer.Wifi)],
  [Layer.Wifi]: [2, wifi],
};
