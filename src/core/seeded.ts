// All the chance in the model comes from here, so one seed gives one output on every machine.
import { readWord, utf8 } from './bytes.js';
import { advanceCounter, chachaState } from './chacha.js';
import { join64, low32 } from './integers.js';
import { REFERENCE_PRIMITIVES } from './primitives.js';
import { SIPHASH_128 } from './siphash.js';

/**
 * The ChaCha20 keystream that belongs to a seed and a name. Its key is the SipHash-128, under a
 * zero key, of "seed NUL name", twice over. Streams with different names are independent, so a
 * secret never depends on what else was drawn first.
 */
export function seededState(
  seed: string,
  name: string,
  { sipHash } = REFERENCE_PRIMITIVES,
): number[] {
  const digest = sipHash(SIPHASH_128, new Uint8Array(16), utf8(`${seed}\0${name}`));
  const half = [0n, 32n, 64n, 96n].map((shift) => low32(digest >> shift));
  return chachaState(half.concat(half));
}

export class SeededStream {
  private readonly state: number[];
  private block: Uint8Array = new Uint8Array(0);
  private used = 0;

  constructor(
    seed: string,
    name: string,
    private readonly primitives = REFERENCE_PRIMITIVES,
  ) {
    this.state = seededState(seed, name, primitives);
  }

  uint32(): number {
    this.refillIfSpent();
    this.used += 4;
    return readWord(this.block, this.used - 4, 4, 'little');
  }

  uint64(): bigint {
    return join64(this.uint32(), this.uint32());
  }

  words(count: number): number[] {
    const words: number[] = [];
    while (words.length < count) words.push(this.uint32());
    return words;
  }

  /** The rest of the last word is passed over. */
  bytes(length: number): Uint8Array {
    const bytes = new Uint8Array(length);
    for (let i = 0; i < length; i++) {
      this.refillIfSpent();
      bytes[i] = this.block[this.used++];
    }
    this.used = 4 * Math.ceil(this.used / 4);
    return bytes;
  }

  /** From 0 up to but not including `limit`. */
  below(limit: number): number {
    return Math.floor((this.uint32() / 2 ** 32) * limit);
  }

  chance(probability: number): boolean {
    return this.uint32() < probability * 2 ** 32;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  private refillIfSpent(): void {
    if (this.used < this.block.length) return;
    this.block = this.primitives.chacha_block(this.state, 20);
    this.used = 0;
    advanceCounter(this.state);
  }
}
