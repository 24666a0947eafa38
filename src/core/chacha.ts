// The ChaCha block function (RFC 8439, 2.3), with a choice of rounds.
import { bytesToWords, utf8, wordsToBytes } from './bytes.js';
import { SecseqError } from './errors.js';
import { quote } from './text.js';

export type ChaChaRounds = 8 | 12 | 20;

export const CHACHA_BLOCK_BYTES = 64;
export const CHACHA_CONSTANT: Uint8Array = utf8('expand 32-byte k');
const CONSTANT_WORDS = bytesToWords(CHACHA_CONSTANT, 'little');

export function parseRounds(value: unknown): ChaChaRounds {
  const rounds = Number(value);
  if (rounds === 8 || rounds === 12 || rounds === 20) return rounds;
  throw new SecseqError(`ChaCha runs 8, 12 or 20 rounds, not ${quote(value)}`);
}

/** The standard constants, eight key words, and a counter and nonce of zero. */
export function chachaState(key: readonly number[]): number[] {
  return [...CONSTANT_WORDS, ...key, 0, 0, 0, 0];
}

/** Moves to the next block. Linux's counter carries from word 12 into word 13 only. */
export function advanceCounter(state: number[], blocks = 1): void {
  const sum = state[12] + blocks;
  state[12] = sum >>> 0;
  state[13] = (state[13] + Math.floor(sum / 2 ** 32)) >>> 0;
}

const rotl = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));

function quarterRound(x: Uint32Array, a: number, b: number, c: number, d: number): void {
  x[d] = rotl(x[d] ^ (x[a] += x[b]), 16);
  x[b] = rotl(x[b] ^ (x[c] += x[d]), 12);
  x[d] = rotl(x[d] ^ (x[a] += x[b]), 8);
  x[b] = rotl(x[b] ^ (x[c] += x[d]), 7);
}

export function chachaWords(state: readonly number[], rounds: ChaChaRounds): Uint32Array {
  const x = new Uint32Array(state);
  for (let round = 0; round < rounds; round += 2) {
    for (let i = 0; i < 4; i++) quarterRound(x, i, 4 + i, 8 + i, 12 + i); // columns
    for (let i = 0; i < 4; i++) {
      quarterRound(x, i, 4 + ((i + 1) % 4), 8 + ((i + 2) % 4), 12 + ((i + 3) % 4)); // diagonals
    }
  }
  for (let i = 0; i < 16; i++) x[i] += state[i];
  return x;
}

export function chacha_block(state: readonly number[], rounds: ChaChaRounds): Uint8Array {
  return wordsToBytes(chachaWords(state, rounds), 'little');
}
