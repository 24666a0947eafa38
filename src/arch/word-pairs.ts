// 64-bit arithmetic as a 32-bit CPU must do it: each word in two registers.
import type { Alu, Alu32 } from '../core/alu.js';
import { high32, join64, low32 } from '../core/integers.js';

interface Pair {
  readonly high: number;
  readonly low: number;
}

export function pairAlu({ add, xor, funnel }: Alu32): Alu<Pair> {
  return {
    word: (value) => ({ high: high32(value), low: low32(value) }),
    value: ({ high, low }) => join64(high, low),
    add(a, b) {
      const low = add(a.low, b.low);
      const carry = low < a.low ? 1 : 0;
      return { high: add(a.high + carry, b.high), low };
    },
    xor: (a, b) => ({ high: xor(a.high, b.high), low: xor(a.low, b.low) }),
    // Rotating by 32 is free: the two registers trade names. SipHash never rotates further.
    rotl: ({ high, low }, bits) =>
      bits === 32
        ? { high: low, low: high }
        : { high: funnel(high, low, bits), low: funnel(low, high, bits) },
  };
}
