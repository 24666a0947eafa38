// Addresses, ports and prefixes as people type them.
import { Address4, Address6 } from 'ip-address';
import { SecseqError } from '../core/errors.js';
import { parseInteger, quote } from '../core/text.js';
import {
  formatAddress,
  type Address,
  type Connection,
  type Prefix,
  type Tuple,
} from './address.js';

export interface Endpoint {
  readonly address: Address;
  readonly port: number | null;
}

/** What every command uses when it is given no connection. */
export const DEFAULT_CLIENT = '192.0.2.1';
const DEFAULT_CLIENT_PORT = 40000;
export const DEFAULT_SERVER = '198.51.100.7:443';

const IPV4_MAPPED = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff];

function bytesOf(text: string): Address | null {
  // ip-address would take a prefix for an address.
  if (text.includes('/') || text.length > 45) return null;
  try {
    if (!text.includes(':')) return new Address4(text).toArray();
    const groups = new Address6(text).parsedAddress.map((group) => parseInt(group, 16));
    return groups.flatMap((group) => [group >> 8, group & 0xff]);
  } catch {
    return null;
  }
}

/** An IPv4-mapped address comes back as IPv4, which is what Linux hashes and sends. */
export function parseAddress(text: string): Address {
  const bare = String(text)
    .trim()
    .replace(/^\[(.*)\]$/, '$1')
    .replace(/(?<=:[^%]{0,45})%[\w.-]+$/, '');
  if (
    /(^|:)(\d+\.){3}\d+$/.test(bare) &&
    /(^|[.:])0\d+(\.|$)/.test(bare.slice(bare.lastIndexOf(':') + 1))
  ) {
    throw new SecseqError(
      `${quote(text)} has a leading zero, which is octal to some programs; write it without`,
    );
  }
  const bytes = bytesOf(bare);
  if (bytes === null) {
    const hint =
      /^[\w.-]+$/.test(bare) && /[g-z]/i.test(bare) ? ' (host names are not looked up)' : '';
    throw new SecseqError(`${quote(text)} is not an IPv4 or IPv6 address${hint}`);
  }
  return bytes.length === 16 && IPV4_MAPPED.every((byte, i) => bytes[i] === byte)
    ? bytes.slice(12)
    : bytes;
}

export function parsePort(value: unknown): number {
  return parseInteger('port', value, 0, 65535);
}

/** `192.0.2.1`, `192.0.2.1:80`, `2001:db8::1` or `[2001:db8::1]:80`. */
export function parseEndpoint(text: string): Endpoint {
  const parts = /^(\[.*\]|[^:]*):([^:]*)$/.exec(text.trim());
  if (parts) return { address: parseAddress(parts[1]), port: parsePort(parts[2]) };
  if (/:.*:\d{5}$|^([^:]+:){8}\d+$/.test(text.slice(0, 64))) throw needsPort(text);
  return { address: parseAddress(text), port: null };
}

/** The error for an endpoint that has no port, or none that can be told from its address. */
export function needsPort(text: string): SecseqError {
  return new SecseqError(
    text.includes(':')
      ? `${quote(text)} needs brackets to tell the port from the address, as in [2001:db8::1]:443`
      : `${quote(text)} has no port; write it as in 192.0.2.1:443`,
  );
}

export function makeTuple(src: Address, sport: number, dst: Address, dport: number): Tuple {
  if (src.length === dst.length) return { src, sport, dst, dport };
  throw new SecseqError(
    `${formatAddress(src)} and ${formatAddress(dst)} are of different address families; both must be IPv4 or both IPv6`,
  );
}

export function parseConnection({ src, sport, dst, dport }: Connection): Tuple {
  return makeTuple(parseAddress(src), parsePort(sport), parseAddress(dst), parsePort(dport));
}

/** Two ends as typed on a command line. */
export interface Ends {
  /** With the default client port, if none was typed. */
  readonly tuple: Tuple;
  readonly hasSourcePort: boolean;
}

export function parseEnds(from: string = DEFAULT_CLIENT, to: string = DEFAULT_SERVER): Ends {
  const [source, target] = [parseEndpoint(from), parseEndpoint(to)];
  if (target.port === null) throw needsPort(to);
  const sport = source.port ?? DEFAULT_CLIENT_PORT;
  return {
    tuple: makeTuple(source.address, sport, target.address, target.port),
    hasSourcePort: source.port !== null,
  };
}

/** Each item may itself be a list, parted by commas. */
export function parsePrefixes(lists: string | readonly string[] = []): Prefix[] {
  return [lists].flat().flatMap((list) => list.split(',').map(parsePrefix));
}

/** `192.0.2.0/24`, or one address. */
export function parsePrefix(text: string): Prefix {
  const [base, ...length] = text.split('/');
  const address = parseAddress(base);
  const most = 8 * address.length;
  return {
    address,
    bits: length.length === 0 ? most : parseInteger('prefix length', length.join('/'), 0, most),
  };
}
