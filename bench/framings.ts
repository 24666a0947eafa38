// The same packets as other links and tunnels would carry them.
import { LINKTYPE, readPcap, writePcap, type Frame } from './pcap-files.js';

interface Framing {
  readonly linkType: number;
  /** What takes the place of the Ethernet header, in a frame of this type and length. */
  readonly header: (etherType: number[], length: number) => number[];
}

const ETHERNET_BYTES = 14;
const SENDER = [2, 0, 0, 0, 0, 1];
const MACS = [2, 0, 0, 0, 0, 2, ...SENDER];

const u16 = (value: number): number[] => [value >> 8, value & 0xff];

/** RFC 7348, between two fixed ends. Its checksums are zero, as under offload. */
function vxlan(etherType: number[], length: number): number[] {
  const ends = [192, 0, 2, 1, 192, 0, 2, 2];
  const ipv4 = [0x45, 0, ...u16(36 + length), 0, 0, 0x40, 0, 64, 17, 0, 0, ...ends];
  const udp = [50000, 4789, 16 + length, 0].flatMap(u16);
  const network = [0x08, 0, 0, 0, 0, 0, 42, 0];
  return [MACS, u16(0x0800), ipv4, udp, network, MACS, etherType].flat();
}

export const FRAMINGS = {
  vlan: {
    linkType: LINKTYPE.ethernet,
    header: (etherType) => [...MACS, ...u16(0x8100), ...u16(42), ...etherType],
  },
  sll: {
    linkType: LINKTYPE.linuxSll,
    header: (etherType) => [0, 0, 0, 1, 0, 6, ...SENDER, 0, 0, ...etherType],
  },
  sll2: {
    linkType: LINKTYPE.linuxSll2,
    header: (etherType) => [...etherType, 0, 0, 0, 0, 0, 2, 0, 1, 0, 6, ...SENDER, 0, 0],
  },
  vxlan: { linkType: LINKTYPE.ethernet, header: vxlan },
} satisfies Record<string, Framing>;

export function reframe(from: string, to: string, { linkType, header }: Framing): void {
  function* frames(): Generator<Frame> {
    // Frames of one type and length get one header, so each such pair has a buffer that starts so.
    const buffers = new Map<number, Uint8Array>();
    for (const { seconds, nanoseconds, bytes } of readPcap(from)) {
      const packet = bytes.subarray(ETHERNET_BYTES);
      const key = (bytes.length << 16) | (bytes[12] << 8) | bytes[13];
      const framed =
        buffers.get(key) ??
        Uint8Array.of(...header([bytes[12], bytes[13]], bytes.length), ...packet);
      buffers.set(key, framed);
      framed.set(packet, framed.length - packet.length);
      yield { seconds, nanoseconds, bytes: framed };
    }
  }
  writePcap(to, frames(), linkType);
}
