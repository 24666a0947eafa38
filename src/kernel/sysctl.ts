// The sysctls that a host file may hold, with their defaults and legal values.
import { SecseqError } from '../core/errors.js';
import { keysOf, oneOf, parseInteger, quote } from '../core/text.js';
import { parseFastOpenKeys, parseReservedPorts } from './sysctl-text.js';

/** Those that decide a handshake. A host file that we write has them all. */
interface HandshakeSysctls {
  readonly tcp_timestamps: number;
  readonly tcp_sack: number;
  readonly tcp_window_scaling: number;
  readonly tcp_ecn: number;
  readonly tcp_syncookies: number;
  readonly ip_local_port_range: readonly number[];
  readonly tcp_max_syn_backlog: number;
  readonly tcp_synack_retries: number;
  readonly tcp_syn_retries: number;
  readonly tcp_syn_linear_timeouts: number;
  readonly tcp_rmem: readonly number[];
  readonly tcp_adv_win_scale: number;
  readonly rmem_max: number;
  readonly somaxconn: number;
  /** Only on a kernel that has it. */
  readonly ip_local_port_step_width?: number;
}

/** Those that decide the rest of a connection's life. A host file has only the ones that were set. */
interface LifecycleSysctls {
  readonly tcp_abort_on_overflow: number;
  readonly tcp_fin_timeout: number;
  readonly tcp_max_tw_buckets: number;
  readonly tcp_rfc1337: number;
  readonly tcp_tw_reuse: number;
  readonly tcp_no_metrics_save: number;
  readonly tcp_early_retrans: number;
  readonly tcp_min_tso_segs: number;
  readonly tcp_challenge_ack_limit: number;
  readonly tcp_fastopen: number;
  /** Empty until it is set. */
  readonly tcp_fastopen_key: string;
  readonly ip_local_reserved_ports: string;
  /** These two only on a kernel that has them. */
  readonly tcp_tw_reuse_delay?: number;
  readonly tcp_invalid_ratelimit?: number;
}

export interface Sysctls extends HandshakeSysctls, LifecycleSysctls {}

/** What a profile has to say about sysctls. */
interface SysctlRules {
  readonly name: string;
  readonly portRange: Pick<Sysctls, 'ip_local_port_range'>;
  readonly portStepWidth: Pick<Sysctls, 'ip_local_port_step_width'>;
  readonly synTimeouts: Pick<Sysctls, 'tcp_syn_linear_timeouts'>;
  readonly rmemMax: Pick<Sysctls, 'rmem_max'>;
  readonly somaxconn: Pick<Sysctls, 'somaxconn'>;
  readonly initialWindow: { readonly buffer: number };
  readonly windowScale: number;
  readonly ecnRange: number;
  readonly timeWaitReuse: Pick<Sysctls, 'tcp_tw_reuse' | 'tcp_tw_reuse_delay'>;
  readonly invalidRateLimit: Pick<Sysctls, 'tcp_invalid_ratelimit'>;
  readonly challengeLimit: { readonly perSecond: number };
  readonly fastOpenDefault: number;
}

export const INT_MAX = 2 ** 31 - 1;

function handshakeDefaults(profile: SysctlRules): HandshakeSysctls {
  return {
    tcp_timestamps: 1,
    tcp_sack: 1,
    tcp_window_scaling: 1,
    tcp_ecn: 2,
    tcp_syncookies: 1,
    ...profile.portRange,
    tcp_max_syn_backlog: 128,
    tcp_synack_retries: 5,
    tcp_syn_retries: 6,
    ...profile.synTimeouts,
    tcp_rmem: [4096, profile.initialWindow.buffer, profile.windowScale],
    tcp_adv_win_scale: 1,
    ...profile.rmemMax,
    ...profile.somaxconn,
    ...profile.portStepWidth,
  };
}

function lifecycleDefaults(profile: SysctlRules): LifecycleSysctls {
  return {
    tcp_abort_on_overflow: 0,
    tcp_fin_timeout: 60,
    tcp_max_tw_buckets: INT_MAX, // A real kernel's default follows its RAM.
    tcp_rfc1337: 0,
    ...profile.timeWaitReuse,
    tcp_no_metrics_save: 0,
    tcp_early_retrans: 3,
    tcp_min_tso_segs: 2,
    ...profile.invalidRateLimit,
    tcp_challenge_ack_limit: profile.challengeLimit.perSecond,
    tcp_fastopen: profile.fastOpenDefault,
    tcp_fastopen_key: '',
    ip_local_reserved_ports: '',
  };
}

type Legal = [min: number, max: number] | ((what: string, text: string) => unknown);

