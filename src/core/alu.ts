// The primitives do their arithmetic through an ALU that the caller picks. That is how one
// SipHash runs on 64-bit words or on pairs of 32-bit ones, and how its operations get counted.

export interface Alu<Word> {
  word: (value: bigint) => Word;
  value: (word: Word) => bigint;
  add: (a: Word, b: Word) => Word;
  xor: (a: Word, b: Word) => Word;
  rotl: (word: Word, bits: number) => Word;
}

export interface Alu32 extends Alu<number> {
  sub: (a: number, b: number) => number;
  and: (a: number, b: number) => number;
  or: (a: number, b: number) => number;
  not: (a: number) => number;
  /** The top 32 bits of high:low shifted left, like x86's SHLD: half of a 64-bit rotation. */
  funnel: (high: number, low: number, bits: number) => number;
  /** Marks a word as read from the input. */
  load: (word: number) => number;
}

export const ALU32: Alu32 = {
  word: (value) => Number(value),
  value: (word) => BigInt(word),
  add: (a, b) => (a + b) >>> 0,
  sub: (a, b) => (a - b) >>> 0,
  xor: (a, b) => (a ^ b) >>> 0,
  and: (a, b) => (a & b) >>> 0,
  or: (a, b) => (a | b) >>> 0,
  not: (a) => ~a >>> 0,
  rotl: (word, bits) => ((word << bits) | (word >>> (32 - bits))) >>> 0,
  funnel: (high, low, bits) => ((high << bits) | (low >>> (32 - bits))) >>> 0,
  load: (word) => word,
};

const MASK64 = 2n ** 64n - 1n;
/** BigInt(bits) costs more than the shift that needs it. */
const SHIFTS = Array.from({ length: 65 }, (_, bits) => BigInt(bits));

export const ALU64: Alu<bigint> = {
  word: (value) => value,
  value: (word) => word,
  add: (a, b) => (a + b) & MASK64,
  xor: (a, b) => a ^ b,
  rotl: (word, bits) => ((word << SHIFTS[bits]) & MASK64) | (word >> SHIFTS[64 - bits]),
};
