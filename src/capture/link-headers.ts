// Framings below IP. To add one, name it in protocols.ts and give it a row here.
import {
  LINK_TYPES,
  Layer,
  byEtherType,
  byPppProtocol,
  type Cursor,
  type Header,
} from './protocols.js';
import { mplsPayload } from './pseudowire.js';

/** In IEEE 802.3 a value up to 1500 is a length, and LLC follows. */
const byTypeOrLength = (value: number): Layer => (value <= 1500 ? Layer.Llc : byEtherType(value));

/** Linux's cooked headers say 4 for LLC. */
const byCookedProtocol = (value: number): Layer => (value === 4 ? Layer.Llc : byEtherType(value));

/** AF_INET, and AF_INET6 as each system numbers it. */
const IP_FAMILIES = [2, 10, 23, 24, 28, 30];

function mpls(p: Cursor): Layer {
  p.at += 4;
  return p.u8(-2) & 1 ? mplsPayload(p) : Layer.Mpls;
}

/** IEEE 802.1AE, 9.3. A frame that is only signed keeps its EtherType and its data in the clear. */
function macsec(p: Cursor): Layer {
  if (p.u8(0) & 0x0c) return p.leave('MACsec');
  const length = p.u8(0) & 0x20 ? 16 : 8;
  return p.has(length) ? p.skip(length, byTypeOrLength(p.u16(length - 2))) : Layer.TooShort;
}

/** RFC 1661 and 1662: ff 03 may be absent, and the protocol may be one byte. */
function ppp(p: Cursor): Layer {
  if (p.u8(0) === 0x0f || p.u8(0) === 0x8f) return Layer.CiscoHdlc;
  if (p.u16(0) === 0xff03) p.at += 2;
  return p.u8(0) & 1 ? p.skip(1, byPppProtocol(p.u8(0))) : p.skip(2, byPppProtocol(p.u16(0)));
}

function nflog(p: Cursor): Layer {
  const NFULA_PAYLOAD = 9;
  const isIpFamily = IP_FAMILIES.includes(p.u8(0));
  for (p.at += 4; p.has(4);) {
    const length = p.view.getUint16(p.at, p.littleEndian);
    if (p.view.getUint16(p.at + 2, p.littleEndian) === NFULA_PAYLOAD) {
      // A bridge's rules log ARP and the like too.
      const mayBeIp = isIpFamily || !p.has(5) || p.u8(4) >> 4 === 4 || p.u8(4) >> 4 === 6;
      return p.skip(4, mayBeIp ? Layer.RawIp : Layer.Other);
    }
    if (length < 4) return Layer.Malformed;
    p.at += (length + 3) & ~3;
  }
  return p.at > p.end ? Layer.TooShort : Layer.Other;
}

/** The BSDs' packet filter. Its length leaves out the padding: 61 or 69 on FreeBSD, 100 on OpenBSD. */
function pflog(p: Cursor): Layer {
  const SHORTEST = 45;
  return p.u8(0) < SHORTEST ? Layer.TooShort : p.skip((p.u8(0) + 3) & ~3, Layer.RawIp);
}

/** Apple's header is little-endian. Its two versions have only the flags in the same place. */
function pktap(p: Cursor): Layer {
  const isVersion2 = p.view.getUint32(p.at + 36, true) & 0x80000;
  const length = isVersion2 ? p.u8(0) : p.view.getUint32(p.at, true);
  if (length < 40) return Layer.TooShort;
  const holdsNoPacket = !isVersion2 && p.u32(4) === 0;
  if (holdsNoPacket) return Layer.Other;
  const next = LINK_TYPES[p.view.getUint16(p.at + (isVersion2 ? 6 : 8), true)];
  return p.skip(length, next ?? p.leave('PKTAP with an unknown link type'));
}

function ppi(p: Cursor): Layer {
  const length = p.view.getUint16(p.at + 2, true);
  if (length < 8) return Layer.TooShort;
  const next = LINK_TYPES[p.view.getUint32(p.at + 4, true)];
  return p.skip(length, next ?? p.leave('PPI with an unknown link type'));
}

