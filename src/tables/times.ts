// A row's time: which column gives it, in what unit, and whether it counts from 1970.
import { SecseqError } from '../core/errors.js';
import { quote } from '../core/text.js';
import { NS_PER_SECOND, parseIsoTime } from '../inet/time.js';
import { MAX_SECONDS } from '../wire/batch.js';
import type { ReadOptions } from '../wire/reader.js';
import { TIME_ADVICE, parseDate } from './dates.js';
import type { Cells, Header } from './header.js';
import { memoize } from './memoize.js';
import { digitsAt } from './scan.js';

interface Instant {
  readonly seconds: number;
  readonly nanoseconds: number;
}

const UNKNOWN: Instant = { seconds: NaN, nanoseconds: NaN };

const NUMBER = /^(\d{1,24})(?:[.,](\d{0,24}))?(?:e([+-]?\d\d?))?$/i;
/** All up to the hour, the minute, the second, its fraction, and the rest. */
const CLOCK = /^([^:]{1,30}):([0-5]\d):([0-5]\d)(?:[.,](\d{1,9}))?([^\d.,:].{0,15})?$/;
/** The decimal places of a second that each unit counts. */
const PLACES: Record<string, number> = { ms: 3, us: 6, ns: 9 };
/** Anything with fewer digits is taken to count from the start of a capture. */
const EPOCH_DIGITS = 9;

function instantOf(ns: bigint | 'no date' | null): Instant | null {
  if (ns === 'no date') return UNKNOWN;
  if (ns === null || ns < 0n) return null;
  return { seconds: Number(ns / NS_PER_SECOND), nanoseconds: Number(ns % NS_PER_SECOND) };
}

/** Gives null for text that is no number. `name` is the plain name of the column. */
function countConverter(name: string, options: ReadOptions): (text: string) => Instant | null {
  const namedPlaces = PLACES[/(?:time|stamp|epoch)(ns|us|ms)$/.exec(name)?.[1] ?? ''];
  const mayBeRelative = !options.keepsRelativeTimes && !namedPlaces && !/epoch|^ts$/.test(name);
  return (text) => {
    const parts = NUMBER.exec(text);
    if (!parts) return null;
    const isCompactDate = text.length === 14 && /^(19|20)\d{12}$/.test(text);
    const date = isCompactDate ? parseIsoTime(`${text.slice(0, 8)}T${text.slice(8)}`) : null;
    if (date !== null) return instantOf(date);

    const digits = parts[1] + (parts[2] ?? '');
    const point = parts[1].length + Number(parts[3] ?? 0);
    if (point > digits.length) {
      throw new SecseqError(
        `time ${quote(text)} has been rounded, probably by a spreadsheet; export it again with all its digits`,
      );
    }
    const size = digits[0] === '0' ? point - `${digits}1`.search(/[1-9]/) : point;
    if (size < EPOCH_DIGITS && mayBeRelative) {
      options.reporter.note(
        'the times are relative, so the rows are replayed at --time; export frame.time_epoch to use the real ones',
      );
      return UNKNOWN;
    }
    if (point <= 0) return { seconds: 0, nanoseconds: 0 };
    const cut = point - (namedPlaces ?? (size <= 11 ? 0 : size <= 14 ? 3 : size <= 17 ? 6 : 9));
    return { seconds: digitsAt(digits, 0, cut), nanoseconds: digitsAt(digits, cut, cut + 9) };
  };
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
    const seconds = hour.seconds + 60 * digitsAt(parts[2], 0, 2) + digitsAt(parts[3], 0, 2);
    return { seconds, nanoseconds: digitsAt(parts[4] ?? '', 0, 9) };
  };
}

export function timeConverter(header: Header, options: ReadOptions): (cells: Cells) => Instant {
  const { plainNames, columns } = header;
  const times = header.candidates('time');
  const bestFirst = header.candidates('time', (name) =>
    /epoch|ns$|stamp/.test(name) ? 0 : name.includes('relative') ? 2 : 1,
  );
  const fromCount: ((text: string) => Instant | null)[] = [];
  for (const i of columns.time ?? []) fromCount[i] = countConverter(plainNames[i], options);
  const fromDate = dateConverter(options);
  const hasDateColumn = columns.time?.some((i) => plainNames[i] === 'date');

  function dateAndClock(cells: Cells): string | null {
    const filled = times.filled(cells);
    const date = filled.find((i) => plainNames[i] === 'date');
    const clock = filled.find((i) => /^\d\d?:\d\d/.test(cells[i]));
    return date === undefined || clock === undefined ? null : `${cells[date]} ${cells[clock]}`;
  }

  return (cells) => {
    const column = bestFirst.first(cells);
    if (column < 0) return UNKNOWN;
    const text = (hasDateColumn ? dateAndClock(cells) : null) ?? cells[column];
    const time = fromCount[column](text) ?? fromDate(text);
    if (time === UNKNOWN || (time && time.seconds < MAX_SECONDS)) return time;
    throw new SecseqError(`time ${quote(text)} is not understood; ${TIME_ADVICE}`);
  };
}
