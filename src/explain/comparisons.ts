// The thread's speed comparisons: what to time here, and what their authors reported.
import { machineFor } from '../arch/machine.js';
import { countOperations, totalOperations, type CountedHash } from '../arch/operation-counts.js';
import type { Work } from '../core/workloads.js';

export interface Timed {
  readonly work: Work;
  readonly size: number;
}

/** How many times as fast `after` is as `before`. */
export interface Race {
  readonly label: string;
  readonly before: Timed;
  readonly after: Timed;
  /** The same ratio as its author reported it. */
  readonly quoted?: { readonly ratio: number; readonly by: string };
}

export interface Comparison {
  readonly title: string;
  readonly names: readonly [before: string, after: string];
  readonly races: readonly Race[];
  /** Why our ratios and theirs may differ. */
  readonly remark: string;
}

const timed = (work: Work, size = 64): Timed => ({ work, size });
const by = (author: string, slow: number, fast: number): Race['quoted'] => ({
  ratio: slow / fast,
  by: author,
});
const race = (label: string, before: Timed, after: Timed, quoted?: Race['quoted']): Race => ({
  label,
  before,
  after,
  quoted,
});

/** Total cycles for TCP's ISN under MD5 and under SipHash, as Donenfeld posted them with v7. */
export const ISN_CYCLES = {
  '64-bit, IPv4': [92890502, 67485526],
  '64-bit, IPv6': [99563527, 67825362],
  '32-bit, IPv4': [94732544, 86015473],
  '32-bit, IPv6': [103227892, 96299384],
} as const;

const MD5 = timed('md5');
const LENGTHS = [4, 16, 64, 1024];

