// Turns one record of a table, whatever its syntax, into a packet.
import { SecseqError } from '../core/errors.js';
import { parseInteger, parseUint32, quote } from '../core/text.js';
import { sameAddress, type Address, type Proto, type Tuple } from '../inet/address.js';
import { makeTuple, needsPort, parseAddress, parseEndpoint, parsePort } from '../inet/parse.js';
import { spaceOf } from '../inet/sequence.js';
import {
  KINDS,
  NO_TCP_OPTIONS,
  TCP_FLAGS,
  kindOfFlags,
  parseFlags,
  type Kind,
  type Packet,
  type TcpOptions,
} from '../wire/packet.js';
import type { ReadOptions } from '../wire/reader.js';
import { COLUMNS_HINT, plainName, type Columns, type Role } from './columns.js';
import { parseTimeCell } from './times.js';

/** Column names, and what each is for. */
export class Header {
  readonly plainNames: string[];

  constructor(
    readonly names: readonly string[],
    readonly columns: Columns,
  ) {
    this.plainNames = names.map(plainName);
  }
}

const UNSET = /^(|-|null|nan|nat|n\/?a|<na>|\(empty\))$/i;
const PROTOCOLS: Record<string, Proto> = {
  tcp: 'tcp',
  tcp6: 'tcp',
  tcpv6: 'tcp',
  6: 'tcp',
  dccp: 'dccp',
  33: 'dccp',
};
const NEVER_TCP =
  /^(udp.*|icmp.*|igmp.*|arp|sctp|gre|esp|quic|m?dns|ntp|dhcp.*|ssdp|llmnr|nbns|unknown_transport|\d+|0x\w+)$/;
/** Wireshark's summary of a SYN or of a DCCP Request or Response. The arrow varies. */
const INFO =
  /(?:^|\s)([\w-]+)(?:\(\d+\)|\s\(\d+\))?\s*(?:→|->|>|\\[\dx]\S+|[^\s\w]{2,3})\s*([\w-]+)(?:\(\d+\)|\s\(\d+\))? \[([\w, ]+)\](?: Seq=(\d+))?/;
