// secure-seq.jsonl, ports.jsonl, syncookies.jsonl and cookie-timestamps.jsonl
import { toHex } from '../../core/bytes.js';
import { low32, range } from '../../core/integers.js';
import type { SeededStream } from '../../core/seeded.js';
import { parseInteger } from '../../core/text.js';
import { toConnection, type Family, type Tuple } from '../../inet/address.js';
import { parseConnection } from '../../inet/parse.js';
import { cookieCounter } from '../../kernel/clock.js';
import { cookieMss } from '../../kernel/cookie-exchange.js';
import { configureHost, type HostConfig, type HostOptions } from '../../kernel/host-config.js';
import { COOKIE_SECRETS, Kernel } from '../../kernel/kernel.js';
import { secretSizes, type SecretName } from '../../kernel/profiles.js';
import { chooseKernel } from '../../kernel/releases.js';
import { decodeOptions, refusingSysctl } from '../../net/cookie-timestamp.js';
import { GlobalHint, PerturbTable, perturbIndex, searchPort } from '../../net/port-search.js';
import { bootJiffies } from '../../random/generator.js';
import { jsonInteger, Line, type Fields, type VectorKind } from './line.js';

function kernelOf(line: Line, extra: HostOptions = {}): Kernel {
  const given = line.object('secrets');
  const secrets = Object.fromEntries(
    Object.keys(given.fields).map((name) => [name, given.bytes(name)]),
  );
  return new Kernel(
    configureHost({
      kernel: line.text('kernel'),
      arch: line.text('arch'),
      hz: line.uint32('hz'),
      secrets,
      ...extra,
    }),
  );
}

function tupleOf(line: Line): Tuple {
  return parseConnection({
    src: line.text('src'),
    sport: line.uint32('sport'),
    dst: line.text('dst'),
    dport: line.uint32('dport'),
  });
}

function inventConnection(
  random: SeededStream,
  { profile, machine, hz }: HostConfig,
  family: Family,
  names: SecretName[],
): Fields {
  const address = (): number[] =>
    family === 4 ? [198, 18, ...random.bytes(2)] : [0x20, 0x01, 0x0d, 0xb8, ...random.bytes(12)];
  const secrets = [...secretSizes(profile)].filter(([name]) => names.includes(name));
  return {
    kernel: profile.name,
    arch: machine.name,
    hz,
    secrets: Object.fromEntries(secrets.map(([name, size]) => [name, toHex(random.bytes(size))])),
    ...toConnection({
      src: address(),
      sport: random.below(65536),
      dst: address(),
      dport: random.below(65536),
    }),
  };
}

/** Half are within ten minutes of boot, where the low 32 bits wrap. */
export function inventJiffies(random: SeededStream, hz: number): bigint {
  return bootJiffies(hz) + BigInt(random.below(random.pick([600, 30 * 86400]) * hz));
}

export const secureSeq: VectorKind = {
  markers: ['tcp_isn', 'time_ns'],

  solve(line) {
    const timeNs = line.uint64('time_ns');
    const kernel = kernelOf(line, {
      clock: { realtimeNs: timeNs, jiffies: line.uint64('jiffies'), monotonicNs: 0n },
      sysctl: { tcp_timestamps: line.uint32('tcp_timestamps') },
    });
    const tuple = tupleOf(line);
    return {
      tcp_isn: kernel.isn('tcp', tuple, timeNs),
      ts_offset: kernel.tsOffset(tuple),
      port_offset: jsonInteger(
        kernel.portOffset(tuple, timeNs),
        kernel.profile.portSearch === 'table' ? 64 : 32,
      ),
      dccp_isn: String(kernel.isn('dccp', tuple, timeNs)),
    };
  },

  invent: (random, host, index) => ({
    ...inventConnection(random, host, index % 2 ? 6 : 4, ['net_secret', 'ts_secret']),
    time_ns: String(1_400_000_000_000_000_000n + (random.uint64() >> 5n)),
    jiffies: String(inventJiffies(random, host.hz)),
    tcp_timestamps: random.pick([1, 1, 1, 1, 0, 2]),
  }),
};

