// secure-seq.jsonl, syncookies.jsonl and cookie-timestamps.jsonl
import { toHex } from '../core/bytes.js';
import { low32 } from '../core/integers.js';
import type { SeededStream } from '../core/seeded.js';
import { parseInteger } from '../core/text.js';
import { toConnection, type Family, type Tuple } from '../inet/address.js';
import { parseConnection } from '../inet/parse.js';
import { TCP_MAX_WSCALE } from '../inet/sequence.js';
import { cookieMss } from '../kernel/cookie-exchange.js';
import { configureHost, type HostConfig, type HostOptions } from '../kernel/host-config.js';
import { Kernel, cookieSecretName, cookieUnitNs } from '../kernel/kernel.js';
import type { RuleSettings } from '../kernel/profile.js';
import { readSecrets, secretSizes, type SecretName } from '../kernel/secrets.js';
import { cookie_init_timestamp, cookie_timestamp_decode } from '../net/cookie-timestamp.js';
import { bootJiffies } from '../random/generator.js';
import { Line, joined, jsonInteger, kernelFields, remembering } from './line.js';
import type { Fields, Inventor, Tuned, VectorKind } from './line.js';

type Settings = HostOptions['sysctl'];

const knownHost = remembering(
  (kernel: string, behaviour?: RuleSettings, arch?: string, hz?: number, sysctl?: Settings) =>
    configureHost({ kernel, behaviour, arch, hz, sysctl, secrets: {} }),
);

function kernelOf(line: Line, { engine }: Tuned, options: HostOptions = {}): Kernel {
  const given = line.object('secrets');
  const keys = Object.keys(given.fields).map((name) => [name, given.bytes(name)] as const);
  const named = [...line.kernel(), line.text('arch'), line.uint32('hz')] as const;
  const host = knownHost(...named);
  const secrets = readSecrets(host.profile, Object.fromEntries(keys));
  const { sysctl } = knownHost(...named, options.sysctl);
  return new Kernel({ ...host, secrets, sysctl, clock: options.clock ?? null }, engine);
}

/** A new line keeps its tuple here, which JSON leaves out: parsing addresses back is slow. */
const TUPLE = Symbol('tuple');

function tupleOf(line: Line): Tuple {
  if (TUPLE in line.fields) return line.fields[TUPLE] as Tuple;
  return parseConnection({
    src: line.text('src'),
    sport: line.uint32('sport'),
    dst: line.text('dst'),
    dport: line.uint32('dport'),
  });
}

/** IPv4 and IPv6 take turns. Each line has those of `namesFor` that the kernel has. */
function connectionInventor(
  { profile, machine, hz }: HostConfig,
  namesFor: (family: Family) => SecretName[],
): Inventor {
  const [kernel, sizes] = [kernelFields(profile), secretSizes(profile)];
  return (random, index) => {
    const family = index % 2 ? 6 : 4;
    const address = (): number[] =>
      family === 4 ? [198, 18, ...random.bytes(2)] : [0x20, 0x01, 0x0d, 0xb8, ...random.bytes(12)];
    const secrets: Fields = {};
    for (const [name, size] of sizes)
      if (namesFor(family).includes(name)) secrets[name] = toHex(random.bytes(size));
    const tuple = {
      src: address(),
      sport: random.below(65536),
      dst: address(),
      dport: random.below(65536),
    };
    return joined(kernel, {
      arch: machine.name,
      hz,
      secrets,
      [TUPLE]: tuple,
      ...toConnection(tuple),
    });
  };
}

/** Half are within ten minutes of boot, where the low 32 bits wrap. */
export function inventJiffies(random: SeededStream, hz: number): bigint {
  return bootJiffies(hz) + BigInt(random.below(random.pick([600, 30 * 86400]) * hz));
}

function inventTimeNs(random: SeededStream): bigint {
  return 1_400_000_000_000_000_000n + (random.uint64() >> 5n);
}

export const secureSeq: VectorKind = {
  markers: ['tcp_isn', 'tcp_timestamps'],
  outputs: ['isn', 'dccp', 'ts_offset', 'port_offset'],

  solve(line, tuned) {
    const timeNs = line.uint64('time_ns');
    const kernel = kernelOf(line, tuned, {
      clock: { realtimeNs: timeNs, jiffies: line.uint64('jiffies'), monotonicNs: 0n },
      sysctl: { tcp_timestamps: line.uint32('tcp_timestamps') },
    });
    const tuple = tupleOf(line);
    return {
      tcp_isn: kernel.isn('tcp', tuple, timeNs),
      ts_offset: kernel.tsOffset(tuple),
      port_offset: jsonInteger(kernel.portOffset(tuple, timeNs), kernel.profile.portHash.bits),
      dccp_isn: kernel.profile.dccp ? String(kernel.isn('dccp', tuple, timeNs)) : null,
    };
  },

  inventor(host) {
    const connection = connectionInventor(host, () => ['net_secret', 'ts_secret']);
    return (random, index) =>
      joined(connection(random, index), {
        time_ns: String(inventTimeNs(random)),
        jiffies: String(inventJiffies(random, host.hz)),
        tcp_timestamps: random.pick([1, 1, 1, 1, 0, 2]),
      });
  },
};

