import type { Cells } from './cells.js';
import type { Header } from './header.js';

/** Takes one record. `line` is where it starts, counted from 1. */
export type Emit = (header: Header, cells: Cells, line: number) => void;

/** One way of writing records down as lines of text. */
export interface Syntax {
  line(text: string, number: number): void;
  end?(): void;
}

export interface Line {
  readonly text: string;
  readonly number: number;
}
