// The tunnels that we open.
import { Layer, byEtherType, type Cursor, type Header } from './protocols.js';
import { l2tpv3Payload } from './pseudowire.js';

/** What a tunnel may carry that holds no handshake, by EtherType. */
const CONTROL_TYPES = new Set([
  0x0000, // A GRE keep-alive
  0x00fe, // IS-IS
  0x0101, // GRE bonding
  0xb7ea, // The same, as RFC 8157 numbers it
  0x0806, // ARP
  0x8035, // RARP
  0x2000, // CDP
  0x2001, // NHRP
  0x8809, // LACP
  0x88cc, // LLDP
  0x8902, // CFM
]);

function byPayloadType(p: Cursor, type: number, unknown: string): Layer {
  const next = byEtherType(type);
  return next !== Layer.Other || CONTROL_TYPES.has(type) ? next : p.leave(unknown);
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
  const next = byPayloadType(p, p.u16(2), 'GRE with an unknown payload');
  if (next === Layer.Other || (next === Layer.Ppp && !sequence && ack)) return Layer.Other;
  if (flags & 0x4000) return p.leave('source-routed GRE');
  // ERSPAN type I has no header of its own, and is told from type II by having no sequence number.
  return p.skip(length, next === Layer.Erspan2 && !sequence ? Layer.Ethernet : next);
}

const ERSPAN_FRAME_TYPES: Partial<Record<number, Layer>> = { 0: Layer.Ethernet, 2: Layer.RawIp };

function erspan3(p: Cursor): Layer {
  const next = ERSPAN_FRAME_TYPES[(p.u8(10) >> 2) & 0x1f];
  return p.skip(p.u8(11) & 1 ? 20 : 12, next ?? p.leave('ERSPAN with an unknown payload'));
}

/** GTP-U (3GPP TS 29.281) */
function gtp(p: Cursor): Layer {
  const flags = p.u8(0);
  if (flags >> 4 !== 3 || p.u8(1) !== 0xff) return Layer.Other;
  p.at += flags & 7 ? 12 : 8;
  // The byte before each extension header says that there is one.
  while (flags & 4 && p.has(1) && p.u8(-1) !== 0) {
    if (p.u8(0) === 0) return Layer.Malformed;
    p.at += 4 * p.u8(0);
  }
  const isIp = !p.has(1) || p.u8(0) >> 4 === 4 || p.u8(0) >> 4 === 6;
  return isIp ? Layer.RawIp : p.leave('GTP-U with an unknown payload');
}

/** VXLAN-GPE and NSH number these alike (RFC 8300, 2.2). */
const NEXT_PROTOCOLS: Partial<Record<number, Layer>> = {
  1: Layer.Ipv4,
  2: Layer.Ipv6,
  3: Layer.Ethernet,
  4: Layer.Nsh,
  5: Layer.Mpls,
};

function vxlanGpe(p: Cursor): Layer {
  const next = p.u8(3) === 0 ? Layer.Ethernet : NEXT_PROTOCOLS[p.u8(3)];
  const isOam = p.u8(0) & 0x01;
  return p.skip(8, next ?? (isOam ? Layer.Other : p.leave('VXLAN-GPE with an unknown payload')));
}

/** RFC 8300, 2.2. The length covers the metadata, whichever type that is. */
function nsh(p: Cursor): Layer {
  const length = 4 * (p.u8(1) & 0x3f);
  if (length < 8) return Layer.TooShort;
  const next = p.u8(0) >> 6 === 0 ? NEXT_PROTOCOLS[p.u8(3)] : undefined;
  // An OAM packet, or one with metadata only (RFC 8393).
  const isControl = p.u8(0) & 0x20 || p.u8(3) === 0;
  return p.skip(length, next ?? (isControl ? Layer.Other : p.leave('NSH with an unknown payload')));
}

/** RFC 8926, 3.4 */
function geneve(p: Cursor): Layer {
  if (p.u8(0) >> 6) return Layer.Other;
  const next = byPayloadType(p, p.u16(2), 'Geneve with an unknown payload');
  const isControl = p.u8(1) & 0x80;
  return p.skip(
    8 + 4 * (p.u8(0) & 0x3f),
    isControl && next === Layer.Unopened ? Layer.Other : next,
  );
}

