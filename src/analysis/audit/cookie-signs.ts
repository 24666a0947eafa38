// Signs, visible without any secret, that a server's SYN-ACKs are Linux SYN cookies.
import { TCP_SPACE } from '../../inet/sequence.js';
import { optionsFromBits, optionBits } from '../../net/cookie-timestamp.js';
import type { PacketBatch } from '../../wire/batch.js';
import { TCP_FLAGS } from '../../wire/tcp-flags.js';

/** What one SYN-ACK shows, as bits. A sign of 0 means that its options or its SYN's are unknown. */
const SIGN = { residue: 0x3f, answers: 0x40, hasTsval: 0x80, hasOptions: 0x100, drops: 0x200 };

/** `offer` holds the SYN's option bits. */
export function cookieSign(packets: PacketBatch, row: number, offer: number): number {
  const { options, flags } = packets;
  if (Number.isNaN(offer) || !packets.hasAllOptions(row)) return 0;
  const offered = optionsFromBits(offer);
  const sack = options.sack[row] === 1;
  const hasOptions = sack || !Number.isNaN(options.wscale[row]);
  const sign = SIGN.answers | (hasOptions ? SIGN.hasOptions : 0);
  // With no timestamp to ride in, a cookie loses the other options.
  if (Number.isNaN(options.tsval[row]))
    return sign | (!hasOptions && (offered.sack || offered.wscale !== null) ? SIGN.drops : 0);
  // Take the option bits from a cookie's TSval, and its low six bits are those of the offset:
  // zero on 4.x, and the same for each pair of addresses on 6.1.
  const ecn = (flags[row] & TCP_FLAGS.ECE) !== 0;
  const offset = options.tsval[row] - optionBits({ wscale: offered.wscale, sack, ecn });
  return sign | SIGN.hasTsval | (offset & SIGN.residue);
}

/** TSvals this near each other share an offset. Those with offsets of their own do once in 2,000. */
const ONE_CLOCK = 2 ** 20;
/** The least share of a server's SYN-ACKs that must show what they are, for a count to mean anything. */
const LEAST_TOLD = 1 / 8;

export class CookieSigns {
  private answered = 0;
  private optionsInTsval = 0;
  /** Cookies made within 64 ticks share a TSval, so these prove nothing on their own. */
  private sameTsval = 0;
  /** On the clock of the SYN-ACK before, and with no sign of a cookie. */
  private plainTsval = 0;
  private optionsDropped = 0;
  /** Options agreed with no timestamp, which no cookie can do. */
  private optionsKept = 0;
  private supportsOptions = false;
  private lastResidue = NaN;
  private lastTsval = NaN;

  observe(sign: number, tsval: number): void {
    this.answered++;
    if (sign & SIGN.hasOptions) this.supportsOptions = true;
    if (sign & SIGN.drops) this.optionsDropped++;
    if (!(sign & SIGN.hasTsval)) {
      if (sign & SIGN.hasOptions) this.optionsKept++;
      return;
    }
    const residue = sign & SIGN.residue;
    if (residue !== 0 && tsval === this.lastTsval) this.sameTsval++;
    else if (residue === 0 || residue === this.lastResidue) this.optionsInTsval++;
    else if (Math.abs(TCP_SPACE.ahead(tsval, this.lastTsval)) < ONE_CLOCK) this.plainTsval++;
    this.lastResidue = residue;
    this.lastTsval = tsval;
  }

  /** Of so many SYN-ACKs. NaN where TSvals have too many different offsets to show anything. */
  countAmong(synAcks: number): number {
    // Any TSval shows the sign once in 32 times, and some servers never use SACK or scaling.
    const isBeyondChance = this.optionsInTsval >= 4 + (this.answered - this.sameTsval) / 12;
    const cookies =
      (isBeyondChance ? this.optionsInTsval + this.sameTsval : 0) +
      (this.supportsOptions ? this.optionsDropped : 0);
    const plainTsvals =
      this.plainTsval + (!isBeyondChance && this.plainTsval >= 4 ? this.sameTsval : 0);
    const others = plainTsvals + this.optionsKept;
    // To say that there are none takes more than to say that there are some.
    const isTold = cookies + others >= (cookies > 0 ? LEAST_TOLD : 1 / 2) * synAcks;
    return isTold ? cookies : NaN;
  }
}
