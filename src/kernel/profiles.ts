// A kernel is a row in this table: one strategy for each slot. No other file tests a kernel's name.
import type { SipHashLibrary } from '../arch/siphash.js';
import { keysOf } from '../core/text.js';
import {
  ADDRESS_PAIR_HASH,
  CONNECTION_HASHES,
  COOKIE_HASHES,
  KEY_BYTES,
  PORT_HASHES,
  type TupleHash,
} from '../net/tuple-hashes.js';
import type { RngName } from '../random/designs.js';
import { SYSCTLS_4, SYSCTLS_6, type Sysctls } from './sysctl.js';

export type KernelName = '4.10' | 'v5' | 'v6' | 'v7' | '4.11' | '6.1' | '6.12.122';

export interface Profile {
  readonly name: KernelName;
  /** Null before SipHash was in the kernel. */
  readonly sipHash: SipHashLibrary | null;
  readonly connectionHash: TupleHash;
  /** The ISN takes the hash's low half, or the half that comes first in memory (E10). */
  readonly isnHalf: 'low' | 'first in memory';
  /** The timestamp offset is the ISN's other half, unless it has this hash under ts_secret. */
  readonly tsOffsetHash: TupleHash | null;
  readonly portHash: TupleHash;
  /** `table` also keeps all 64 bits of the port hash, which then changes every 10 s. */
  readonly portSearch: 'hint' | 'table';
  /** Whether a socket with IP_LOCAL_PORT_RANGE tries every port in turn. */
  readonly socketPortRanges: boolean;
  readonly cookieHash: TupleHash;
  /** Whether a cookie's TSval carries the timestamp offset too. */
  readonly cookieTsOffset: boolean;
  /** Whether a cookie's TSval passes through 64-bit nanoseconds. */
  readonly cookieTsViaNs: boolean;
  readonly timestampClock: 'jiffies' | 'milliseconds';
  readonly rng: RngName;
  readonly sysctl: Sysctls;
  /** Whether the first window is held to 20 segments. */
  readonly capsInitialWindow: boolean;
  /** Half-open requests that a listener holds beyond its backlog. */
  readonly backlogSlack: 0 | 1;
  readonly charAlwaysUnsigned: boolean;
}

const LINUX_4_10: Profile = {
  name: '4.10',
  sipHash: null,
  connectionHash: CONNECTION_HASHES.md5,
  isnHalf: 'low',
  tsOffsetHash: null,
  portHash: PORT_HASHES.md5,
  portSearch: 'hint',
  socketPortRanges: false,
  cookieHash: COOKIE_HASHES.sha1,
  cookieTsOffset: false,
  cookieTsViaNs: false,
  timestampClock: 'jiffies',
  rng: 'md5',
  sysctl: SYSCTLS_4,
  capsInitialWindow: true,
  backlogSlack: 0,
  charAlwaysUnsigned: false,
};

const V5: Profile = {
  ...LINUX_4_10,
  name: 'v5',
  sipHash: { routineWhenEfficient: 'aligned', shortcutFault: null },
  connectionHash: CONNECTION_HASHES.padded,
  portHash: PORT_HASHES.padded,
  rng: 'siphash-chain',
};

const V6: Profile = {
  ...V5,
  name: 'v6',
  sipHash: { routineWhenEfficient: 'aligned', shortcutFault: 'reversed-words' },
  cookieHash: COOKIE_HASHES.siphash,
};

const V7: Profile = {
  ...V6,
  name: 'v7',
  sipHash: { routineWhenEfficient: 'aligned', shortcutFault: 'reads-past-end' },
  connectionHash: CONNECTION_HASHES.packed,
  portHash: PORT_HASHES.packed,
  rng: 'siphash-rotate',
};

const LINUX_4_11: Profile = {
  ...V7,
  name: '4.11',
  sipHash: { routineWhenEfficient: 'aligned', shortcutFault: null },
  tsOffsetHash: ADDRESS_PAIR_HASH,
  rng: 'batched',
};

const LINUX_6_1: Profile = {
  ...LINUX_4_11,
  name: '6.1',
  sipHash: { routineWhenEfficient: 'unaligned', shortcutFault: null },
  portHash: PORT_HASHES.timed,
  portSearch: 'table',
  cookieTsOffset: true,
  timestampClock: 'milliseconds',
  rng: 'fast-key-erasure',
  sysctl: SYSCTLS_6,
  capsInitialWindow: false,
  backlogSlack: 1,
};

const LINUX_6_12_122: Profile = {
  ...LINUX_6_1,
  name: '6.12.122',
  isnHalf: 'first in memory',
  tsOffsetHash: null,
  socketPortRanges: true,
  cookieTsViaNs: true,
  sysctl: { ...SYSCTLS_6, tcp_syn_linear_timeouts: 4 },
  charAlwaysUnsigned: true,
};

export const PROFILES: Readonly<Record<KernelName, Profile>> = {
  '4.10': LINUX_4_10,
  v5: V5,
  v6: V6,
  v7: V7,
  '4.11': LINUX_4_11,
  '6.1': LINUX_6_1,
  '6.12.122': LINUX_6_12_122,
};

export const KERNEL_NAMES: readonly KernelName[] = keysOf(PROFILES);
export const DEFAULT_KERNEL: KernelName = 'v7';

export const SECRET_NAMES = [
  'net_secret',
  'ts_secret',
  'syncookie_secret',
  'syncookie6_secret',
] as const;
export type SecretName = (typeof SECRET_NAMES)[number];

/** The secrets that a profile has, and the bytes in each. */
export function secretSizes({
  connectionHash,
  tsOffsetHash,
  cookieHash,
}: Profile): Map<SecretName, number> {
  const sizes = new Map<SecretName, number>([['net_secret', KEY_BYTES[connectionHash.algorithm]]]);
  if (tsOffsetHash) sizes.set('ts_secret', KEY_BYTES[tsOffsetHash.algorithm]);
  const twoKeys = 2 * KEY_BYTES[cookieHash.algorithm];
  return sizes.set('syncookie_secret', twoKeys).set('syncookie6_secret', twoKeys);
}
