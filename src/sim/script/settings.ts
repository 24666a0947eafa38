// A script's --option lines, with packetdrill's defaults.
import { SecseqError, at } from '../../core/errors.js';
import { oneOf, parseInteger, quote } from '../../core/text.js';
import { familyOf, formatAddress, sameAddress, type Address } from '../../inet/address.js';
import { parseAddress } from '../../inet/parse.js';
import { ETHERNET_MTU } from '../../transport/tcp/negotiation.js';
import type { Setting } from './syntax.js';
import { Unsupported } from './verdict.js';

/** packetdrill draws the local address from these networks. We take the first, as its suite does. */
const ADDRESSES = {
  ipv4: { local: '192.168.0.1', remote: '192.0.2.1' },
  ipv6: { local: 'fd3d:fa7b:d17d::1', remote: '2001:db8::1' },
};

const versionOf = (address: Address): keyof typeof ADDRESSES => `ipv${familyOf(address)}`;

const integer =
  (min: number, max: number) =>
  (what: string, text: string): number =>
    parseInteger(what, text, min, max);

/** A prefix length only tells packetdrill what to route. */
const address = (_what: string, text: string): Address => parseAddress(text.replace(/\/\d+$/, ''));

function percentage(what: string, text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) <= 100) return Number(text);
  throw new SecseqError(`${what} ${quote(text)} is not a number from 0 to 100`);
}

const PARSERS = {
  ip_version: (what: string, text: string) => oneOf(what, text, ['ipv4', 'ipv6']),
  local_ip: address,
  remote_ip: address,
  bind_port: integer(1, 65535),
  connect_port: integer(1, 65535),
  mtu: integer(128, 65535),
  tolerance_usecs: integer(0, 1e12),
  tolerance_percent: percentage,
  tcp_ts_tick_usecs: integer(0, 1e6),
  tcp_ts_ecr_scaled: () => true,
};

type Values = { -readonly [Name in keyof typeof PARSERS]: ReturnType<(typeof PARSERS)[Name]> };
export type Settings = Readonly<Values>;
export type Overrides = Readonly<Partial<Record<keyof Values, string | number>>>;

/** These set up packetdrill's own process and routes. The preprocessor has dealt with `define`. */
const MOOT = ['define', 'gateway_ip', 'netmask_ip', 'speed', 'send_omit_free', 'verbose', 'debug'];

export function parseOverrides(overrides: Overrides): Partial<Values> {
  const given = Object.entries(overrides).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    given.map(([name, value]) => [name, PARSERS[name as keyof Values](name, String(value))]),
  );
}

function parseLine({ name: typed, value, line, column }: Setting): Partial<Values> {
  const name = typed.replaceAll('-', '_');
  if (MOOT.includes(name)) return {};
  const text = value === null ? `--${typed}` : `--${typed}=${value}`;
  if (!Object.hasOwn(PARSERS, name)) throw new Unsupported(`the option --${typed}`, text, line);
  if (value === 'ipv4-mapped-ipv6') throw new Unsupported('IPv4-mapped addresses', text, line);
  return at(`line ${line}, column ${column}`, () =>
    parseOverrides({ [name]: value?.replace(/^"(.*)"$/, '$1') ?? '' }),
  );
}

/** As with packetdrill, the command line wins over the script. */
export function settingsOf(lines: readonly Setting[], overrides: Overrides): Settings {
  const given: Partial<Values> = {};
  for (const line of lines) Object.assign(given, parseLine(line));
  Object.assign(given, parseOverrides(overrides));
  const version = given.ip_version ?? versionOf(given.local_ip ?? given.remote_ip ?? [0, 0, 0, 0]);
  const settings = {
    ip_version: version,
    local_ip: parseAddress(ADDRESSES[version].local),
    remote_ip: parseAddress(ADDRESSES[version].remote),
    bind_port: 8080,
    connect_port: 8080,
    mtu: ETHERNET_MTU,
    tolerance_usecs: 4000,
    tolerance_percent: 12.5,
    tcp_ts_tick_usecs: 0,
    tcp_ts_ecr_scaled: false,
    ...given,
  };
  for (const name of ['local_ip', 'remote_ip'] as const) {
    if (versionOf(settings[name]) === version) continue;
    const line = lines.findLast((each) => each.name.replaceAll('-', '_') === name)?.line;
    const text = `--${name}=${formatAddress(settings[name])}`;
    if (overrides[name] !== undefined)
      throw new SecseqError(`${text} is not an ${version} address`);
    throw new Unsupported(
      `${versionOf(settings[name])}, and this run is over ${version}`,
      text,
      line,
    );
  }
  if (sameAddress(settings.local_ip, settings.remote_ip))
    throw new SecseqError('local_ip and remote_ip must differ');
  return settings;
}
