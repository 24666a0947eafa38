// JSON Lines: our own output, Zeek's conn.log, pandas' records and the like.
import { SecseqError } from '../core/errors.js';
import { isRecord, parseJson } from '../core/json.js';
import { quote } from '../core/text.js';
import { COLUMNS_HINT, mapColumns, type ColumnChoice } from './columns.js';
import { Header } from './record.js';
import type { Emit, Syntax } from './syntax.js';

export const looksLikeJson = (text: string): boolean =>
  /^\s*(\[\s*)?\{\s*("|$)|^\s*\[\s*$/.test(text);

/** `{"source": {"ip": ...}}` gives `source.ip`. A list is joined as tshark would join it. */
function flatten(object: Record<string, unknown>, prefix = '', depth = 0): [string, string][] {
  return Object.entries(object).flatMap(([key, value]): [string, string][] => {
    if (isRecord(value)) return depth < 2 ? flatten(value, `${prefix}${key}.`, depth + 1) : [];
    const items = (Array.isArray(value) ? (value as unknown[]) : [value]).filter(
      (item) => typeof item !== 'object',
    );
    return [[prefix + key, items.join(',').trim()]];
  });
}

export class JsonLines implements Syntax {
  private header: Header | undefined;

  constructor(
    private readonly choices: readonly ColumnChoice[],
    private readonly emit: Emit,
  ) {}

  line(text: string, number: number): void {
    const trimmed = text.trim();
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
        entries.map(([, value]) => value),
        number,
      );
    }
  }

  private headerFor(names: string[]): Header {
    const { header } = this;
    if (header?.names.length === names.length && names.every((name, i) => name === header.names[i]))
      return header;
    const columns = mapColumns(names, this.choices);
    if (!columns?.src || !columns.dst) {
      throw new SecseqError(
        `found no source and destination among the keys ${quote(names.join(', '))}; ${COLUMNS_HINT}`,
      );
    }
    return (this.header = new Header(names, columns));
  }
}
