// Reads tuples from text, in chunks of any size. The first lines decide the syntax.
import { SecseqError, at, placed, sayingOnce } from '../core/errors.js';
import { plural, quote } from '../core/text.js';
import { PacketBatch } from '../wire/batch.js';
import { carriesIsn } from '../wire/kinds.js';
import { KEPT_FLAGS, keeps, type ReadOptions, type Reader } from '../wire/reader.js';
import { COLUMNS_HINT, parseColumnChoices, type ColumnChoice } from './columns.js';
import { Delimited, findDialect, nearestDialect, type Dialect } from './delimited.js';
import type { Header } from './header.js';
import { JsonLines, looksLikeJson } from './json-lines.js';
import { settleLayout, type Layout } from './layout.js';
import { LineSplitter } from './lines.js';
import type { Emit, Line, Syntax } from './syntax.js';
import { TcpdumpText, hasTcpdumpStamp, looksLikeTcpdump } from './tcpdump-text.js';

const MAX_TITLE_LINES = 200;
const MAX_HEADER_CHARACTERS = 65536;
/** Blank rows are cheap only in numbers. */
const ROWS_AT_A_TIME = 64;

export class BinaryInput extends SecseqError {}

export class TableReader implements Reader<string> {
  readonly batch = new PacketBatch();
  /** Small enough that each piece's lines die young. */
  readonly longestChunk = 8192;
  recordsRead = 0;
  private handshakeRows = 0;
  private nextRow = 0;
  private readonly layouts = new WeakMap<Header, Layout>();
  private readonly options: ReadOptions;
  private readonly keptFlags: number;
  private readonly portless = { count: 0, firstLine: 0 };
  private readonly choices: ColumnChoice[];
  private syntax: Syntax | undefined;
  private readonly titles: Line[] = [];
  private readonly lines = new LineSplitter(
    (text, number) => this.takeLine(text, number),
    (lines, firstNumber) => this.syntax?.preview?.(lines, firstNumber),
  );

  constructor(options: ReadOptions) {
    const warn = sayingOnce((message) => options.reporter.warn(message));
    const note = sayingOnce((message) => options.reporter.note(message));
    this.options = { ...options, reporter: { warn, note } };
    this.keptFlags = KEPT_FLAGS[options.segments ?? 'handshakes'];
    this.choices = options.columns === undefined ? [] : parseColumnChoices(options.columns);
  }

  push(chunk: string): void {
    if (!this.syntax && chunk.includes('\0')) {
      throw new BinaryInput(
        'this has NUL bytes, so it is not text, and it is not pcap or pcapng; secseq reads those and text tables, plain or in gzip or zstd',
      );
    }
    // Text that was copied from a web page has no-break spaces.
    this.fillBatch(() => this.lines.push(chunk.replaceAll('\u00a0', ' ')));
  }

  flush(): void {
    this.fillBatch(() => this.lines.flush());
    if (!this.syntax) this.fillBatch(() => this.giveUp());
    this.syntax?.end?.();
  }

  summarize(): void {
    const { reporter } = this.options;
    const { count, firstLine } = this.portless;
    if (count > 0)
      reporter.warn(`skipped ${plural(count, 'row')} with no ports, first at line ${firstLine}`);
    if (this.handshakeRows === 0)
      reporter.warn(`no TCP or DCCP handshake in ${plural(this.recordsRead, 'row')}`);
  }

  /** Afterwards, takes back the blank rows that `read` did not fill. */
  private fillBatch(read: () => void): void {
    this.nextRow = this.batch.length;
    try {
      read();
    } finally {
      this.batch.length = this.nextRow;
    }
  }

  private takeLine(text: string, number: number): void {
    if (!this.syntax) return this.searchSyntax({ text, number });
    try {
      this.syntax.line(text[0] === '\ufeff' ? text.slice(1) : text, number); // Joined files each bring a BOM.
    } catch (error) {
      throw placed(`line ${number}`, error);
    }
  }

  private searchSyntax(line: Line): void {
    if (/^[\s,;]*$/.test(line.text)) return;
    if (looksLikeJson(line.text)) return this.start(new JsonLines(this.choices, this.emit), line);
    if (looksLikeTcpdump(line.text)) {
      // Packets of other protocols may have come first, and they count as frames.
      return this.start(
        new TcpdumpText(this.emit),
        ...this.titles.filter(({ text }) => hasTcpdumpStamp(text)),
        line,
      );
    }
    if (line.text.length > MAX_HEADER_CHARACTERS) {
      throw new SecseqError(
        `line ${line.number} is over the limit of 64 KiB for a title or a header`,
      );
    }
    const dialect = findDialect(line.text, this.choices);
    if (dialect) return this.startDelimited(dialect, line, this.titles);
    if (this.titles.push(line) > MAX_TITLE_LINES) this.giveUp();
  }

  private start(syntax: Syntax, ...lines: Line[]): void {
    this.syntax = syntax;
    for (const { text, number } of lines) at(`line ${number}`, () => syntax.line(text, number));
  }

  private startDelimited(dialect: Dialect, line: Line, above: Line[]): void {
    const syntax = (this.syntax = new Delimited(dialect, this.choices, this.emit));
    if (!dialect.isData) return;
    const named = this.choices.flatMap(([, column]) =>
      typeof column === 'string' ? [quote(column)] : [],
    );
    if (named.length > 0)
      throw new SecseqError(
        `--columns: no header above line ${line.number} has ${named.join(', ')} and both addresses`,
      );
    for (const earlier of above) at(`line ${earlier.number}`, () => syntax.lineAbove(earlier));
    this.start(syntax, line);
  }

  /** No line was a header or a good row. Reading the likeliest as a row gives the best error. */
  private giveUp(): void {
    if (this.titles.length === 0) throw new SecseqError('the file is empty');
    for (const [index, line] of this.titles.entries()) {
      const dialect = line.text.startsWith('#') ? null : nearestDialect(line.text);
      if (!dialect) continue;
      this.startDelimited(dialect, line, this.titles.slice(0, index));
      this.start(this.syntax as Syntax, ...this.titles.slice(index + 1));
      return;
    }
    const [{ text, number }] = this.titles;
    throw new SecseqError(
      `not a capture (pcap, pcapng), nor a table with source and destination columns: line ${number} is ${quote(text)}; if it is a table, ${COLUMNS_HINT}`,
    );
  }

  private readonly emit: Emit = (header, cells, line) => {
    let layout = this.layouts.get(header);
    if (!layout)
      this.layouts.set(header, (layout = settleLayout(header, this.batch, this.options)));
    if (this.nextRow === this.batch.length) this.batch.addBlankRows(ROWS_AT_A_TIME);
    const kind = layout(cells, ++this.recordsRead, this.nextRow);
    if (kind === 'portless') {
      if (this.portless.count++ === 0) this.portless.firstLine = line;
    } else if (kind !== null) {
      const isHandshake = carriesIsn(kind);
      if (isHandshake) this.handshakeRows++;
      if (isHandshake || keeps(this.keptFlags, this.batch.flags[this.nextRow])) this.nextRow++;
    }
  };
}
