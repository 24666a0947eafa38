import type { Machine } from '../arch/machine.js';
import { hsiphashVariant, runSipHash } from '../arch/siphash.js';
import { concat, hex, toHex, wordsToBytes } from '../core/bytes.js';
import { low32, range } from '../core/integers.js';
import { JHASH_BLOCK_BYTES, JhashState, jhash } from '../core/jhash.js';
import { SeededStream } from '../core/seeded.js';
import { heading, prose, table, type Lesson } from './blocks.js';

const [KEYS, BUCKETS] = [128, 64];
const KEY_BYTES = 2 * JHASH_BLOCK_BYTES;

type Hash = (key: Uint8Array) => number;

/** A hash table with chaining, like most of the kernel's. */
class ChainedTable {
  readonly chains = range(BUCKETS).map((): string[] => []);
  comparisons = 0;

  constructor(private readonly hash: Hash) {}

  insert(key: Uint8Array): void {
    const [chain, text] = [this.chains[this.hash(key) % BUCKETS], toHex(key)];
    for (const other of chain) {
      this.comparisons++;
      if (other === text) return;
    }
    chain.push(text);
  }
}

/** Any first block, then a second that cancels the state it left: all 32 bits collide. */
function jhashCollision(initval: number, machine: Machine, chance: SeededStream): Uint8Array {
  const first = chance.bytes(JHASH_BLOCK_BYTES);
  const state = new JhashState(KEY_BYTES, initval);
  state.absorb(first, machine.order);
  return concat([
    first,
    wordsToBytes(
      state.words.map((word) => -word >>> 0),
      'little',
    ),
  ]);
}

function searchBucketZero(hash: Hash, chance: SeededStream): Uint8Array {
  let key: Uint8Array;
  do key = chance.bytes(KEY_BYTES);
  while (hash(key) % BUCKETS !== 0);
  return key;
}

export function hashTableLesson(machine: Machine, seed: string): Lesson {
  const chance = new SeededStream(seed, 'hashtable');
  const variant = hsiphashVariant(machine);
  const [initval, secret] = [chance.uint32(), chance.bytes(2 * variant.wordBytes)];
  const jhashUnder =
    (value: number): Hash =>
    (key) =>
      jhash(key, value, machine.order);
  const hsiphash: Hash = (key) => low32(runSipHash(machine, variant, secret, key).value);
  const crafted = range(KEYS).map(() => jhashCollision(initval, machine, chance));

  const trials: [string, string, Hash, Uint8Array[]][] = [
    ['jhash', 'no attack', jhashUnder(initval), range(KEYS).map(() => chance.bytes(KEY_BYTES))],
    ['jhash', 'seed known', jhashUnder(initval), crafted],
    ['jhash', 'seed guessed wrong', jhashUnder(chance.uint32()), crafted],
    ['hsiphash', 'key secret', hsiphash, crafted],
    ['hsiphash', 'key leaked', hsiphash, range(KEYS).map(() => searchBucketZero(hsiphash, chance))],
  ];
  const results = trials.map(([name, situation, hash, keys]) => {
    const filled = new ChainedTable(hash);
    for (const key of keys) filled.insert(key);
    return {
      name,
      situation,
      lengths: filled.chains.map((chain) => chain.length),
      comparisons: filled.comparisons,
    };
  });
  const strip = ({ name, lengths }: (typeof results)[number]): [string, string] => [
    name,
    lengths.map((length) => (length === 0 ? '.' : length > 9 ? '#' : String(length))).join(''),
  ];
  return {
    title: 'Flooding a hash table',
    blocks: [
      prose(`The kernel files connections in hash tables, under keys that strangers choose. If all the keys land in
        one bucket, each lookup walks them all. jhash takes a 32-bit seed, here 0x${hex(initval, 8)}. Whoever knows
        it can write down colliding keys with no search at all:`),
      table(
        ['key', 'jhash'],
        crafted.slice(0, 3).map((key) => [toHex(key), hex(jhashUnder(initval)(key), 8)]),
      ),
      prose(
        `Put ${KEYS} such keys in a table of ${BUCKETS} buckets. Each cell below is the length of one chain.`,
      ),
      {
        type: 'strips',
        rows: [strip(results[1]), strip(results[3])],
        legend: { '.': 'empty', '#': 'ten or more' },
      },
      table(
        ['hash', 'situation', 'longest chain', 'comparisons'],
        results.map(({ name, situation, lengths, comparisons }) => [
          name,
          situation,
          Math.max(...lengths),
          comparisons,
        ]),
      ),
      heading('What the attacker had to know'),
      prose(`Against jhash, 32 bits. jhash was not built to hide its seed, and 2^32 seeds can all be tried against a few
        collisions seen through timing. Against hsiphash, which on ${machine.name} is ${variant.title}, the whole
        ${8 * secret.length}-bit key. The last row shows that it is the secrecy that protects: with the key, plain search fills one bucket.`),
      prose(`hsiphash is for tables only. To come near jhash's speed it runs fewer rounds and gives 32 bits, and on a 32-bit
        machine its key is 64 bits. That is enough while its output never leaves the kernel. An ISN or a cookie goes on
        the wire, where anyone can collect it, so those use full SipHash-2-4.`),
    ],
    next: 'secseq explain arch',
  };
}
