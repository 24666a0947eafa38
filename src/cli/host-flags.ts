// The options that describe a host, and the hosts that they make.
import type { Command } from 'commander';
import { machineFor } from '../arch/machine.js';
import { SecseqError } from '../core/errors.js';
import { oneOf, quote } from '../core/text.js';
import { parseHz } from '../kernel/clock.js';
import { configureHost, type HostConfig, type HostOptions } from '../kernel/host-config.js';
import { DEFAULT_KERNEL, KERNEL_NAMES } from '../kernel/profiles.js';
import { chooseKernel } from '../kernel/releases.js';
import type { CommonFlags, Context } from './context.js';
import { parseSecrets } from './secret-values.js';

export interface HostFlags extends CommonFlags {
  kernel?: string;
  arch?: string;
  hz?: string;
  seed?: string;
  secret?: string[];
  sysctl?: string[];
  config?: string[];
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addHostOptions(command: Command, kernelHelp = ''): Command {
  return command
    .optionsGroup('Host:')
    .option(
      '--kernel <name>',
      `${KERNEL_NAMES.join(', ')}, or what uname -r prints (default: ${kernelHelp || DEFAULT_KERNEL})`,
    )
    .option('--arch <name>', 'x86_64, i386, arm, mips or s390x (default: x86_64)')
    .option('--hz <n>', 'ticks a second (default: 250)')
    .option('--seed <text>', 'derive simulated secrets from this (default: a drawn one)')
    .option('--host <file>', "a host file, with a real kernel's secrets")
    .option('--secret <name=value>', 'a secret, as hex in memory order or as 0x words', collect)
    .option('--sysctl <name=value>', 'such as tcp_syncookies=2', collect)
    .option(
      '--config <name=y|n>',
      'HAVE_EFFICIENT_UNALIGNED_ACCESS, DCACHE_WORD_ACCESS or ARCH_RANDOM',
      collect,
    );
}

export const KERNEL_LIST_HELP = `${DEFAULT_KERNEL}; a list such as 4.10,v7 compares them`;

function settingsOf(
  flag: string,
  settings: readonly string[] = [],
): [name: string, value: string][] {
  return settings.map((setting) => {
    const [, name, value] = /^([^=]*)=(.*)$/s.exec(setting) ?? [];
    if (name) return [name.trim(), value.trim()];
    throw new SecseqError(
      `${flag} takes NAME=VALUE${flag === '--secret' ? '' : `, not ${quote(setting)}`}`,
    );
  });
}

/** Gives the seed, first drawing one if the user gave none. */
export function requireSeed(flags: HostFlags, context: Context): string {
  if (flags.seed === undefined) {
    flags.seed = Math.random().toString(36).slice(2, 10); // It guards nothing.
    context.reporter.note(
      `the values are simulated, from a drawn seed; repeat them with --seed ${flags.seed}`,
    );
  }
  return flags.seed;
}

export function hasRealSecrets(flags: HostFlags): boolean {
  return flags.host !== undefined || flags.secret !== undefined;
}

/** The host file with the flags laid over it: one result for each kernel in the list. */
export async function readHostFlags(
  flags: HostFlags,
  context: Context,
  defaultKernels: string = DEFAULT_KERNEL,
): Promise<HostOptions[]> {
  const { reporter } = context;
  const file: HostOptions =
    flags.host === undefined
      ? {}
      : await (
          await import('../node/host-files.js')
        ).readHostFile(flags.host, (message) => reporter.warn(message));
  const switches = settingsOf('--config', flags.config).map(([name, value]) => [
    name,
    oneOf(`value for ${name}`, value, ['y', 'n']) === 'y',
  ]);
  const config = { ...file.config, ...Object.fromEntries(switches) } as HostOptions['config'];
  const arch = flags.arch ?? file.arch;
  const kernels = flags.kernel ?? file.kernel ?? (flags.secret ? DEFAULT_KERNEL : defaultKernels);

  return kernels.split(',').map((kernel) => {
    const { profile, note } = chooseKernel(kernel);
    const given =
      flags.secret && parseSecrets(settingsOf('--secret', flags.secret), profile, machineFor(arch));
    const options: HostOptions = {
      ...file,
      kernel: profile.name,
      release: note ? kernel.trim() : flags.kernel === undefined ? file.release : undefined,
      arch,
      hz: flags.hz === undefined ? file.hz : parseHz('--hz', flags.hz),
      seed: flags.seed,
      secrets: given ? { ...file.secrets, ...given } : file.secrets,
      sysctl: { ...file.sysctl, ...Object.fromEntries(settingsOf('--sysctl', flags.sysctl)) },
      config,
    };
    const { machine, hz } = configureHost({ ...options, secrets: options.secrets ?? {} });
    if (note) reporter.note(note);
    context.log?.info({ kernel: profile.name, arch: machine.name, hz }, 'host');
    return options;
  });
}

/** Hosts with secrets: real ones if given, or else from a seed. */
export async function bootOptions(
  flags: HostFlags,
  context: Context,
  defaultKernels?: string,
): Promise<HostOptions[]> {
  const list = await readHostFlags(flags, context, defaultKernels);
  const seed = hasRealSecrets(flags) ? flags.seed : requireSeed(flags, context);
  return list.map((options) => ({ ...options, seed }));
}

function refuseList({ kernel }: HostFlags): void {
  if (!kernel?.includes(',')) return;
  throw new SecseqError(
    'this command takes one kernel; a list works with replay, isn, cookie make and explain',
  );
}

export async function bootOne(flags: HostFlags, context: Context): Promise<HostOptions> {
  refuseList(flags);
  return (await bootOptions(flags, context))[0];
}

/** For a command that needs a kernel and a machine, but no secret. */
export async function describeOne(flags: HostFlags, context: Context): Promise<HostConfig> {
  refuseList(flags);
  return configureHost({ ...(await readHostFlags(flags, context))[0], secrets: {} });
}

/** Rows gain a `kernel` field when there is more than one. */
export function withKernelField(
  hosts: readonly unknown[],
  fields: readonly string[],
): readonly string[] {
  return hosts.length > 1 && !fields.includes('kernel') ? ['kernel', ...fields] : fields;
}
