// How each output format spells a cell, and what it puts around one.
import { printable } from '../core/text.js';
import type { Cell } from '../wire/columns.js';

export interface Format {
  readonly spell: (cell: Cell) => string;
  readonly before: (name: string, isFirst: boolean) => string;
  readonly lineEnd: string;
  /** Whether an address or a 64-bit integer stands in double quotes. */
  readonly quotes: boolean;
}

/** Needs no quoting or escaping in any format. */
const PLAIN_TEXT = /^[\w:][\w:. +-]*$/;

function csvCell(cell: Cell): string {
  if (typeof cell !== 'string') return cell === null ? '' : `${cell}`;
  if (PLAIN_TEXT.test(cell)) return cell;
  // A leading apostrophe keeps a spreadsheet from running the text as a formula.
  const text = printable(cell).replace(/^(?=\s*[=+\-@])/, "'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function jsonCell(cell: Cell): string {
  if (typeof cell !== 'string') return `${cell}`;
  // JSON leaves the C1 controls alone, and a terminal obeys them.
  return PLAIN_TEXT.test(cell) ? `"${cell}"` : printable(JSON.stringify(cell));
}

export const FORMATS = {
  table: {
    spell: (cell) => (cell === null || cell === '' ? '-' : printable(String(cell))),
    before: (_name, isFirst) => (isFirst ? '' : '  '),
    lineEnd: '\n',
    quotes: false,
  },
  csv: {
    spell: csvCell,
    before: (_name, isFirst) => (isFirst ? '' : ','),
    lineEnd: '\n',
    quotes: false,
  },
  jsonl: {
    spell: jsonCell,
    before: (name, isFirst) => `${isFirst ? '{' : ','}${jsonCell(name)}:`,
    lineEnd: '}\n',
    quotes: true,
  },
} satisfies Record<string, Format>;

export type FormatName = keyof typeof FORMATS;

/** A table's column is filled out with spaces. */
export interface Padding {
  readonly width: number;
  readonly alignsRight: boolean;
}

export function padded(text: string, { width, alignsRight }: Padding): string {
  return alignsRight ? text.padStart(width) : text.padEnd(width);
}
