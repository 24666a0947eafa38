// Bob Jenkins' lookup3 (2006), the kernel's jhash(): fast, and never meant to resist an attacker.
import { ALU32, type Alu32 } from './alu.js';
import { bytesToWords, viewOf, type ByteOrder } from './bytes.js';

export const JHASH_BLOCK_BYTES = 12;

const MIX_ROTATIONS = [4, 6, 8, 16, 19, 4];
const FINAL_ROTATIONS = [14, 11, 25, 16, 4, 14, 24];

export class JhashState {
  /** a, b and c. */
  words: number[];

  constructor(
    length: number,
    initval: number,
    private readonly alu: Alu32 = ALU32,
  ) {
    const start = alu.add(alu.add(0xdeadbeef, length), initval);
    this.words = [start, start, start];
  }

  /** Whole blocks, but never the last. The kernel reads these in the machine's order. */
  absorb(blocks: Uint8Array, order: ByteOrder): void {
    const { add, sub, rotl, xor, load } = this.alu;
    const view = viewOf(blocks);
    const word = (at: number): number => load(view.getUint32(at, order === 'little'));
    let [a, b, c] = this.words;
    for (let at = 0; at < blocks.length; at += JHASH_BLOCK_BYTES) {
      [a, b, c] = [add(a, word(at)), add(b, word(at + 4)), add(c, word(at + 8))];
      // __jhash_mix(): one step six times over, with the three words trading places.
      for (const bits of MIX_ROTATIONS) {
        const mixed = xor(sub(a, c), rotl(c, bits));
        a = b;
        b = add(c, b);
        c = mixed;
      }
    }
    this.words = [a, b, c];
  }

  /** The last 0 to 12 bytes, which are little-endian everywhere. */
  finish(tail: Uint8Array): number {
    const { add, sub, rotl, xor, load } = this.alu;
    const w = this.words;
    if (tail.length === 0) return w[2];
    const padded = new Uint8Array(4 * Math.ceil(tail.length / 4));
    padded.set(tail);
    bytesToWords(padded, 'little').forEach((word, i) => (w[i] = add(w[i], load(word))));
    FINAL_ROTATIONS.forEach((bits, step) => {
      const [x, y] = [(step + 2) % 3, (step + 1) % 3];
      w[x] = sub(xor(w[x], w[y]), rotl(w[y], bits));
    });
    return w[2];
  }
}

export function jhash(
  message: Uint8Array,
  initval: number,
  order: ByteOrder,
  alu: Alu32 = ALU32,
): number {
  const state = new JhashState(message.length, initval, alu);
  const tailAt = Math.max(0, Math.ceil(message.length / JHASH_BLOCK_BYTES) - 1) * JHASH_BLOCK_BYTES;
  state.absorb(message.subarray(0, tailAt), order);
  return state.finish(message.subarray(tailAt));
}
