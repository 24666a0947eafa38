// All the chance in the model comes from here, so one seed gives one output on every machine.
import { bytesToWords, uintToBytes, utf8, wordsToBytes } from './bytes.js';
import { advanceCounter, chachaState, chachaWords } from './chacha.js';
import { join64, range } from './integers.js';
import { SIPHASH_128, sipHash } from './siphash.js';

/**
 * The ChaCha20 keystream that belongs to a seed and a name. Its key is the SipHash-128, under a
 * zero key, of "seed NUL name", twice over. Streams with different names are independent, so a
 * secret never depends on what else was drawn first.
 */
export function seededState(seed: string, name: string): number[] {
  const digest = sipHash(SIPHASH_128, new Uint8Array(16), utf8(`${seed}\0${name}`));
  const half = bytesToWords(uintToBytes(digest, 16, 'little'), 'little');
  return chachaState([...half, ...half]);
}

export class SeededStream {
  private readonly state: number[];
  private block: Uint32Array = new Uint32Array(0);
  private used = 0;

  constructor(seed: string, name: string) {
    this.state = seededState(seed, name);
  }

  uint32(): number {
    if (this.used === this.block.length) {
      this.block = chachaWords(this.state, 20);
      this.used = 0;
      advanceCounter(this.state);
    }
    return this.block[this.used++];
  }

  uint64(): bigint {
    return join64(this.uint32(), this.uint32());
  }

  bytes(length: number): Uint8Array {
    const words = range(Math.ceil(length / 4)).map(() => this.uint32());
    return wordsToBytes(words, 'little').slice(0, length);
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
}
