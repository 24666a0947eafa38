// Finds the frame in a pseudowire. Its ends agree beforehand on what it carries and on what comes
// first, so a capture shows neither, and a frame is taken only where several fields agree.
import { Layer, byEtherType, byIpProtocol, byPppProtocol, type Cursor } from './protocols.js';

const FCS_BYTES = 4;
/** Ethernet pads a payload to this. */
const SHORTEST_PAYLOAD = 46;
const ARP = 0x0806;
const ARP_FOR_IPV4_ON_ETHERNET = 0x00010800;
/** How the addresses of STP, LLDP and LACP begin, and those of Cisco's like protocols. */
const LINK_CONTROL_PREFIXES = [0x0180c200, 0x01000ccc];

/** Whether IP of this version is at `offset`, and reaches to `end`, if that is known. */
function isIp(p: Cursor, offset: number, version: Layer, end = p.declaredEnd): boolean {
  if (!p.has(offset + 6)) return false;
  const first = p.u8(offset);
  const isIpv4 = version === Layer.Ipv4 && first >= 0x45 && first <= 0x4f;
  if (!isIpv4 && !(version === Layer.Ipv6 && first >> 4 === 6)) return false;
  const length = isIpv4 ? p.u16(offset + 2) : 40 + p.u16(offset + 4);
  const room = end - p.at - offset;
  return !(room < length || room > Math.max(length, SHORTEST_PAYLOAD) + FCS_BYTES);
}

function isEthernet(p: Cursor, offset: number, end = p.declaredEnd): boolean {
  let typeAt = offset + 12;
  while (p.has(typeAt + 2) && byEtherType(p.u16(typeAt)) === Layer.Vlan) typeAt += 4;
  if (!p.has(typeAt + 6)) return false;
  return (
    isIp(p, typeAt + 2, byEtherType(p.u16(typeAt)), end) ||
    (p.u16(typeAt) === ARP && p.u32(typeAt + 2) === ARP_FOR_IPV4_ON_ETHERNET) ||
    LINK_CONTROL_PREFIXES.includes(p.u32(offset))
  );
}

function isPpp(p: Cursor, offset: number): boolean {
  if (!p.has(offset + 8)) return false;
  const at = p.u16(offset) === 0xff03 ? offset + 2 : offset;
  // A control protocol states its length (RFC 1661, 2 and 5).
  return p.u16(at) >= 0x8000
    ? p.at + at + 2 + p.u16(at + 4) === p.declaredEnd
    : isIp(p, at + 2, byPppProtocol(p.u16(at)));
}

/** A cookie of 0, 4 or 8 bytes comes first, and a sublayer of 0 or 4 (RFC 3931, 4.1 and 4.6). */
export function l2tpv3Payload(p: Cursor): Layer {
  for (let offset = 0; offset <= 12; offset += 4) {
    if (isEthernet(p, offset)) return p.skip(offset, Layer.Ethernet);
    if (isPpp(p, offset)) return p.skip(offset, Layer.Ppp);
  }
  return p.leave('L2TPv3 with an unknown payload');
}

/** The length that fits decides. If the capture cut both short, IP wins if it can hold a handshake. */
function onlyBeginsLikeIp(p: Cursor, version: Layer): boolean {
  if (isIp(p, 0, version, p.end) || !isEthernet(p, 0)) return false;
  const protocol = p.u8(version === Layer.Ipv4 ? 9 : 6);
  const isLaterFragment = version === Layer.Ipv4 && (p.u16(6) & 0x1fff) > 0;
  return isEthernet(p, 0, p.end) || isLaterFragment || byIpProtocol(protocol) === Layer.Other;
}

/** RFC 4385: the first nibble is IP's version, 0 for a control word, or 1 for a control channel. */
export function mplsPayload(p: Cursor): Layer {
  if (!p.has(1)) return Layer.TooShort;
  const nibble = p.u8(0) >> 4;
  // The control word is optional, and without it the nibble is part of an address.
  if (nibble === 4 || nibble === 6) {
    const version = nibble === 4 ? Layer.Ipv4 : Layer.Ipv6;
    return onlyBeginsLikeIp(p, version) ? Layer.Ethernet : version;
  }
  const isBare = isEthernet(p, 0);
  if (nibble === 0 && (!isBare || isEthernet(p, 4))) return p.skip(4, Layer.Ethernet);
  if (isBare) return Layer.Ethernet;
  return nibble === 1 ? Layer.Other : p.leave('MPLS with an unknown payload');
}
