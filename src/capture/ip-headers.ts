// IP itself, and the tunnels that it carries.
import {
  Layer,
  byEtherType,
  byIpProtocol,
  byUdpPort,
  type Cursor,
  type Header,
} from './protocols.js';

const MORE_FRAGMENTS = 0x20;

/** Notes an IP header's addresses, and drops link padding. Length 0 means segmentation offload. */
function enterIp(
  p: Cursor,
  addressOffset: number,
  addressBytes: number,
  totalLength: number,
): void {
  p.addressAt = p.at + addressOffset;
  p.addressBytes = addressBytes;
  p.declaredEnd = totalLength > 0 ? p.at + totalLength : NaN;
  if (totalLength > 0 && p.has(totalLength)) p.end = p.at + totalLength;
}

function ipv4(p: Cursor): Layer {
  const first = p.u8(0);
  const isLaterFragment = (p.u16(6) & 0x1fff) !== 0;
  if (first < 0x45 || first > 0x4f || isLaterFragment) return Layer.Other;
  enterIp(p, 12, 4, p.u16(2));
  p.ttl = p.u8(8);
  if (p.u8(6) & MORE_FRAGMENTS) p.declaredEnd = NaN;
  return p.skip(4 * (first & 0x0f), byIpProtocol(p.u8(9)));
}

function ipv6(p: Cursor): Layer {
  if (p.u8(0) >> 4 !== 6) return Layer.Other;
  const payloadLength = p.u16(4);
  enterIp(p, 8, 16, payloadLength === 0 ? 0 : 40 + payloadLength);
  p.ttl = p.u8(7);
  return p.skip(40, byIpProtocol(p.u8(6)));
}

function ipv6Fragment(p: Cursor): Layer {
  if (p.u8(3) & 1) p.declaredEnd = NaN;
  return p.skip(8, p.u16(2) >> 3 === 0 ? byIpProtocol(p.u8(0)) : Layer.Other);
}

function rawIp(p: Cursor): Layer {
  const version = p.u8(0) >> 4;
  return version === 4 ? Layer.Ipv4 : version === 6 ? Layer.Ipv6 : Layer.Other;
}

/** RFC 2784 and 2890, and PPTP's variant with an acknowledgement (RFC 2637). */
function gre(p: Cursor): Layer {
  const flags = p.u16(0);
  const [checksum, key, sequence, ack] = [
    flags & 0x8000,
    flags & 0x2000,
    flags & 0x1000,
    flags & 0x0080,
  ];
  const length = 4 + (checksum && 4) + (key && 4) + (sequence && 4) + (ack && 4);
  const next = byEtherType(p.u16(2));
  if (flags & 0x4000 || (next === Layer.Ppp && !sequence && ack)) return Layer.Other;
  // ERSPAN type I has no header of its own, and is told from type II by having no sequence number.
  return p.skip(length, next === Layer.Erspan2 && !sequence ? Layer.Ethernet : next);
}

/** GTP-U (3GPP TS 29.281) */
function gtp(p: Cursor): Layer {
  const flags = p.u8(0);
  if (flags >> 4 !== 3 || p.u8(1) !== 0xff) return Layer.Other;
  p.at += flags & 7 ? 12 : 8;
  // The byte before each extension header says that there is one.
  while (flags & 4 && p.has(1) && p.u8(-1) !== 0) {
    if (p.u8(0) === 0) return Layer.Other;
    p.at += 4 * p.u8(0);
  }
  return Layer.RawIp;
}

const GPE_PROTOCOLS = [Layer.Ethernet, Layer.Ipv4, Layer.Ipv6, Layer.Ethernet];

export const IP_HEADERS: Partial<Record<Layer, Header>> = {
  [Layer.RawIp]: [1, rawIp],
  [Layer.Ipv4]: [20, ipv4],
  [Layer.Ipv6]: [40, ipv6],
  [Layer.Ipv6Options]: [2, (p) => p.skip(8 + 8 * p.u8(1), byIpProtocol(p.u8(0)))],
  [Layer.Ipv6Fragment]: [8, ipv6Fragment],
  [Layer.AuthenticationHeader]: [2, (p) => p.skip(8 + 4 * p.u8(1), byIpProtocol(p.u8(0)))],
  [Layer.Udp]: [4, (p) => p.skip(8, byUdpPort(p.u16(2)))],
  [Layer.Gre]: [4, gre],
  [Layer.Erspan2]: [8, (p) => p.skip(8, Layer.Ethernet)],
  [Layer.Erspan3]: [12, (p) => p.skip(p.u8(11) & 1 ? 20 : 12, Layer.Ethernet)],
  [Layer.Vxlan]: [8, (p) => p.skip(8, p.u8(0) & 0x08 ? Layer.Ethernet : Layer.Other)],
  [Layer.VxlanGpe]: [8, (p) => p.skip(8, GPE_PROTOCOLS[p.u8(3)] ?? Layer.Other)],
  [Layer.Geneve]: [
    8,
    (p) => p.skip(8 + 4 * (p.u8(0) & 0x3f), p.u8(0) >> 6 ? Layer.Other : byEtherType(p.u16(2))),
  ],
  [Layer.Gtp]: [8, gtp],
};
