// Turns what a user gives into everything that one boot of a kernel is.
import { machineFor, type KernelConfig, type Machine } from '../arch/machine.js';
import { fromHex, requireLength } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import { SeededStream } from '../core/seeded.js';
import { oneOf, quote } from '../core/text.js';
import { DEFAULT_HZ, defaultReading, parseHz, type ClockReading } from './clock.js';
import {
  DEFAULT_KERNEL,
  SECRET_NAMES,
  secretSizes,
  type Profile,
  type SecretName,
} from './profiles.js';
import { chooseKernel } from './releases.js';
import { applySysctls, type Sysctls } from './sysctl.js';

export interface HostOptions {
  /** A profile's name, or what `uname -r` prints. Default `v7`. */
  kernel?: string;
  /** Default `x86_64`. */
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
  readonly secrets: ReadonlyMap<SecretName, Uint8Array>;
  readonly clock: ClockReading | null;
  readonly portHint: number | null;
  readonly perturbAt: (index: number) => number | null;
  readonly sysctl: Sysctls;
  readonly addresses: readonly string[];
  readonly release: string | null;
}

function readSecrets(
  profile: Profile,
  given: NonNullable<HostOptions['secrets']>,
): Map<SecretName, Uint8Array> {
  const secrets = new Map<SecretName, Uint8Array>();
  for (const [key, value] of Object.entries(given)) {
    const name = oneOf('secret', key, SECRET_NAMES);
    const size = secretSizes(profile).get(name);
    if (size === undefined || value === undefined) continue;
    const bytes = typeof value === 'string' ? fromHex(name, value) : Uint8Array.from(value);
    secrets.set(name, requireLength(`${name} on kernel ${profile.name}`, bytes, size));
  }
  return secrets;
}

function deriveSecrets(profile: Profile, seed: string): Map<SecretName, Uint8Array> {
  return new Map(
    [...secretSizes(profile)].map(([name, size]) => [
      name,
      new SeededStream(seed, name).bytes(size),
    ]),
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
  const { profile } = chooseKernel(options.kernel ?? DEFAULT_KERNEL);
  const hz = parseHz('hz', options.hz ?? DEFAULT_HZ);
  if (seed === null && !secrets) throw new SecseqError('a host needs a seed or secrets');
  const simulated = secrets ? null : seed;
  const derivedPerturb = simulated === null ? null : derivePerturbTable(simulated);
  return {
    profile,
    machine: machineFor(options.arch, options.config),
    hz,
    seed,
    secrets:
      simulated === null ? readSecrets(profile, secrets ?? {}) : deriveSecrets(profile, simulated),
    clock: options.clock ?? (simulated === null ? null : defaultReading(hz)),
    portHint: state?.portHint ?? (simulated === null ? null : 0),
    perturbAt: (index) => state?.tablePerturb?.[index] ?? derivedPerturb?.(index) ?? null,
    sysctl: applySysctls(profile.sysctl, options.sysctl ?? {}),
    addresses: options.addresses ?? [],
    release: options.release ?? null,
  };
}
