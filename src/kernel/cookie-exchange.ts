// The two moments of a cookie handshake, as a kernel handles them. Tuples have the client first.
import { plural } from '../core/text.js';
import { familyOf, reversed, type Tuple } from '../inet/address.js';
import type { Time } from '../inet/instant.js';
import { TCP_MAX_WSCALE } from '../inet/sequence.js';
import {
  NO_OPTIONS,
  cookie_timestamp_decode,
  type CookieOptions,
} from '../net/cookie-timestamp.js';
import { mssIndex } from '../net/syncookies.js';
import type { HostConfig } from './host-config.js';
import type { Kernel } from './kernel.js';
import type { Profile } from './profile.js';
import type { Sysctls } from './sysctl.js';

/** What a SYN offers. */
export interface Offer extends CookieOptions {
  readonly timestamps: boolean;
}

/** The SYN of a Linux client on Ethernet, less what `changes` says otherwise. */
export function usualSyn(changes: Partial<Offer> & { mss?: number } = {}): {
  mss: number;
  offer: Offer;
} {
  const { mss = 1460, wscale = 7, sack = true, timestamps = true, ecn = false } = changes;
  return { mss, offer: { wscale, sack, timestamps, ecn } };
}

/** What a listener takes up of an offer: tcp_parse_options() and tcp_ecn_create_request(). */
export function agreeTo(offer: Offer, sysctl: Sysctls): Offer {
  return {
    timestamps: offer.timestamps && sysctl.tcp_timestamps !== 0,
    wscale:
      offer.wscale !== null && sysctl.tcp_window_scaling !== 0
        ? Math.min(offer.wscale, TCP_MAX_WSCALE)
        : null,
    sack: offer.sack && sysctl.tcp_sack !== 0,
    ecn: offer.ecn && sysctl.tcp_ecn !== 0,
  };
}

export function sameOffer(a: Offer, b: Offer): boolean {
  return (
    a.timestamps === b.timestamps && a.wscale === b.wscale && a.sack === b.sack && a.ecn === b.ecn
  );
}

export function alwaysSendsCookies({ profile, sysctl }: HostConfig): boolean {
  return sysctl.tcp_syncookies === 2 && profile.cookiesAlways;
}

export const NOTHING_KEPT: Offer = { ...NO_OPTIONS, timestamps: false };

/** With no timestamp to ride in, the other options are lost. */
export function keptByCookie(agreed: Offer): Offer {
  return agreed.timestamps ? agreed : NOTHING_KEPT;
}

export function optionNames({ timestamps, sack, wscale, ecn }: Offer): string[] {
  const present = { timestamps, sack, wscale: wscale !== null, ecn };
  return Object.entries(present).flatMap(([name, isPresent]) => (isPresent ? [name] : []));
}

export function lostOptions(offer: Offer, kept: Offer): string[] {
  return optionNames(offer).filter((name) => !optionNames(kept).includes(name));
}

/** The MSS that comes back out of a cookie made for this one. */
export function cookieMss(profile: Profile, tuple: Tuple, mss: number): number {
  const table = profile.cookieMssTable[familyOf(tuple.src)];
  return table[mssIndex(table, mss)];
}

export function cookieTsval(kernel: Kernel, tuple: Tuple, kept: CookieOptions, time: Time): number {
  return (kernel.cookieTimestamp(time, kept) + kernel.cookieTsOffset(reversed(tuple))) >>> 0;
}

interface CookieAck {
  readonly cookie: number;
  readonly clientIsn: number;
  readonly tsecr: number | null;
}

type AckJudgement =
  | {
      readonly outcome: 'accepted';
      readonly age: number;
      readonly mss: number;
      readonly options: Offer;
      /** What the connection adds to its TSvals from now on. */
      readonly tsOffset: number;
    }
  | {
      readonly outcome: 'disabled' | 'expired' | 'forged' | 'options';
      readonly age: number | null;
      readonly reason: string;
    };

function agesAllowed({ cookieAge }: Profile): string {
  return cookieAge === 2 ? '0 or 1' : `0 to ${cookieAge - 1}`;
}

/** Also stands for cookie_v6_check(). */
export function cookie_v4_check(
  kernel: Kernel,
  tuple: Tuple,
  ack: CookieAck,
  counter: number,
): AckJudgement {
  const { sysctl } = kernel.config;
  if (sysctl.tcp_syncookies === 0)
    return { outcome: 'disabled', age: null, reason: 'tcp_syncookies=0' };
  const check = kernel
    .cookies(tuple)
    .check_tcp_syn_cookie(tuple, ack.clientIsn, ack.cookie, counter);
  if (check.outcome === 'forged') {
    const reason =
      "not this connection's cookie: it fits no recent minute for these addresses and ports and this client ISN";
    return { outcome: 'forged', age: null, reason };
  }
  const { age } = check;
  if (check.outcome !== 'valid') {
    const reason =
      age > 0
        ? `expired: the minute counter has moved on by ${age} and only ${agesAllowed(kernel.profile)} is allowed`
        : `not yet valid: made ${plural(-age, 'minute')} after the time of this check`;
    return { outcome: 'expired', age, reason };
  }
  if (ack.tsecr === null)
    return { outcome: 'accepted', age, mss: check.mss, options: NOTHING_KEPT, tsOffset: 0 };

  // The offset is not taken off a TSecr of 0, which so decodes as a window scale of 0 and no more.
  const tsOffset = ack.tsecr === 0 ? 0 : kernel.cookieTsOffset(reversed(tuple));
  const { options: echoed, refusedBy } = cookie_timestamp_decode(
    ack.tsecr - tsOffset,
    sysctl,
    kernel.profile.cookieEcn,
  );
  if (refusedBy !== null) {
    return {
      outcome: 'options',
      age,
      reason: `the echoed timestamp carries an option that ${refusedBy}=0 refuses`,
    };
  }
  return {
    outcome: 'accepted',
    age,
    mss: check.mss,
    options: agreeTo({ ...echoed, timestamps: true }, sysctl),
    tsOffset,
  };
}
