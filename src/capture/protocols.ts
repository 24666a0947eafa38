// Every header that we can step over, and the numbers by which one header names the next.

export enum Layer {
  Ethernet,
  Vlan,
  Backbone,
  SixByteTag,
  EightByteTag,
  Macsec,
  Trill,
  FabricPath,
  Llc,
  Mpls,
  Pppoe,
  Ppp,
  BridgedPpp,
  CiscoHdlc,
  BsdLoopback,
  LinuxSll,
  LinuxSll2,
  Nflog,
  Pflog,
  Pktap,
  Ppi,
  InfiniBand,
  Radiotap,
  Prism,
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
  Wccp,
  Vxlan,
  VxlanGpe,
  Geneve,
  Gtp,
  EtherIp,
  Nsh,
  L2tpOverIp,
  L2tpOverUdp,
  Tzsp,
  Lisp,
  Teredo,
  Capwap,
  Esp,
  IpComp,
  Rohc,
  MinimalEncapsulation,
  WireGuard,
  OpenVpn,
  Gue,
  Batman,
  SixLowpan,
  CompressedPpp,
  MultilinkPpp,
  MultiplexedPpp,
  // The walk ends at any of the rest.
  Tcp,
  Dccp,
  /** Holds no handshake. ICMP lands here, and so does any SYN that it quotes. */
  Other,
  TooShort,
  /** Breaks the rules of the header that it was announced as. */
  Malformed,
  LaterFragment,
  /** May hold a handshake that we cannot reach. The cursor names the protocol. */
  Unopened,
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
  /** If that packet is a fragment: its identification, or else NaN, and where its data belongs. */
  fragmentId = NaN;
  fragmentOffset = 0;
  /** The capture file's own byte order, which NFLOG shares. */
  littleEndian = true;
  /** The protocol at which the walk ended, if it ended at `Unopened`. */
  unopened = '';
  /** Only a port says that this is a tunnel, and it may be a client's port. */
  isDoubtful = false;

  u8(offset: number): number {
    return this.view.getUint8(this.at + offset);
  }

  u16(offset: number): number {
    return this.view.getUint16(this.at + offset);
  }

  u32(offset: number): number {
    return this.view.getUint32(this.at + offset);
  }

  u48(offset: number): number {
    return this.u16(offset) * 2 ** 32 + this.view.getUint32(this.at + offset + 2);
  }

  has(length: number): boolean {
    return this.at + length <= this.end;
  }

  /** Steps over `length` bytes, to a header of kind `next`. */
  skip(length: number, next: Layer): Layer {
    this.at += length;
    return next;
  }

  /** Ends the walk at `protocol`, as a warning will name it. */
  leave(protocol: string): Layer {
    this.unopened = protocol;
    return Layer.Unopened;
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
  117: Layer.Pflog,
  119: Layer.Prism,
  127: Layer.Radiotap,
  149: Layer.Pktap, // For private use, but it is what macOS writes.
  163: Layer.Prism,
  192: Layer.Ppi,
  228: Layer.RawIp,
  229: Layer.RawIp,
  239: Layer.Nflog,
  242: Layer.InfiniBand,
  258: Layer.Pktap,
  276: Layer.LinuxSll2,
};

export const byEtherType = lookup({
  0x0800: Layer.Ipv4,
  0x86dd: Layer.Ipv6,
  0x8100: Layer.Vlan,
  0x88a8: Layer.Vlan,
  0x9100: Layer.Vlan,
  0x88e7: Layer.Backbone,
  0x8926: Layer.SixByteTag, // VN-Tag
  0x892f: Layer.SixByteTag, // HSR
  0xf1c1: Layer.SixByteTag, // 802.1CB
  0x893f: Layer.EightByteTag, // 802.1BR
  0x8909: Layer.EightByteTag, // Cisco MetaData
  0x88e5: Layer.Macsec,
  0x22f3: Layer.Trill,
  0x8903: Layer.FabricPath,
  0x8847: Layer.Mpls,
  0x8848: Layer.Mpls,
  0x8864: Layer.Pppoe,
  0x880b: Layer.Ppp,
  0x6558: Layer.Ethernet,
  0x88be: Layer.Erspan2,
  0x22eb: Layer.Erspan3,
  0x883e: Layer.Wccp,
  0x6400: Layer.Ethernet, // MikroTik's EoIP
  0x894f: Layer.Nsh,
  0x22f1: Layer.Rohc,
  0x4305: Layer.Batman,
  0xa0ed: Layer.SixLowpan,
});

/** Van Jacobson's compression is not here: it sends every SYN as plain IP (RFC 1144, 3.2.3). */
export const byPppProtocol = lookup({
  0x21: Layer.Ipv4,
  0x57: Layer.Ipv6,
  0x281: Layer.Mpls,
  0x283: Layer.Mpls,
  0x31: Layer.BridgedPpp,
  0x03: Layer.Rohc,
  0x05: Layer.Rohc,
  0x3d: Layer.MultilinkPpp,
  0x59: Layer.MultiplexedPpp,
  0x53: Layer.CompressedPpp,
  0x55: Layer.CompressedPpp,
  0x61: Layer.CompressedPpp,
  0xfb: Layer.CompressedPpp,
  0xfd: Layer.CompressedPpp,
});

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
  97: Layer.EtherIp,
  115: Layer.L2tpOverIp,
  145: Layer.Nsh,
  50: Layer.Esp,
  141: Layer.Esp,
  108: Layer.IpComp,
  142: Layer.Rohc,
  55: Layer.MinimalEncapsulation,
});

/** The skimmer leaves UDP to or from these ports to the dissector. */
export const UDP_PORTS: Readonly<Record<number, Layer>> = {
  4789: Layer.Vxlan,
  8472: Layer.Vxlan,
  4790: Layer.VxlanGpe,
  6081: Layer.Geneve,
  2152: Layer.Gtp,
  4754: Layer.Gre,
  6635: Layer.Mpls,
  4341: Layer.Lisp,
  6080: Layer.Gue,
  37008: Layer.Tzsp,
  1701: Layer.L2tpOverUdp,
  3544: Layer.Teredo,
  5247: Layer.Capwap,
  4500: Layer.Esp,
  1194: Layer.OpenVpn,
};

export const byUdpPort = lookup(UDP_PORTS);
