import { machineFor } from '../arch/machine.js';
import { constantLengthMessage, runSipHash } from '../arch/siphash.js';
import { hex, utf8 } from '../core/bytes.js';
import { range } from '../core/integers.js';
import { SeededStream } from '../core/seeded.js';
import { SIPHASH_2_4, sipHash } from '../core/siphash.js';
import { rolledSipHash } from '../fs/rolled-siphash.js';
import { KERNEL_NAMES } from '../kernel/histories/kernel-names.js';
import { configureHost } from '../kernel/host-config.js';
import { Kernel } from '../kernel/kernel.js';
import { profileOf } from '../kernel/profile.js';
import type { RngName } from '../random/designs.js';
import { randomRows } from '../sim/random-rows.js';
import { heading, prose, table, type Block, type Lesson } from './blocks.js';

const compared = (faulty: bigint, right: bigint): string[] => [
  hex(faulty, 16),
  hex(right, 16),
  faulty === right ? 'same' : 'WRONG',
];

function repeatingBatch(seed: string): Block[] {
  const kernel = new Kernel(configureHost({ seed }));
  const series = {
    startNs: kernel.defaultTimeNs,
    intervalNs: 1000,
    cpus: 1,
    pid: 1,
    rounds: 20,
    op: 'int',
    length: 0,
    count: 17,
  } as const;
  const [draft, merged] = (['batched-draft', 'batched'] as RngName[]).map((rng) =>
    randomRows(kernel, { ...series, rng }),
  );
  return [
    heading("E1. Ts'o's draft repeats itself"),
    prose(`It moved its position along the batch, but always copied from the start. It was a sketch for a benchmark, and
      the merged code is right.`),
    table(
      ['call', 'as posted', 'as merged'],
      [0, 1, 2, 14, 15, 16].map((i) => [i + 1, draft[i].value, merged[i].value]),
    ),
  ];
}

function rolledLoop(key: Uint8Array): Block[] {
  return [
    heading('E2. The rolled-up SipHash of 2014 stops a word early'),
    prose(`George Spelvin's compact version for ext4 is right only when the length is 7 mod 8. Its self-test used 15
      bytes. Names of up to 6 bytes are not read at all, so they all collide.`),
    table(
      ['name', 'bytes', 'as posted', 'right', ''],
      ['a', 'README', 'LICENSE', 'Makefile', 'fifteen-letters'].map((name) => [
        name,
        name.length,
        ...compared(rolledSipHash(key, utf8(name)), sipHash(SIPHASH_2_4, key, utf8(name))),
      ]),
    ),
  ];
}

function shortcuts(key: Uint8Array): Block[] {
  const memory = Uint8Array.from(range(16));
  const rows = KERNEL_NAMES.flatMap((name) => {
    const library = profileOf(name).sipHash;
    if (!library?.shortcutFault) return [];
    return ['x86_64', 'mips'].flatMap((arch) =>
      [4, 16].map((length) => {
        const machine = machineFor(arch);
        const hashOf = (message: Uint8Array): bigint =>
          runSipHash(machine, SIPHASH_2_4, key, message).value;
        return [
          name,
          arch,
          length,
          ...compared(
            hashOf(constantLengthMessage(machine, library, memory, length)),
            hashOf(memory.subarray(0, length)),
          ),
        ];
      }),
    );
  });
  return [
    heading('E3. The constant-length shortcuts are wrong on big-endian'),
    prose(`When the compiler knows the length, v6 hashes each word reversed, and v7 reads the 4 bytes after a 4-byte
      input. No caller in the patches used those lengths, and 4.11 is right.`),
    table(['patch', 'machine', 'bytes', 'shortcut', 'right', ''], rows),
  ];
}

function swappedHalves(seed: string): Block[] {
  const tuple = { src: [192, 0, 2, 1], sport: 40000, dst: [198, 51, 100, 7], dport: 443 };
  const rows = ['x86_64', 's390x'].flatMap((arch) =>
    ['v7', '6.12.122'].map((name) => {
      const kernel = new Kernel(configureHost({ kernel: name, arch, seed }));
      const { high, low } = kernel.digest(tuple);
      return [
        name,
        arch,
        `${hex(high, 8)} ${hex(low, 8)}`,
        hex(kernel.isnHash('tcp', tuple), 8),
        hex(kernel.tsOffset(tuple), 8),
      ];
    }),
  );
  return [
    heading('E10. 6.12.122 swaps the halves on big-endian'),
    prose(`It splits the hash by position in memory, where v7 shifts. Either half is as good as the other, so this harms
      nobody but those who predict the result.`),
    table(['kernel', 'machine', 'hash: high, low', 'for the ISN', 'TS offset'], rows),
  ];
}

export function errataLesson(seed: string): Lesson {
  const key = new SeededStream(seed, 'errata').bytes(16);
  return {
    title: 'Four slips, reproduced',
    blocks: [
      prose(
        'Code on a mailing list is a draft. A bit-exact model keeps its faults, and can set each beside the right result.',
      ),
      ...repeatingBatch(seed),
      ...rolledLoop(key),
      ...shortcuts(key),
      ...swappedHalves(seed),
    ],
    next: 'secseq bench',
  };
}
