// One row of a table, as spans of its text, so that no string is made for a cell that needs none.
import { parseInteger } from '../core/text.js';
import { Char, isDigit, isSpace, lowerCase, scanInteger, type Codes } from './scan.js';

const UNSET = /^(?:-|null|nan|nat|n\/?a|<na>|\(empty\))$/i;
const encoder = new TextEncoder();

/** It is reused for the next row. It may have fewer cells than the header has names. */
export class Cells {
  length = 0;
  /** A byte for each character, and then 0. Beyond ASCII, a space is VT and all else is DEL. */
  codes: Codes = new Uint8Array(1024);
  readonly starts: number[] = [];
  readonly ends: number[] = [];
  private line = '';
  /** The cells that are not spans of the line. Their codes follow the line's, up to `size`. */
  private readonly added: string[] = [];
  private size = 0;

  /** Starts a row whose cells are spans of `line`. */
  load(line: string): void {
    this.length = 0;
    this.line = line;
    this.size = line.length + 1;
    this.reserve(3 * line.length + 1);
    const { written } = encoder.encodeInto(line, this.codes);
    if (written > line.length) this.narrow(written);
    this.codes[line.length] = Char.Nul;
  }

  /** Starts a row that has these cells. */
  set(texts: readonly string[]): this {
    this.load(texts.join('\n'));
    for (let i = 0, at = 0; i < texts.length; at++, i++) this.push(at, (at += texts[i].length));
    return this;
  }

  /** Adds a cell without the spaces around it. */
  addSpan(start: number, end: number): void {
    while (start < end && isSpace(this.codes[start])) start++;
    while (start < end && isSpace(this.codes[end - 1])) end--;
    this.push(start, end);
  }

  /** Adds a cell that the line does not hold word for word. */
  addText(text: string): void {
    this.added[this.length] = text;
    this.push(this.size, this.size + text.length);
    this.reserve(this.size + text.length + 1);
    for (let i = 0; i < text.length; i++)
      this.codes[this.size++] = Math.min(text.charCodeAt(i), Char.Delete);
    this.codes[this.size++] = Char.Nul;
  }

  text(column: number): string {
    if (column >= this.length) return '';
    const start = this.starts[column];
    return start > this.line.length
      ? this.added[column]
      : this.line.slice(start, this.ends[column]);
  }

  texts(): string[] {
    return Array.from({ length: this.length }, (_, column) => this.text(column));
  }

  startsWithDigit(column: number): boolean {
    return this.starts[column] < this.ends[column] && isDigit(this.codes[this.starts[column]]);
  }

  /** Whether a cell has something in it. */
  isSet(column: number): boolean {
    if (column >= this.length || this.starts[column] === this.ends[column]) return false;
    const first = this.codes[this.starts[column]];
    if (isDigit(first)) return true;
    const mayBeUnset = first < Char.Zero || first === Char.Less || lowerCase(first) === Char.N;
    return !mayBeUnset || !UNSET.test(this.text(column));
  }

  /** NaN unless the cell is a whole number in its usual spelling. */
  usualInteger(column: number): number {
    return scanInteger(this.codes, this.starts[column], this.ends[column]);
  }

  integer(column: number, what: string, max: number): number {
    const value = this.usualInteger(column);
    return value <= max ? value : parseInteger(what, this.text(column), 0, max);
  }

  /** Adds a cell just as it stands. */
  push(start: number, end: number): void {
    this.starts[this.length] = start;
    this.ends[this.length++] = end;
  }

  /** From UTF-8 to a byte for each of the line's UTF-16 units. */
  private narrow(length: number): void {
    const { codes, line } = this;
    for (let from = 0, to = 0; from < length;) {
      const byte: number = codes[from];
      from += byte < 0x80 ? 1 : byte < 0xe0 ? 2 : byte < 0xf0 ? 3 : 4;
      if (byte >= 0xf0) codes[to++] = Char.Delete;
      codes[to] = byte < 0x80 ? byte : /\s/.test(line[to]) ? Char.VerticalTab : Char.Delete;
      to++;
    }
  }

  private reserve(size: number): void {
    if (size <= this.codes.length) return;
    const { codes } = this;
    this.codes = new Uint8Array(2 * size);
    this.codes.set(codes);
  }
}

/** tshark joins a tunnel's values with commas, outermost first. */
export const innermost = (cell: string): string => cell.slice(cell.lastIndexOf(',') + 1).trim();
