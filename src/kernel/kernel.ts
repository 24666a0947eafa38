// One booted kernel: a profile's strategies, joined to secrets, a machine and a clock.
// It works on wire bytes; `Host` is its face for people.
import { MissingError } from '../core/errors.js';
import { floorDiv, join64, low32, lowBits } from '../core/integers.js';
import { SeededStream } from '../core/seeded.js';
import { familyOf, type Family, type Proto, type Tuple } from '../inet/address.js';
import { encodeOptions, type CookieOptions } from '../net/cookie-timestamp.js';
import { referenceEngine, type Digest, type Engine, type KeyedHash } from '../net/keyed-hash.js';
import {
  GlobalHint,
  PerturbTable,
  searchPort,
  type PortMemory,
  type PortRange,
} from '../net/port-search.js';
import { initialSequence } from '../net/secure-seq.js';
import { SynCookies } from '../net/syncookies.js';
import type { TupleHash } from '../net/tuple-hashes.js';
import { Clock, DEFAULT_TIME_NS } from './clock.js';
import type { HostConfig } from './host-config.js';
import type { Profile, SecretName } from './profiles.js';

export const COOKIE_SECRETS: Readonly<Record<Family, SecretName>> = {
  4: 'syncookie_secret',
  6: 'syncookie6_secret',
};

/** Makes each family's value at its first use, so that a missing secret matters only if needed. */
function perFamily<T>(make: (family: Family) => T): (tuple: Tuple) => T {
  let ipv4: T | undefined;
  let ipv6: T | undefined;
  return ({ src }) => (familyOf(src) === 4 ? (ipv4 ??= make(4)) : (ipv6 ??= make(6)));
}

export class Kernel {
  readonly profile: Profile;
  /** The cookie functions for this tuple's address family. */
  readonly cookies: (tuple: Tuple) => SynCookies;
  private readonly connectionHash: KeyedHash;
  private readonly tsOffsetHash: KeyedHash | null;
  private readonly portHash: KeyedHash;
  private readonly knownClock: Clock | null;
  private memory: PortMemory | undefined;
  /** Kept, because a capture may ask for the same missing thing a million times. */
  private readonly absences = new Map<string, MissingError>();

  constructor(
    readonly config: HostConfig,
    engine: Engine = referenceEngine,
  ) {
    const { profile, machine } = config;
    const keyed = (hash: TupleHash, name: SecretName): KeyedHash => {
      const hashFor = perFamily((family) =>
        engine({ hash, family, machine, secret: this.secret(name) }),
      );
      return (tuple, counter) => hashFor(tuple)(tuple, counter);
    };
    this.profile = profile;
    this.connectionHash = keyed(profile.connectionHash, 'net_secret');
    this.tsOffsetHash = profile.tsOffsetHash && keyed(profile.tsOffsetHash, 'ts_secret');
    this.portHash = keyed(profile.portHash, 'net_secret');
    this.knownClock = config.clock && new Clock(config.clock, config.hz);
    this.cookies = perFamily((family) => {
      const [first, second] = this.cookieKeys(family).map((secret) =>
        engine({ hash: profile.cookieHash, family, machine, secret }),
      );
      return new SynCookies(family, first, second);
    });
  }

  get clock(): Clock {
    return this.knownClock ?? this.lack('clock');
  }

  get defaultTimeNs(): bigint {
    return this.config.clock?.realtimeNs ?? DEFAULT_TIME_NS;
  }

  /** Erratum E10: a union of two u32 and a u64 puts the high half first on big-endian. */
  get isnIsHighHalf(): boolean {
    return this.profile.isnHalf === 'first in memory' && this.config.machine.order === 'big';
  }

  secret(name: SecretName): Uint8Array {
    return this.config.secrets.get(name) ?? this.lack(name);
  }

  cookieKeys(family: Family): Uint8Array[] {
    const both = this.secret(COOKIE_SECRETS[family]);
    return [both.subarray(0, both.length / 2), both.subarray(both.length / 2)];
  }

  /** All 64 bits. Here and below the tuple has this host first, whichever end opened it. */
  digest(tuple: Tuple): Digest {
    return this.connectionHash(tuple, 0);
  }

  /** The ISN without its clock: 32 bits for TCP, 48 for DCCP. */
  isnHash(proto: Proto, tuple: Tuple): number {
    const { low, high } = this.digest(tuple);
    if (proto === 'dccp') return (high & 0xffff) * 2 ** 32 + low;
    return this.isnIsHighHalf ? high : low;
  }

  isn(proto: Proto, tuple: Tuple, timeNs: bigint): number {
    return initialSequence(proto, this.isnHash(proto, tuple), timeNs);
  }

  tsOffset(tuple: Tuple): number {
    if (this.config.sysctl.tcp_timestamps !== 1) return 0;
    if (this.tsOffsetHash) return this.tsOffsetHash(tuple, 0).low;
    const { low, high } = this.digest(tuple);
    return this.isnIsHighHalf ? low : high;
  }

  cookieTsOffset(tuple: Tuple): number {
    return this.profile.cookieTsOffset ? this.tsOffset(tuple) : 0;
  }

  /** TSval before its offset, and before it is cut to 32 bits. */
  timestampClock(timeNs: bigint): number {
    return this.profile.timestampClock === 'jiffies'
      ? low32(this.clock.jiffies(timeNs))
      : Number(floorDiv(this.clock.monotonicNs(timeNs), 1_000_000n));
  }

  /** A cookie SYN-ACK's TSval before its offset. `unitNs` is 1000 on a microsecond route. */
  cookieTimestamp(timestampClock: number, options: CookieOptions, unitNs = 1e6): number {
    return encodeOptions(timestampClock, options, this.profile.cookieTsViaNs ? unitNs : null);
  }

  /** What makes the port hash change every 10 s. It comes from `jiffies`, which may be 32 bits. */
  portEpoch(timeNs: bigint): number {
    if (this.profile.portSearch === 'hint') return 0;
    const jiffies = lowBits(this.clock.jiffies(timeNs), this.config.machine.wordBits);
    return low32(jiffies / BigInt(10 * this.config.hz));
  }

  portOffset(tuple: Tuple, timeNs: bigint): bigint {
    const { low, high } = this.portHash(tuple, this.portEpoch(timeNs));
    return join64(this.profile.portSearch === 'table' ? high : 0, low);
  }

  get portRange(): PortRange {
    const [low, high] = this.config.sysctl.ip_local_port_range;
    return { low, high, step: 2 };
  }

  get portMemory(): PortMemory {
    return (this.memory ??= this.bootPortMemory());
  }

  /** The source port that connect() takes, or null if none is free. It moves the search on. */
  takePort(
    tuple: Tuple,
    timeNs: bigint,
    isBusy: (port: number) => boolean = () => false,
  ): number | null {
    return searchPort(this.portRange, this.portOffset(tuple, timeNs), this.portMemory, isBusy);
  }

  private bootPortMemory(): PortMemory {
    const { portHint, perturbAt, seed } = this.config;
    if (this.profile.portSearch === 'hint')
      return new GlobalHint(portHint ?? this.lack('state.port_hint'));
    const strides = new SeededStream(seed ?? '', 'port_strides');
    return new PerturbTable(
      (index) => perturbAt(index) ?? this.lack('state.table_perturb entry for this connection'),
      () => strides.below(8),
    );
  }

  private lack(what: string): never {
    const error = this.absences.get(what) ?? new MissingError(what);
    this.absences.set(what, error);
    throw error;
  }
}
