// A cookie from the wire, taken apart as its listener would.
import { searchCounters } from '../analysis/verify/cookie-minutes.js';
import { unlessMissing } from '../core/errors.js';
import type { Tuple } from '../inet/address.js';
import { instantOf } from '../inet/instant.js';
import { cookieMss, cookie_v4_check } from '../kernel/cookie-exchange.js';
import type { Kernel } from '../kernel/kernel.js';
import { facts, panels, prose, shellWord, type Lesson, type Panel } from './blocks.js';
import { mssTableOf } from './cookie.js';
import { both32, endpoints, panelTitle } from './hash-steps.js';

interface GivenCookie {
  readonly tuple: Tuple;
  readonly clientIsn: number;
  readonly cookie: number;
  /** What the SYN offered. */
  readonly mss: number;
  /** The minute counter as the ACK arrives. */
  readonly counterOn: (kernel: Kernel) => number;
}

const NO_COOKIE = `The rest is no index into the table of sizes, so this is no cookie of this host's for this SYN.
  Check the secret, the order of the two ends and the client's ISN; secseq verify tries the usual mistakes.`;

function givenPanel(kernel: Kernel, given: GivenCookie): Panel {
  const { tuple, clientIsn, cookie, mss: offeredMss, counterOn } = given;
  const cookies = kernel.cookies(tuple);
  const unmasked = cookies.unmask(tuple, clientIsn, cookie);
  const now = unlessMissing(() => counterOn(kernel));
  const judged =
    now === null ? null : cookie_v4_check(kernel, tuple, { cookie, clientIsn, tsecr: null }, now);
  const time = instantOf(kernel.defaultTimeNs);
  const isNear = now !== null && judged?.age != null;
  const [found] = isNear
    ? [now - judged.age]
    : searchCounters(kernel, { tuple, clientIsn, cookie, time });
  // With no fit, the steps are those of the listener: it takes the latest counter with that low byte.
  const counter = found ?? (now ?? 0xff) - (((now ?? 0xff) - (unmasked >>> 24)) & 0xff);
  const seal = cookies.seal(tuple, counter) & 0xffffff;
  const index = (unmasked - seal) & 0xffffff;
  const mss = mssTableOf(kernel, tuple).at(index);
  const usualMss = cookieMss(kernel.profile, tuple, offeredMss);

  let verdict = 'The host has no clock, so whether it has expired is unknown.';
  if (judged?.outcome === 'accepted') verdict = `At counter ${now} its ACK is accepted.`;
  else if (judged) verdict = `At counter ${now} its ACK is refused (${judged.reason}).`;
  return {
    title: panelTitle(kernel, kernel.profile.cookieHash),
    blocks: [
      facts(
        ['cookie', both32(cookie)],
        ['- first hash (counter 0)', both32(cookies.mask(tuple))],
        ["- client's ISN", both32(clientIsn)],
        ['= what was hidden', both32(unmasked)],
        ['its top byte', `${unmasked >>> 24}, as in counter ${counter >>> 0}`],
        ['its low 24 bits', both32(unmasked & 0xffffff)],
        ['- second hash, 24 bits', both32(seal)],
        ['= the rest', mss === undefined ? both32(index) : `index ${index}, so MSS ${mss}`],
      ),
      ...(mss === undefined ? [prose(NO_COOKIE)] : []),
      ...(mss !== undefined && mss !== usualMss
        ? [prose(`If the SYN offered MSS ${offeredMss} (see --mss), Linux would pick ${usualMss}.`)]
        : []),
      ...(mss !== undefined && !isNear
        ? [prose('That counter was found by search, which fits a random number once in 500 tries.')]
        : []),
      ...(mss !== undefined || judged ? [prose(verdict)] : []),
    ],
  };
}

export function givenCookieLesson(
  kernels: readonly Kernel[],
  given: GivenCookie,
  hostFlags: string,
): Lesson {
  const [client, server] = endpoints(given.tuple);
  return {
    title: 'A SYN cookie taken apart',
    blocks: [
      prose(`${server} answered the SYN from ${client}, whose ISN was ${given.clientIsn}, with this number.
        If it is a cookie, taking off one hash and that ISN leaves a counter of minutes in the top byte. Taking
        a second hash off the rest leaves a small index, which stands for the client's MSS.`),
      panels(kernels, (kernel) => givenPanel(kernel, given)),
    ],
    next: `secseq explain cookie ${shellWord(client)} ${shellWord(server)} --client-isn ${given.clientIsn} ${hostFlags}`,
  };
}
