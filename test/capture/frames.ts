// Frames built by hand, in hex, for each framing that secseq opens, counts or passes over.
import { bytesOf } from '../support/captures.js';

export type Frame = readonly [linkType: number, hex: string];

const sizeOf = (hex: string): number => bytesOf(hex).length;
const u16 = (value: number): string => value.toString(16).padStart(4, '0');
const fill = (bytes: number, byte = '00'): string => byte.repeat(bytes);

const TCP = '9c4001bb 01020304 00000000 5002ffff 00000000';
const SYN = `45000028 00000000 40060000 c0000201 c6336407 ${TCP}`;
const V6_ENDS = `20010db8${fill(11)}01 20010db8${fill(11)}02`;
const SYN6 = `60000000 00140640 ${V6_ENDS} ${TCP}`;
const MACS = '020000000001 020000000002';
const ETHERNET = `${MACS} 0800 ${SYN}`;
const ARP = `0001 0800 0604 0001 020000000002 c0000201 ${fill(6)} c0000202`;
const LCP_ECHO = 'c021 09010008 00000001';
const NOISE = fill(96, 'a7');

const wifi = (control: string, rest: string): string =>
  `${control} 0000 ${MACS} 020000000003 0000 ${rest}`;
const SNAP = `aaaa03000000 0800 ${SYN}`;
const WIFI = wifi('0801', SNAP);

const ether = (type: string, rest: string): Frame => [1, `${MACS} ${type} ${rest}`];
const ip = (protocol: number, rest: string): Frame =>
  ether(
    '0800',
    `4500${u16(20 + sizeOf(rest))} 00000000 ${u16(0x4000 + protocol)}0000 0a000001 0a000002 ${rest}`,
  );
const udp = (from: number, to: number, rest: string): Frame =>
  ip(17, `${u16(from)}${u16(to)} ${u16(8 + sizeOf(rest))}0000 ${rest}`);
const to = (port: number, rest: string): Frame => udp(50000, port, rest);
const from = (port: number, rest: string): Frame => udp(port, 50000, rest);

const nsh = (next: string, rest: string): string => `0fc2 02${next} 000001ff ${rest}`;
const pktap = (type: string, link: string, rest: string): string =>
  `6c000000 ${type}000000 ${link}000000 ${fill(96)} ${rest}`;
const pflog = (length: string, family: string, padded: number, rest: string): Frame => [
  117,
  `${length}${family} ${fill(padded - 2)} ${rest}`,
];

