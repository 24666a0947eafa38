// What goes into a hash, described once as data. Lessons walk the fields; the engines use the
// byte map compiled from them. So a lesson cannot drift from the model.
import type { ByteOrder } from '../core/bytes.js';
import { range } from '../core/integers.js';
import type { Family, Tuple } from '../inet/address.js';
import {
  COUNTER_AT,
  DPORT_AT,
  DST_AT,
  RECORD_BYTES,
  SPORT_AT,
  SRC_AT,
  writeRecord,
} from '../inet/record.js';

export type Source = 'saddr' | 'daddr' | 'sport' | 'dport' | 'counter' | 'padding';

/** An integer that the kernel holds, made of `sources` with the first one highest. */
export interface Field {
  readonly sources: readonly Source[];
  /** Bytes it fills, zero-extended. An address has its family's width. */
  readonly width: number | 'address';
  /** A function's argument is hashed little-endian; a struct's member, as it lies in memory. */
  readonly passedAs: 'argument' | 'member';
}

export type Layout = readonly Field[];

const widthOf = (sources: Source[], otherwise: number): Field['width'] =>
  sources[0] === 'saddr' || sources[0] === 'daddr' ? 'address' : otherwise;

/** A u32 argument; an IPv6 address makes four. */
export function argument(...sources: Source[]): Field {
  return { sources, width: widthOf(sources, 4), passedAs: 'argument' };
}

export function member(...sources: Source[]): Field {
  const width = sources[0] === 'counter' ? 4 : 2 * sources.length;
  return { sources, width: widthOf(sources, width), passedAs: 'member' };
}

export function padding(width: number): Field {
  return { sources: ['padding'], width, passedAs: 'member' };
}

/** In a byte map: a zero that comes from nowhere. */
const ZERO = 0xff;

/** Where a source's bytes lie in a record, most significant first as this machine reads them. */
function significance(source: Source, order: ByteOrder, word: number): number[] {
  if (source === 'padding') return [];
  if (source === 'counter') return range(4).map((i) => COUNTER_AT + i);
  // The kernel never converts addresses and ports: it does arithmetic on the wire's bytes.
  const start = {
    saddr: SRC_AT + 4 * word,
    daddr: DST_AT + 4 * word,
    sport: SPORT_AT,
    dport: DPORT_AT,
  }[source];
  const positions = range(source.endsWith('addr') ? 4 : 2).map((i) => start + i);
  return order === 'big' ? positions : positions.reverse();
}

function fieldMap(field: Field, family: Family, order: ByteOrder): number[] {
  const words = field.width === 'address' && family === 6 ? 4 : 1;
  const width = field.width === 'address' ? 4 : field.width;
  return range(words).flatMap((word) => {
    const digits = field.sources.flatMap((source) => significance(source, order, word));
    const integer = [...range(width - digits.length).map(() => ZERO), ...digits];
    return field.passedAs === 'member' && order === 'big' ? integer : integer.reverse();
  });
}

/** Kept, because each test vector has a secret of its own and so sets its hashes up afresh. */
const compiled = new WeakMap<Layout, Record<ByteOrder, Partial<Record<Family, Uint8Array>>>>();

/** For each byte of the hash's input, where in a record it comes from. */
export function compileLayout(layout: Layout, family: Family, order: ByteOrder): Uint8Array {
  const maps = compiled.get(layout) ?? { little: {}, big: {} };
  compiled.set(layout, maps);
  return (maps[order][family] ??= Uint8Array.from(
    layout.flatMap((field) => fieldMap(field, family, order)),
  ));
}

export function gather(map: Uint8Array, tuple: Tuple, counter: number): Uint8Array {
  const record = new Uint8Array(RECORD_BYTES);
  writeRecord(record, 0, tuple, counter);
  return map.map((position) => (position === ZERO ? 0 : record[position]));
}

export interface InputRun {
  readonly source: Source;
  readonly bytes: number[];
}

function sourceAt(position: number): Source {
  if (position === ZERO) return 'padding';
  if (position >= COUNTER_AT) return 'counter';
  if (position >= SPORT_AT) return position >= DPORT_AT ? 'dport' : 'sport';
  return position >= DST_AT ? 'daddr' : 'saddr';
}

/** The input in the order it is hashed, each run of bytes with the name of its source. */
export function walkLayout(
  layout: Layout,
  family: Family,
  order: ByteOrder,
  tuple: Tuple,
  counter: number,
): InputRun[] {
  const runs: InputRun[] = [];
  for (const field of layout) {
    const map = Uint8Array.from(fieldMap(field, family, order));
    gather(map, tuple, counter).forEach((byte, i) => {
      const source = sourceAt(map[i]);
      if (runs.at(-1)?.source !== source) runs.push({ source, bytes: [] });
      runs[runs.length - 1].bytes.push(byte);
    });
  }
  return runs;
}
