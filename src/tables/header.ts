// A table's column names, and how to find the cells that fill a role.
import { parseInteger } from '../core/text.js';
import { plainName, type Columns, type Role } from './columns.js';
import { scanInteger, startsWithDigit } from './scan.js';

/** One row. It may be shorter than its header. */
export type Cells = readonly string[];

/** Column names, and what each is for. */
export class Header {
  readonly plainNames: string[];

  constructor(
    readonly names: readonly string[],
    readonly columns: Columns,
  ) {
    this.plainNames = names.map(plainName);
  }

  /** The columns for a role, from left to right, or with the lowest `rank` first. */
  candidates(role: Role, rank: (plainName: string) => number = () => 0): Candidates {
    const rankOf = (column: number): number => rank(this.plainNames[column] ?? '');
    return new Candidates((this.columns[role] ?? []).toSorted((a, b) => rankOf(a) - rankOf(b)));
  }
}

const UNSET = /^(?:-|null|nan|nat|n\/?a|<na>|\(empty\))$/i;
const isSet = (cell: string | undefined): boolean =>
  cell !== undefined && cell !== '' && (startsWithDigit(cell) || !UNSET.test(cell));

/** The columns that may fill one role. Most rows fill one of them, or none. */
export class Candidates {
  constructor(private readonly columns: readonly number[]) {}

  /** The first column that has something in it, or -1. */
  first(cells: Cells): number {
    const { columns } = this;
    for (let i = 0; i < columns.length; i++) if (isSet(cells[columns[i]])) return columns[i];
    return -1;
  }

  text(cells: Cells): string | null {
    const column = this.first(cells);
    return column < 0 ? null : cells[column];
  }

  filled(cells: Cells): number[] {
    return this.columns.filter((column) => isSet(cells[column]));
  }

  /** Whether another column besides `first` has something in it. */
  hasRival(cells: Cells, first: number): boolean {
    return this.columns.length > 1 && this.columns.some((i) => i !== first && isSet(cells[i]));
  }
}

/** tshark joins a tunnel's values with commas, outermost first. */
export const innermost = (cell: string): string => cell.slice(cell.lastIndexOf(',') + 1).trim();

export function integerIn(cell: string, what: string, max: number): number {
  const value = scanInteger(cell);
  return value <= max ? value : parseInteger(what, cell, 0, max);
}
