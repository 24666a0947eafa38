// SYN cookies (net/ipv4/syncookies.c): the listener keeps nothing, and hides what it must
// remember in its own sequence number. Tuples here have the client first.
import type { Family, Tuple } from '../inet/address.js';
import type { KeyedHash } from './keyed-hash.js';

export const MSS_TABLES: Readonly<Record<Family, readonly number[]>> = {
  4: [536, 1300, 1440, 1460],
  6: [1220, 1420, 1440, 8940],
};

/** MAX_SYNCOOKIE_AGE: a cookie is good in its own minute and the next. */
export const MAX_AGE = 2;

const LOW_24_BITS = 0xffffff;

/** The last entry not above the client's MSS, or else the first. */
export function mssIndex(family: Family, mss: number): number {
  let index = 3;
  while (index > 0 && MSS_TABLES[family][index] > mss) index--;
  return index;
}

/** secure_tcp_syn_cookie(), given its two hashes. */
export function assembleCookie(
  mask: number,
  seal: number,
  clientIsn: number,
  counter: number,
  index: number,
): number {
  return (mask + clientIsn + (counter << 24) + ((seal + index) & LOW_24_BITS)) >>> 0;
}

type CookieCheck =
  | { readonly outcome: 'valid'; readonly age: number; readonly mss: number }
  // The age is negative for a cookie made after the time of the check.
  | { readonly outcome: 'expired'; readonly age: number }
  | { readonly outcome: 'forged' };

/** The two halves of one address family's secret, each keying the same hash. */
export class SynCookies {
  constructor(
    private readonly family: Family,
    private readonly first: KeyedHash,
    private readonly second: KeyedHash,
  ) {}

  /** The hash that hides the whole cookie. */
  mask(tuple: Tuple): number {
    return this.first(tuple, 0).low;
  }

  /** The hash that ties the low 24 bits to a minute. */
  seal(tuple: Tuple, counter: number): number {
    return this.second(tuple, counter).low;
  }

  make(tuple: Tuple, clientIsn: number, counter: number, mss: number): number {
    return assembleCookie(
      this.mask(tuple),
      this.seal(tuple, counter),
      clientIsn,
      counter,
      mssIndex(this.family, mss),
    );
  }

  /** What is under the mask: the counter's low byte, then 24 sealed bits. */
  unmask(tuple: Tuple, clientIsn: number, cookie: number): number {
    return (cookie - this.mask(tuple) - clientIsn) >>> 0;
  }

  /** The MSS sealed in an unmasked cookie, or null if it was not made at `counter`. */
  unseal(tuple: Tuple, unmasked: number, counter: number): number | null {
    if (unmasked >>> 24 !== (counter & 0xff)) return null;
    const index = (unmasked - this.seal(tuple, counter)) & LOW_24_BITS;
    return index < 4 ? MSS_TABLES[this.family][index] : null;
  }

  /**
   * check_tcp_syn_cookie(). The kernel stops at a bad age; we test the seal anyway, to tell a
   * cookie that was once good from one that never was.
   */
  check(tuple: Tuple, clientIsn: number, cookie: number, counter: number): CookieCheck {
    const unmasked = this.unmask(tuple, clientIsn, cookie);
    const age = (counter - (unmasked >>> 24)) & 0xff;
    const mss = this.unseal(tuple, unmasked, (counter - age) >>> 0);
    if (mss !== null)
      return age < MAX_AGE ? { outcome: 'valid', age, mss } : { outcome: 'expired', age };
    // The top byte repeats every 256 minutes: look a day back, and one turn ahead.
    for (const turns of [1, 2, 3, 4, 5, -1]) {
      const otherAge = age + 256 * turns;
      if (this.unseal(tuple, unmasked, (counter - otherAge) >>> 0) !== null) {
        return { outcome: 'expired', age: otherAge };
      }
    }
    return { outcome: 'forged' };
  }
}
