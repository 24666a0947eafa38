// The options that describe a host, and the hosts that they make.
import type { Command } from 'commander';
import { ARCH_NAMES, machineFor } from '../arch/machine.js';
import { SecseqError } from '../core/errors.js';
import { oneOf, quote } from '../core/text.js';
import { parseHz } from '../kernel/clock.js';
import { reportDoubts, type Output } from '../kernel/doubts.js';
import { DEFAULT_KERNEL, KERNEL_NAMES } from '../kernel/histories/kernel-names.js';
import { splitKernelList } from '../kernel/histories/uname.js';
import { SIMULATED_RELEASE, archOf, configureHost } from '../kernel/host-config.js';
import type { HostConfig, HostOptions } from '../kernel/host-config.js';
import { profileOf, type RuleSettings } from '../kernel/profile.js';
import { SIMULATOR_SYSCTLS, sysctlName, type Sysctls } from '../kernel/sysctl.js';
import type { Context } from './context.js';
import { noteIdle } from './idle-flags.js';
import { collect, type CommonFlags } from './output-flags.js';
import { parseSecrets } from './secret-values.js';

export interface HostFlags extends CommonFlags {
  kernel?: string;
  arch?: string;
  hz?: string;
  seed?: string;
  secret?: string[];
  sysctl?: string[];
  config?: string[];
  behaviour?: string[];
  /** What `host` holds. It may be a pipe, which can be read only once. */
  hostFile?: HostOptions;
}

export function addBehaviourOption(command: Command): Command {
  return command.option(
    '--behaviour <name=rule>',
    "a rule to follow in place of the release's own; secseq kernel lists them",
    collect,
  );
}

export function addHostOptions(command: Command, kernelHelp = ''): Command {
  command
    .optionsGroup('Host:')
    .option(
      '--kernel <name>',
      `${KERNEL_NAMES.join(', ')}, or any release as uname -r or uname -a prints it (default: ${kernelHelp || DEFAULT_KERNEL})`,
    )
    .option(
      '--arch <name>',
      `${ARCH_NAMES.join(', ')}, or what uname -m prints (default: the one in --kernel, or x86_64)`,
    )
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
  return addBehaviourOption(command);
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

export function behaviourOf({ behaviour }: Pick<HostFlags, 'behaviour'>): RuleSettings {
  return Object.fromEntries(settingsOf('--behaviour', behaviour));
}

/** The sysctls that the command line sets, unlike those of a host file. */
export function sysctlsTyped({ sysctl }: HostFlags): (keyof Sysctls)[] {
  return settingsOf('--sysctl', sysctl).map(([name]) => sysctlName(name));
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

/**
 * The host file with the flags laid over it: one result for each kernel in the list. It reports
 * what is in doubt about `outputs`, the things that the command will print.
 */
export async function readHostFlags(
  flags: HostFlags,
  context: Context,
  outputs: readonly Output[],
  defaultKernels: string = DEFAULT_KERNEL,
): Promise<HostOptions[]> {
  const { reporter } = context;
  const file: HostOptions =
    flags.host === undefined
      ? {}
      : (flags.hostFile ??= await (
          await import('../node/host-files.js')
        ).readHostFile(flags.host, (message) => reporter.warn(message)));
  const switches = settingsOf('--config', flags.config).map(([name, value]) => [
    name,
    oneOf(`value for ${name}`, value, ['y', 'n']) === 'y',
  ]);
  const config = { ...file.config, ...Object.fromEntries(switches) } as HostOptions['config'];
  const arch = flags.arch ?? file.arch;
  const kernels = flags.kernel ?? file.kernel ?? (flags.secret ? DEFAULT_KERNEL : defaultKernels);
  const behaviour = { ...file.behaviour, ...behaviourOf(flags) };

  if (!outputs.includes('simulation') && !outputs.includes('host_file')) {
    for (const name of sysctlsTyped(flags).filter((each) => SIMULATOR_SYSCTLS.includes(each)))
      reporter.note(
        `sysctl ${name} has no effect on this command; handshake, flood and run use it`,
      );
  }

  return splitKernelList(kernels).map((kernel) => {
    const profile = profileOf(kernel, behaviour);
    const machine = machineFor(archOf(profile, arch));
    const given =
      flags.secret && parseSecrets(settingsOf('--secret', flags.secret), profile, machine);
    const label = profile.kernel.isReference ? undefined : kernel.trim();
    const release = given && file.release === SIMULATED_RELEASE ? undefined : file.release;
    const options: HostOptions = {
      ...file,
      kernel,
      release: flags.kernel === undefined ? (release ?? label) : label,
      behaviour,
      arch,
      hz: flags.hz === undefined ? file.hz : parseHz('--hz', flags.hz),
      seed: flags.seed,
      secrets: given ? { ...file.secrets, ...given } : file.secrets,
      sysctl: { ...file.sysctl, ...Object.fromEntries(settingsOf('--sysctl', flags.sysctl)) },
      config,
    };
    const host = configureHost({ ...options, secrets: options.secrets ?? {} });
    reportDoubts(host, outputs, reporter);
    context.log?.info({ kernel: profile.name, arch: machine.name, hz: host.hz }, 'host');
    return options;
  });
}

/** Hosts with secrets: real ones if given, or else from a seed. */
export async function bootOptions(
  flags: HostFlags,
  context: Context,
  outputs: readonly Output[],
  defaultKernels?: string,
): Promise<HostOptions[]> {
  const list = await readHostFlags(flags, context, outputs, defaultKernels);
  const seed = hasRealSecrets(flags) ? flags.seed : requireSeed(flags, context);
  return list.map((options) => ({ ...options, seed }));
}

/** For a command in which a seed has no other use than to make secrets. */
export function noteIdleSeed(flags: HostFlags, context: Context): void {
  if (hasRealSecrets(flags)) noteIdle(context, flags, ['seed'], 'it adds no secret to real ones');
}

function refuseList({ kernel }: HostFlags): void {
  if (splitKernelList(kernel ?? '').length === 1) return;
  throw new SecseqError(
    'this command takes one kernel; a list works with replay, isn, cookie make, run and explain',
  );
}

export async function bootOne(
  flags: HostFlags,
  context: Context,
  outputs: readonly Output[],
): Promise<HostOptions> {
  refuseList(flags);
  return (await bootOptions(flags, context, outputs))[0];
}

/** For a command that needs a kernel and a machine, but no secret. */
export async function describeOne(
  flags: HostFlags,
  context: Context,
  outputs: readonly Output[],
): Promise<HostConfig> {
  refuseList(flags);
  return configureHost({ ...(await readHostFlags(flags, context, outputs))[0], secrets: {} });
}
