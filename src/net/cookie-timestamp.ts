// A cookie has no room for TCP options, so they ride in the low six bits of the SYN-ACK's
// timestamp, which the client echoes: cookie_init_timestamp() and cookie_timestamp_decode().
import { low32, lowBits, mod } from '../core/integers.js';

export interface CookieOptions {
  /** The client's shift, or null if it offered no window scaling. */
  readonly wscale: number | null;
  readonly sack: boolean;
  readonly ecn: boolean;
}

export const NO_OPTIONS: CookieOptions = { wscale: null, sack: false, ecn: false };

const NO_WSCALE = 0x0f;
const SACK_BIT = 0x10;
const ECN_BIT = 0x20;

export function optionBits({ wscale, sack, ecn }: CookieOptions): number {
  return (wscale ?? NO_WSCALE) | (sack ? SACK_BIT : 0) | (ecn ? ECN_BIT : 0);
}

export function decodeOptions(timestamp: number): CookieOptions {
  const wscale = timestamp & NO_WSCALE;
  return {
    wscale: wscale === NO_WSCALE ? null : wscale,
    sack: (timestamp & SACK_BIT) !== 0,
    ecn: (timestamp & ECN_BIT) !== 0,
  };
}

/**
 * The latest value not after `clock` that ends in the option bits. Newer kernels pass it through
 * 64-bit nanoseconds, `unitNs` to the tick, which shows only when it is below zero.
 */
export function encodeOptions(
  clock: number,
  options: CookieOptions,
  unitNs: number | null,
): number {
  const value = clock - mod(clock - optionBits(options), 64);
  if (value >= 0 || unitNs === null) return value >>> 0;
  return low32(lowBits(BigInt(value * unitNs), 64) / BigInt(unitNs));
}

interface OptionSysctls {
  readonly tcp_timestamps: number;
  readonly tcp_sack: number;
  readonly tcp_window_scaling: number;
}

/** The sysctl that makes the kernel refuse an ACK which echoes these options, if any. */
export function refusingSysctl(options: CookieOptions, sysctl: OptionSysctls): string | null {
  if (sysctl.tcp_timestamps === 0) return 'tcp_timestamps';
  if (options.sack && sysctl.tcp_sack === 0) return 'tcp_sack';
  if (options.wscale !== null && sysctl.tcp_window_scaling === 0) return 'tcp_window_scaling';
  return null;
}
