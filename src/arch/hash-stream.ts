// Hashes input of any size, a chunk at a time.
import { concat } from '../core/bytes.js';
import { JHASH_BLOCK_BYTES, JhashState } from '../core/jhash.js';
import { SipState, plainAlu, plainLoader, readSipKey, type SipVariant } from '../core/siphash.js';
import { sipAbsorbBulk } from '../core/wasm.js';
import { integerResult, keyFor, type HashJob, type HashResult } from './hash-functions.js';

type Job = Omit<HashJob, 'data'>;

/** Hands `absorb` whole blocks, and gives back the last 1 to `blockBytes` bytes and the length. */
async function inBlocks(
  chunks: AsyncIterable<Uint8Array>,
  blockBytes: number,
  absorb: (blocks: Uint8Array) => void,
): Promise<[tail: Uint8Array, length: number]> {
  let [tail, length]: [Uint8Array, number] = [new Uint8Array(0), 0];
  for await (const chunk of chunks) {
    const bytes = concat([tail, chunk]);
    const whole = Math.max(0, Math.ceil(bytes.length / blockBytes) - 1) * blockBytes;
    absorb(bytes.subarray(0, whole));
    tail = bytes.subarray(whole);
    length += chunk.length;
  }
  return [tail, length];
}

export async function streamSipHash(
  variant: SipVariant,
  resultBytes: number,
  job: Job,
  chunks: AsyncIterable<Uint8Array>,
): Promise<HashResult> {
  const state = new SipState(
    variant,
    readSipKey(variant, keyFor(variant, job.key), job.machine.order),
    plainAlu(variant),
  );
  const [tail, length] = await inBlocks(chunks, variant.wordBytes, (words) => {
    state.words = sipAbsorbBulk(variant, state.words, words);
  });
  return integerResult(
    state.absorbMessage(plainLoader(tail), tail.length, length).finish(),
    resultBytes,
  );
}

/** jhash starts from the length, so that must be known first. */
export async function streamJhash(
  job: Job,
  chunks: AsyncIterable<Uint8Array>,
  length: number,
): Promise<HashResult> {
  const state = new JhashState(length >>> 0, job.initval ?? 0);
  const [tail] = await inBlocks(chunks, JHASH_BLOCK_BYTES, (blocks) =>
    state.absorb(blocks, job.machine.order),
  );
  return integerResult(state.finish(tail), 4);
}
