// Turns the records of any syntax into the rows of a batch, and counts those that it cannot.
import { plural } from '../core/text.js';
import { PacketBatch } from '../wire/batch.js';
import { carriesIsn } from '../wire/kinds.js';
import { KEPT_FLAGS, keeps, type ReadOptions } from '../wire/reader.js';
import { Tallies } from '../wire/tallies.js';
import type { Dialect, Selection } from './dialect.js';
import type { Header } from './header.js';
import { KeptColumns } from './kept-columns.js';
import { settleLayout, type Destination, type Layout } from './layout.js';
import { Sides } from './sides.js';
import type { Emit } from './syntax.js';
import { SourcePortRule, type Lack } from './tuples.js';

/** Blank rows are cheap only in numbers. */
const ROWS_AT_A_TIME = 64;

const ADVICE: Record<Lack, string> = {
  ports: '',
  addresses: '; they may be of the other family, so export both ip.src and ipv6.src, and dst too',
};

export class Rows {
  readonly batch = new PacketBatch();
  readonly kept: KeptColumns;
  recordsRead = 0;
  private handshakes = 0;
  private nextRow = 0;
  private sides: Sides | undefined;
  private readonly destination: Destination;
  private readonly keptFlags: number;
  private readonly layouts = new WeakMap<Header, Layout>();
  private readonly selections = new Map<Dialect, Selection>();
  private readonly skipped = new Tallies<Lack>();

  constructor(private readonly options: ReadOptions) {
    const { batch } = this;
    this.kept = new KeptColumns(options.keep ?? [], batch);
    this.keptFlags = KEPT_FLAGS[options.segments ?? 'handshakes'];
    this.destination = {
      batch,
      options,
      kept: this.kept,
      sourcePorts: new SourcePortRule(batch, options.mayLackSourcePorts ?? false),
      sides: () => (this.sides ??= new Sides(batch, options.reporter)),
    };
  }

  /** A flow's kind may be corrected when its other direction comes. */
  get mayCorrectRows(): boolean {
    return this.sides !== undefined;
  }

  /** Records may come only during `read`. Afterwards, the blank rows that are left are taken back. */
  fill(read: () => void): void {
    if (this.sides) this.sides.rowsGone += this.nextRow - this.batch.length;
    this.nextRow = this.batch.length;
    try {
      read();
    } finally {
      this.batch.length = this.nextRow;
    }
  }

  readonly emit: Emit = (header, cells, line, dialect) => {
    if (!dialect.select) return this.add(header, cells, line, dialect);
    let selection = this.selections.get(dialect);
    if (!selection) {
      selection = dialect.select(
        (...record) => this.add(...record, dialect),
        this.options.reporter,
      );
      this.selections.set(dialect, selection);
    }
    selection.take(header, cells, line);
  };

  end(): void {
    for (const selection of this.selections.values()) selection.end?.();
    this.kept.requireAll();
  }

  summarize(): void {
    const { reporter } = this.options;
    for (const [lack, { count, first }] of this.skipped) {
      reporter.warn(
        `the reader skipped ${plural(count, 'row')} with no ${lack}, first at line ${first}${ADVICE[lack]}`,
      );
    }
    if (this.handshakes === 0)
      reporter.warn(`there is no TCP or DCCP handshake in ${plural(this.recordsRead, 'row')}`);
  }

  private readonly add: Emit = (header, cells, line, dialect) => {
    let layout = this.layouts.get(header);
    if (!layout)
      this.layouts.set(header, (layout = settleLayout(header, dialect, this.destination)));
    if (this.nextRow === this.batch.length) this.batch.addBlankRows(ROWS_AT_A_TIME);
    const result = layout(cells, ++this.recordsRead, this.nextRow);
    if (typeof result === 'string') {
      this.skipped.add(result, line);
    } else if (result !== null) {
      const isHandshake = carriesIsn(result);
      if (isHandshake) this.handshakes++;
      if (isHandshake || keeps(this.keptFlags, this.batch.flags[this.nextRow])) this.nextRow++;
    }
  };
}
