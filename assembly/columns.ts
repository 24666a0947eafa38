// Prints the columns of wire/columns.ts, a block of rows at a time. Each row has a slot that its
// text grows in, each call adds one column to every slot, and `join` closes the gaps.
import { putByte, putInt64, putIpv4, putIpv6, putUpToEight, putWhole, whole } from './digits';
import { RECORD_BYTES, Record } from './record';

export { fillTables } from './digits';

export const BLOCK_ROWS = 256;
/** The caller has the memory from here on. */
export const FREE = __heap_base;

/** Where each row's text ends so far, and where it ended at the last `mark`. */
const MARKS = memory.data(4 * BLOCK_ROWS, 16);
const ENDS = memory.data(4 * BLOCK_ROWS, 16);
let rows: usize = 0;

const enum Type { Integer, Int64, Address, Port, Name }
const SPACE = 0x20, QUOTE = 0x22, MINUS = 0x2d;

export function begin(count: usize, slots: usize, slotBytes: usize): void {
  rows = count;
  for (let row: usize = 0; row < count; row++, slots += slotBytes) {
    store<usize>(row << 2, slots, ENDS);
    store<u8>(slots - 1, 0); // So that trimming stops here at the latest.
  }
}

/** It may scribble up to 16 bytes past the text. */
@inline
function putText(at: usize, text: usize, length: usize): usize {
  v128.store(at, v128.load(text));
  if (length > 16) for (let done: usize = 16; done < length; done += 16) v128.store(at + done, v128.load(text + done));
  return at + length;
}

/**
 * `texts` lists texts, each as its address and length: what goes before a value, and then the whole
 * cell for null and for each name. `more` is a 64-bit integer's units, or a place in a record.
 */
@inline
function print(type: Type, values: usize, more: usize, texts: usize, quotes: usize): void {
  const before = load<usize>(texts), beforeLength = load<usize>(texts, 4), count = rows;
  for (let row: usize = 0; row < count; row++) {
    let at = load<usize>(row << 2, ENDS);
    const value = type == Type.Address || type == Type.Port ? 0 : load<f64>(values + (row << 3));
    if (type == Type.Name || isNaN(value)) {
      const text = texts + (isNaN(value) ? 8 : 16 + ((whole(value) as i32) << 3));
      at = putText(at, load<usize>(text), load<usize>(text, 4));
    } else {
      const record = values + row * RECORD_BYTES;
      at = putText(at, before, beforeLength);
      if (type == Type.Integer) at = putWhole(value < 0 ? putByte(at, MINUS) : at, whole(abs(value)));
      else if (type == Type.Port) at = putUpToEight(at, ((load<u8>(record + more) as u32) << 8) | load<u8>(record + more, 1));
      else {
        store<u8>(at, QUOTE);
        at += quotes;
        if (type == Type.Int64) at = putInt64(at, whole(value), whole(load<f64>(more + (row << 3))) as u32);
        else at = load<u8>(record, Record.Family) == 4 ? putIpv4(at, record + more) : putIpv6(at, record + more);
        store<u8>(at, QUOTE);
        at += quotes;
      }
    }
    store<usize>(row << 2, at, ENDS);
  }
}

export function integer(values: usize, more: usize, texts: usize, quotes: usize): void { print(Type.Integer, values, more, texts, quotes); }
export function int64(values: usize, more: usize, texts: usize, quotes: usize): void { print(Type.Int64, values, more, texts, quotes); }
export function address(values: usize, more: usize, texts: usize, quotes: usize): void { print(Type.Address, values, more, texts, quotes); }
export function port(values: usize, more: usize, texts: usize, quotes: usize): void { print(Type.Port, values, more, texts, quotes); }
export function name(values: usize, more: usize, texts: usize, quotes: usize): void { print(Type.Name, values, more, texts, quotes); }

export function mark(): void {
  memory.copy(MARKS, ENDS, 4 * BLOCK_ROWS);
}

/** Fills out what lies `skip` bytes past each mark. Only a number, of two vectors at most, is moved. */
export function pad(skip: usize, width: i32, alignsRight: bool): void {
  for (let row: usize = 0, count = rows; row < count; row++) {
    const start = load<usize>(row << 2, MARKS) + skip, end = load<usize>(row << 2, ENDS);
    const spaces = width - ((end - start) as i32), from = alignsRight ? start : end;
    if (spaces <= 0) continue;
    const first = v128.load(start), second = v128.load(start, 16);
    for (let done = 0; done < spaces; done += 16) v128.store(from + done, i8x16.splat(SPACE as i8));
    if (alignsRight) {
      v128.store(start + spaces, first);
      v128.store(start + spaces, second, 16);
    }
    store<usize>(row << 2, end + spaces, ENDS);
  }
}

/** The text has at most four bytes. A table's line first loses its last spaces. */
export function endLine(texts: usize, trims: bool): void {
  const text = load<u32>(load<usize>(texts)), length = load<usize>(texts, 4), count = rows;
  for (let row: usize = 0; row < count; row++) {
    let at = load<usize>(row << 2, ENDS);
    if (trims) while (load<u8>(at - 1) == SPACE) at--;
    store<u32>(at, text);
    store<usize>(row << 2, at + length, ENDS);
  }
}

/** Gives the end of the joined text. It may scribble up to 64 bytes past that. */
export function join(slots: usize, slotBytes: usize, at: usize): usize {
  for (let row: usize = 0, count = rows; row < count; row++, slots += slotBytes) {
    const length = load<usize>(row << 2, ENDS) - slots;
    for (let done: usize = 0; done < length; done += 64) {
      const from = slots + done, to = at + done;
      v128.store(to, v128.load(from));
      v128.store(to, v128.load(from, 16), 16);
      v128.store(to, v128.load(from, 32), 32);
      v128.store(to, v128.load(from, 48), 48);
    }
    at += length;
  }
  return at;
}