/** The bounds of a number, or the parser of a text. */
const LEGAL: Record<keyof Sysctls, Legal> = {
  tcp_timestamps: [0, 2],
  tcp_sack: [0, 1],
  tcp_window_scaling: [0, 1],
  tcp_ecn: [0, 5],
  tcp_syncookies: [0, 2],
  ip_local_port_range: [1, 65535],
  tcp_max_syn_backlog: [0, INT_MAX],
  tcp_synack_retries: [0, 255],
  tcp_syn_retries: [1, 127],
  tcp_syn_linear_timeouts: [0, 127],
  tcp_rmem: [1, INT_MAX],
  tcp_adv_win_scale: [-31, 31],
  rmem_max: [1, INT_MAX],
  somaxconn: [0, INT_MAX],
  ip_local_port_step_width: [0, INT_MAX],
  ip_local_reserved_ports: parseReservedPorts,
  tcp_abort_on_overflow: [0, 1],
  tcp_fin_timeout: [0, 2_000_000],
  tcp_max_tw_buckets: [0, INT_MAX],
  tcp_rfc1337: [0, 1],
  tcp_tw_reuse: [0, 2],
  tcp_tw_reuse_delay: [1, 60_000],
  tcp_no_metrics_save: [0, 1],
  tcp_early_retrans: [0, 4],
  tcp_min_tso_segs: [1, 255],
  tcp_invalid_ratelimit: [0, INT_MAX],
  tcp_challenge_ack_limit: [0, INT_MAX],
  tcp_fastopen: [0, INT_MAX],
  tcp_fastopen_key: parseFastOpenKeys,
};

/** These can change a number that a host picks, and so matter to every command. */
const NUMBER_SYSCTLS: readonly (keyof Sysctls)[] = [
  'tcp_timestamps',
  'tcp_sack',
  'tcp_window_scaling',
  'tcp_ecn',
  'tcp_syncookies',
  'tcp_fastopen_key',
  'ip_local_port_range',
  'ip_local_port_step_width',
  'ip_local_reserved_ports',
];

export const SIMULATOR_SYSCTLS = keysOf(LEGAL).filter((name) => !NUMBER_SYSCTLS.includes(name));

const PREFIX = /^net[./](ipv4|core)[./]/i;

export function isModelledSysctl(fullName: string): boolean {
  return Object.hasOwn(LEGAL, fullName.replace(PREFIX, ''));
}

/** A name may have its net.ipv4 or net.core prefix. */
export function sysctlName(fullName: string): keyof Sysctls {
  return oneOf('sysctl', fullName.replace(PREFIX, ''), keysOf(LEGAL));
}

/** The kernel's defaults, with `settings` laid over them. A list may be text, as sysctl prints it. */
export function sysctlsOf(
  profile: SysctlRules,
  settings: Readonly<Record<string, unknown>>,
): Sysctls {
  const defaults = { ...handshakeDefaults(profile), ...lifecycleDefaults(profile) };
  const result: Partial<Record<keyof Sysctls, unknown>> = { ...defaults };
  for (const [fullName, setting] of Object.entries(settings)) {
    const name = sysctlName(fullName);
    const legal = LEGAL[name];
    if (typeof legal === 'function') {
      const text = [setting].flat().join(',').trim();
      if (text !== '') legal(`sysctl ${name}`, text);
      result[name] = text;
      continue;
    }
    const count = [defaults[name]].flat().length;
    const parts =
      count > 1 && typeof setting === 'string' ? setting.trim().split(/[\s,-]+/) : [setting].flat();
    if (parts.length !== count) {
      throw new SecseqError(
        `sysctl ${name} takes ${count === 1 ? 'one number' : `${count} numbers`}, not ${quote(setting)}`,
      );
    }
    const values = parts.map((part) => parseInteger(`sysctl ${name}`, part, ...legal));
    if (name === 'ip_local_port_range' && values[0] > values[1]) {
      throw new SecseqError(`sysctl ${name} takes the low port first, not ${quote(setting)}`);
    }
    if (name === 'tcp_ecn' && values[0] > profile.ecnRange) {
      throw new SecseqError(
        `sysctl ${name} ${quote(setting)} is not a whole number from 0 to ${profile.ecnRange}: kernel ${profile.name} has no Accurate ECN`,
      );
    }
    // 0 turns it off, which is what a kernel without it does anyway.
    if (!(name in defaults) && values[0] === 0) continue;
    if (!(name in defaults)) throw new SecseqError(`kernel ${profile.name} has no sysctl ${name}`);
    result[name] = count === 1 ? values[0] : values;
  }
  return result as Sysctls;
}

/** The sysctls that a host file holds, given those that were `set`. */
export function storedSysctls(
  profile: SysctlRules,
  sysctl: Sysctls,
  set: readonly (keyof Sysctls)[],
): Partial<Sysctls> {
  const always = handshakeDefaults(profile);
  const names = keysOf(sysctl).filter((name) => name in always || set.includes(name));
  return Object.fromEntries(names.map((name) => [name, sysctl[name]]));
}
