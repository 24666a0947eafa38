// Every primitive under the name that the vectors and `secseq hash` give it.
import type { Routine } from './loads.js';
import type { Machine } from './machine.js';
import {
  argumentBytes,
  constantLengthMessage,
  hsiphashVariant,
  runSipHash,
  standardKey,
  type SipHashLibrary,
} from './siphash.js';
import {
  bytesToWords,
  hex,
  requireLength,
  toHex,
  uintToBytes,
  wordsToBytes,
} from '../core/bytes.js';
import { chacha_block, type ChaChaRounds } from '../core/chacha.js';
import { SecseqError } from '../core/errors.js';
import { lowBits } from '../core/integers.js';
import { jhash } from '../core/jhash.js';
import { MD5_INITIAL_STATE, md5_transform } from '../core/md5.js';
import type { Primitives } from '../core/primitives.js';
import { SHA1_INITIAL_STATE, sha_transform } from '../core/sha1.js';
import {
  HALFSIPHASH_1_3,
  HALFSIPHASH_SPELVIN,
  SIPHASH_128,
  SIPHASH_1_3,
  SIPHASH_2_4,
  type SipVariant,
} from '../core/siphash.js';
import { parseUint32, parseUint64 } from '../core/text.js';

export interface HashJob {
  readonly machine: Machine;
  readonly library: SipHashLibrary | null;
  /** To run in place of the machine's own routines, whose loads are then not reported. */
  readonly primitives?: Primitives;
  /** Default: the bytes 0, 1, 2 and so on, as in SipHash's published vectors. */
  readonly key?: Uint8Array;
  readonly data: Uint8Array;
  readonly offset?: number;
  readonly initval?: number;
  readonly state?: readonly number[];
  readonly rounds?: ChaChaRounds;
  /** For siphash_const_len. Default: all of `data`. */
  readonly length?: number;
}

export interface HashResult {
  /** Hex, most significant digit first. */
  readonly value: string;
  /** Little-endian. */
  readonly bytes: Uint8Array;
  readonly words?: number[];
  readonly routine?: Routine;
  readonly loads?: number[];
}

export interface HashFunction {
  run(job: HashJob): HashResult;
  /** For the SipHash family. */
  readonly variant?: (machine: Machine) => SipVariant;
  readonly resultBytes?: number;
  /** For the forms that take integers: their size in bytes, and how many. */
  readonly args?: readonly [size: 4 | 8, count: number];
  readonly anyLength?: boolean;
}

export function integerResult(value: bigint | number, size: number): HashResult {
  const kept = lowBits(BigInt(value), 8 * size);
  return { value: hex(kept, 2 * size), bytes: uintToBytes(kept, size, 'little') };
}

export function keyFor(variant: SipVariant, key: Uint8Array | undefined): Uint8Array {
  return key ?? Uint8Array.from({ length: 2 * variant.wordBytes }, (_, i) => i);
}

function sipFunction(variant: (machine: Machine) => SipVariant, resultBytes: number): HashFunction {
  const run = ({ machine, library, primitives, key, data, offset }: HashJob): HashResult => {
    const chosen = variant(machine);
    if (primitives) {
      const standard = standardKey(machine, chosen, keyFor(chosen, key));
      return integerResult(primitives.sipHash(chosen, standard, data), resultBytes);
    }
    const { value, routine, loads } = runSipHash(machine, chosen, keyFor(chosen, key), data, {
      library: library ?? undefined,
      offset,
    });
    return { routine, loads, ...integerResult(value, resultBytes) };
  };
  return { run, variant, resultBytes, anyLength: true };
}

/** The arguments arrive in registers, so there is no routine and there are no loads. */
function ofArguments(base: HashFunction, size: 4 | 8, count: number): HashFunction {
  const run = (job: HashJob): HashResult => {
    requireLength(`the input (${count} little-endian u${8 * size})`, job.data, size * count);
    const { value, bytes } = base.run(job);
    return { value, bytes };
  };
  return { run, variant: base.variant, args: [size, count] };
}