export const ports: VectorKind = {
  markers: ['connects'],

  solve(line) {
    const { profile } = chooseKernel(line.text('kernel'));
    const low = parseInteger('low', line.uint32('low'), 1, 65535);
    const high = parseInteger('high', line.uint32('high'), low, 65535);
    const step = profile.socketPortRanges && line.flag('socket_range') ? 1 : 2;
    let current = line;
    const memory =
      profile.portSearch === 'hint'
        ? new GlobalHint(0)
        : new PerturbTable(
            (index) => line.object('perturb').uint32(String(index)),
            () => current.uint32('rand'),
          );
    const connects = line.steps('connects').map((connect) => {
      current = connect;
      const busy = new Set(connect.words('busy'));
      return {
        port:
          searchPort({ low, high, step }, connect.uint64('port_offset'), memory, (port) =>
            busy.has(port),
          ) ?? 0,
      };
    });
    return { connects };
  },

  invent(random, { profile }, index) {
    const hasTable = profile.portSearch === 'table';
    const low = index % 2 ? 40000 + random.below(2) : 32768;
    const high = index % 2 ? low + random.below(12) : 60999;
    const hashes = range(3).map(() => (hasTable ? random.uint64() : BigInt(random.uint32())));
    const connects = range(12).map(() => ({
      port_offset: jsonInteger(random.pick(hashes), hasTable ? 64 : 32),
      rand: hasTable ? random.below(8) : undefined,
      busy: range(Math.min(12, high - low + 1))
        .filter(() => random.chance(0.6))
        .map((i) => low + i),
    }));
    return {
      kernel: profile.name,
      low,
      high,
      socket_range: (profile.socketPortRanges && index % 4 === 3) || undefined,
      perturb: hasTable
        ? Object.fromEntries(hashes.map((hash) => [perturbIndex(hash), random.uint32()]))
        : undefined,
      connects,
    };
  },
};

function madeCookie(line: Line): { kernel: Kernel; tuple: Tuple; cookie: number } {
  const [kernel, tuple] = [kernelOf(line), tupleOf(line)];
  const counter = cookieCounter(line.uint64('jiffies'), kernel.config.hz);
  return {
    kernel,
    tuple,
    cookie: kernel
      .cookies(tuple)
      .make(tuple, line.uint32('client_isn'), counter, line.uint32('mss_in')),
  };
}

export const syncookies: VectorKind = {
  markers: ['client_isn', 'mss_in'],

  solve(line) {
    const { kernel, tuple, cookie } = madeCookie(line);
    const checks =
      line.list('checks').length === 0
        ? []
        : line.steps('checks').map((check) => {
            const counter = cookieCounter(check.uint64('jiffies'), kernel.config.hz);
            const result = kernel
              .cookies(tuple)
              .check(tuple, line.uint32('client_isn'), check.uint32('cookie'), counter);
            return { mss: result.outcome === 'valid' ? result.mss : 0 };
          });
    return { cookie, mss: cookieMss(tuple, line.uint32('mss_in')), checks };
  },

  invent(random, host, index) {
    const family = index % 2 ? 6 : 4;
    const jiffies = inventJiffies(random, host.hz);
    const inputs = {
      ...inventConnection(random, host, family, [COOKIE_SECRETS[family]]),
      client_isn: random.uint32(),
      mss_in: random.pick([0, 536, 1220, 1300, 1420, 1439, 1440, 1460, 8940, 65535]),
      jiffies: String(jiffies),
    };
    const { cookie } = madeCookie(new Line(inputs));
    const minute = BigInt(60 * host.hz);
    const start = jiffies - (jiffies % minute);
    const times = [
      jiffies,
      start + minute,
      start + 2n * minute - 1n,
      start + 2n * minute,
      start - 1n,
      jiffies + 256n * minute,
    ];
    const tampered = [1, -1, 4, -4, 2 ** 23, 2 ** 24].map((error) => ({
      jiffies: String(jiffies),
      cookie: (cookie + error) >>> 0,
    }));
    return {
      ...inputs,
      checks: [...times.map((time) => ({ jiffies: String(time), cookie })), ...tampered],
    };
  },
};

export const cookieTimestamps: VectorKind = {
  markers: ['tsval', 'decoded', 'sack'],

  solve(line) {
    const sysctl = line.object('sysctl').fields as HostOptions['sysctl'];
    const kernel = new Kernel(configureHost({ kernel: line.text('kernel'), secrets: {}, sysctl }));
    const clock =
      kernel.profile.timestampClock === 'jiffies'
        ? low32(line.uint64('jiffies'))
        : Number(line.uint64('clock_ns') / 1_000_000n);
    const wscale = line.has('wscale') ? parseInteger('wscale', line.uint32('wscale'), 0, 14) : null;
    const options = { wscale, sack: line.flag('sack'), ecn: line.flag('ecn') };
    const tsval = kernel.cookieTimestamp(clock, options, line.flag('usec_ts') ? 1e3 : 1e6);
    const decoded = decodeOptions(tsval);
    return {
      tsval,
      decoded: refusingSysctl(decoded, kernel.config.sysctl) === null ? decoded : null,
    };
  },

  invent(random, { profile, hz }) {
    const mostlyOn = (): number => Number(random.chance(0.85));
    const clock =
      profile.timestampClock === 'jiffies'
        ? { jiffies: String(inventJiffies(random, hz)) }
        : { clock_ns: String(random.uint64() >> BigInt(random.pick([10, 20, 38]))) };
    return {
      kernel: profile.name,
      ...clock,
      wscale: random.chance(0.2) ? null : random.below(15),
      sack: random.chance(0.5),
      ecn: random.chance(0.5),
      sysctl: { tcp_timestamps: mostlyOn(), tcp_sack: mostlyOn(), tcp_window_scaling: mostlyOn() },
    };
  },
};
