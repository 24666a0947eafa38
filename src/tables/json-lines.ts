// JSON Lines: our own output, Zeek's conn.log, pandas' records and the like.
import { SecseqError } from '../core/errors.js';
import { isRecord, parseJson } from '../core/json.js';
import { quote } from '../core/text.js';
import { Cells } from './cells.js';
import { COLUMNS_HINT, isWanted, mapColumns, type ColumnChoice } from './columns.js';
import { Header } from './header.js';
import { JsonScanner, MAX_NAME_PARTS, type Key } from './json-scanner.js';
import { Char } from './scan.js';
import type { Emit, Syntax } from './syntax.js';

export const looksLikeJson = (text: string): boolean =>
  /^\s*(\[\s*)?\{\s*("|$)|^\s*\[\s*$/.test(text);

/** How many headers are kept, of wanted keys alone and of all keys. */
const MAX_SHAPES = 1024;
const MAX_HEADERS = 16;

/** A list is joined as tshark would join it. */
function cellOf(value: unknown): string {
  const items = Array.isArray(value) ? (value as unknown[]) : [value];
  return items
    .filter((item) => typeof item !== 'object')
    .join(',')
    .trim();
}

/** `{"source": {"ip": ...}}` gives `source.ip`. */
function flatten(object: Record<string, unknown>, prefix = '', depth = 1): [string, string][] {
  return Object.entries(object).flatMap(([key, value]): [string, string][] => {
    if (!isRecord(value)) return [[prefix + key, cellOf(value)]];
    return depth < MAX_NAME_PARTS ? flatten(value, `${prefix}${key}.`, depth + 1) : [];
  });
}

interface Shape {
  readonly header: Header;
  readonly keys: readonly Key[];
}

export class JsonLines implements Syntax {
  private readonly cells = new Cells();
  private readonly headers = new Map<string, Header>();
  private readonly scanner: JsonScanner | null;
  /** A header for each set of wanted keys, whatever their order and whatever stands between them. */
  private readonly shapes = new Map<number, Shape>();

  constructor(
    private readonly choices: readonly ColumnChoice[],
    private readonly emit: Emit,
  ) {
    const byPosition = choices.some(([, column]) => typeof column === 'number');
    this.scanner = byPosition ? null : new JsonScanner((name) => isWanted(name, choices));
  }

  line(text: string, number: number): void {
    const trimmed = text.trim();
    const { cells, scanner } = this;
    cells.load(trimmed);
    const shape = scanner?.scan(trimmed, cells.codes) && this.shapeOf(scanner);
    if (!shape) return this.parse(trimmed, number);
    for (const { start, end, isLiteral } of shape.keys) {
      if (isLiteral) {
        const quotes = cells.codes[start] === Char.Quote ? 1 : 0;
        cells.addSpan(start + quotes, end - quotes);
        continue;
      }
      const json = trimmed.slice(start, end);
      // Whether parseJson rounds a number with an exponent depends on the whole line.
      if (/\de/i.test(json)) return this.parse(trimmed, number);
      cells.addText(json === 'null' ? '' : cellOf(parseJson(json)));
    }
    this.emit(shape.header, cells, number);
  }

  private shapeOf({ bits, found }: JsonScanner): Shape | undefined {
    const known = this.shapes.get(bits);
    if (known) return known;
    const names = found.map(({ name }) => name);
    const columns = mapColumns(names, this.choices);
    if (!columns?.src || !columns.dst) return undefined;
    if (this.shapes.size === MAX_SHAPES) this.shapes.clear();
    return this.shapes.set(bits, { header: new Header(names, columns), keys: found }).get(bits);
  }

  private parse(trimmed: string, number: number): void {
    if (/^(|\[|\]|#.*)$/.test(trimmed)) return;
    if (trimmed === '{')
      throw new SecseqError(
        'this JSON is spread over many lines; give one object a line, as jq -c writes',
      );
    for (const object of [parseJson(trimmed.replace(/,$/, ''))].flat()) {
      if (!isRecord(object)) throw new SecseqError(`${quote(trimmed)} is not a JSON object`);
      const entries = flatten(object);
      this.emit(
        this.headerFor(entries.map(([name]) => name)),
        this.cells.set(entries.map(([, value]) => value)),
        number,
      );
    }
  }

  private headerFor(names: string[]): Header {
    const id = JSON.stringify(names);
    const known = this.headers.get(id);
    if (known) return known;
    const columns = mapColumns(names, this.choices);
    if (!columns?.src || !columns.dst) {
      throw new SecseqError(
        `found no source and destination among the keys ${quote(names.join(', '))}; ${COLUMNS_HINT}`,
      );
    }
    if (this.headers.size === MAX_HEADERS) this.headers.clear();
    const header = new Header(names, columns);
    this.headers.set(id, header);
    return header;
  }
}
