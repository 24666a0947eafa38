import type { Header } from './record.js';

/** Takes one record. `line` is where it starts, counted from 1. */
export type Emit = (header: Header, cells: readonly string[], line: number) => void;

/** One way of writing records down as lines of text. */
export interface Syntax {
  line(text: string, number: number): void;
  end?(): void;
}

export interface Line {
  readonly text: string;
  readonly number: number;
}
