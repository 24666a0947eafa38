// Picks the wanted members out of a line of JSON without building its object. It declines whatever
// is unusual or invalid, which then goes to JSON.parse.
import { startsWithDigit } from './scan.js';

const CHARACTERS = String.raw`[^"\\\0-\x1f]*`;
const STRING = String.raw`"${CHARACTERS}(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})${CHARACTERS})*"`;
const SCALAR = String.raw`(?:${STRING}|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)`;
const VALUE = new RegExp(String.raw`${SCALAR}|\[(?:${SCALAR}(?:, ?${SCALAR})*)?\]`, 'y');
const KEY = new RegExp(` *"(${CHARACTERS})" *: *`, 'y');

const MAX_LINE_CHARACTERS = 65536;
const MAX_DEPTH = 8;
const MAX_KEYS = 10_000;
/** Each wanted key has a bit of a small integer. */
const MAX_WANTED_KEYS = 30;

export class Key {
  /** As last written, up to its value, and the keys that last came after it and first within it. */
  text = '';
  next: Key | undefined;
  first: Key | undefined;
  members: Map<string, Key> | undefined;
  /** The last scan that met it, its place in that line, and its value there if it is wanted. */
  scan = 0;
  at = 0;
  cell = '';

  constructor(
    readonly name: string,
    readonly depth: number,
    readonly bit: number,
  ) {}
}
