// replay's summary: the same statistics for each kernel's hashes, and for the numbers on the wire.
import type { Reporter } from '../../core/errors.js';
import { grouped, listed, plural } from '../../core/text.js';
import { text, type Field, type Fields } from '../../wire/fields.js';
import { DistinctTuples, MAX_TUPLES } from './distinct-tuples.js';
import type { Replayed } from './replayer.js';
import { Numbers, type Statistics } from './statistics.js';

const WIRE = 'wire';

interface ComparisonRow extends Statistics {
  readonly kernel: string;
}

type Rows = readonly ComparisonRow[];

/** `digits` is how many of them mean something, if the figure is not whole. */
function figure(help: string, name: keyof Statistics, digits = 15): Field<Rows, number | null> {
  return text(help, (rows) =>
    rows.map((row) => (Number.isNaN(row[name]) ? null : Number(row[name].toPrecision(digits)))),
  );
}

export const COMPARISON_FIELDS = {
  kernel: text(`a kernel, for its ISNs without their clock; or ${WIRE}, for seq`, (rows: Rows) =>
    rows.map(({ kernel }) => kernel),
  ),
  tuples: figure('the distinct tuples that have such a number', 'tuples'),
  collisions: figure('how many have the same number as an earlier one', 'collisions'),
  expected_collisions: figure('how many would by chance', 'expectedCollisions', 3),
  uniformity: figure('the chance of a spread as uneven as this; near 0 is bad', 'uniformity', 3),
  worst_bit: figure('the most biased bit, counted from the lowest as 0', 'worstBit'),
  worst_bit_bias: figure('how far its share of ones is from 0.5', 'worstBitBias', 3),
  neighbour_bits: figure(
    'how many bits differ between neighbouring tuples; chance gives 16',
    'neighbourBits',
    4,
  ),
} satisfies Fields<Rows>;

export class Comparison {
  private readonly tuples: DistinctTuples[] = [];
  private readonly hashes: Numbers[];
  private readonly wire = new Numbers();

  constructor(private readonly kernels: readonly string[]) {
    this.hashes = kernels.map(() => new Numbers());
  }

  add(replayed: readonly Replayed[]): void {
    const senders: Float64Array[] = [];
    replayed.forEach(({ packets, model, length }, i) => {
      // Kernels share their tuples, unless each has chosen its own source ports.
      senders[i] =
        i > 0 && packets === replayed[0].packets
          ? senders[0]
          : (this.tuples[i] ??= new DistinctTuples()).sendersOfNew(packets);
      this.hashes[i].add(model.isnHash(), senders[i], length);
    });
    this.wire.add(replayed[0].packets.seq, senders[0], replayed[0].length);
  }

  finish(reporter: Reporter): ComparisonRow[] {
    if (this.tuples.some(({ hasLeftOutRows }) => hasLeftOutRows))
      reporter.warn(`the summary covers only the first ${grouped(MAX_TUPLES)} distinct tuples`);
    return [
      ...this.kernels.map((kernel, i) => ({ kernel, ...this.hashes[i].finish() })),
      { kernel: WIRE, ...this.wire.finish() },
    ];
  }
}

const LEAST_TUPLES = 32;

/** Chance alone fails each of these about once in 10,000 inputs. */
function faultsOf(row: Statistics): string[] {
  const { tuples, collisions, expectedCollisions: expected } = row;
  return [
    collisions > expected + 4 * Math.sqrt(expected) + 2 && 'too many collisions',
    row.uniformity < 1e-4 && 'an uneven spread',
    row.worstBitBias > (4.7 * 0.5) / Math.sqrt(tuples) && 'a biased bit',
    Math.abs(row.neighbourBits - 16) > 4 * Math.sqrt(8 / (tuples - 1)) && 'related neighbours',
  ].filter((fault) => fault !== false);
}

function numbersOf(rows: Rows): string {
  const kernels = rows.map(({ kernel }) => kernel).filter((kernel) => kernel !== WIRE);
  return [
    ...(kernels.length > 0 ? [`the hashes of ${listed(kernels)}`] : []),
    ...(kernels.length < rows.length ? ['the numbers on the wire'] : []),
  ].join(', or in ');
}

/** What the rows show, in one sentence. */
export function conclusionOf(rows: Rows): string {
  const most = Math.max(...rows.map(({ tuples }) => tuples));
  const judged = rows.filter(({ tuples }) => tuples >= LEAST_TUPLES);
  if (judged.length === 0)
    return `With only ${plural(most, 'distinct tuple')} these figures show nothing, and even with many, statistics cannot prove a generator secure.`;
  const passed = judged.filter((row) => faultsOf(row).length === 0);
  const findings = [
    ...(passed.length > 0 ? [`these tests find no pattern in ${numbersOf(passed)}`] : []),
    ...judged
      .filter((row) => !passed.includes(row))
      .map((row) => `${numbersOf([row])} show ${listed(faultsOf(row))}`),
  ];
  return `Over ${plural(most, 'distinct tuple')}, ${findings.join(', but ')}; statistics can expose a weak generator, but cannot prove one secure.`;
}
