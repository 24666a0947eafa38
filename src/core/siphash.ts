// SipHash (Aumasson and Bernstein, "SipHash: a fast short-input PRF", 2012) and its relatives.
import { ALU32, ALU64, type Alu } from './alu.js';
import { readUint, requireLength, type ByteOrder } from './bytes.js';

type Four<T> = readonly [T, T, T, T];

export interface SipVariant {
  readonly title: string;
  readonly wordBytes: 4 | 8;
  readonly roundsPerWord: number;
  readonly finalRounds: number;
  /** XORed with k0, k1, k0, k1 to give v0 to v3. */
  readonly constants: Four<bigint>;
  /** Of v1, v3, v3 and v1, in the order a round makes them. */
  readonly rotations: Four<number>;
  /** Which of v0 to v3 are XORed into the result. */
  readonly fold: readonly number[];
  /** 2 in the 128-bit mode. */
  readonly outputWords: 1 | 2;
}

export const SIPHASH_2_4: SipVariant = {
  title: 'SipHash-2-4',
  wordBytes: 8,
  roundsPerWord: 2,
  finalRounds: 4,
  // "somepseudorandomlygeneratedbytes"
  constants: [0x736f6d6570736575n, 0x646f72616e646f6dn, 0x6c7967656e657261n, 0x7465646279746573n],
  rotations: [13, 16, 21, 17],
  fold: [0, 1, 2, 3],
  outputWords: 1,
};

export const SIPHASH_1_3: SipVariant = {
  ...SIPHASH_2_4,
  title: 'SipHash-1-3',
  roundsPerWord: 1,
  finalRounds: 3,
};

export const SIPHASH_128: SipVariant = { ...SIPHASH_2_4, title: 'SipHash-128', outputWords: 2 };

export const HALFSIPHASH_1_3: SipVariant = {
  title: 'HalfSipHash-1-3',
  wordBytes: 4,
  roundsPerWord: 1,
  finalRounds: 3,
  constants: [0n, 0n, 0x6c796765n, 0x74656462n],
  rotations: [5, 8, 7, 13],
  fold: [1, 3],
  outputWords: 1,
};

/** The 32-bit variant that George Spelvin benchmarked before HalfSipHash was final. */
export const HALFSIPHASH_SPELVIN: SipVariant = {
  ...SIPHASH_2_4,
  title: "Spelvin's HalfSipHash-2-4",
  wordBytes: 4,
  constants: [0x1f160a00n, 0x100a1603n, 0n, 0n],
  rotations: [5, 8, 13, 7],
};

type SipKey = readonly [k0: bigint, k1: bigint];

/** Gives `size` bytes of the message, from `offset`, as a little-endian integer. */
export type Loader = (offset: number, size: number) => bigint;

export type SipObserver = (step: string, state: bigint[]) => void;

/** The paper reads the key little-endian; the kernel reads it in the machine's order. */
export function readSipKey(variant: SipVariant, key: Uint8Array, order: ByteOrder): SipKey {
  const size = variant.wordBytes;
  requireLength(`a ${variant.title} key`, key, 2 * size);
  return [readUint(key, 0, size, order), readUint(key, size, size, order)];
}

export function plainAlu(variant: SipVariant): Alu<unknown> {
  return (variant.wordBytes === 8 ? ALU64 : ALU32) as Alu<unknown>;
}

/** The four state words, and the steps that stir them. */
export class SipState<Word = unknown> {
  private v: Word[];

  constructor(
    private readonly variant: SipVariant,
    key: SipKey,
    private readonly alu: Alu<Word>,
    private readonly observe?: SipObserver,
  ) {
    this.v = variant.constants.map((constant, i) =>
      alu.xor(alu.word(key[i % 2]), alu.word(constant)),
    );
    if (variant.outputWords === 2) this.mix(1, 0xeen);
    this.observe?.('start', this.words);
  }

  get words(): bigint[] {
    return this.v.map((word) => this.alu.value(word));
  }

  set words(values: bigint[]) {
    this.v = values.map((value) => this.alu.word(value));
  }

  /** Takes in `count` bytes, then the last word, which holds the message's `length`. */
  absorbMessage(load: Loader, count: number, length = count): this {
    const size = this.variant.wordBytes;
    const leftOver = count % size;
    for (let offset = 0; offset < count - leftOver; offset += size) this.absorb(load(offset, size));
    const lengthByte = BigInt(length % 256) << BigInt(8 * (size - 1));
    this.absorb(lengthByte | (leftOver > 0 ? load(count - leftOver, leftOver) : 0n));
    return this;
  }

  finish(): bigint {
    if (this.variant.outputWords === 1) return this.squeeze(2, 0xffn);
    const first = this.squeeze(2, 0xeen);
    return (this.squeeze(1, 0xddn) << 64n) | first;
  }

  private absorb(word: bigint): void {
    this.mix(3, word);
    this.observe?.('v3 ^= m', this.words);
    for (let i = 0; i < this.variant.roundsPerWord; i++) this.round();
    this.mix(0, word);
    this.observe?.('v0 ^= m', this.words);
  }

  private squeeze(index: number, marker: bigint): bigint {
    this.mix(index, marker);
    this.observe?.(`v${index} ^= ${marker.toString(16)}`, this.words);
    for (let i = 0; i < this.variant.finalRounds; i++) this.round();
    return this.alu.value(this.variant.fold.map((i) => this.v[i]).reduce(this.alu.xor));
  }

  private mix(index: number, value: bigint): void {
    this.v[index] = this.alu.xor(this.v[index], this.alu.word(value));
  }

  /** SipRound: add, rotate, XOR. */
  private round(): void {
    const { add, rotl, xor } = this.alu;
    const [a, b, c, d] = this.variant.rotations;
    const halfWord = 4 * this.variant.wordBytes;
    let [v0, v1, v2, v3] = this.v;

    v0 = add(v0, v1);
    v2 = add(v2, v3);
    v1 = xor(rotl(v1, a), v0);
    v3 = xor(rotl(v3, b), v2);
    v0 = rotl(v0, halfWord);

    v0 = add(v0, v3);
    v2 = add(v2, v1);
    v3 = xor(rotl(v3, c), v0);
    v1 = xor(rotl(v1, d), v2);
    v2 = rotl(v2, halfWord);

    this.v = [v0, v1, v2, v3];
    this.observe?.('round', this.words);
  }
}

export function plainLoader(message: Uint8Array): Loader {
  return (offset, size) => readUint(message, offset, size, 'little');
}

/** The standard function, with no machine underneath. */
export function sipHash(variant: SipVariant, key: Uint8Array, message: Uint8Array): bigint {
  return new SipState(variant, readSipKey(variant, key, 'little'), plainAlu(variant))
    .absorbMessage(plainLoader(message), message.length)
    .finish();
}