/** Each holds one SYN, which tshark finds too. */
export const OPENED: Record<string, Frame> = {
  TZSP: to(37008, `01000001 01 ${ETHERNET}`),
  'TZSP with padding and tags': to(37008, `01010001 0000 0a0101 00 280400000101 01 ${ETHERNET}`),
  '802.11 in TZSP': to(37008, `01000012 120106 01 ${WIFI}`),
  'Prism in TZSP': to(37008, `01000077 01 44000000 90000000 ${fill(136)} ${WIFI}`),
  'AVS in TZSP': to(37008, `0100007f 01 80211001 00000040 ${fill(56)} ${WIFI}`),
  L2TPv2: udp(1701, 1701, `0002 00010002 ff03 0021 ${SYN}`),
  'an L2TPv2 reply with a length': from(1701, `4002 0046 00010002 0057 ${SYN6}`),
  'L2TPv2 with every field': to(1701, `4b02 003a 00010002 00030004 0003 000000 21 ${SYN}`),
  'an L2TPv2 reply to the port of TZSP': udp(1701, 37008, `0002 00010002 ff03 0021 ${SYN}`),
  EtherIP: ip(97, `3000 ${ETHERNET}`),
  'NSH of type 1': ether('894f', `0fc6 0101 000001ff ${fill(16)} ${SYN}`),
  'NSH of type 2': ether('894f', `0fc4 0202 000001ff 00010104 00000007 ${SYN6}`),
  'NSH in VXLAN-GPE': to(4790, `0c000004 00000100 ${nsh('03', ETHERNET)}`),
  'NSH in NSH in GRE': ip(47, `0000894f ${nsh('04', nsh('01', SYN))}`),
  'MPLS in NSH in Geneve': to(6081, `0000894f 00000100 ${nsh('05', `00010140 ${SYN}`)}`),
  'MPLS in VXLAN-GPE': to(4790, `0c000005 00000100 00010140 ${SYN}`),
  'Geneve from a low port': udp(1000, 6081, `00006558 00000100 ${ETHERNET}`),
  'WCCP version 1': ip(47, `0000883e ${SYN}`),
  'WCCP version 2': ip(47, `0000883e 00000000 ${SYN}`),
  EoIP: ip(47, `20016400 00360100 ${ETHERNET}`),
  LISP: to(4341, `80000001 00000000 ${SYN}`),
  Teredo: to(3544, SYN6),
  'Teredo with both indicators': from(3544, `00010000 ${fill(9)} 0000f227 3ffffdfe ${SYN6}`),
  CAPWAP: from(5247, `00100200 00000000 ${ETHERNET}`),
  TRILL: ether('22f3', `007f 00010002 00000000 ${ETHERNET}`),
  'VN-Tag': ether('8926', `00000001 0800 ${SYN}`),
  HSR: ether('892f', `002e0001 0800 ${SYN}`),
  '802.1CB': ether('f1c1', `00000001 0800 ${SYN}`),
  '802.1BR': ether('893f', `00000001 0000 0800 ${SYN}`),
  'Cisco MetaData': ether('8909', `01010001 0002 0800 ${SYN}`),
  FabricPath: ether('8903', `0060 ${ETHERNET}`),
  'bridged PPP': [9, `ff03 0031 0001 ${ETHERNET}`],
  PKTAP: [258, pktap('01', '01', ETHERNET)],
  'raw IP in PKTAP': [258, pktap('01', '0c', SYN6)],
  'PFLOG of FreeBSD': pflog('3d', '02', 64, SYN),
  'PFLOG of later FreeBSD': pflog('45', '02', 72, SYN),
  'PFLOG of OpenBSD': pflog('64', '18', 100, SYN6),
  'Ethernet in PPI': [192, `00000800 01000000 ${ETHERNET}`],
  '802.11 in PPI': [192, `00002000 69000000 02001400 ${fill(20)} ${WIFI}`],
  Prism: [119, `00000044 00000090 ${fill(136)} ${WIFI}`],
  AVS: [163, `80211001 00000040 ${fill(56)} ${WIFI}`],
};

const L2TPV3_PAYLOADS = {
  Ethernet: ETHERNET,
  'a VLAN': `${MACS} 8100 0005 86dd ${SYN6}`,
  'padded Ethernet': `${ETHERNET} ${fill(6)}`,
  PPP: `ff03 0021 ${SYN}`,
  'bare PPP': `0057 ${SYN6}`,
};

/** The same, but tshark 4.0 does not know them, or has to be told what to expect. */
export const OPENED_BEYOND_TSHARK: Record<string, Frame> = {
  'NSH in IP': ip(145, nsh('01', SYN)),
  'PKTAP as macOS numbers it': [149, pktap('01', '00', `02000000 ${SYN}`)],
  'PKTAP version 2': [258, `2c000028 0000 0100 ${fill(28)} 01000800 656e3000 ${ETHERNET}`],
  'signed MACsec': ether('88e5', `0000 00000001 0800 ${SYN}`),
  'signed MACsec with an SCI': ether('88e5', `2000 00000001 ${fill(8)} 0800 ${SYN}`),
  'IP in ERSPAN III': ip(47, `100022eb 00000001 20000000 00000000 00000800 ${SYN}`),
  'a pseudowire with no control word': ether('8847', `00010140 ${ETHERNET}`),
  'a pseudowire to an address that starts like IPv4': ether(
    '8847',
    `00010140 4c5e0c123456${ETHERNET.slice(12)}`,
  ),
  'a pseudowire to an address that starts like IPv6': ether(
    '8847',
    `00010140 6c3b6b123456${ETHERNET.slice(12)}`,
  ),
  'an A-MSDU that the driver took apart': [105, wifi('8801', `8000 ${SNAP}`)],
  ...Object.fromEntries(
    [0, 4, 8, 12].flatMap((bytes) =>
      Object.entries(L2TPV3_PAYLOADS).flatMap(([name, payload]) => {
        const session = `00000007 ${fill(bytes, 'c5')} ${payload}`;
        return [
          [`${name} after ${bytes} bytes of L2TPv3 over IP`, ip(115, session)],
          [`${name} after ${bytes} bytes of L2TPv3 over UDP`, to(1701, `00030000 ${session}`)],
        ];
      }),
    ),
  ),
};

const WIREGUARD = `04000000 00000007 0100000000000000 ${NOISE}`;

