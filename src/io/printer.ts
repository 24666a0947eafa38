// Tuned code: lays columns out for assembly/columns.ts, which prints them. A property test holds
// the result equal to cellAt() and the format's own spelling.
import { utf8 } from '../core/bytes.js';
import { addressOf, instantiate } from '../core/wasm.js';
import { RECORD_BYTES } from '../inet/record.js';
import type { Cell, Column } from '../wire/columns.js';
import { WASM_BASE64 } from './columns.generated.js';
import { padded, type Format, type Padding } from './formats.js';

type PrintColumn = (values: number, more: number, texts: number, quotes: boolean) => void;

interface Exports extends Record<Exclude<Column['type'], 'text'>, PrintColumn> {
  memory: WebAssembly.Memory;
  FREE: WebAssembly.Global;
  BLOCK_ROWS: WebAssembly.Global;
  fillTables: () => void;
  begin: (rows: number, slots: number, slotBytes: number) => void;
  mark: () => void;
  pad: (skip: number, width: number, alignsRight: boolean) => void;
  endLine: (texts: number, trims: boolean) => void;
  join: (slots: number, slotBytes: number, to: number) => number;
}

export interface LineStyle {
  readonly format: Format;
  readonly names: readonly string[];
  /** Only a table has these. */
  readonly paddings?: readonly Padding[];
}

const OUTPUT_BYTES = 2 ** 17;
const SLOTS_BYTES = 2 ** 20;
/** With quotes or a sign. */
const LONGEST_VALUE = { integer: 17, int64: 27, address: 41, port: 5, name: 0 };
/** What the vector stores may write past a line's end. */
const OVERRUN = 32;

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

  constructor() {
    this.exports.fillTables();
  }

  clear(): void {
    this.free = addressOf(this.exports.FREE);
    this.longestLine = 0;
    this.copies.clear();
  }

  reserve(size: number): number {
    const at = (this.free + 64) & ~63;
    this.free = at + size;
    if (this.free + 64 > this.bytes.length) {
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

  /** Lists the address and the length of each text. At most one of them will be in each line. */
  texts(texts: readonly string[]): number {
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
    this.longestLine += longest;
    return this.copy(Int32Array.from(spans));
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

/** Prints a column for the block that starts at a row. */
type Step = (first: number) => void;

function layOut(
  memory: Memory,
  given: Column,
  rows: number,
  before: string,
  format: Format,
  padding: Padding,
): Step {
  const column = given.type === 'text' ? asNames(given.cells, rows) : given;
  const cells = [null, ...(column.type === 'name' ? column.names : [])];
  const texts = memory.texts([
    before,
    ...cells.map((cell) => before + padded(format.spell(cell), padding)),
  ]);
  memory.longestLine += LONGEST_VALUE[column.type];
  const print = memory.exports[column.type];
  if ('records' in column) {
    const records = memory.copy(column.records, rows * RECORD_BYTES);
    return (first) => print(records + first * RECORD_BYTES, column.at, texts, format.quotes);
  }
  const values = memory.copy(column.type === 'int64' ? column.billions : column.values, 8 * rows);
  const units = column.type === 'int64' ? memory.copy(column.units, 8 * rows) : 0;
  return (first) => print(values + 8 * first, units + 8 * first, texts, format.quotes);
}

/** Each of `lines` has a column for each name. `emit` must be done with its bytes when it returns. */
export function printColumns(
  lines: readonly (readonly Column[])[],
  rows: number,
  { format, names, paddings }: LineStyle,
  emit: (bytes: Uint8Array) => void,
): void {
  const memory = (shared ??= new Memory());
  const { begin, mark, pad, endLine, join, BLOCK_ROWS } = memory.exports;
  memory.clear();
  const steps = lines.flatMap((line): Step[] => {
    const lineEnd = memory.texts([format.lineEnd]);
    return [
      ...line.flatMap((column, i): Step[] => {
        const [before, padding] = [format.before(names[i], i === 0), paddings?.[i] ?? NO_PADDING];
        const print = layOut(memory, column, rows, before, format, padding);
        if (!paddings) return [print];
        return [mark, print, (): void => pad(before.length, padding.width, padding.alignsRight)];
      }),
      () => endLine(lineEnd, paddings !== undefined),
    ];
  });

  // An odd number of cache lines, so that the slots do not all compete for the same few.
  const slotBytes = ((memory.longestLine + OVERRUN + 64) | 127) - 63;
  const blockRows = Math.min(rows, addressOf(BLOCK_ROWS), Math.ceil(SLOTS_BYTES / slotBytes));
  const slots = memory.reserve(blockRows * slotBytes);
  const output = memory.reserve(blockRows * slotBytes + OUTPUT_BYTES);
  for (let first = 0, end = output; first < rows; first += blockRows) {
    begin(Math.min(blockRows, rows - first), slots, slotBytes);
    for (const step of steps) step(first);
    end = join(slots, slotBytes, end);
    if (end - output < OUTPUT_BYTES && first + blockRows < rows) continue;
    emit(memory.bytes.subarray(output, end));
    end = output;
  }
}
