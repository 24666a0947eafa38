import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { HASH_FUNCTIONS } from '../../src/arch/hash-functions.js';
import { streamJhash, streamSipHash } from '../../src/arch/hash-stream.js';
import { ARCH_NAMES, machineFor } from '../../src/arch/machine.js';
import { bytesToWords, concat, toHex } from '../../src/core/bytes.js';
import { advanceCounter, chacha_block, chachaWords } from '../../src/core/chacha.js';
import { low32, range } from '../../src/core/integers.js';
import { jhash } from '../../src/core/jhash.js';
import { md5_transform } from '../../src/core/md5.js';
import { SeededStream } from '../../src/core/seeded.js';
import { sha_transform } from '../../src/core/sha1.js';
import {
  HALFSIPHASH_1_3,
  SIPHASH_128,
  SIPHASH_1_3,
  SIPHASH_2_4,
  sipHash,
} from '../../src/core/siphash.js';
import { chachaStream, fastPrimitives } from '../../src/core/wasm.js';
import { loadWorkloads } from '../../src/core/workloads.js';
import { ext4fs_dirhash } from '../../src/fs/dirhash.js';

test.each([8, 12, 20])(
  'SIMD ChaCha%i equals the reference, across a counter carry and a buffer',
  (rounds) => {
    const start = range(16).map((i) => (i === 12 ? 0xfffffffd : (i * 0x9e3779b9) >>> 0));
    const state = [...start];
    const blocks = range(1030).map(() => [chacha_block(state, rounds), advanceCounter(state)][0]);
    const length = 1030 * 64 - 5;
    const pieces = Array.from(chachaStream(start, rounds, length), (piece) => piece.slice());
    expect(toHex(concat(pieces))).toBe(toHex(concat(blocks).subarray(0, length)));
  },
);

describe('each fast primitive equals the reference', () => {
  const fast = fastPrimitives();
  const words = (length) => fc.array(fc.nat(0xffffffff), { minLength: length, maxLength: length });

  test.each([SIPHASH_2_4, SIPHASH_1_3, SIPHASH_128, HALFSIPHASH_1_3])('$title', (variant) => {
    const keys = fc.uint8Array({
      minLength: 2 * variant.wordBytes,
      maxLength: 2 * variant.wordBytes,
    });
    const agree = (key, message) =>
      fast.sipHash(variant, key, message) === sipHash(variant, key, message);
    fc.assert(fc.property(keys, fc.uint8Array({ maxLength: 300, size: 'max' }), agree));
  });

  test('SipHash of the longest message that fits the buffer, and of one that does not', () => {
    const random = new SeededStream('test', 'long messages');
    for (const length of [65528, 65529]) {
      const inputs = [SIPHASH_128, random.bytes(16), random.bytes(length)] as const;
      expect(fast.sipHash(...inputs)).toBe(sipHash(...inputs));
    }
  });

  test('MD5', () =>
    fc.assert(
      fc.property(words(4), words(16), (state, message) => {
        expect(fast.md5_transform(state, message)).toEqual(md5_transform(state, message));
      }),
    ));

  test('ChaCha', () =>
    fc.assert(
      fc.property(words(16), fc.constantFrom(8, 12, 20), (state, rounds) => {
        expect(fast.chacha_block(state, rounds)).toEqual(chacha_block(state, rounds));
      }),
    ));
});

test('streaming any split of a message equals hashing it whole', () => {
  const names = Object.keys(HASH_FUNCTIONS).filter((name) => HASH_FUNCTIONS[name].anyLength);
  const pieces = fc.array(fc.uint8Array({ maxLength: 70, size: 'max' }));
  return fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...names),
      fc.constantFrom(...ARCH_NAMES),
      pieces,
      async (name, arch, chunks) => {
        const [hash, data] = [HASH_FUNCTIONS[name], concat(chunks)];
        const job = { machine: machineFor(arch), library: null, initval: 7 };
        const streamed = hash.variant
          ? await streamSipHash(
              hash.variant(job.machine),
              hash.resultBytes,
              job,
              Readable.from(chunks),
            )
          : await streamJhash(job, Readable.from(chunks), data.length);
        expect(streamed.value).toBe(hash.run({ ...job, data }).value);
      },
    ),
  );
});

test('each loop that bench times computes the real function', () => {
  const random = new SeededStream('test', 'workloads');
  const [key, whole] = [random.bytes(64), random.bytes(255)];
  const once = (work, size, count = 1) => loadWorkloads(key, whole)(work, size, count);
  const [keyWords, block] = [bytesToWords(key, 'little'), whole.subarray(0, 64)];
  for (const size of [0, 1, 4, 7, 12, 16, 33, 255]) {
    const name = whole.subarray(0, size);
    const sip = (variant) => low32(sipHash(variant, key.subarray(0, 2 * variant.wordBytes), name));
    expect(
      ['sip24', 'sip24Pairs', 'sip13', 'sip13Pairs', 'halfSip13', 'jhash'].map((work) =>
        once(work, size),
      ),
    ).toEqual([
      ...[SIPHASH_2_4, SIPHASH_2_4, SIPHASH_1_3, SIPHASH_1_3, HALFSIPHASH_1_3].map(sip),
      jhash(name, keyWords[0], 'little'),
    ]);
    for (const [work, algorithm] of [
      ['legacy', 'legacy'],
      ['halfMd4', 'half_md4'],
      ['tea', 'tea'],
    ]) {
      expect((once(work, size) & ~1) >>> 0).toBe(
        ext4fs_dirhash(algorithm, { name, seed: key.subarray(0, 16), signed: false }).major,
      );
    }
  }
  expect(once('md5', 64)).toBe(
    md5_transform(keyWords.slice(0, 4), bytesToWords(block, 'little'))[0],
  );
  expect(once('sha1', 64)).toBe(sha_transform(keyWords.slice(0, 5), block)[0]);
  expect(once('chacha', 12)).toBe(chachaWords(bytesToWords(block, 'little'), 12)[0]);
  expect(once('batched', 4, 16)).toBe(
    chachaWords(bytesToWords(block, 'little'), 20).reduce((sum, word) => (sum + word) >>> 0),
  );
});
