// What else is wrong with a packet whose sequence number is right.
import { unlessMissing } from '../../core/errors.js';
import { TCP_SPACE } from '../../inet/sequence.js';
import { agreeTo, cookieMss } from '../../kernel/cookie-exchange.js';
import type { Kernel } from '../../kernel/kernel.js';
import { decodeOptions, optionBits } from '../../net/cookie-timestamp.js';
import { TCP_FLAGS, type Packet } from '../../wire/packet.js';

export function mssRemark(synAck: Packet, sealedMss: number, offer: number): string | null {
  const expected = cookieMss(synAck.tuple, offer >> 6);
  if (Number.isNaN(offer) || expected === sealedMss) return null;
  return `the cookie holds MSS ${sealedMss} where Linux would pick ${expected} for this SYN`;
}

/** `offer` is given for a cookie, whose TSval has another form. */
export function tsvalRemark(
  kernel: Kernel,
  packet: Packet,
  timeNs: bigint,
  toleranceNs: number,
  offer?: number,
): string | null {
  const tsval = packet.options?.tsval ?? null;
  if (tsval === null) return null;
  return unlessMissing(() => {
    const isCookie = offer !== undefined;
    const offset = isCookie ? kernel.cookieTsOffset(packet.tuple) : kernel.tsOffset(packet.tuple);
    const clockAt = (shift: number): number => kernel.timestampClock(timeNs + BigInt(shift));
    // The clock is read just before the packet is stamped, and a cookie rounds it down by up to 63.
    const tooLate = TCP_SPACE.ahead(tsval - offset, clockAt(toleranceNs)) > 1;
    const tooEarly = TCP_SPACE.ahead(tsval - offset, clockAt(-toleranceNs)) < (isCookie ? -65 : -2);
    if (tooLate || tooEarly) {
      return `TSval ${tsval} does not follow from the TS offset: expected about ${TCP_SPACE.add(offset, clockAt(0))}`;
    }
    if (!isCookie || Number.isNaN(offer)) return null;
    const ecn = ((packet.flags ?? 0) & TCP_FLAGS.ECE) !== 0;
    const expected = optionBits(
      agreeTo({ ...decodeOptions(offer), ecn, timestamps: true }, kernel.config.sysctl),
    );
    const found = (tsval - offset) & 63;
    return found === expected
      ? null
      : `TSval ${tsval} carries option bits ${found} where this SYN calls for ${expected}`;
  });
}