function compression(
  initial: readonly number[],
  compress: (state: readonly number[], block: Uint8Array) => number[],
): HashFunction {
  const run = ({ state = initial, data }: HashJob): HashResult => {
    if (state.length !== initial.length)
      throw new SecseqError(`the state must be ${initial.length} words, not ${state.length}`);
    const words = compress(
      state,
      requireLength('the input (one block, with no padding added)', data, 64),
    );
    return {
      value: toHex(wordsToBytes(words, 'big')),
      bytes: wordsToBytes(words, 'little'),
      words,
    };
  };
  return { run };
}

const siphash = sipFunction(() => SIPHASH_2_4, 8);
const hsiphash = sipFunction(hsiphashVariant, 4);
const jhashBytes: HashFunction = {
  run: ({ data, initval = 0, machine }) => integerResult(jhash(data, initval, machine.order), 4),
  anyLength: true,
};

const family = (
  name: string,
  base: HashFunction,
  size: 4 | 8,
  counts: number[],
): Record<string, HashFunction> =>
  Object.fromEntries(
    counts.map((count) => [`${name}_${count}u${8 * size}`, ofArguments(base, size, count)]),
  );

export const HASH_FUNCTIONS: Readonly<Record<string, HashFunction>> = {
  siphash,
  siphash13: sipFunction(() => SIPHASH_1_3, 8),
  siphash128: sipFunction(() => SIPHASH_128, 16),
  halfsiphash13: sipFunction(() => HALFSIPHASH_1_3, 4),
  'halfsiphash24-spelvin': sipFunction(() => HALFSIPHASH_SPELVIN, 4),
  hsiphash,
  ...family('siphash', siphash, 4, [1, 2, 3, 4, 6, 8]),
  ...family('siphash', siphash, 8, [1, 2, 3, 4]),
  ...family('hsiphash', hsiphash, 4, [1, 2, 3, 4]),
  siphash_const_len: {
    variant: siphash.variant,
    run(job) {
      const { machine, library, data, length = data.length, offset = 0 } = job;
      const takesShortcut =
        library && (offset % 8 === 0 || machine.config.HAVE_EFFICIENT_UNALIGNED_ACCESS);
      const header: SipHashLibrary = takesShortcut
        ? library
        : { routineWhenEfficient: 'aligned', shortcutFault: null };
      return siphash.run({ ...job, data: constantLengthMessage(machine, header, data, length) });
    },
  },
  jhash: jhashBytes,
  jhash_3words: ofArguments(jhashBytes, 4, 3),
  md5_transform: compression(MD5_INITIAL_STATE, (state, block) =>
    md5_transform(state, bytesToWords(block, 'little')),
  ),
  sha_transform: compression(SHA1_INITIAL_STATE, sha_transform),
  chacha_block: {
    run({ data, rounds = 20 }) {
      const bytes = chacha_block(
        bytesToWords(requireLength('the input (the 16 state words)', data, 64), 'little'),
        rounds,
      );
      return { value: toHex(bytes), bytes };
    },
  },
};

/** The checksum that Spelvin's benchmark printed (erratum E7): weighted hashes of 1 to `max` zeros. */
export function benchmarkSum(hash: HashFunction, job: HashJob, max: number): HashResult {
  let sum = 0n;
  for (let length = 1; length <= max; length++) {
    sum +=
      BigInt(max - length + 1) *
      BigInt(`0x${hash.run({ ...job, data: new Uint8Array(length) }).value}`);
  }
  return integerResult(sum, hash.resultBytes ?? 4);
}

/** The message that an `_Nu32` or `_Nu64` form makes of the numbers someone wrote. */
export function parseArguments(what: string, size: 4 | 8, values: readonly unknown[]): Uint8Array {
  const parse = size === 8 ? parseUint64 : parseUint32;
  return argumentBytes(
    size,
    values.map((value) => parse(what, value)),
  );
}