function radiotap(p: Cursor): Layer {
  const length = p.view.getUint16(p.at + 2, true);
  return length < 8 ? Layer.Malformed : p.skip(length, Layer.Wifi);
}

/** Prism and AVS both give their length in the second word, Prism in either byte order. */
function prism(p: Cursor): Layer {
  const length = Math.min(p.u32(4), p.view.getUint32(p.at + 4, true));
  return length < 8 ? Layer.TooShort : p.skip(length, Layer.Wifi);
}

function wifi(p: Cursor): Layer {
  const [type, flags] = [p.u8(0), p.u8(1)];
  const hasData = (type & 0x4c) === 0x08;
  if (!hasData) return Layer.Other;
  if (flags & 0x40) return p.leave('encrypted 802.11');
  const fourthAddress = (flags & 3) === 3 ? 6 : 0;
  const qos = type & 0x80 ? (flags & 0x80 ? 6 : 2) : 0;
  const length = 24 + fourthAddress + qos;
  if (!p.has(length + 2)) return Layer.TooShort;
  const qosControl = qos && p.view.getUint16(p.at + length - qos, true);
  // Some drivers pad the header to four bytes.
  const isPadded =
    length % 4 !== 0 &&
    p.has(length + 4) &&
    p.u16(length) !== 0xaaaa &&
    p.u16(length + 2) === 0xaaaa;
  // Drivers that take an aggregate apart leave its bit set, and outside a mesh bit 8 means otherwise.
  if (qosControl & 0x180 && !isPadded && p.u16(length) !== 0xaaaa)
    return p.leave(qosControl & 0x80 ? '802.11 A-MSDU' : '802.11 mesh');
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
  [Layer.SixByteTag]: [6, (p) => p.skip(6, byTypeOrLength(p.u16(4)))],
  [Layer.EightByteTag]: [8, (p) => p.skip(8, byTypeOrLength(p.u16(6)))],
  [Layer.Macsec]: [1, macsec],
  // RFC 6325, 3.1
  [Layer.Trill]: [6, (p) => p.skip(6 + 4 * ((p.u16(0) >> 6) & 0x1f), Layer.Ethernet)],
  [Layer.FabricPath]: [2, (p) => p.skip(2, Layer.Ethernet)],
  [Layer.Llc]: [3, llc],
  [Layer.Mpls]: [4, mpls],
  [Layer.Pppoe]: [6, (p) => p.skip(6, p.u8(1) === 0 ? Layer.Ppp : Layer.Other)],
  [Layer.Ppp]: [4, ppp],
  // RFC 3518, 4.2
  [Layer.BridgedPpp]: [
    2,
    (p) => p.skip(2, p.u8(1) === 1 ? Layer.Ethernet : p.leave('bridged PPP')),
  ],
  [Layer.CiscoHdlc]: [4, (p) => p.skip(4, byEtherType(p.u16(2)))],
  // The family is a u32 in either byte order, so it is in the first byte or the last.
  [Layer.BsdLoopback]: [
    4,
    (p) => p.skip(4, IP_FAMILIES.includes(p.u8(0) | p.u8(3)) ? Layer.RawIp : Layer.Other),
  ],
  [Layer.LinuxSll]: [16, (p) => p.skip(16, byCookedProtocol(p.u16(14)))],
  [Layer.LinuxSll2]: [20, (p) => p.skip(20, byCookedProtocol(p.u16(0)))],
  [Layer.Nflog]: [4, nflog],
  [Layer.Pflog]: [1, pflog],
  [Layer.Pktap]: [40, pktap],
  [Layer.Ppi]: [8, ppi],
  [Layer.InfiniBand]: [44, (p) => p.skip(44, byEtherType(p.u16(40)))],
  [Layer.Radiotap]: [4, radiotap],
  [Layer.Prism]: [8, prism],
  [Layer.Wifi]: [2, wifi],
};
