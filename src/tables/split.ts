// Cuts a line of CSV, or of one of its relatives, into cells.
import Papa from 'papaparse';
import type { Cells } from './cells.js';
import { Char, isDigit, isSpace } from './scan.js';

/** A character, or the least number of spaces in a row that part two cells. */
export type Separator = string | 1 | 2;

/** Also takes off what Papa leaves: quotes after a space, and Excel's ="..." and leading '. */
const unquoted = (cell: string): string => cell.trim().replace(/^=?(["'])(.*)\1$|^'/, '$2');

/** `isOpen` means that a quoted cell runs on into the next line. */
export function split(text: string, separator: Separator): { cells: string[]; isOpen: boolean } {
  if (typeof separator !== 'string') {
    const spaces = separator === 1 ? /\s+/ : /\s{2,}/;
    return { cells: text.trim().split(spaces).map(unquoted), isOpen: false };
  }
  const config = { delimiter: separator, newline: '\n' } as const;
  const { data, errors } = Papa.parse<string[]>(text.replace(/" +$/, '"'), config);
  const isOpen = errors.some(({ code }) => code === 'MissingQuotes');
  return { cells: text === '' ? [''] : data.flat().map(unquoted), isOpen };
}

function addCell(cells: Cells, start: number, end: number): void {
  const { codes } = cells;
  if (isDigit(codes[start]) && isDigit(codes[end - 1])) return cells.push(start, end);
  cells.addSpan(start, end);
  const first = codes[cells.starts[cells.length - 1]];
  if (first !== Char.Quote && first !== Char.Apostrophe && first !== Char.Equals) return;
  const text = cells.text(cells.length - 1);
  cells.length--;
  cells.addText(unquoted(text));
}

function cutAtSpaces(cells: Cells, end: number, least: number): boolean {
  const { codes } = cells;
  for (let start = 0, at = 0; at <= end; at++) {
    while (start === at && isSpace(codes[at])) start = ++at;
    const isGap = isSpace(codes[at]) && (least === 1 || isSpace(codes[at + 1]));
    if (!isGap && at < end) continue;
    if (start < at) addCell(cells, start, at);
    start = at + 1;
  }
  return cells.length > 0;
}

function cutAtSeparator(cells: Cells, line: string, separator: Char): boolean {
  const { codes } = cells;
  for (let at = 0, end = line.length; at <= end; at++) {
    const start = at;
    if (codes[at] !== Char.Quote) {
      while (at < end && codes[at] !== separator) at++;
      addCell(cells, start, at);
      continue;
    }
    const firstQuote = (at = line.indexOf('"', at + 1));
    while (at > 0 && codes[at + 1] === Char.Quote) at = line.indexOf('"', at + 2);
    if (at++ < 0 || (at < end && codes[at] !== separator)) return false;
    if (firstQuote === at - 1) addCell(cells, start + 1, firstQuote);
    else cells.addText(unquoted(line.slice(start + 1, at - 1).replaceAll('""', '"')));
  }
  return true;
}

/** Finds the same cells as `split` without copying them, or declines a line that is not tidy. */
export function cut(line: string, separator: Separator, cells: Cells): boolean {
  cells.load(line);
  if (typeof separator !== 'string') return cutAtSpaces(cells, line.length, separator);
  return line[0] !== '\ufeff' && cutAtSeparator(cells, line, separator.charCodeAt(0));
}
