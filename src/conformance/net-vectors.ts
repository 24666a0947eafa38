// secure-seq.jsonl, syncookies.jsonl and cookie-timestamps.jsonl
import { toHex } from '../core/bytes.js';
import { low32 } from '../core/integers.js';
import type { SeededStream } from '../core/seeded.js';
import { parseInteger } from '../core/text.js';
import { toConnection, type Family, type Tuple } from '../inet/address.js';
import { parseConnection } from '../inet/parse.js';
import { cookieMss } from '../kernel/cookie-exchange.js';
import { configureHost, type HostConfig, type HostOptions } from '../kernel/host-config.js';
import { Kernel, cookieSecretName, cookieUnitNs } from '../kernel/kernel.js';
import { secretSizes, type SecretName } from '../kernel/secrets.js';
import { cookie_init_timestamp, cookie_timestamp_decode } from '../net/cookie-timestamp.js';
import { bootJiffies } from '../random/generator.js';
import { jsonInteger, kernelFields, Line, type Fields, type VectorKind } from './line.js';

function kernelOf(line: Line, extra: HostOptions = {}): Kernel {
  const given = line.object('secrets');
  const secrets = Object.fromEntries(
    Object.keys(given.fields).map((name) => [name, given.bytes(name)]),
  );
  return new Kernel(
    configureHost({
      ...line.kernel(),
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
    ...kernelFields(profile),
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

function inventTimeNs(random: SeededStream): bigint {
  return 1_400_000_000_000_000_000n + (random.uint64() >> 5n);
}

export const secureSeq: VectorKind = {
  markers: ['tcp_isn', 'tcp_timestamps'],
  outputs: ['isn', 'dccp', 'ts_offset', 'port_offset'],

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
      port_offset: jsonInteger(kernel.portOffset(tuple, timeNs), kernel.profile.portHash.bits),
      dccp_isn: kernel.profile.dccp ? String(kernel.isn('dccp', tuple, timeNs)) : null,
    };
  },

  invent: (random, host, index) => ({
    ...inventConnection(random, host, index % 2 ? 6 : 4, ['net_secret', 'ts_secret']),
    time_ns: String(inventTimeNs(random)),
    jiffies: String(inventJiffies(random, host.hz)),
    tcp_timestamps: random.pick([1, 1, 1, 1, 0, 2]),
  }),
};

/** A line or a check is dated by `jiffies` or, if the counter runs on the wall clock, `time_ns`. */
function counterOf({ cookieTime }: Kernel, dated: Line): number {
  return cookieTime.isWallClock
    ? cookieTime.tcp_cookie_time(dated.uint64('time_ns'))
    : cookieTime.atJiffies(dated.uint64('jiffies'));
}

function madeCookie(line: Line): { kernel: Kernel; tuple: Tuple; cookie: number } {
  const [kernel, tuple] = [kernelOf(line), tupleOf(line)];
  const counter = counterOf(kernel, line);
  return {
    kernel,
    tuple,
    cookie: kernel
      .cookies(tuple)
      .cookie_v4_init_sequence(tuple, line.uint32('client_isn'), counter, line.uint32('mss_in')),
  };
}

export const syncookies: VectorKind = {
  markers: ['client_isn', 'mss_in'],
  outputs: ['cookie', 'cookie_ack'],

  solve(line) {
    const { kernel, tuple, cookie } = madeCookie(line);
    const checks =
      line.list('checks').length === 0
        ? []
        : line.steps('checks').map((check) => {
            const counter = counterOf(kernel, check);
            const result = kernel
              .cookies(tuple)
              .check_tcp_syn_cookie(
                tuple,
                line.uint32('client_isn'),
                check.uint32('cookie'),
                counter,
              );
            return { mss: result.outcome === 'valid' ? result.mss : 0 };
          });
    return { cookie, mss: cookieMss(kernel.profile, tuple, line.uint32('mss_in')), checks };
  },

  invent(random, host, index) {
    const family = index % 2 ? 6 : 4;
    const { isWallClock, periodNs } = new Kernel(host).cookieTime;
    const made = isWallClock ? inventTimeNs(random) : inventJiffies(random, host.hz);
    const at = (time: bigint): Fields => ({ [isWallClock ? 'time_ns' : 'jiffies']: String(time) });
    const inputs = {
      ...inventConnection(random, host, family, [cookieSecretName(host.profile, family)]),
      client_isn: random.uint32(),
      mss_in: random.pick([0, 536, 1220, 1300, 1420, 1439, 1440, 1460, 8940, 65535]),
      ...at(made),
    };
    const { cookie } = madeCookie(new Line(inputs));
    const minute = BigInt(isWallClock ? periodNs : 60 * host.hz);
    const start = made - (made % minute);
    const expiry = start + BigInt(host.profile.cookieAge) * minute;
    const times = [made, start + minute, expiry - 1n, expiry, start - 1n, made + 256n * minute];
    const tampered = [1, -1, 4, -4, 2 ** 23, 2 ** 24].map((error) => ({
      ...at(made),
      cookie: (cookie + error) >>> 0,
    }));
    return {
      ...inputs,
      checks: [...times.map((time) => ({ ...at(time), cookie })), ...tampered],
    };
  },
};

export const cookieTimestamps: VectorKind = {
  markers: ['tsval', 'decoded', 'sack'],
  outputs: ['tsval_clock', 'cookie_tsval'],

  solve(line) {
    const settings = line.object('sysctl').fields as HostOptions['sysctl'];
    const { profile, sysctl } = configureHost({ ...line.kernel(), secrets: {}, sysctl: settings });
    const clock =
      profile.tsvalClock === 'jiffies'
        ? low32(line.uint64('jiffies'))
        : Number(line.uint64('clock_ns') / 1_000_000n);
    const wscale = line.has('wscale') ? parseInteger('wscale', line.uint32('wscale'), 0, 14) : null;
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

  invent(random, { profile, hz }) {
    const mostlyOn = (): number => Number(random.chance(0.85));
    const clock =
      profile.tsvalClock === 'jiffies'
        ? { jiffies: String(inventJiffies(random, hz)) }
        : { clock_ns: String(random.uint64() >> BigInt(random.pick([10, 20, 38]))) };
    return {
      ...kernelFields(profile),
      ...clock,
      wscale: random.chance(0.2) ? null : random.below(15),
      sack: random.chance(0.5),
      ecn: random.chance(0.5),
      sysctl: { tcp_timestamps: mostlyOn(), tcp_sack: mostlyOn(), tcp_window_scaling: mostlyOn() },
    };
  },
};
