// Tuned code: lays columns out for assembly/columns.ts, which prints them. A property test holds
// the result equal to cellAt() and the format's own spelling.
import { utf8 } from '../core/bytes.js';
import { addressOf, instantiate } from '../core/wasm.js';
import { RECORD_BYTES } from '../inet/record.js';
import type { Cell, Column } from '../wire/columns.js';
import { WASM_BASE64 } from './columns.generated.js';
import { padded, type Format, type Padding } from './formats.js';

interface Exports {
  memory: WebAssembly.Memory;
  FREE: WebAssembly.Global;
  NEXT_ROW: WebAssembly.Global;
  print: (steps: number, stepsEnd: number, row: number, rows: number, to: number) => number;
}

export interface LineStyle {
  readonly format: Format;
  readonly names: readonly string[];
  /** Only a table has these. */
  readonly paddings?: readonly Padding[];
}

// These are fixed by assembly/columns.ts.
const STEP = { integer: 0, int64: 1, address: 2, name: 3, lineEnd: 4, trimmedLineEnd: 5 };
const OUTPUT_BYTES = 2 ** 17;
/** An address, its quotes, and what a vector store may write past them. */
const LONGEST_VALUE = 80;

const PAGE_BYTES = 65536;
const NO_PADDING: Padding = { width: 0, alignsRight: false };

/** The printer's memory, which is filled anew for each batch. */
class Memory {
  readonly exports = instantiate<Exports>(WASM_BASE64).exports;
  bytes = new Uint8Array(this.exports.memory.buffer);
  /** No line that is made of the text laid out so far can be longer. */
  longestLine = 0;
  private free = 0;
  private readonly copies = new Map<ArrayBufferView, number>();
  private readonly encoder = new TextEncoder();

  clear(): void {
    this.free = addressOf(this.exports.FREE);
    this.longestLine = 0;
    this.copies.clear();
  }

  reserve(size: number): number {
    const at = (this.free + 15) & ~15;
    this.free = at + size;
    if (this.free + 16 > this.bytes.length) {
      this.exports.memory.grow(Math.ceil(this.free / PAGE_BYTES));
      this.bytes = new Uint8Array(this.exports.memory.buffer);
    }
    return at;
  }

  /** Columns often share an array, and one copy serves them all. */
  copy(array: ArrayBufferView, size = array.byteLength): number {
    let at = this.copies.get(array);
    if (at === undefined) {
      this.copies.set(array, (at = this.reserve(size)));
      this.bytes.set(new Uint8Array(array.buffer, array.byteOffset, size), at);
    }
    return at;
  }

  /** Gives the address and the length of each text in turn. One of them will be in each line. */
  texts(texts: readonly string[]): number[] {
    const joined = texts.join('');
    let at = this.reserve(3 * joined.length);
    const { written } = this.encoder.encodeInto(joined, this.bytes.subarray(at));
    const spans: number[] = [];
    let longest = 0;
    for (const text of texts) {
      const length = written === joined.length ? text.length : utf8(text).length;
      spans.push(at, length);
      at += length;
      longest = Math.max(longest, length);
    }
    this.longestLine += longest + LONGEST_VALUE;
    return spans;
  }
}

let shared: Memory | undefined;

/** Text repeats itself, so each distinct cell is spelled once. */
function asNames(cells: readonly Cell[], rows: number): Column & { type: 'name' } {
  const indexes = new Map<Cell, number>();
  const values = new Float64Array(rows);
  for (let row = 0, index = 0; row < rows; row++) {
    if (row === 0 || cells[row] !== cells[row - 1]) {
      index = indexes.get(cells[row]) ?? indexes.size;
      indexes.set(cells[row], index);
    }
    values[row] = index;
  }
  return { type: 'name', values, names: [...indexes.keys()] };
}

/** A step's type, and the addresses of its values. */
function layOutValues(
  memory: Memory,
  column: Exclude<Column, { type: 'text' }>,
  rows: number,
): number[] {
  if (column.type === 'address')
    return [STEP.address, memory.copy(column.records, rows * RECORD_BYTES), column.at];
  if (column.type === 'int64')
    return [
      STEP.int64,
      memory.copy(column.billions, 8 * rows),
      memory.copy(column.units, 8 * rows),
    ];
  return [STEP[column.type], memory.copy(column.values, 8 * rows), 0];
}

/** Each of `lines` has a column for each name. `emit` must be done with its bytes when it returns. */
export function printColumns(
  lines: readonly (readonly Column[])[],
  rows: number,
  { format, names, paddings }: LineStyle,
  emit: (bytes: Uint8Array) => void,
): void {
  const memory = (shared ??= new Memory());
  memory.clear();
  const steps: number[] = [];
  for (const line of lines) {
    line.forEach((given, index) => {
      const column = given.type === 'text' ? asNames(given.cells, rows) : given;
      const padding = paddings?.[index] ?? NO_PADDING;
      const labels = [null, ...(column.type === 'name' ? column.names : [])].map((cell) =>
        padded(format.spell(cell), padding),
      );
      steps.push(
        ...memory.texts([format.before(names[index], index === 0)]),
        ...layOutValues(memory, column, rows),
        memory.copy(Int32Array.from(memory.texts(labels))),
        padding.alignsRight ? -padding.width : padding.width,
        Number(format.quotes),
      );
    });
    const type = paddings ? STEP.trimmedLineEnd : STEP.lineEnd;
    steps.push(...memory.texts([format.lineEnd]), type, 0, 0, 0, 0, 0);
  }

  const program = memory.copy(Int32Array.from(steps));
  const output = memory.reserve(OUTPUT_BYTES + memory.longestLine);
  const { print, NEXT_ROW } = memory.exports;
  for (let row = 0; row < rows; row = NEXT_ROW.value as number)
    emit(
      memory.bytes.subarray(output, print(program, program + 4 * steps.length, row, rows, output)),
    );
}
