import { SecseqError } from './errors.js';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** A double may not hold a number of this many characters. */
export const LONG_NUMBER = 16;

/** JSON.parse, except that a number too long for a double arrives as its digits. */
export function parseJson(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new SecseqError(`not valid JSON (${describeFault(text, error as Error)})`);
  }
  if (!/[\d.]{16}/.test(text)) return value;
  const keepDigits = (token: string): string =>
    token[0] === '"' || token.length < LONG_NUMBER ? token : `"${token}"`;
  return JSON.parse(text.replace(STRING_OR_NUMBER, keepDigits));
}

/** V8's message may quote the text, and the text may hold a secret: keep the cause and place. */
function describeFault(text: string, error: Error): string {
  const cause = error.message.replace(/, (\.\.\.)?".*| (in JSON )?at position.*/s, '');
  const position = /at position (\d+)/.exec(error.message)?.[1];
  if (position === undefined) return cause;
  const lines = text.slice(0, Number(position)).split('\n');
  const column = `column ${lines[lines.length - 1].length + 1}`;
  return `${cause} at ${text.includes('\n') ? `line ${lines.length}, ${column}` : column}`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The same data with every key trimmed and in lower case, as our own formats spell them. */
export function withPlainKeys(value: unknown, depth = 0): unknown {
  if (depth > 16) throw new SecseqError('the JSON is nested more than 16 deep');
  if (Array.isArray(value)) return value.map((item) => withPlainKeys(item, depth + 1));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key.trim().toLowerCase(),
      withPlainKeys(item, depth + 1),
    ]),
  );
}
