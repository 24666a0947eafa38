// One row of a table, as spans of its text, so that no string is made for a cell that needs none.
import { parseInteger } from '../core/text.js';
import { Char, isDigit, isSpace, scanInteger } from './scan.js';

const UNSET = /^(?:-|null|nan|nat|n\/?a|<na>|\(empty\))$/i;
const encoder = new TextEncoder();

/** It is reused for the next row. It may have fewer cells than the header has names. */
export class Cells {
  length = 0;
  /** A byte for each character, and then 0. Beyond ASCII, a space is VT and all else is DEL. */
  codes = new Uint8Array(1024);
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
    this.size = 0;
    this.reserve(line.length);
    const { read, written } = encoder.encodeInto(line, this.codes);
    if (read === line.length && written === read) this.size = read;
    else this.addCodes(line);
    this.codes[this.size++] = 0;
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
    this.reserve(text.length);
    this.addCodes(text);
    this.codes[this.size++] = 0;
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
    const mayBeUnset = first < Char.Zero || first === Char.Less || (first | 0x20) === Char.N;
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

  private push(start: number, end: number): void {
    this.starts[this.length] = start;
    this.ends[this.length++] = end;
  }

  private addCodes(text: string): void {
    const { codes, size } = this;
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      codes[size + i] =
        code <= Char.Delete ? code : /\s/.test(text[i]) ? Char.VerticalTab : Char.Delete;
    }
    this.size += text.length;
  }

  private reserve(more: number): void {
    if (this.size + more < this.codes.length) return;
    const { codes } = this;
    this.codes = new Uint8Array(2 * (this.size + more));
    this.codes.set(codes);
  }
}

/** tshark joins a tunnel's values with commas, outermost first. */
export const innermost = (cell: string): string => cell.slice(cell.lastIndexOf(',') + 1).trim();
