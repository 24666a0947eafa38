// A row's time: which column gives it, in what unit, and whether it counts from 1970.
import { SecseqError } from '../core/errors.js';
import { quote } from '../core/text.js';
import { NS_PER_SECOND, parseIsoTime } from '../inet/time.js';
import { MAX_SECONDS } from '../wire/batch.js';
import type { ReadOptions } from '../wire/reader.js';
import type { Cells } from './cells.js';
import { TIME_ADVICE, parseDate } from './dates.js';
import type { Header } from './header.js';
import { memoize } from './memoize.js';
import { Char, digitsAt, skipDigits } from './scan.js';

interface Instant {
  readonly seconds: number;
  readonly nanoseconds: number;
}

const UNKNOWN: Instant = { seconds: NaN, nanoseconds: NaN };

/** All up to the hour, the minute, the second, its fraction, and the rest. */
const CLOCK = /^([^:]{1,30}):([0-5]\d):([0-5]\d)(?:[.,](\d{1,9}))?([^\d.,:][^.,]{0,15})?$/;
/** The decimal places of a second that each unit counts. */
const PLACES: Record<string, number> = { ms: 3, us: 6, ns: 9 };
/** Anything with fewer digits is taken to count from the start of a capture. */
const EPOCH_DIGITS = 9;
const MAX_DIGITS = 24;

function instantOf(ns: bigint | 'no date' | null): Instant | null {
  if (ns === 'no date') return UNKNOWN;
  if (ns === null || ns < 0n) return null;
  return { seconds: Number(ns / NS_PER_SECOND), nanoseconds: Number(ns % NS_PER_SECOND) };
}

/** For a count of seconds, or of a smaller unit. Gives null for a cell that is no number. */
function countConverter(
  header: Header,
  column: number,
  options: ReadOptions,
): (cells: Cells) => Instant | null {
  const name = header.plainNames[column];
  const namedPlaces = PLACES[/(?:time|stamp|epoch)(ns|us|ms)$/.exec(name)?.[1] ?? ''];
  const mayBeRelative = !options.keepsRelativeTimes && !namedPlaces && !/epoch|^ts$/.test(name);
  return (cells) => {
    const { codes } = cells;
    const start = cells.starts[column];
    const cellEnd = cells.ends[column];
    const dot = skipDigits(codes, start);
    const hasPoint = dot < cellEnd && (codes[dot] === Char.Dot || codes[dot] === Char.Comma);
    const end = hasPoint ? skipDigits(codes, dot + 1) : dot;
    if (dot === start || dot - start > MAX_DIGITS || end - dot - 1 > MAX_DIGITS) return null;
    const exponent = end === cellEnd ? 0 : exponentIn(cells.text(column).slice(end - start));
    if (exponent === null) return null;
    const date = dot === cellEnd && dot - start === 14 ? compactDate(cells.text(column)) : null;
    if (date !== null) return instantOf(date);

    const point = dot + exponent;
    if (point > (hasPoint ? end - 1 : end)) {
      throw new SecseqError(
        `time ${quote(cells.text(column))} has been rounded, probably by a spreadsheet; export it again with all its digits`,
      );
    }
    let first = start;
    if (codes[start] === Char.Zero)
      while (first < point && digitsAt(codes, first, first + 1, dot, end) === 0) first++;
    const size = point - first;
    if (size < EPOCH_DIGITS && mayBeRelative) {
      options.reporter.note(
        'the times are relative, so the rows are replayed at --time; export frame.time_epoch to use the real ones',
      );
      return UNKNOWN;
    }
    if (point <= start) return { seconds: 0, nanoseconds: 0 };
    const cut = point - (namedPlaces ?? (size <= 11 ? 0 : size <= 14 ? 3 : size <= 17 ? 6 : 9));
    return {
      seconds: digitsAt(codes, first, cut, dot, end),
      nanoseconds: digitsAt(codes, Math.max(start, cut), cut + 9, dot, end),
    };
  };
}

function exponentIn(text: string): number | null {
  return /^e[+-]?\d\d?$/i.test(text) ? Number(text.slice(1)) : null;
}

function compactDate(text: string): bigint | null {
  return /^(19|20)/.test(text) ? parseIsoTime(`${text.slice(0, 8)}T${text.slice(8)}`) : null;
}

/** A calendar is slow and many rows share an hour, so only the hour goes through it. */
function dateConverter(options: ReadOptions): (text: string) => Instant | null {
  const hourOf = memoize((text) => {
    try {
      return instantOf(parseDate(text, options));
    } catch {
      return null; // The whole text is tried next, and its error is the one to show.
    }
  });
  return (text) => {
    const parts = CLOCK.exec(text);
    const hour = parts && hourOf(`${parts[1]}:00:00${parts[5] ?? ''}`);
    if (!hour) return instantOf(parseDate(text, options));
    if (hour === UNKNOWN) return hour;
    const seconds = hour.seconds + 60 * Number(parts[2]) + Number(parts[3]);
    return { seconds, nanoseconds: Number(parts[4]?.padEnd(9, '0') ?? 0) };
  };
}

export function timeConverter(header: Header, options: ReadOptions): (cells: Cells) => Instant {
  const { plainNames, columns } = header;
  const times = header.candidates('time');
  const bestFirst = header.candidates('time', (name) =>
    /epoch|ns$|stamp/.test(name) ? 0 : name.includes('relative') ? 2 : 1,
  );
  const fromCount: ((cells: Cells) => Instant | null)[] = [];
  for (const i of columns.time ?? []) fromCount[i] = countConverter(header, i, options);
  const fromDate = dateConverter(options);
  const hasDateColumn = columns.time?.some((i) => plainNames[i] === 'date');

  function dateAndClock(cells: Cells): string | null {
    const filled = times.filled(cells);
    const date = filled.find((i) => plainNames[i] === 'date');
    const clock = filled.find((i) => /^\d\d?:\d\d/.test(cells.text(i)));
    return date === undefined || clock === undefined
      ? null
      : `${cells.text(date)} ${cells.text(clock)}`;
  }

  return (cells) => {
    const column = bestFirst.first(cells);
    if (column < 0) return UNKNOWN;
    const joined = hasDateColumn ? dateAndClock(cells) : null;
    const time = joined
      ? fromDate(joined)
      : (fromCount[column](cells) ?? fromDate(cells.text(column)));
    if (time === UNKNOWN || (time && time.seconds < MAX_SECONDS)) return time;
    const text = joined ?? cells.text(column);
    throw new SecseqError(`time ${quote(text)} is not understood; ${TIME_ADVICE}`);
  };
}