/** A data message of version 2 (RFC 2661, 3.1) or 3 (RFC 3931, 4.1.2.1). */
function l2tpOverUdp(p: Cursor): Layer {
  const flags = p.u16(0);
  if ((flags & 0x0f) === 3) {
    p.at += 8;
    return l2tpv3Payload(p);
  }
  p.at += 6 + (flags & 0x4000 && 2) + (flags & 0x0800 && 4);
  if ((flags & 0x0200) === 0) return Layer.Ppp;
  return p.has(2) ? p.skip(2 + p.u16(0), Layer.Ppp) : Layer.TooShort;
}

/** RFC 3931, 4.1.1. Session 0 carries the control messages. */
function l2tpOverIp(p: Cursor): Layer {
  if (p.u32(0) === 0) return Layer.Other;
  p.at += 4;
  return l2tpv3Payload(p);
}

const TZSP_ENCAPSULATIONS: Partial<Record<number, Layer>> = {
  1: Layer.Ethernet,
  18: Layer.Wifi,
  119: Layer.Prism,
  127: Layer.Prism,
};
const TZSP_TAG = { padding: 0, end: 1 };

/** Every tagged field but those two has a length after its tag. */
function tzsp(p: Cursor): Layer {
  const next = TZSP_ENCAPSULATIONS[p.u16(2)];
  if (next === undefined) return p.leave('TZSP with an unknown payload');
  for (p.at += 4; p.has(2); p.at += p.u8(0) === TZSP_TAG.padding ? 1 : 2 + p.u8(1)) {
    if (p.u8(0) === TZSP_TAG.end) return p.skip(1, next);
  }
  return Layer.TooShort;
}

/** RFC 4380, 5.1.1: an authentication indicator may come first, and then one of origin. */
function teredo(p: Cursor): Layer {
  if (p.u16(0) === 1) p.at += 13 + p.u8(2) + p.u8(3);
  return p.skip(p.has(2) && p.u16(0) === 0 ? 8 : 0, Layer.Ipv6);
}

/** The data channel (RFC 5415, 4.3). */
function capwap(p: Cursor): Layer {
  if (p.u8(0) !== 0) return p.leave('encrypted CAPWAP');
  const isKeepAlive = p.u8(3) & 0x08;
  const isLaterFragment = p.u8(3) & 0x80 && p.u16(6) >> 3;
  if (isKeepAlive || isLaterFragment) return Layer.Other;
  const isNative = p.u8(2) & 1;
  p.at += 4 * (p.u8(1) >> 3);
  if (!isNative) return Layer.Ethernet;
  if (!p.has(2)) return Layer.TooShort;
  // Cisco swaps the bytes of 802.11's frame control, and nothing says so. Either may say "data".
  const mayBeData = (p.u8(0) & 0x4f) === 0x08 || (p.u8(1) & 0x4f) === 0x08;
  return mayBeData ? p.leave('802.11 in CAPWAP') : Layer.Other;
}

export const TUNNEL_HEADERS: Partial<Record<Layer, Header>> = {
  [Layer.Gre]: [4, gre],
  [Layer.Erspan2]: [8, (p) => p.skip(8, Layer.Ethernet)],
  [Layer.Erspan3]: [12, erspan3],
  // Version 2 puts a redirect header before the packet.
  [Layer.Wccp]: [1, (p) => p.skip(p.u8(0) >> 4 === 4 ? 0 : 4, Layer.RawIp)],
  [Layer.Vxlan]: [8, (p) => p.skip(8, p.u8(0) & 0x08 ? Layer.Ethernet : Layer.Other)],
  [Layer.VxlanGpe]: [8, vxlanGpe],
  [Layer.Geneve]: [8, geneve],
  [Layer.Gtp]: [8, gtp],
  [Layer.EtherIp]: [2, (p) => p.skip(2, Layer.Ethernet)],
  [Layer.Nsh]: [8, nsh],
  [Layer.L2tpOverIp]: [4, l2tpOverIp],
  [Layer.L2tpOverUdp]: [6, l2tpOverUdp],
  [Layer.Tzsp]: [4, tzsp],
  [Layer.Lisp]: [8, (p) => p.skip(8, Layer.RawIp)],
  [Layer.Teredo]: [4, teredo],
  [Layer.Capwap]: [8, capwap],
};
