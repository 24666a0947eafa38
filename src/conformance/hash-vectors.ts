// hashes.jsonl and dirhash.jsonl
import { machineFor } from '../arch/machine.js';
import { hex, requireLength, toHex, wordsToBytes } from '../core/bytes.js';
import { parseRounds } from '../core/chacha.js';
import { SecseqError } from '../core/errors.js';
import { range } from '../core/integers.js';
import { keysOf, oneOf, parseInteger } from '../core/text.js';
import { DIRHASH_NAMES, ext4fs_dirhash, hashVersion, parseUuid } from '../fs/dirhash.js';
import {
  HASH_FUNCTIONS,
  benchmarkSum,
  parseArguments,
  type HashJob,
} from '../arch/hash-functions.js';
import { joined, kernelFields, type Fields, type Line, type VectorKind } from './line.js';

const FUNCTION_NAMES = keysOf(HASH_FUNCTIONS);

function inputOf(fn: string, line: Line): Partial<HashJob> {
  const { args } = HASH_FUNCTIONS[fn];
  if (args?.[0] === 4) return { data: wordsToBytes(line.words('args'), 'little') };
  if (args) return { data: parseArguments('args', 8, line.list('args')) };
  switch (fn) {
    case 'md5_transform':
      return { state: line.words('state'), data: wordsToBytes(line.words('words'), 'little') };
    case 'sha_transform':
      return { state: line.words('state'), data: line.bytes('data') };
    case 'chacha_block':
      return {
        rounds: parseRounds(line.uint32('rounds')),
        data: wordsToBytes(line.words('state'), 'little'),
      };
    case 'siphash_const_len':
      return {
        library: line.profile().sipHash,
        length: line.uint32('len'),
        data: line.bytes('data'),
      };
    default:
      return { data: line.bytes('data') };
  }
}

export const hashes: VectorKind = {
  markers: ['fn'],
  outputs: [],

  solve(line, { primitives }) {
    const fn = oneOf('fn', line.text('fn'), [...FUNCTION_NAMES, 'benchmark-sum']);
    const name =
      fn === 'benchmark-sum'
        ? oneOf('hash', line.text('hash'), ['siphash', 'halfsiphash24-spelvin'])
        : fn;
    const hash = HASH_FUNCTIONS[name];
    const job: HashJob = {
      machine: machineFor(line.has('arch') ? line.text('arch') : undefined),
      library: null,
      primitives,
      key: hash.variant && line.bytes('key'),
      initval: name.startsWith('jhash') ? line.uint32('initval') : undefined,
      data: new Uint8Array(0),
    };
    if (fn === 'benchmark-sum')
      return {
        out: benchmarkSum(hash, job, parseInteger('max', line.uint32('max'), 0, 4096)).value,
      };
    const { value, words } = hash.run(Object.assign(job, inputOf(fn, line)));
    return { out: words ?? value };
  },

  inventor({ machine, profile }) {
    const names = FUNCTION_NAMES.filter((name) => profile.sipHash ?? name !== 'siphash_const_len');
    const kernel = kernelFields(profile);
    return (random, index) => {
      const fn = names[index % names.length];
      const { variant, args } = HASH_FUNCTIONS[fn];
      const bytes = (count: number): string => toHex(random.bytes(count));
      const inputs: Record<string, Fields | undefined> = {
        md5_transform: { state: random.words(4), words: random.words(16) },
        sha_transform: { state: random.words(5), data: bytes(64) },
        chacha_block: { rounds: random.pick([8, 12, 20]), state: random.words(16) },
        siphash_const_len: joined(kernel, {
          len: random.pick([4, 8, 12, 16, 24, 32]),
          data: bytes(32),
        }),
      };
      const integers = args && {
        args:
          args[0] === 4 ? random.words(args[1]) : range(args[1]).map(() => String(random.uint64())),
      };
      return {
        fn,
        arch: machine.name,
        key: variant && bytes(2 * variant(machine).wordBytes),
        initval: fn.startsWith('jhash') ? random.uint32() : undefined,
        ...(inputs[fn] ?? integers ?? { data: bytes(random.below(65)) }),
      };
    };
  },
};

export const dirhash: VectorKind = {
  markers: ['alg', 'major'],
  outputs: [],

  solve(line) {
    const algorithm = oneOf('alg', line.text('alg'), DIRHASH_NAMES);
    const signed = !line.flag('unsigned');
    const seed =
      algorithm === 'siphash'
        ? requireLength('"key"', line.bytes('key'), 16)
        : parseUuid(line.text('seed'));
    const version = hashVersion(algorithm, signed);
    if (version !== undefined && version < 6 && !line.has('unsigned'))
      throw new SecseqError('"unsigned" is missing');
    const { major, minor, hash64 } = ext4fs_dirhash(algorithm, {
      name: line.bytes('name'),
      seed,
      signed,
    });
    return {
      version,
      hash64: version === undefined ? hex(hash64 ?? 0n, 16) : undefined,
      major,
      minor,
    };
  },

  inventor: () => (random, index) => {
    const alg = DIRHASH_NAMES[index % DIRHASH_NAMES.length];
    const secret = toHex(random.bytes(16));
    const seed = secret.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
    const name = toHex(random.bytes(1 + random.below(random.pick([16, 64, 255]))));
    if (alg === 'siphash') return { alg, key: secret, name };
    return hashVersion(alg, true) === undefined
      ? { alg, seed, name, source: 'prose' }
      : { alg, unsigned: random.chance(0.5), seed, name };
  },
};
