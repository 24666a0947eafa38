// IP itself, and its extension headers.
import { Layer, byIpProtocol, type Cursor, type Header } from './protocols.js';
import { udp } from './udp.js';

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
  p.isDoubtful = false;
  p.fragmentId = NaN;
  p.declaredEnd = totalLength > 0 ? p.at + totalLength : NaN;
  if (totalLength > 0 && p.has(totalLength)) p.end = p.at + totalLength;
}

/** Gives the layer that follows. Only a first fragment has the next header in it. */
function enterFragment(p: Cursor, id: number, offset: number, protocol: number): Layer {
  p.declaredEnd = NaN;
  p.fragmentId = id;
  p.fragmentOffset = offset;
  return offset === 0 ? byIpProtocol(protocol) : Layer.LaterFragment;
}

function ipv4(p: Cursor): Layer {
  const first = p.u8(0);
  if (first < 0x45 || first > 0x4f) return Layer.Malformed;
  enterIp(p, 12, 4, p.u16(2));
  p.ttl = p.u8(8);
  const offset = 8 * (p.u16(6) & 0x1fff);
  const isFragment = offset > 0 || p.u8(6) & MORE_FRAGMENTS;
  const next = isFragment ? enterFragment(p, p.u16(4), offset, p.u8(9)) : byIpProtocol(p.u8(9));
  return p.skip(4 * (first & 0x0f), next);
}

function ipv6(p: Cursor): Layer {
  if (p.u8(0) >> 4 !== 6) return Layer.Malformed;
  const payloadLength = p.u16(4);
  enterIp(p, 8, 16, payloadLength === 0 ? 0 : 40 + payloadLength);
  p.ttl = p.u8(7);
  return p.skip(40, byIpProtocol(p.u8(6)));
}

function ipv6Fragment(p: Cursor): Layer {
  const offset = p.u16(2) & ~7;
  if (offset === 0 && !(p.u8(3) & 1)) return p.skip(8, byIpProtocol(p.u8(0)));
  return p.skip(8, enterFragment(p, p.view.getUint32(p.at + 4), offset, p.u8(0)));
}

function rawIp(p: Cursor): Layer {
  const version = p.u8(0) >> 4;
  return version === 4 ? Layer.Ipv4 : version === 6 ? Layer.Ipv6 : Layer.Malformed;
}

export const IP_HEADERS: Partial<Record<Layer, Header>> = {
  [Layer.RawIp]: [1, rawIp],
  [Layer.Ipv4]: [20, ipv4],
  [Layer.Ipv6]: [40, ipv6],
  [Layer.Ipv6Options]: [2, (p) => p.skip(8 + 8 * p.u8(1), byIpProtocol(p.u8(0)))],
  [Layer.Ipv6Fragment]: [8, ipv6Fragment],
  [Layer.AuthenticationHeader]: [2, (p) => p.skip(8 + 4 * p.u8(1), byIpProtocol(p.u8(0)))],
  [Layer.Udp]: [4, udp],
};