/** By the name that the warning gives. */
export const UNOPENED: Record<string, Frame[]> = {
  ESP: [ip(50, NOISE), ip(141, NOISE), to(4500, NOISE), from(4500, NOISE)],
  IPComp: [ip(108, NOISE)],
  ROHC: [ip(142, NOISE), ether('22f1', NOISE), [9, `0003 ${NOISE}`]],
  'minimal IP encapsulation': [ip(55, NOISE)],
  WireGuard: [to(51820, WIREGUARD), from(443, WIREGUARD)],
  OpenVPN: [to(1194, `48000001 ${NOISE}`), from(1194, `30 ${NOISE}`)],
  GUE: [to(6080, `00040000 ${SYN}`), to(6080, SYN)],
  MACsec: [ether('88e5', `2c00 ${NOISE}`)],
  'batman-adv': [ether('4305', `400f ${NOISE}`)],
  '6LoWPAN': [ether('a0ed', NOISE)],
  'encrypted 802.11': [[105, wifi('0841', NOISE)]],
  '802.11 A-MSDU': [[105, wifi('8801', `8000 ${MACS} 0030 ${SNAP}`)]],
  '802.11 mesh': [[105, wifi('8803', `020000000004 0001 001f00000001 ${SNAP}`)]],
  'encrypted CAPWAP': [to(5247, `01000000 17fefd ${NOISE}`)],
  '802.11 in CAPWAP': [to(5247, `00100300 00000000 ${WIFI}`)],
  'compressed or encrypted PPP': [ip(47, `3001880b 00610001 00000001 fd ${NOISE}`)],
  'multilink PPP': [[9, `ff03 003d c0000001 0021 ${SYN}`]],
  'multiplexed PPP': [[9, `0059 ${NOISE}`]],
  'bridged PPP': [[9, `0031 0003 ${NOISE}`]],
  'source-routed GRE': [ip(47, `40000800 00000000 00000000 ${SYN}`)],
  'GRE with an unknown payload': [ip(47, `00008200 ${WIFI}`)],
  'ERSPAN with an unknown payload': [
    ip(47, `100022eb 00000001 20000000 00000000 00001c00 ${NOISE}`),
  ],
  'VXLAN-GPE with an unknown payload': [to(4790, `0c000081 00000100 ${NOISE}`)],
  'Geneve with an unknown payload': [to(6081, `000088b5 00000100 ${NOISE}`)],
  'GTP-U with an unknown payload': [to(2152, `30ff0036 00000001 ${ETHERNET}`)],
  'NSH with an unknown payload': [ether('894f', nsh('fe', NOISE))],
  'MPLS with an unknown payload': [ether('8847', `00010140 ${NOISE}`)],
  'TZSP with an unknown payload': [to(37008, `01000002 01 ${NOISE}`)],
  // The second would be Ethernet, but for the length that IP gives.
  'L2TPv3 with an unknown payload': [ip(115, NOISE), ip(115, `00000007 ${ETHERNET} ${NOISE}`)],
  'PKTAP with an unknown link type': [[258, pktap('01', '93', NOISE)]],
  'PPI with an unknown link type': [[192, `00000800 93000000 ${NOISE}`]],
};

const dns = (id: string): string => `${id} 8180 0001 0001 0000 0000 ${NOISE}`;

