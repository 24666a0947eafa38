// JSON Lines: our own output, Zeek's conn.log, pandas' records and the like. The first line with
// some keys is parsed, and settles a header and a pattern for all later lines with the same keys.
import { SecseqError } from '../core/errors.js';
import { LONG_NUMBER, isRecord, parseJson } from '../core/json.js';
import { quote } from '../core/text.js';
import { COLUMNS_HINT, mapColumns, type ColumnChoice } from './columns.js';
import { Header } from './header.js';
import type { Emit, Syntax } from './syntax.js';

export const looksLikeJson = (text: string): boolean =>
  /^\s*(\[\s*)?\{\s*("|$)|^\s*\[\s*$/.test(text);

/** `source.geo.city` has three. */
const MAX_NAME_PARTS = 3;
const MAX_HEADERS = 1024;
const MAX_PATTERNS = 64;
const MAX_MATCHED_CHARACTERS = 8192;

// RFC 8259, less the lists of anything but scalars.
const UNESCAPED = String.raw`[^"\\\0-\x1f]*`;
const DECIMAL = String.raw`(?:0|[1-9]\d*)(?:\.\d+)?`;
const STRING = String.raw`"${UNESCAPED}(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})${UNESCAPED})*"`;
const SCALAR = String.raw`(?:${STRING}|-?${DECIMAL}(?:[eE][+-]?\d+)?|true|false|null)`;
const SKIPPED = String.raw`(?:${SCALAR}|\[(?:${SCALAR}(?:, ?${SCALAR})*)?\])`;
/** Two groups: one for text that is its own value, and one for a number. */
const CAPTURED = String.raw`(?:"(${UNESCAPED})"|(${DECIMAL})|null)`;

/** `{"source": {"ip": ...}}` gives `source.ip`. A list is joined as tshark would join it. */
function flatten(object: Record<string, unknown>, prefix = '', depth = 1): [string, string][] {
  return Object.entries(object).flatMap(([key, value]): [string, string][] => {
    if (isRecord(value))
      return depth < MAX_NAME_PARTS ? flatten(value, `${prefix}${key}.`, depth + 1) : [];
    const items = [value].flat().filter((item) => typeof item !== 'object');
    return [[prefix + key, items.join(',').trim()]];
  });
}

/** Matches an object with just these keys. `isWanted` is asked of each of `flatten`'s cells in turn. */
function patternOf(object: Record<string, unknown>, isWanted: () => boolean, depth = 1): string {
  const members = Object.entries(object).map(([key, value]) => {
    const name = `${JSON.stringify(key).replace(/\W/g, (c) => (c < '\x7f' ? `\\${c}` : c))}: ?`;
    if (isRecord(value) && depth < 16) return name + patternOf(value, isWanted, depth + 1);
    if (depth > MAX_NAME_PARTS || !isWanted()) return name + SKIPPED;
    return name + (Array.isArray(value) ? String.raw`\[${CAPTURED}\]` : CAPTURED);
  });
  return String.raw`\{${members.join(', ?')}\}`;
}

/** As parseJson and `flatten` would give it. */
const numberText = (digits = ''): string =>
  digits.length >= LONG_NUMBER || !digits.includes('.') ? digits : String(Number(digits));

interface Shape {
  readonly header: Header;
  readonly pattern: RegExp;
  /** The columns that the pattern captures. */
  readonly wanted: readonly number[];
  readonly cells: string[];
}

export class JsonLines implements Syntax {
  private readonly headers = new Map<string, Header>();
  /** A shape moves up each time it fits, so that the commonest are tried first. */
  private readonly shapes: Shape[] = [];

  constructor(
    private readonly choices: readonly ColumnChoice[],
    private readonly emit: Emit,
  ) {}

  line(text: string, number: number): void {
    const { shapes } = this;
    for (let i = 0; i < shapes.length && text.length <= MAX_MATCHED_CHARACTERS; i++) {
      const { header, pattern, wanted, cells } = shapes[i];
      const groups = pattern.exec(text);
      if (!groups) continue;
      if (i > 0) [shapes[i - 1], shapes[i]] = [shapes[i], shapes[i - 1]];
      for (let n = 0; n < wanted.length; n++)
        cells[wanted[n]] = groups[2 * n + 1]?.trim() ?? numberText(groups[2 * n + 2]);
      return this.emit(header, cells, number);
    }
    this.parse(text.trim(), number);
  }

  private parse(text: string, number: number): void {
    if (/^(|\[|\]|#.*)$/.test(text)) return;
    if (text === '{')
      throw new SecseqError(
        'this JSON is spread over many lines; give one object a line, as jq -c writes',
      );
    for (const object of [parseJson(text.replace(/,$/, ''))].flat()) {
      if (!isRecord(object)) throw new SecseqError(`${quote(text)} is not a JSON object`);
      const entries = flatten(object);
      const [names, cells] = [0, 1].map((part) => entries.map((entry) => entry[part]));
      const header = this.headers.get(JSON.stringify(names)) ?? this.settle(names, object, text);
      this.emit(header, cells, number);
    }
  }

  private settle(names: string[], object: Record<string, unknown>, text: string): Header {
    const columns = mapColumns(names, this.choices);
    if (!columns?.src || !columns.dst) {
      throw new SecseqError(
        `found no source and destination among the keys ${quote(names.join(', '))}; ${COLUMNS_HINT}`,
      );
    }
    const header = new Header(names, columns);
    if (this.headers.size === MAX_HEADERS) this.headers.clear();
    this.headers.set(JSON.stringify(names), header);
    if (this.shapes.length < MAX_PATTERNS && text.length <= MAX_MATCHED_CHARACTERS) {
      const used = Object.values(columns).flat();
      const wanted = names.flatMap((_, i) => (used.includes(i) ? [i] : []));
      let column = 0;
      const pattern = new RegExp(`^ *${patternOf(object, () => used.includes(column++))},?$`);
      this.shapes.push({ header, pattern, wanted, cells: names.map(() => '') });
    }
    return header;
  }
}