export const COMPARISONS: readonly Comparison[] = [
  {
    title: 'Sequence numbers',
    names: ['MD5', 'SipHash'],
    races: [
      race('IPv4, 64-bit', MD5, timed('sip24', 12), by('Donenfeld', ...ISN_CYCLES['64-bit, IPv4'])),
      race('IPv6, 64-bit', MD5, timed('sip24', 36), by('Donenfeld', ...ISN_CYCLES['64-bit, IPv6'])),
      race(
        'IPv4, 32-bit',
        MD5,
        timed('sip24Pairs', 12),
        by('Donenfeld', ...ISN_CYCLES['32-bit, IPv4']),
      ),
      race(
        'IPv6, 32-bit',
        MD5,
        timed('sip24Pairs', 36),
        by('Donenfeld', ...ISN_CYCLES['32-bit, IPv6']),
      ),
    ],
    remark:
      'Donenfeld timed the whole kernel function, which also reads the clock; a cost that both sides pay pulls a ratio towards 1. We time the hash alone. WebAssembly has no add-with-carry and no double shift, which x86 has, so in every table our 32-bit SipHash pays extra.',
  },
  {
    title: 'get_random_int() and get_random_long()',
    names: ['MD5', 'SipHash'],
    races: [
      race('int, 64-bit', MD5, timed('sip24', 24), by('Donenfeld', 343323, 86384)),
      race('long, 64-bit', MD5, timed('sip24', 24), by('Donenfeld', 415983, 137130)),
      race('either, 32-bit', MD5, timed('sip24Pairs', 24)),
    ],
    remark:
      "Both calls hash the same 24 bytes, so they are one figure here. Donenfeld's figures include reading the cycle counter, and came with no unit or count.",
  },
  {
    title: 'SYN cookies, for each of their two hashes',
    names: ['SHA-1', 'SipHash'],
    races: [
      race('IPv4, 64-bit', timed('sha1'), timed('sip24', 16)),
      race('IPv6, 64-bit', timed('sha1'), timed('sip24', 40)),
      race('IPv4, 32-bit', timed('sha1'), timed('sip24Pairs', 16)),
    ],
    remark:
      "The mailing list gave no figure for cookies. Our SHA-1 is a loop and the kernel's was unrolled, which flatters SipHash here.",
  },
  {
    title: 'Hash tables: fewer rounds',
    names: ['2-4', '1-3'],
    races: [
      ...LENGTHS.map((size) =>
        race(
          `${size} B, 64-bit`,
          timed('sip24', size),
          timed('sip13', size),
          size === 16 ? by('Donenfeld', 4049181, 2512884) : undefined,
        ),
      ),
      race(
        '16 B, 32-bit',
        timed('sip24Pairs', 16),
        timed('sip13Pairs', 16),
        by('Donenfeld', 14812892, 9510710),
      ),
    ],
    remark:
      'Donenfeld gave no input length for his totals, so in this table and the next two they stand beside 16 bytes only as a guess. Andi Kleen objected that tight loops, like his and ours, hide cache misses.',
  },
  {
    title: 'Hash tables: smaller words',
    names: ['Sip-1-3', 'Half-1-3'],
    races: [
      race(
        '16 B, 64-bit',
        timed('sip13', 16),
        timed('halfSip13', 16),
        by('Donenfeld', 2512884, 3429920),
      ),
      ...LENGTHS.map((size) =>
        race(
          `${size} B, 32-bit`,
          timed('sip13Pairs', size),
          timed('halfSip13', size),
          size === 16 ? by('Donenfeld', 9510710, 3856157) : undefined,
        ),
      ),
    ],
    remark:
      "Smaller words win on 32 bits and lose on 64, which is why hsiphash is two functions. By how much depends on the length, and on registers: ours are this CPU's, and a real i386 has too few for SipHash's eight halves.",
  },
  {
    title: 'Hash tables: what leaving jhash costs',
    names: ['hsiphash', 'jhash'],
    races: [
      ...LENGTHS.map((size) =>
        race(
          `${size} B, 64-bit`,
          timed('sip13', size),
          timed('jhash', size),
          size === 16 ? by('Donenfeld', 2512884, 978267) : undefined,
        ),
      ),
      race(
        '16 B, 32-bit',
        timed('halfSip13', 16),
        timed('jhash', 16),
        by('Donenfeld', 3856157, 1148567),
      ),
    ],
    remark:
      'Each of our calls waits for the one before. jhash is one long chain of steps, so it gains most when calls may overlap, as they may in a plain loop.',
  },
  {
    title: 'Chaining against batching',
    names: ['SipHash', 'batched'],
    races: [
      race('int, 64-bit', timed('sip24', 24), timed('batched', 4), by("Ts'o", 75, 106)),
      race('long, 64-bit', timed('sip24', 24), timed('batched', 8), by("Ts'o", 75, 186)),
      race('int, 32-bit', timed('sip24Pairs', 24), timed('batched', 4), by("Ts'o", 270, 114)),
    ],
    remark:
      "Ts'o's refill, which takes a lock with interrupts off, cost him 2121 cycles. Ours is a bare ChaCha20 block, so batching looks better here.",
  },
  {
    title: 'Fewer ChaCha rounds, for one block',
    names: ['20 rounds', 'fewer'],
    races: [
      race('12 rounds', timed('chacha', 20), timed('chacha', 12)),
      race('8 rounds', timed('chacha', 20), timed('chacha', 8), by('Toponce', 873, 492)),
    ],
    remark:
      'Toponce read /dev/urandom, which also copies each block to user space, whatever the rounds.',
  },
  {
    title: 'ext4 directory hashes, for a 255-byte name',
    names: ['old', 'SipHash'],
    races: [
      race(
        'half_md4, 64-bit',
        timed('halfMd4', 255),
        timed('sip24', 255),
        by('Spelvin', 39.96, 5.22),
      ),
      race(
        'half_md4, 32-bit',
        timed('halfMd4', 255),
        timed('sip24Pairs', 255),
        by('Spelvin', 42.38, 20.75),
      ),
      race('tea, 64-bit', timed('tea', 255), timed('sip24', 255), by('Spelvin', 61.07, 5.22)),
      race('tea, 32-bit', timed('tea', 255), timed('sip24Pairs', 255), by('Spelvin', 68.41, 20.75)),
      race('legacy, 64-bit', timed('legacy', 255), timed('sip24', 255)),
    ],
    remark:
      "Spelvin's inputs ran to 4096 bytes, where SipHash's final rounds count for less, and his C had the carries and double shifts that our pairs lack.",
  },
];

const COUNTED: Partial<Record<Work, [CountedHash, arch: string]>> = {
  sip24: ['SipHash-2-4', 'x86_64'],
  sip13: ['SipHash-1-3', 'x86_64'],
  sip24Pairs: ['SipHash-2-4', 'i386'],
  sip13Pairs: ['SipHash-1-3', 'i386'],
  halfSip13: ['HalfSipHash-1-3', 'i386'],
  jhash: ['jhash', 'i386'],
  md5: ['MD5', 'i386'],
  sha1: ['SHA-1', 'i386'],
};

/** The ratio of operation counts, where the model counts both sides. */
export function modelledRatio({ before, after }: Race): number | null {
  const [slow, fast] = [before, after].map(({ work, size }) => {
    const counted = COUNTED[work];
    return counted && totalOperations(countOperations(counted[0], machineFor(counted[1]), size));
  });
  return slow && fast ? slow / fast : null;
}
