// A cookie made or checked on its own, outside a simulation, with the result as people read it.
import { unlessMissing } from '../core/errors.js';
import type { Tuple } from '../inet/address.js';
import {
  agreeTo,
  cookieMss,
  cookieTsval,
  cookie_v4_check,
  keptByCookie,
  lostOptions,
  optionNames,
  usualSyn,
} from './cookie-exchange.js';
import type { Kernel } from './kernel.js';

interface Minute {
  time?: bigint;
  /** The minute counter, in place of `time`. */
  counter?: number;
}

type Syn = Minute & { clientIsn: number } & Parameters<typeof usualSyn>[0];
type Echo = Minute & { cookie: number; clientIsn: number; tsecr?: number };

export interface Cookie {
  cookie: number;
  counter: number;
  /** The MSS that the server will recover. */
  mss: number;
  /** Null without timestamps, with `counter` alone, or if the host lacks a secret for it. */
  tsval: number | null;
  kept: string[];
  lost: string[];
}

export interface CookieVerdict {
  accepted: boolean;
  mss: number | null;
  /** How far the minute counter has moved since the cookie was made. */
  age: number | null;
  reason: string | null;
  wscale: number | null;
  sack: boolean | null;
  ecn: boolean | null;
}

function counterOf(model: Kernel, { time, counter }: Minute): number {
  return counter ?? model.cookieTime.tcp_cookie_time(time ?? model.defaultTimeNs);
}

export function makeCookie(model: Kernel, tuple: Tuple, syn: Syn): Cookie {
  const { mss, offer } = usualSyn(syn);
  const counter = counterOf(model, syn);
  const kept = keptByCookie(agreeTo(offer, model.config.sysctl));
  const knowsTime = syn.counter === undefined || syn.time !== undefined;
  const tsval = (): number => cookieTsval(model, tuple, kept, syn.time ?? model.defaultTimeNs);
  return {
    cookie: model.cookies(tuple).cookie_v4_init_sequence(tuple, syn.clientIsn, counter, mss),
    counter,
    mss: cookieMss(model.profile, tuple, mss),
    tsval: kept.timestamps && knowsTime ? unlessMissing(tsval) : null,
    kept: optionNames(kept),
    lost: lostOptions(offer, kept),
  };
}

export function checkCookie(model: Kernel, tuple: Tuple, given: Echo): CookieVerdict {
  const ack = { cookie: given.cookie, clientIsn: given.clientIsn, tsecr: given.tsecr ?? null };
  const judged = cookie_v4_check(model, tuple, ack, counterOf(model, given));
  if (judged.outcome !== 'accepted') {
    return {
      accepted: false,
      mss: null,
      age: judged.age,
      reason: judged.reason,
      wscale: null,
      sack: null,
      ecn: null,
    };
  }
  const { wscale, sack, ecn } = judged.options;
  return { accepted: true, mss: judged.mss, age: judged.age, reason: null, wscale, sack, ecn };
}
