// Turns what a user gives into everything that one boot of a kernel is.
import {
  ARCH_NAMES,
  archSpelledAs,
  machineFor,
  type KernelConfig,
  type Machine,
} from '../arch/machine.js';
import { SecseqError } from '../core/errors.js';
import { SeededStream } from '../core/seeded.js';
import { quote } from '../core/text.js';
import { DEFAULT_HZ, defaultReading, parseHz, type ClockReading } from './clock.js';
import { DEFAULT_KERNEL } from './histories/kernel-names.js';
import { profileOf, type Profile } from './profile.js';
import { deriveSecrets, fittingSecrets, readSecrets } from './secrets.js';
import type { SecretName, Secrets } from './secrets.js';
import { sysctlName, sysctlsOf, type Sysctls } from './sysctl.js';

/** The `release` of a host that a simulation made from a seed. */
export const SIMULATED_RELEASE = 'simulated';

export interface HostOptions {
  /** A release, or what `uname -r` or `uname -a` prints. Default `v7`. */
  kernel?: string;
  /** Default: the machine that `kernel` mentions, or else `x86_64`. */
  arch?: string;
  /** Default 250. */
  hz?: number;
  /** Derives the secrets, clock and state, unless `secrets` is given. */
  seed?: string;
  /** Hex or bytes, in memory order. What is not given here, or in `clock` or `state`, is unknown. */
  secrets?: Partial<Record<SecretName, string | Uint8Array>>;
  clock?: ClockReading;
  state?: { portHint?: number; tablePerturb?: Readonly<Record<number, number>> };
  sysctl?: Readonly<Record<string, number | string | readonly number[]>>;
  config?: Partial<KernelConfig>;
  /** The host's own addresses or prefixes. Verification judges only what they send. */
  addresses?: readonly string[];
  /** What `uname -r` printed, as a label. */
  release?: string;
  /** Rules to follow in place of the release's own, as in `{ 'port-search': 'table-65536' }`. */
  behaviour?: Readonly<Record<string, string | number>>;
}

const OPTION_NAMES: readonly string[] = [
  'kernel',
  'arch',
  'hz',
  'seed',
  'secrets',
  'clock',
  'state',
  'sysctl',
  'config',
  'addresses',
  'release',
  'behaviour',
] satisfies (keyof HostOptions)[];

/** A misspelt option would otherwise give another kernel's values without a word. */
export function checkOptionNames(options: HostOptions = {}): HostOptions {
  const unknown = Object.keys(options).find((name) => !OPTION_NAMES.includes(name));
  if (unknown === undefined) return options;
  throw new SecseqError(`unknown host option ${quote(unknown)}; use ${OPTION_NAMES.join(', ')}`);
}

export interface HostConfig {
  readonly profile: Profile;
  readonly machine: Machine;
  readonly hz: number;
  readonly seed: string | null;
  /** Whether the secrets come from the seed, and so may be shown. */
  readonly isSimulated: boolean;
  readonly secrets: Secrets;
  /** The secrets that another profile would have on this host. */
  readonly secretsFor: (profile: Profile) => Secrets;
  readonly clock: ClockReading | null;
  readonly portHint: number | null;
  readonly perturbAt: (index: number) => number | null;
  readonly sysctl: Sysctls;
  /** The sysctls that were given, and not left at their defaults. */
  readonly sysctlsSet: readonly (keyof Sysctls)[];
  readonly addresses: readonly string[];
  readonly release: string | null;
}

/** The machine that was given, or else the one in the kernel's name. */
export function archOf({ kernel }: Profile, given: string | undefined): string | undefined {
  const { machine, name } = kernel;
  if (given !== undefined || machine === undefined) return given;
  // `uname -m` prints mips for either byte order.
  if (machine !== 'mips' && archSpelledAs(machine)) return machine;
  throw new SecseqError(
    `kernel ${quote(name)} runs on ${machine}, which may be none of our machines; set arch to the one with its word size and byte order: ${ARCH_NAMES.join(', ')}`,
  );
}

function derivePerturbTable(seed: string): (index: number) => number {
  const table: number[] = [];
  let stream: SeededStream | undefined;
  return (index) => {
    stream ??= new SeededStream(seed, 'table_perturb');
    while (table.length <= index) table.push(stream.uint32());
    return table[index];
  };
}

export function configureHost(options: HostOptions): HostConfig {
  const { secrets, state } = options;
  const seed = options.seed === undefined ? null : String(options.seed);
  const profile = profileOf(options.kernel ?? DEFAULT_KERNEL, options.behaviour);
  const hz = parseHz('hz', options.hz ?? DEFAULT_HZ);
  if (seed === null && !secrets) throw new SecseqError('a host needs a seed or secrets');
  const simulated = secrets ? null : seed;
  const derivedPerturb = simulated === null ? null : derivePerturbTable(simulated);
  const secretsFor = (wanted: Profile): Secrets =>
    simulated === null ? fittingSecrets(wanted, secrets ?? {}) : deriveSecrets(wanted, simulated);
  return {
    profile,
    machine: machineFor(archOf(profile, options.arch), options.config),
    hz,
    seed,
    isSimulated: simulated !== null,
    secrets: secrets ? readSecrets(profile, secrets) : secretsFor(profile),
    secretsFor,
    clock: options.clock ?? (simulated === null ? null : defaultReading(hz)),
    portHint: state?.portHint ?? (simulated === null ? null : 0),
    perturbAt: (index) => state?.tablePerturb?.[index] ?? derivedPerturb?.(index) ?? null,
    sysctl: sysctlsOf(profile, options.sysctl ?? {}),
    sysctlsSet: Object.keys(options.sysctl ?? {}).map(sysctlName),
    addresses: options.addresses ?? [],
    release: options.release ?? null,
  };
}

/** The same host after a write to /proc/sys/net. */
export function withSysctls(
  host: HostConfig,
  settings: Readonly<Record<string, unknown>>,
): HostConfig {
  return {
    ...host,
    sysctl: sysctlsOf(host.profile, { ...host.sysctl, ...settings }),
    sysctlsSet: [...new Set([...host.sysctlsSet, ...Object.keys(settings).map(sysctlName)])],
  };
}
