import { range } from '../core/integers.js';
import { formatDuration } from '../inet/time.js';
import { compromiseKernel } from '../kernel/compromise.js';
import type { Kernel } from '../kernel/kernel.js';
import type { RandomSeries } from '../kernel/random-calls.js';
import { ATTACKERS, type Attacker } from '../random/compromise.js';
import { PROSE_NOTICE, RNG_NAMES, byteDesign, isProse, type RngName } from '../random/designs.js';
import { randomRows } from '../sim/random-rows.js';
import { heading, panels, prose, table, type Block, type Lesson, type Panel } from './blocks.js';

const HOW: Record<RngName, string> = {
  md5: 'Chaining. Each CPU keeps an MD5 state, adds the pid, ticks and cycles to it, and compresses it with a secret that never changes.',
  'siphash-chain':
    'Chaining. Each output is SipHash of the one before, the ticks, and cycles + pid, under a key that never changes.',
  'siphash-rotate':
    'Rotation. Each CPU hashes a running sum of its outputs, under a key that it replaces every five minutes.',
  'siphash-entropy':
    "Rotation, with cycles + pid added to the running sum as well: Andy Lutomirski's suggestion.",
  'siphash-128':
    'Rotation, with a 128-bit hash: one half is the output and the other is the next chain value.',
  crng: 'The ChaCha generator behind get_random_bytes(), which changes its own key after every draw.',
  'batched-draft':
    "Batching, as Theodore Ts'o first posted it. A slip makes it hand out the same word again and again.",
  batched: 'Batching. Each CPU takes a 64-byte ChaCha block, and hands it out a word at a time.',
  'fast-key-erasure':
    'Batching, where each refill overwrites the key that made it, and each word is wiped once used.',
};

const THEFT = { count: 40, after: 18, interval: '25s' };
const SHOWN_CALLS = 8;

const marked = (name: RngName): string => (isProse(name) ? `${name}*` : name);

function seriesPanel(kernel: Kernel, series: RandomSeries): Panel {
  const design = series.rng ?? kernel.profile.rng;
  const rng = series.op === 'bytes' ? byteDesign(design) : design;
  const rows = randomRows(kernel, series);
  const elapsed = (timeNs: string): string =>
    formatDuration(Number(BigInt(timeNs) - series.startNs));
  const events = range(Math.min(series.cpus, 8)).map((cpu): [string, string] => [
    `CPU ${cpu}`,
    rows
      .slice(0, 56)
      .map((row) =>
        row.cpu !== cpu ? ' ' : row.event === null ? '.' : row.event === 'refill' ? 'f' : 'K',
      )
      .join(''),
  ]);
  return {
    title: `${kernel.profile.name}: ${rng}`,
    blocks: [
      prose(isProse(rng) ? `${HOW[rng]} It ${PROSE_NOTICE}.` : HOW[rng]),
      table(
        ['call', 'cpu', 'after', series.op, 'event'],
        rows
          .slice(-SHOWN_CALLS)
          .map((row) => [
            row.call,
            row.cpu,
            elapsed(row.time_ns),
            row.value.slice(0, 32),
            row.event ?? '',
          ]),
      ),
      {
        type: 'strips',
        rows: events,
        legend: { '.': 'a call', K: 'with a new key', f: 'with a refill' },
      },
    ],
  };
}

function theftStrips(kernel: Kernel, names: readonly RngName[], attacker: Attacker): Block {
  const strip = (rng: RngName): string => {
    const { outputs } = compromiseKernel(kernel, { ...THEFT, rng, attacker });
    const cells: string[] = outputs.map(({ revealedBy }) => (revealedBy ? '#' : '.'));
    return cells.toSpliced(THEFT.after, 0, '|').join('');
  };
  return {
    type: 'strips',
    rows: names.map((rng) => [marked(rng), strip(rng)]),
    legend: { '#': 'revealed', '.': 'still secret', '|': 'the leak' },
  };
}

export function randomLesson(
  kernels: readonly Kernel[],
  series: RandomSeries,
  hostFlags: string,
): Lesson {
  const [kernel] = kernels;
  return {
    title: 'get_random_int() and get_random_long()',
    blocks: [
      prose(`The kernel wants cheap random words for such things as address-space layout and stack canaries.
        This was the most argued part of the patchset, and what was merged in its place uses no SipHash at all.`),
      panels(kernels, (each) => seriesPanel(each, series)),
      heading('What one stolen state reveals'),
      prose(`One CPU makes ${THEFT.count} calls, ${THEFT.interval} apart. After call ${THEFT.after} its state
        leaks, with any shared key. The attacker ${ATTACKERS['all-inputs']}, and really runs the stolen copy:
        forwards, and again from boot.`),
      theftStrips(kernel, RNG_NAMES, 'all-inputs'),
      prose(`A key that never changes loses everything. Rotation limits the loss to the rest of five minutes.
        4.11's batches also give away the past, back to the last reseed, because the block counter can be
        wound back. Key erasure closes that door.`),
      prose(`Now let the attacker miss the cycle count of the first call after the leak, but overhear its output.
        This is Lutomirski's point: a chain made only of outputs is easily picked up again.`),
      theftStrips(
        kernel,
        RNG_NAMES.filter((name) => name.startsWith('siphash')),
        'one-gap',
      ),
      prose(`* This design ${PROSE_NOTICE}.`),
    ],
    next: `secseq random --rng batched-draft --count 20 ${hostFlags}`,
  };
}
