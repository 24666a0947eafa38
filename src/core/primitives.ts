// What the random generators are built on. Bulk work passes in wasm.ts's equals of these.
import { chacha_block } from './chacha.js';
import { md5_transform } from './md5.js';
import { sipHash } from './siphash.js';

export interface Primitives {
  readonly sipHash: typeof sipHash;
  readonly md5_transform: (state: readonly number[], message: readonly number[]) => number[];
  readonly chacha_block: typeof chacha_block;
}

export const REFERENCE_PRIMITIVES: Primitives = { sipHash, md5_transform, chacha_block };
