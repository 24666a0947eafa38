// The check at the library's public edge, where JavaScript may pass anything. A schema's message
// says what it expects. Valibot's own messages are never shown, because they repeat the value.
import * as v from 'valibot';
import { SecseqError } from './errors.js';
import { printable, quote } from './text.js';

export type Schema<Output> = v.GenericSchema<unknown, Output>;

/** Most of the shortest key, in any of the ways that people part its digits. */
const LIKE_A_KEY = /(?:[\da-f][ :,-]{0,2}){24}/i;
const SECRET_PLACE = /secret|_key/i;

/** Unlike `instanceof`, this also knows an object from another realm, such as Jest's. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (typeof value === 'string') return `text of length ${value.length}`;
  if (typeof value !== 'object') return `a ${typeof value}`;
  if (Array.isArray(value)) return 'a list';
  const name = classOf(value);
  return name === 'Object' ? 'an object' : `${/^[AEIO]/.test(name) ? 'an' : 'a'} ${name}`;
}

/** The value itself, unless it is more than a word or may be a secret. */
function describe(value: unknown, place: string): string {
  const isWord = ['string', 'number', 'bigint', 'boolean'].includes(typeof value);
  if (!isWord || SECRET_PLACE.test(place) || LIKE_A_KEY.test(String(value))) return kindOf(value);
  if (typeof value === 'string') return quote(value);
  return typeof value === 'bigint' ? `${value}n` : String(value);
}

function explain(name: string, { type, message, input, path }: v.BaseIssue<unknown>): string {
  const keys = (path ?? []).map(({ key }) => (LIKE_A_KEY.test(String(key)) ? '*' : String(key)));
  const place = printable([name, ...keys].join('.'));
  if (type !== 'raw_transform') return `${place} must be ${message}, not ${describe(input, place)}`;
  // A parser's own reason, which may quote all of the value, or a part of it.
  const isPrivate = typeof input === 'string' ? LIKE_A_KEY.test(input) : ArrayBuffer.isView(input);
  const hide = (quoted: string): string =>
    isPrivate || LIKE_A_KEY.test(quoted) ? '(not shown, as it may be a secret)' : quoted;
  return `${place}: ${message.replace(/".*"/, hide)}`;
}

/** What `schema` makes of an argument, or an error that names it and says what is wrong. */
export function checked<Output>(name: string, schema: Schema<Output>, value: unknown): Output {
  const result = v.safeParse(schema, value);
  if (result.success) return result.output;
  throw new SecseqError(explain(name, result.issues[0]));
}

/** A second argument, unless it is the index that `list.map(ourFunction)` passes, with the list. */
export function unlessIndex(second: unknown, argumentCount: number): unknown {
  return argumentCount === 3 && typeof second === 'number' ? undefined : second;
}

/** Hands a value of the right type to one of our parsers, and reports the parser's refusal. */
export function readBy<Input, Output>(
  schema: Schema<Input>,
  parse: (input: Input) => Output,
): Schema<Output> {
  return v.pipe(
    schema,
    v.rawTransform(({ dataset, addIssue, NEVER }) => {
      try {
        return parse(dataset.value);
      } catch (error) {
        if (!(error instanceof SecseqError)) throw error;
        addIssue({ message: error.message });
        return NEVER;
      }
    }),
  );
}

/** The same check for a value that is passed on as it is, to code that parses it again. */
export function unparsed<Value>(
  schema: Schema<Value>,
  parse: (value: Value) => unknown,
): Schema<Value> {
  return readBy(schema, (value) => {
    parse(value);
    return value;
  });
}
