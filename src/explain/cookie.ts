import { hex } from '../core/bytes.js';
import { familyOf, type Tuple } from '../inet/address.js';
import {
  agreeTo,
  cookie_v4_check,
  keptByCookie,
  lostOptions,
  optionNames,
  type Offer,
} from '../kernel/cookie-exchange.js';
import type { Kernel } from '../kernel/kernel.js';
import { optionBits } from '../net/cookie-timestamp.js';
import { mssIndex } from '../net/syncookies.js';
import {
  facts,
  heading,
  panels,
  prose,
  table,
  type Block,
  type Lesson,
  type Panel,
} from './blocks.js';
import { both32, endpoints, inputSteps, panelTitle } from './hash-steps.js';

interface CookieQuestion {
  readonly tuple: Tuple;
  readonly clientIsn: number;
  readonly mss: number;
  readonly offer: Offer;
  readonly counterOn: (kernel: Kernel) => number;
}

export function mssTableOf({ profile }: Kernel, { src }: Tuple): readonly number[] {
  return profile.cookieMssTable[familyOf(src)];
}

function cookiePanel(kernel: Kernel, question: CookieQuestion): Panel {
  const { tuple, clientIsn, mss } = question;
  const counter = question.counterOn(kernel);
  const { cookieAge } = kernel.profile;
  const sizes = mssTableOf(kernel, tuple);
  const cookies = kernel.cookies(tuple);
  const cookie = cookies.cookie_v4_init_sequence(tuple, clientIsn, counter, mss);
  const [unmasked, seal] = [
    cookies.unmask(tuple, clientIsn, cookie),
    cookies.seal(tuple, counter) & 0xffffff,
  ];
  const attempt = (label: string, minutes: number, error = 0, via = tuple): string[] => {
    const judged = cookie_v4_check(
      kernel,
      via,
      { cookie: (cookie + error) >>> 0, clientIsn, tsecr: null },
      (counter + minutes) >>> 0,
    );
    return [
      label,
      judged.outcome === 'accepted' ? `accepted, MSS ${judged.mss}` : `refused: ${judged.outcome}`,
    ];
  };
  return {
    title: panelTitle(kernel, kernel.profile.cookieHash),
    blocks: [
      ...inputSteps(kernel, kernel.profile.cookieHash, tuple, counter),
      facts(
        ['first hash (counter 0)', both32(cookies.mask(tuple))],
        ["+ client's ISN", both32(clientIsn)],
        ['+ counter << 24', both32((counter << 24) >>> 0)],
        ['+ second hash, 24 bits', both32(seal)],
        ['+ MSS index', both32(mssIndex(sizes, mss))],
        ['= cookie', both32(cookie)],
      ),
      prose('The final ACK brings the cookie back, and the server takes it apart:'),
      facts(
        ['less first hash and ISN', `0x${hex(unmasked, 8)}`],
        ['top byte', `${unmasked >>> 24}, the counter mod 256`],
        [
          'rest, less second hash',
          `${(unmasked - seal) & 0xffffff}, an index, so MSS ${cookies.unseal(tuple, unmasked, counter)}`,
        ],
      ),
      ...(kernel.cookieTime.isWallClock
        ? [prose('On this kernel a "minute" is 64 s of the wall clock.')]
        : []),
      table(
        ['The ACK comes', 'and is'],
        [
          attempt('in the same minute', 0),
          attempt('in the next minute', 1),
          attempt(cookieAge === 2 ? 'in the one after' : `${cookieAge} minutes on`, cookieAge),
          attempt('one too low', 0, -1),
          attempt(`${sizes.length === 4 ? 'four' : 'eight'} too high`, 0, sizes.length),
          attempt('from another port', 0, 0, { ...tuple, sport: tuple.sport ^ 1 }),
        ],
      ),
    ],
  };
}

function optionSteps(kernels: readonly Kernel[], { offer }: CookieQuestion): Block[] {
  const row = (label: string, offered: Offer): string[] => {
    const kept = keptByCookie(agreeTo(offered, kernels[0].config.sysctl));
    const bits = kept.timestamps ? optionBits(kept).toString(2).padStart(6, '0') : '-';
    return [
      label,
      bits,
      optionNames(kept).join(' ') || '-',
      lostOptions(offered, kept).join(' ') || '-',
    ];
  };
  const offsetting = kernels
    .filter(({ profile }) => profile.cookieTimestamp.hasOffset)
    .map(({ profile }) => profile.name);
  const offsetRemark =
    offsetting.length === 0
      ? ''
      : ` On ${offsetting.join(' and ')} a secret offset is then added, so the wire shows other bits.`;
  return [
    heading('What is kept, and what is lost'),
    prose(`The other options ride in the low six bits of the SYN-ACK's timestamp, which the client echoes:
      ECN, SACK, and four bits of window scale. With no timestamps they are lost.${offsetRemark}`),
    table(
      ['SYN', 'bits', 'kept', 'lost'],
      [
        row('this one', offer),
        row(offer.timestamps ? 'without timestamps' : 'with timestamps', {
          ...offer,
          timestamps: !offer.timestamps,
        }),
      ],
    ),
  ];
}

export function cookieLesson(
  kernels: readonly Kernel[],
  question: CookieQuestion,
  hostFlags: string,
): Lesson {
  const { tuple, mss } = question;
  const [client, server] = endpoints(tuple);
  const tables = new Set(kernels.map((kernel) => mssTableOf(kernel, tuple).join(', ')));
  return {
    title: 'How a SYN cookie works',
    blocks: [
      prose(`${server} is flooded, and has no room to remember the SYN from ${client}. So it hides what it
        needs in its own sequence number: a counter of minutes, and the client's MSS of ${mss}, rounded to
        one of ${[...tables].join(', or of ')}. Two hashes, each under half of a secret, stop
        anyone else from making such a number.`),
      panels(kernels, (kernel) => cookiePanel(kernel, question)),
      ...optionSteps(kernels, question),
    ],
    next: `secseq flood --rate 1000 --duration 10s --sysctl tcp_syncookies=0 ${hostFlags}`,
  };
}
