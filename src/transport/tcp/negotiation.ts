// What a SYN offers, what two ends agree on, and the windows that follow from it.
import type { Tuple } from '../../inet/address.js';
import { agreeTo, type Offer } from '../../kernel/cookie-exchange.js';
import type { HostConfig } from '../../kernel/host-config.js';
import type { Sysctls } from '../../kernel/sysctl.js';
import { ECN_MARKS } from '../../wire/segment.js';
import { ECN_SETUP } from '../../wire/tcp-flags.js';
import type { Arrival } from './arrival.js';

export const ETHERNET_MTU = 1500;
/** RFC 9293, 3.7.1 */
export const TCP_MSS_DEFAULT = 536;
export const TIMESTAMP_OPTION_BYTES = 12;

/** The values of tcp_ecn under which a SYN asks for ECN. Under 3 it asks for Accurate ECN too. */
const ECN_ASKERS = [1, 3, 4];

/** What a SYN offers, where that is not what the host's sysctls say. */
export interface SynOptions {
  mss?: number;
  /** Null for no window scaling. */
  wscale?: number | null;
  sack?: boolean;
  timestamps?: boolean;
  ecn?: boolean;
}

export interface SynOffer extends Offer {
  readonly mss: number;
}

/** What one end believes was agreed. `wscale` and `mss` are the peer's. */
export interface Agreement extends SynOffer {
  readonly viaCookie: boolean;
}

export function linkMss({ src }: Tuple, mtu = ETHERNET_MTU): number {
  return mtu - (src.length === 4 ? 40 : 60);
}

/** What a peer that sends no MSS is taken to have. */
export function defaultMss({ src }: Tuple): number {
  return src.length === 4 ? TCP_MSS_DEFAULT : 1220;
}

export function tcp_syn_options(config: HostConfig, ownMss: number, options: SynOptions): SynOffer {
  const { sysctl } = config;
  const usualScale = sysctl.tcp_window_scaling === 0 ? null : windowScale(config);
  return {
    mss: options.mss ?? ownMss,
    wscale: options.wscale === undefined ? usualScale : options.wscale,
    sack: options.sack ?? sysctl.tcp_sack !== 0,
    timestamps: options.timestamps ?? sysctl.tcp_timestamps !== 0,
    ecn: options.ecn ?? ECN_ASKERS.includes(sysctl.tcp_ecn),
  };
}

/** What a listener takes up of a SYN's offer. */
export function answerTo({ options, ecnFlags, segment }: Arrival, sysctl: Sysctls): Offer {
  const { wscale, sack, tsval } = options;
  // RFC 3168, 6.1.1: a SYN must not be marked, so a path that marks it cannot be trusted with ECN.
  const ecn = ecnFlags === ECN_SETUP && segment.ecn === ECN_MARKS.noecn;
  return agreeTo({ wscale, sack, timestamps: tsval !== null, ecn }, sysctl);
}

export function agreementOf(agreed: Offer, mss: number, viaCookie: boolean): Agreement {
  const { wscale, sack, timestamps, ecn } = agreed;
  return { mss, viaCookie, timestamps, wscale, sack, ecn };
}

/** The part of a receive buffer that is not set aside for overhead. */
function tcp_win_from_space({ profile, sysctl }: HostConfig, buffer: number): number {
  const { scalingRatio } = profile.initialWindow;
  const scale = sysctl.tcp_adv_win_scale;
  if (scalingRatio !== null) return Math.floor((buffer * scalingRatio) / 256);
  return scale > 0 ? buffer - (buffer >> scale) : buffer >> -scale;
}

/** An end that knows of the peer's timestamps leaves room for them in each segment. */
export function tcp_select_initial_window(
  config: HostConfig,
  mss: number,
  lessTimestamps: boolean,
): number {
  const space = tcp_win_from_space(config, config.sysctl.tcp_rmem[1]);
  const size = Math.max(1, mss - (lessTimestamps ? TIMESTAMP_OPTION_BYTES : 0));
  const whole = space > size ? space - (space % size) : space;
  const { maxSegments } = config.profile.initialWindow;
  const segments = size > 1460 ? Math.max(2, Math.floor((maxSegments * 1460) / size)) : maxSegments;
  return Math.min(whole, segments * size, 65535);
}

/** The least shift under which the largest receive buffer fits in 16 bits. */
export function windowScale({ sysctl }: HostConfig): number {
  const largest = Math.max(sysctl.tcp_rmem[2], sysctl.rmem_max);
  return Math.min(14, Math.max(0, 16 - Math.clz32(largest)));
}