/** These hold no handshake and hide none. */
export const ORDINARY: Record<string, Frame> = {
  ARP: ether('0806', ARP),
  STP: ether('0026', `424203 ${fill(35)}`),
  LLDP: ether('88cc', NOISE),
  OSPF: ip(89, NOISE),
  'ICMP that quotes a SYN': ip(1, `03010000 00000000 ${SYN}`),
  'an 802.11 beacon': [105, wifi('8000', NOISE)],
  'protected 802.11 management': [105, wifi('d040', NOISE)],
  'an 802.11 null frame': [105, wifi('4841', '')],
  'ARP that a bridge logged': [239, `07000000 20000900 ${ARP}`],
  'PPP control': [9, `ff03 ${LCP_ECHO}`],
  "Van Jacobson's compression": [9, `002d ${NOISE}`],
  'a batman-adv route': ether('4305', `000f ${NOISE}`),
  'a pseudowire control channel': ether('8847', `00010140 10000007 ${NOISE}`),
  'a GRE keep-alive': ip(47, '00000000'),
  NHRP: ip(47, `00002001 ${NOISE}`),
  'ARP in Geneve': to(6081, `00000806 00000100 ${ARP}`),
  'Geneve control': to(6081, `008088b5 00000100 ${NOISE}`),
  'VXLAN-GPE OAM': to(4790, `0d000081 00000100 ${NOISE}`),
  'NSH OAM': ether('894f', `2fc2 0207 000001ff ${NOISE}`),
  'NSH with metadata only': ether('894f', nsh('00', '')),
  'L2TPv2 control': to(1701, `c802 006c 00010000 00000000 ${NOISE}`),
  'L2TPv3 control over UDP': to(1701, `c803 006c 00000001 00000000 ${NOISE}`),
  'L2TPv3 control over IP': ip(115, `00000000 c803 ${NOISE}`),
  'ARP in L2TPv3': ip(115, `00000007 c5c5c5c5 ${MACS} 0806 ${ARP}`),
  'STP in L2TPv3': ip(115, `00000007 0180c2000000 020000000002 0026 424203 ${fill(35)}`),
  'LCP in L2TPv3': ip(115, `00000007 ${LCP_ECHO}`),
  'a TZSP keep-alive': to(37008, '01040000 01'),
  IKE: to(4500, `00000000 ${NOISE}`),
  'a NAT keep-alive': to(4500, 'ff'),
  'a WireGuard handshake': to(51820, `01000000 ${NOISE}`),
  'a WireGuard keep-alive': to(51820, `04000000 00000007 ${fill(8)} ${fill(16, 'a7')}`),
  'OpenVPN control': to(1194, `20 ${NOISE}`),
  'an OpenVPN ping': to(1194, `48000001 ${fill(36, 'a7')}`),
  'a Teredo bubble': to(3544, `60000000 00003b40 ${V6_ENDS}`),
  'a CAPWAP keep-alive': to(5247, `00100008 00000000 ${NOISE}`),
  'a probe request in CAPWAP': to(5247, `00100300 00000000 ${wifi('4000', NOISE)}`),
  'GUE control': to(6080, `20000000 ${NOISE}`),
  'PKTAP with no packet': [258, pktap('00', '01', '')],
  'a client on the port of TZSP': from(37008, `01000001 01 ${ETHERNET}`),
  'an answer to that client': udp(53, 37008, `01000001 01 ${ETHERNET}`),
  'STUN to that client': udp(3478, 37008, `01010060 2112a442 ${NOISE}`),
  'QUIC to that client': udp(8443, 37008, `41 ${NOISE}`),
  'a DNS query from the port of IPsec': udp(4500, 53, dns('1234')),
  'a DNS answer to the port of Geneve': udp(53, 6081, dns('0000')),
  'a DNS answer that Geneve options would overrun': udp(53, 6081, dns('3f00')),
  'a DNS answer to the port of GRE': udp(53, 4754, dns('0000')),
};

/** Each would hold a SYN, but for one field that no sender may write. */
export const RULE_BREAKING: Record<string, Frame> = {
  'IPv4 with a header of four words': ether('0800', `44${SYN.slice(2)}`),
  'IPv6 announced as IPv4': ether('0800', SYN6),
  'IPv4 announced as IPv6': ether('86dd', SYN),
  'raw IP of version 5': [101, `55${SYN.slice(2)}`],
  'a GTP-U extension of no length': to(2152, `34ff0030 00000001 00000085 00100100 ${SYN}`),
  'an NFLOG attribute of no length': [239, `02000000 00000100 2c000900 ${SYN}`],
  'radiotap of no length': [127, `00000000 00000000 ${WIFI}`],
  'a DCCP Request with a short number': ip(33, '9c4001bb 04000000 00010203 00000000'),
};

export const MALFORMED: Record<string, Frame> = {
  'TZSP whose tags never end': to(37008, `01000001 ${fill(60)}`),
  'TZSP with a tag too long': to(37008, `01000001 0aff ${ETHERNET}`),
  'L2TPv2 with an offset too long': to(1701, `0202 00010002 ffff 0021 ${SYN}`),
  'NSH of no length, in itself': ether('894f', `0fc0 0204 ${NOISE}`),
  'PPI of no length, in itself': [192, `00000000 c0000000 ${NOISE}`],
  'PKTAP of no length, in itself': [258, `00000000 01000000 02010000 ${fill(96)}`],
  'PKTAP of 4 GiB': [258, `ffffffff 01000000 01000000 ${fill(96)}`],
  'PFLOG of no length': pflog('00', '02', 64, SYN),
};
