// The kinds of value that the library's arguments are made of. Each takes every form that has one
// clear meaning, such as digits as text, since programs already pass those.
import * as v from 'valibot';
import { classOf, readBy, type Schema } from './arguments.js';
import { oneOf, parseBigInt } from './text.js';

/** A string, or an object that spells itself, such as the Buffer that `execSync` gives. */
export function isText(value: unknown): boolean {
  if (typeof value !== 'object') return typeof value === 'string';
  if (typeof value?.toString !== 'function' || Array.isArray(value)) return false;
  const text = (value as { toString(): unknown }).toString();
  return typeof text === 'string' && !text.startsWith('[object ');
}

export function isTextOrNumber(value: unknown): boolean {
  return isText(value) || Number.isFinite(value) || typeof value === 'bigint';
}

/** Text for a parser to read. `accepts` may let in other values, which it reads as they print. */
export function textFor<Output>(
  expected: string,
  parse: (text: string) => Output,
  accepts: (value: unknown) => boolean = isText,
): Schema<Output> {
  return readBy(v.custom(accepts, expected), (value) => parse(String(value)));
}

export const Text: Schema<string> = v.string('text');
export const Word: Schema<string> = textFor('text or a number', String, isTextOrNumber);

export function choice<const Name extends string>(
  what: string,
  names: readonly Name[],
): Schema<Name> {
  return textFor(`one of ${names.join(', ')}`, (text) => oneOf(what, text, names));
}

/** A number, a bigint, or digits as text, which is how a table's cell arrives. */
export function wholeBigInt(min: bigint, max: bigint): Schema<bigint> {
  return whole(min, max, (value) => parseBigInt('the value', value, min, max));
}

export function wholeNumber(min: number, max: number): Schema<number> {
  return whole(min, max, (value) =>
    typeof value === 'number'
      ? value + 0 // Not -0.
      : Number(parseBigInt('the value', value, BigInt(min), BigInt(max))),
  );
}

function whole<Output>(
  min: number | bigint,
  max: number | bigint,
  convert: (value: unknown) => Output,
): Schema<Output> {
  const accepts = (value: unknown): boolean =>
    Number.isSafeInteger(value) || typeof value === 'bigint'
      ? (value as number) >= min && (value as number) <= max
      : typeof value === 'string';
  return readBy(v.custom(accepts, `a whole number from ${min} to ${max}`), convert);
}

export const Uint16 = wholeNumber(0, 0xffff);
export const Uint32 = wholeNumber(0, 0xffffffff);

/** It takes 1 and 0 too. Text would not do, since 'false' is true. */
export const Flag: Schema<boolean> = readBy(
  v.custom((value) => typeof value === 'boolean' || value === 0 || value === 1, 'true or false'),
  Boolean,
);

function isBytes(value: unknown): boolean {
  if (!Array.isArray(value)) return /^(Uint8|Uint8Clamped|Int8)Array$/.test(classOf(value));
  return Array.from(value).every((byte) => Number.isInteger(byte) && byte >= -128 && byte < 256);
}

export function textOrBytes(expected: string): Schema<string | Uint8Array> {
  return readBy(
    v.custom<string | Uint8Array>((value) => typeof value === 'string' || isBytes(value), expected),
    (value) =>
      typeof value === 'string' || value instanceof Uint8Array ? value : Uint8Array.from(value),
  );
}

export function callback<Callback>(): Schema<Callback> {
  return v.custom<Callback>((value) => typeof value === 'function', 'a function');
}

/** A Date, a Map or a promise would pass for an object with nothing set. */
function isPlainObject(value: unknown): boolean {
  const name = classOf(value);
  return name === 'Object' || name === 'Module';
}

type Fields<Entries extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Entries, undefined>>;

/** An object with these fields. Any others are passed over. */
export function fields<const Entries extends v.ObjectEntries>(
  entries: Entries,
): Schema<Fields<Entries>> {
  const needed = Object.keys(entries).filter((name) => !v.is(entries[name], undefined));
  const expected =
    needed.length > 0
      ? `an object with ${needed.join(', ')}`
      : `an object with any of ${Object.keys(entries).join(', ')}`;
  // For a field that is missing, valibot asks the object and not the field what was expected.
  const expectedOfField = ({ path }: v.ObjectIssue): string =>
    v.safeParse(entries[String(path?.[0].key)], undefined).issues?.[0].message ?? 'given';
  return v.pipe(v.custom(isPlainObject, expected), v.object(entries, expectedOfField));
}

/** The same, for an argument that may be left out, as `condition && { ... }` also does. */
export function optionalFields<const Entries extends v.ObjectEntries>(
  entries: Entries,
): Schema<Fields<Entries>> {
  const Given = fields(entries);
  const None = v.pipe(
    readBy(v.unknown(), (): unknown => ({})),
    Given,
  );
  return either((value) => value === undefined || value === false, None, Given);
}

/** An object whose keys are the user's to choose. */
export function table<Value>(value: Schema<Value>): Schema<Record<string, Value>> {
  return v.pipe(
    v.custom(isPlainObject, 'an object of names and values'),
    v.record(v.string(), value),
  );
}

/** Chooses a schema by the value's form. Unlike a union, it keeps the chosen one's message. */
export function either<First, Second>(
  isFirst: (value: unknown) => boolean,
  first: Schema<First>,
  second: Schema<Second>,
): Schema<First | Second> {
  return v.lazy((value) => (isFirst(value) ? first : second));
}

/** It may be left out, or be null. */
export function omissible<Value>(
  schema: Schema<Value>,
): v.OptionalSchema<Schema<Value | undefined>, undefined> {
  const Absent = readBy(v.null(), () => undefined);
  return v.optional(either((value) => value === null, Absent, schema));
}

/** Where warnings go, if anywhere. */
export const OnWarning = omissible(callback<(message: string) => void>());