const FLAG_WORDS = /^\[?(syn|ack|fin|rst|psh)\b/i;
const NO_ACK_FLAG =
  'the table has the SYN flag but not the ACK flag, so SYN-ACKs are taken for SYNs; export tcp.flags';
const RAW_SEQ_ADVICE =
  'the sequence numbers are relative, so seq is null; export the raw ones with tshark -e tcp.seq_raw, or as a column named seq_raw';

/** tshark joins a tunnel's values with commas, outermost first. */
const innermost = (cell: string): string => cell.slice(cell.lastIndexOf(',') + 1).trim();

/** Parsing an address is slow, and tables repeat them. */
const addressCache = new Map<string, { address: Address; port: number | null }>();

function endpointIn(cell: string): { address: Address; port: number | null } {
  if (addressCache.size > 50_000) addressCache.clear();
  let endpoint = addressCache.get(cell);
  if (!endpoint) {
    // netstat and tcpdump put the port after one more dot.
    const dotted = /^((?:\d+\.){3}\d+|[\da-f]*:[\da-f:]*)\.(\d+)$/i.exec(cell);
    endpoint = dotted
      ? { address: parseAddress(dotted[1]), port: parsePort(dotted[2]) }
      : parseEndpoint(cell);
    addressCache.set(structuredClone(cell), endpoint); // A substring would keep its whole chunk alive.
  }
  return endpoint;
}

export class TableRecord {
  constructor(
    private readonly header: Header,
    private readonly cells: readonly string[],
    private readonly options: ReadOptions,
  ) {}

  /** Null for a record that is no part of a handshake; 'portless' for one that names no ports. */
  toPacket(ordinal: number): Packet | 'portless' | null {
    if (this.text('icmp') !== null || /^icmp/i.test(this.text('proto') ?? '')) return null;
    const info = this.isSummaryOnly ? INFO.exec((this.text('info') ?? '').slice(0, 300)) : null;
    if (this.isSummaryOnly && !info) return null;
    const flags = this.flags(info?.[3]);
    const kind = this.kind(flags, info?.[3]);
    if (kind === null) return null;
    const tuple = this.tuple(info);
    if (tuple === null) return 'portless';
    const proto = kind === 'request' || kind === 'response' ? 'dccp' : 'tcp';
    return {
      frame: /^\d{1,15}(\.0)?$/.test(this.text('frame') ?? '')
        ? Number(this.text('frame'))
        : ordinal,
      timeNs: this.time(),
      kind,
      tuple,
      seq: this.sequence('seq', proto, info?.[4]),
      ack: this.sequence('ack', proto),
      flags,
      options: this.tcpOptions(kind),
    };
  }

  /** A table can give the one option that matters to a cookie: a SYN's MSS, or an ACK's TSecr. */
  private tcpOptions(kind: Kind): TcpOptions | null {
    const [mss, tsecr] = [this.text('mss'), this.text('tsecr')];
    if (kind === 'ack' && this.header.columns.tsecr)
      return { ...NO_TCP_OPTIONS, tsecr: tsecr === null ? null : parseUint32('tsecr', tsecr) };
    return mss === null ? null : { ...NO_TCP_OPTIONS, mss: parseInteger('mss', mss, 0, 65535) };
  }

  /** In Wireshark's export the flags, and often the ports, are only in the Info column. */
  private get isSummaryOnly(): boolean {
    const { info, flags, sport, proto, frame } = this.header.columns;
    const isWireshark =
      info?.some((i) => this.header.plainNames[i] !== 'info') ||
      (proto && frame) ||
      (proto && !sport);
    return Boolean(
      info && !flags && (isWireshark || (!sport && !/:\d+$/.test(this.text('src') ?? ''))),
    );
  }

  /** The columns for a role that have something in them. */
  private filled(role: Role): number[] {
    return this.header.columns[role]?.filter((i) => !UNSET.test(this.cells[i] ?? '')) ?? [];
  }

  private text(role: Role): string | null {
    return this.cells[this.filled(role)[0]] ?? null;
  }

  private flags(summary: string | undefined): number | null {
    const stated = this.text('kind') ?? '';
    const text = this.text('flags') ?? (FLAG_WORDS.test(stated) ? stated : null);
    if (text === null) {
      const isSet = (role: Role): boolean =>
        /^(1(\.0)?|true|set|yes)$/i.test(this.text(role) ?? '');
      if (summary !== undefined) return parseFlags(summary);
      if (this.text('synFlag') === null) return null;
      const { ackFlag, ack } = this.header.columns;
      if (!ackFlag && !ack) this.options.reporter.warn(NO_ACK_FLAG);
      const hasAck = ackFlag ? isSet('ackFlag') : Number(this.text('ack')) > 0;
      return (isSet('synFlag') ? TCP_FLAGS.SYN : 0) | (hasAck ? TCP_FLAGS.ACK : 0);
    }
    const flags = parseFlags(/^0x/i.test(text) ? innermost(text) : text);
    if (flags !== null || this.text('kind') !== null) return flags;
    throw new SecseqError(
      `TCP flags ${quote(text)} are not understood; write them as 0x0012, SYN|ACK or S.`,
    );
  }

  private kind(flags: number | null, summary: string | undefined): Kind | null {
    const stated = (this.text('kind') ?? summary)
      ?.toLowerCase()
      .replace(/^syn[ _/]?ack$/, 'syn-ack');
    const known =
      KINDS.find((kind) => kind === stated) ??
      { 0: 'request' as const, 1: 'response' as const }[Number(stated)];
    const protocol = innermost(this.text('proto') ?? 'tcp')
      .toLowerCase()
      .replace(/\.0$| \(\w+\)$|^0x0?(?=6$)/, '');
    if (known) return known === 'ack' && protocol === 'dccp' ? null : known;
    if (flags !== null) return kindOfFlags(flags);
    const { flags: flagColumns, synFlag } = this.header.columns;
    if (flagColumns || synFlag || summary || /^(reset|data|\d+)$/.test(stated ?? '')) return null;
    if (Object.hasOwn(PROTOCOLS, protocol))
      return PROTOCOLS[protocol] === 'tcp' ? 'syn' : 'request';
    return NEVER_TCP.test(protocol) ? null : 'syn';
  }

  private tuple(info: RegExpExecArray | null): Tuple | null {
    const { sport: sportColumns, dport: dportColumns } = this.header.columns;
    const [sportText, dportText] = [
      this.port('sport') ?? info?.[1],
      this.port('dport') ?? info?.[2],
    ];
    const hasOwnPorts = /(\]|^[^:]*):\d+$/.test(this.text('src') ?? '');
    if (
      sportColumns &&
      dportColumns &&
      sportText === undefined &&
      dportText === undefined &&
      !hasOwnPorts
    )
      return null;
    const [src, sport] = this.endpoint('src', sportText);
    const [dst, dport] = this.endpoint('dst', dportText);
    return makeTuple(src, sport, dst, dport);
  }

  private port(role: 'sport' | 'dport'): string | undefined {
    const [first, ...others] = this.filled(role);
    const rival = others.find((i) => this.cells[i] !== this.cells[first]);
    if (rival !== undefined) throw this.conflict(first, rival, COLUMNS_HINT);
    return this.cells[first];
  }

  private endpoint(role: 'src' | 'dst', portText: string | undefined): [Address, number] {
    const filled = this.filled(role);
    if (filled.length === 0)
      throw new SecseqError(`the ${role === 'src' ? 'source' : 'destination'} address is empty`);
    // Beside an address, a second column such as "Client" may hold a name.
    const likely =
      filled.length === 1 ? filled : filled.filter((i) => /^[\d.,]+$|:/.test(this.cells[i]));
    const [first, ...others] = likely.length > 0 ? likely : filled;
    const cell = innermost(this.cells[first]);
    const { address, port } = endpointIn(cell);
    const rival = others.find(
      (i) => !sameAddress(endpointIn(innermost(this.cells[i])).address, address),
    );
    if (rival !== undefined) {
      throw this.conflict(
        first,
        rival,
        'if this is a tunnel, replay the capture itself; otherwise pick one with --columns',
      );
    }
    const stated = portText === undefined ? port : parsePort(portText);
    if (stated === null && this.header.columns[role === 'src' ? 'sport' : 'dport']) {
      throw new SecseqError(`${quote(cell)} has no port: its port cell is empty or not a number`);
    }
    if (stated === null) throw needsPort(cell);
    if (port !== null && port !== stated)
      throw new SecseqError(`${quote(cell)} has one port and its port column another, ${stated}`);
    return [address, stated];
  }

  private conflict(a: number, b: number, advice: string): SecseqError {
    const describe = (i: number): string =>
      `${quote(this.cells[i])} in ${quote(this.header.names[i])}`;
    return new SecseqError(`cannot tell which counts, ${describe(a)} or ${describe(b)}; ${advice}`);
  }

  private time(): bigint | null {
    const filled = this.filled('time');
    const { plainNames } = this.header;
    const date = filled.find((i) => plainNames[i] === 'date');
    const clock = filled.find((i) => /^\d\d?:\d\d/.test(this.cells[i]));
    if (date !== undefined && clock !== undefined)
      return parseTimeCell(`${this.cells[date]} ${this.cells[clock]}`, '', this.options);
    const best =
      filled.find((i) => /epoch|ns$|stamp/.test(plainNames[i])) ??
      filled.find((i) => !plainNames[i].includes('relative')) ??
      filled[0];
    return best === undefined
      ? null
      : parseTimeCell(this.cells[best], plainNames[best], this.options);
  }

  /** Wireshark counts each connection from 0 unless told otherwise, so a small number is suspect. */
  private sequence(role: 'seq' | 'ack', proto: Proto, fromSummary?: string): number | null {
    const { plainNames, columns } = this.header;
    const filled = this.filled(role);
    const raw = filled.find((i) => plainNames[i].includes('raw') || columns.kind);
    const column = raw ?? filled[0];
    const text = this.cells[column] ?? fromSummary;
    if (text === undefined || (role === 'ack' && !/^\d+(\.0)?$/.test(text))) return null;
    const value = parseInteger(role, text, 0, spaceOf(proto).size - 1);
    const fromWireshark = column === undefined || /^(tcp|dccp)\./i.test(this.header.names[column]);
    const showsFlags = Boolean(columns.flags ?? columns.synFlag ?? columns.info);
    const isRelative = fromWireshark
      ? value < 65536 || !showsFlags
      : value <= (role === 'ack' || !showsFlags ? 1 : 0);
    if (raw !== undefined || !isRelative) return value;
    if (role === 'seq') this.options.reporter.note(RAW_SEQ_ADVICE);
    return null;
  }
}
