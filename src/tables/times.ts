// Times as tools and spreadsheets write them.
import { SecseqError } from '../core/errors.js';
import { quote } from '../core/text.js';
import { NS_PER_SECOND, parseIsoTime, toNanoseconds } from '../inet/time.js';
import { MAX_SECONDS } from '../wire/batch.js';
import type { ReadOptions } from '../wire/reader.js';

const MONTHS = 'janfebmaraprmayjunjulaugsepoctnovdec'.match(/.../g) as string[];
const ADVICE =
  "write it as ISO 8601 (2026-12-25T10:00:00Z) or as seconds since 1970, like tshark's frame.time_epoch";

/** Anything smaller, in seconds, is taken to count from the start of a capture. */
const EARLIEST_EPOCH = 1e8;

function fromNumber(text: string, column: string, options: ReadOptions): bigint | null {
  const [, whole, fraction = '', exponent = '0'] =
    /^(\d+)(?:[.,](\d*))?(?:e([+-]?\d\d?))?$/i.exec(text) ?? [];
  const point = whole.length + Number(exponent);
  const digits = whole + fraction;
  if (point > digits.length) {
    throw new SecseqError(
      `time ${quote(text)} has been rounded, probably by a spreadsheet; export it again with all its digits`,
    );
  }
  const decimal = point > 0 ? `${digits.slice(0, point)}.${digits.slice(point)}` : '0';
  const size = Number(decimal);
  const namedUnit = /(?:time|stamp|epoch)(ns|us|ms)$/.exec(column)?.[1];
  if (
    size < EARLIEST_EPOCH &&
    !options.keepsRelativeTimes &&
    !namedUnit &&
    !/epoch|^ts$/.test(column)
  ) {
    options.reporter.note(
      'the times are relative, so the rows are replayed at --time; export frame.time_epoch to use the real ones',
    );
    return null;
  }
  return toNanoseconds(
    decimal,
    namedUnit ?? (size < 1e11 ? 's' : size < 1e14 ? 'ms' : size < 1e17 ? 'us' : 'ns'),
  );
}

/** Year, month and day of a date that is not ISO 8601. */
function dateParts(date: string): (string | number)[] {
  const parts = date.split(/[\s,./-]+/);
  const monthAt = parts.findIndex((part) => MONTHS.includes(part.slice(0, 3).toLowerCase()));
  const month = MONTHS.indexOf(parts[monthAt]?.slice(0, 3).toLowerCase()) + 1;
  if (parts[0].length === 4 && monthAt !== 0) return [parts[0], month || parts[1], parts[2]];
  if (monthAt >= 0) return [parts[2], month, parts[1 - monthAt]];
  const [first, second] = parts.map(Number);
  if (date.includes('.') || first > 12 || first === second) return [parts[2], second, first];
  if (second > 12) return [parts[2], first, second];
  throw new SecseqError(`date ${quote(date)} could have the day or the month first; ${ADVICE}`);
}

function toIso(text: string): string {
  const parts =
    /^(\w+[\s./-]+\w+[\s,./-]+\d+)(?:[\s,T]+(\d\d?)(:\d\d[\d:.,]*)\s*([AP]M)?\s*(.*))?$/i.exec(
      text,
    );
  if (!parts) return text;
  const [, date, hour = '0', rest = ':00', half, zone = ''] = parts;
  const hours = half ? (Number(hour) % 12) + (half.toUpperCase() === 'PM' ? 12 : 0) : hour;
  const [year, month, day, clock] = [...dateParts(date), hours].map((part) =>
    String(part).padStart(2, '0'),
  );
  return `${year}-${month}-${day}T${clock}${rest}${zone}`;
}

/** Null for a time that names no instant. `column` is the plain name of its column. */
export function parseTimeCell(text: string, column: string, options: ReadOptions): bigint | null {
  if (/^\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[AP]M)?$/i.test(text)) {
    if (options.keepsRelativeTimes) return parseIsoTime(toIso(`1970-01-01 ${text}`));
    options.reporter.note(
      'the times have no date, so the rows are replayed at --time; tcpdump -tt prints whole times',
    );
    return null;
  }
  let time = /^(19|20)\d{12}$/.test(text)
    ? parseIsoTime(`${text.slice(0, 8)}T${text.slice(8)}`)
    : null;
  if (time !== null) return time;
  if (/^\d{1,24}([.,]\d{0,24})?(e[+-]?\d\d?)?$/i.test(text)) {
    time = fromNumber(text, column, options);
    if (time === null) return null;
  } else if (text.length < 64) {
    time = parseIsoTime(text) ?? parseIsoTime(toIso(text));
    if (time !== null && !/(Z|UTC|GMT|:.*[+-]\d[\d:]*)$/i.test(text))
      options.reporter.note('times that name no zone are taken as UTC');
  }
  if (time !== null && time >= 0n && time / NS_PER_SECOND < MAX_SECONDS) return time;
  throw new SecseqError(`time ${quote(text)} is not understood; ${ADVICE}`);
}