/** A line or a check is dated by `jiffies` or, if the counter runs on the wall clock, `time_ns`. */
function counterOf({ cookieTime }: Kernel, dated: Line): number {
  return cookieTime.isWallClock
    ? cookieTime.tcp_cookie_time(dated.uint64('time_ns'))
    : cookieTime.atJiffies(dated.uint64('jiffies'));
}

function madeCookie(line: Line, tuned: Tuned): { kernel: Kernel; tuple: Tuple; cookie: number } {
  const [kernel, tuple] = [kernelOf(line, tuned), tupleOf(line)];
  const counter = counterOf(kernel, line);
  const cookies = kernel.cookies(tuple);
  const [isn, mss] = [line.uint32('client_isn'), line.uint32('mss_in')];
  return { kernel, tuple, cookie: cookies.cookie_v4_init_sequence(tuple, isn, counter, mss) };
}

export const syncookies: VectorKind = {
  markers: ['client_isn', 'mss_in'],
  outputs: ['cookie', 'cookie_ack'],

  solve(line, tuned) {
    const { kernel, tuple, cookie } = madeCookie(line, tuned);
    const [cookies, isn] = [kernel.cookies(tuple), line.uint32('client_isn')];
    const checks = (line.list('checks').length === 0 ? [] : line.steps('checks')).map((check) => {
      const counter = counterOf(kernel, check);
      const result = cookies.check_tcp_syn_cookie(tuple, isn, check.uint32('cookie'), counter);
      return { mss: result.outcome === 'valid' ? result.mss : 0 };
    });
    return { cookie, mss: cookieMss(kernel.profile, tuple, line.uint32('mss_in')), checks };
  },

  inventor(host, tuned) {
    const connection = connectionInventor(host, (family) => [
      cookieSecretName(host.profile, family),
    ]);
    const { isWallClock, periodNs } = new Kernel(host).cookieTime;
    const clock = isWallClock ? 'time_ns' : 'jiffies';
    const minute = BigInt(isWallClock ? periodNs : 60 * host.hz);
    return (random, index) => {
      const made = isWallClock ? inventTimeNs(random) : inventJiffies(random, host.hz);
      const inputs = joined(connection(random, index), {
        client_isn: random.uint32(),
        mss_in: random.pick([0, 536, 1220, 1300, 1420, 1439, 1440, 1460, 8940, 65535]),
        [clock]: String(made),
      });
      const { cookie } = madeCookie(new Line(inputs), tuned);
      const check = (time: bigint, error = 0): Fields => ({
        [clock]: String(time),
        cookie: (cookie + error) >>> 0,
      });
      const start = made - (made % minute);
      const expiry = start + BigInt(host.profile.cookieAge) * minute;
      const times = [made, start + minute, expiry - 1n, expiry, start - 1n, made + 256n * minute];
      const tampered = [1, -1, 4, -4, 2 ** 23, 2 ** 24].map((error) => check(made, error));
      return joined(inputs, { checks: [...times.map((time) => check(time)), ...tampered] });
    };
  },
};

export const cookieTimestamps: VectorKind = {
  markers: ['tsval', 'decoded', 'sack'],
  outputs: ['tsval_clock', 'cookie_tsval'],

  solve(line) {
    const settings = line.object('sysctl').fields as Settings;
    const { profile, sysctl } = knownHost(...line.kernel(), undefined, undefined, settings);
    const clock =
      profile.tsvalClock === 'jiffies'
        ? low32(line.uint64('jiffies'))
        : Number(line.uint64('clock_ns') / 1_000_000n);
    const wscale = line.has('wscale')
      ? parseInteger('wscale', line.uint32('wscale'), 0, TCP_MAX_WSCALE)
      : null;
    const options = { wscale, sack: line.flag('sack'), ecn: line.flag('ecn') };
    const tsval = cookie_init_timestamp(
      clock,
      options,
      cookieUnitNs(profile, line.flag('usec_ts')),
    );
    const { options: decoded, refusedBy } = cookie_timestamp_decode(
      tsval,
      sysctl,
      profile.cookieEcn,
    );
    return { tsval, decoded: refusedBy === null ? decoded : null };
  },

  inventor({ profile, hz }) {
    const kernel = kernelFields(profile);
    return (random) => {
      const mostlyOn = (): number => Number(random.chance(0.85));
      const clock =
        profile.tsvalClock === 'jiffies'
          ? { jiffies: String(inventJiffies(random, hz)) }
          : { clock_ns: String(random.uint64() >> BigInt(random.pick([10, 20, 38]))) };
      return joined(kernel, clock, {
        wscale: random.chance(0.2) ? null : random.below(15),
        sack: random.chance(0.5),
        ecn: random.chance(0.5),
        sysctl: {
          tcp_timestamps: mostlyOn(),
          tcp_sack: mostlyOn(),
          tcp_window_scaling: mostlyOn(),
        },
      });
    };
  },
};
