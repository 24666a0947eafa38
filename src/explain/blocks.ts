// A lesson is data. The terminal and the lab each draw these same blocks in their own way.
import type { InputRun } from '../net/hash-input.js';

export interface Rung {
  readonly time: string;
  readonly fromClient: boolean;
  readonly label: string;
  readonly detail: string;
  readonly lost: boolean;
  /** The place at which a script stopped. */
  readonly isMarked?: boolean;
}

/** What happens at one end of a ladder, between its arrows. */
export interface Remark {
  readonly time: string;
  readonly atClient: boolean;
  readonly text: string;
  readonly isMarked?: boolean;
}

interface Series {
  readonly label: string;
  readonly values: readonly number[];
}

export interface Panel {
  readonly title: string;
  readonly blocks: readonly Block[];
}

export type Block =
  | { readonly type: 'heading'; readonly text: string }
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'facts'; readonly rows: readonly (readonly [label: string, value: string])[] }
  | {
      readonly type: 'table';
      readonly columns: readonly string[];
      readonly rows: readonly (readonly string[])[];
    }
  | { readonly type: 'bytes'; readonly runs: readonly (InputRun & { readonly label: string })[] }
  | { readonly type: 'bars'; readonly bars: readonly (readonly [label: string, value: number])[] }
  /** Rows of one-character cells, and what each character means. */
  | {
      readonly type: 'strips';
      readonly rows: readonly (readonly [label: string, cells: string])[];
      readonly legend: Readonly<Record<string, string>>;
    }
  | {
      readonly type: 'ladder';
      readonly client: string;
      readonly server: string;
      readonly rungs: readonly (Rung | Remark)[];
    }
  | {
      readonly type: 'chart';
      readonly seconds: readonly number[];
      readonly series: readonly Series[];
    }
  /** Side by side where there is room. */
  | { readonly type: 'panels'; readonly panels: readonly Panel[] };

export type BlockOf<Type extends Block['type']> = Extract<Block, { type: Type }>;

export interface Lesson {
  readonly title: string;
  readonly blocks: readonly Block[];
  /** A command to try next. */
  readonly next: string;
}

type Value = string | number | bigint;

export const heading = (text: string): Block => ({ type: 'heading', text });

/** Line breaks and indentation in the source are not kept. */
export const prose = (text: string): Block => ({
  type: 'text',
  text: text.replace(/\s+/g, ' ').trim(),
});

export function facts(...rows: (readonly [string, Value])[]): Block {
  return { type: 'facts', rows: rows.map(([label, value]) => [label, String(value)]) };
}

export function table(columns: readonly string[], rows: readonly (readonly Value[])[]): Block {
  return { type: 'table', columns, rows: rows.map((row) => row.map(String)) };
}

export function panels<T>(items: readonly T[], panel: (item: T) => Panel): Block {
  return { type: 'panels', panels: items.map(panel) };
}

/** Such a column is set flush right. */
export function isNumericColumn(rows: readonly (readonly string[])[], column: number): boolean {
  return (
    rows.every((row) => /^-?[\d./]*x?$/.test(row[column])) &&
    rows.some((row) => /\d/.test(row[column]))
  );
}

/** One word of a shell command. */
export function shellWord(text: string): string {
  return /^[\w.,:=/+@%][\w.,:=/+@%-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
