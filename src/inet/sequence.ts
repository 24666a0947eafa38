// Sequence numbers live on a circle: 32 bits around for TCP, 48 for DCCP (RFC 4340, 7.1).
import { mod, signedMod } from '../core/integers.js';
import type { Proto } from './address.js';

class SequenceSpace {
  readonly size: number;

  constructor(bits: number) {
    this.size = 2 ** bits;
  }

  add(seq: number, amount: number): number {
    return mod(seq + amount, this.size);
  }

  /** How far `seq` is ahead of `other`, the short way round; negative if it is behind. */
  ahead(seq: number, other: number): number {
    return signedMod(seq - other, this.size);
  }
}

export const TCP_SPACE = new SequenceSpace(32);
export const DCCP_SPACE = new SequenceSpace(48);

/** Whether one TCP sequence number or timestamp comes before another, the short way round. */
export function before(seq: number, other: number): boolean {
  return ((seq - other) | 0) < 0;
}

export function after(seq: number, other: number): boolean {
  return before(other, seq);
}

export function spaceOf(proto: Proto): SequenceSpace {
  return proto === 'tcp' ? TCP_SPACE : DCCP_SPACE;
}

/** RFC 7323, 2.3: with a larger scale, a window would not fit in a quarter of the space. */
export const TCP_MAX_WSCALE = 14;
