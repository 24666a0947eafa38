// The options of many SYNs or SYN-ACKs.
import { TCP_MAX_WSCALE } from '../../inet/sequence.js';
import type { PacketBatch } from '../../wire/batch.js';
import { KindCode } from '../../wire/kinds.js';
import { ECN_SETUP, TCP_FLAGS } from '../../wire/tcp-flags.js';
import type { OptionColumns } from '../../wire/tcp-options.js';

/** `known` is off if the input does not have all of the segment's options. */
export const OFFERS = { known: 1, sack: 2, timestamps: 4, wscale: 8, ecn: 16 } as const;

/** RFC 3168, 6.1.1. A SYN-ACK agrees to Accurate ECN with CWR. */
function offersEcn({ kind, flags }: PacketBatch, row: number): boolean {
  const rowKind: KindCode = kind[row];
  const bits = flags[row] & ECN_SETUP;
  return rowKind === KindCode.Syn
    ? bits === ECN_SETUP
    : bits === TCP_FLAGS.ECE || bits === TCP_FLAGS.CWR;
}

export class Offers {
  /** Some of OFFERS. */
  readonly bits: Uint8Array;
  /** 0 if there is none. */
  readonly mss: Uint16Array;
  readonly shift: Uint8Array;

  constructor(capacity: number) {
    this.bits = new Uint8Array(capacity);
    this.mss = new Uint16Array(capacity);
    this.shift = new Uint8Array(capacity);
  }

  record(index: number, packets: PacketBatch, options: OptionColumns, row: number): void {
    const { mss, wscale, sack, tsval } = options;
    this.mss[index] = mss[row];
    this.shift[index] = Math.min(wscale[row], TCP_MAX_WSCALE);
    this.bits[index] =
      (packets.hasAllOptions(row) ? OFFERS.known : 0) |
      (sack[row] === 1 ? OFFERS.sack : 0) |
      (tsval[row] >= 0 ? OFFERS.timestamps : 0) |
      (wscale[row] >= 0 ? OFFERS.wscale : 0) |
      (offersEcn(packets, row) ? OFFERS.ecn : 0);
  }
}
