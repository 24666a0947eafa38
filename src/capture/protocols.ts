// Every header that we can step over, and the numbers by which one header names the next.

export enum Layer {
  Ethernet,
  Vlan,
  Backbone,
  Llc,
  Mpls,
  Pppoe,
  Ppp,
  CiscoHdlc,
  BsdLoopback,
  LinuxSll,
  LinuxSll2,
  Nflog,
  InfiniBand,
  Radiotap,
  Wifi,
  RawIp,
  Ipv4,
  Ipv6,
  Ipv6Options,
  Ipv6Fragment,
  AuthenticationHeader,
  Udp,
  Gre,
  Erspan2,
  Erspan3,
  Vxlan,
  VxlanGpe,
  Geneve,
  Gtp,
  // The walk ends at any of the rest.
  Tcp,
  Dccp,
  /** Holds no handshake. ICMP lands here, and so does any SYN that it quotes. */
  Other,
  TooShort,
}

/** The packet, and how far into it we are. Offsets are into `view`. */
export class Cursor {
  view: DataView = new DataView(new ArrayBuffer(0));
  at = 0;
  end = 0;
  /** The source address of the innermost IP header so far; the destination follows it. */
  addressAt = 0;
  addressBytes = 0;
  ttl = 0;
  /** Where that header says that its packet ends. NaN for a fragment, or if it does not say. */
  declaredEnd = NaN;
  /** The capture file's own byte order, which NFLOG shares. */
  littleEndian = true;

  u8(offset: number): number {
    return this.view.getUint8(this.at + offset);
  }

  u16(offset: number): number {
    return this.view.getUint16(this.at + offset);
  }

  has(length: number): boolean {
    return this.at + length <= this.end;
  }

  /** Steps over `length` bytes, to a header of kind `next`. */
  skip(length: number, next: Layer): Layer {
    this.at += length;
    return next;
  }
}

/** The bytes that `step` may read unchecked, and the step itself. */
export type Header = readonly [minimum: number, step: (packet: Cursor) => Layer];

/** A lookup by 16-bit number that costs one load. */
function lookup(entries: Record<number, Layer>): (key: number) => Layer {
  const table = new Uint8Array(65536).fill(Layer.Other);
  for (const [key, layer] of Object.entries(entries)) table[Number(key)] = layer;
  return (key) => table[key];
}

export const LINK_TYPES: Readonly<Record<number, Layer | undefined>> = {
  0: Layer.BsdLoopback,
  1: Layer.Ethernet,
  9: Layer.Ppp,
  12: Layer.RawIp,
  14: Layer.RawIp,
  50: Layer.Ppp,
  51: Layer.Pppoe,
  101: Layer.RawIp,
  104: Layer.CiscoHdlc,
  105: Layer.Wifi,
  108: Layer.BsdLoopback,
  113: Layer.LinuxSll,
  127: Layer.Radiotap,
  228: Layer.RawIp,
  229: Layer.RawIp,
  239: Layer.Nflog,
  242: Layer.InfiniBand,
  276: Layer.LinuxSll2,
};

export const byEtherType = lookup({
  0x0800: Layer.Ipv4,
  0x86dd: Layer.Ipv6,
  0x8100: Layer.Vlan,
  0x88a8: Layer.Vlan,
  0x9100: Layer.Vlan,
  0x88e7: Layer.Backbone,
  0x8847: Layer.Mpls,
  0x8848: Layer.Mpls,
  0x8864: Layer.Pppoe,
  0x880b: Layer.Ppp,
  0x6558: Layer.Ethernet,
  0x88be: Layer.Erspan2,
  0x22eb: Layer.Erspan3,
});

export const byPppProtocol = lookup({ 0x21: Layer.Ipv4, 0x57: Layer.Ipv6, 0x281: Layer.Mpls });

export const byIpProtocol = lookup({
  6: Layer.Tcp,
  33: Layer.Dccp,
  17: Layer.Udp,
  4: Layer.Ipv4,
  41: Layer.Ipv6,
  47: Layer.Gre,
  137: Layer.Mpls,
  0: Layer.Ipv6Options,
  43: Layer.Ipv6Options,
  60: Layer.Ipv6Options,
  44: Layer.Ipv6Fragment,
  51: Layer.AuthenticationHeader,
  143: Layer.Ethernet,
});

/** assembly/dissector.ts passes over UDP to any port outside 2048 to 8703. */
export const byUdpPort = lookup({
  4789: Layer.Vxlan,
  8472: Layer.Vxlan,
  4790: Layer.VxlanGpe,
  6081: Layer.Geneve,
  2152: Layer.Gtp,
  4754: Layer.Gre,
  6635: Layer.Mpls,
});
