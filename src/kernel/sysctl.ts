// The sysctls that a host file may hold, with their defaults and legal values.
import { SecseqError } from '../core/errors.js';
import { keysOf, oneOf, parseInteger, quote } from '../core/text.js';

export interface Sysctls {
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
}

export const SYSCTLS_4: Sysctls = {
  tcp_timestamps: 1,
  tcp_sack: 1,
  tcp_window_scaling: 1,
  tcp_ecn: 2,
  tcp_syncookies: 1,
  ip_local_port_range: [32768, 60999],
  tcp_max_syn_backlog: 128,
  tcp_synack_retries: 5,
  tcp_syn_retries: 6,
  tcp_syn_linear_timeouts: 0,
  tcp_rmem: [4096, 87380, 6291456],
  tcp_adv_win_scale: 1,
  rmem_max: 212992,
  somaxconn: 128,
};

export const SYSCTLS_6: Sysctls = {
  ...SYSCTLS_4,
  tcp_rmem: [4096, 131072, 6291456],
  somaxconn: 4096,
};

const INT_MAX = 2 ** 31 - 1;

const BOUNDS: Record<keyof Sysctls, [min: number, max: number]> = {
  tcp_timestamps: [0, 2],
  tcp_sack: [0, 1],
  tcp_window_scaling: [0, 1],
  tcp_ecn: [0, 2],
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
};

/** Names may have their net.ipv4 or net.core prefix; a list may be text, as sysctl prints it. */
export function applySysctls(
  defaults: Sysctls,
  settings: Readonly<Record<string, unknown>>,
): Sysctls {
  const result: Record<keyof Sysctls, number | readonly number[]> = { ...defaults };
  for (const [fullName, setting] of Object.entries(settings)) {
    const name = oneOf('sysctl', fullName.replace(/^net[./](ipv4|core)[./]/i, ''), keysOf(BOUNDS));
    const count = [defaults[name]].flat().length;
    const parts =
      count > 1 && typeof setting === 'string' ? setting.trim().split(/[\s,-]+/) : [setting].flat();
    if (parts.length !== count) {
      throw new SecseqError(
        `sysctl ${name} takes ${count === 1 ? 'one number' : `${count} numbers`}, not ${quote(setting)}`,
      );
    }
    const values = parts.map((part) => parseInteger(`sysctl ${name}`, part, ...BOUNDS[name]));
    if (name === 'ip_local_port_range' && values[0] > values[1]) {
      throw new SecseqError(`sysctl ${name} takes the low port first, not ${quote(setting)}`);
    }
    result[name] = count === 1 ? values[0] : values;
  }
  return result as Sysctls;
}
