// Picks the wanted members out of a line of JSON without building its object, which would take
// longer than all the rest. Whatever is declined here goes to JSON.parse.
import { Char, hasAt, skipJsonLiteral, type Codes } from './scan.js';

const PLAIN = String.raw`[^"\\\0-\x1f]`;
const STRING = String.raw`"${PLAIN}*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})${PLAIN}*)*"`;
const SCALAR = String.raw`(?:${STRING}|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)`;
const VALUE = new RegExp(String.raw`${SCALAR}|\[(?:${SCALAR}(?:, ?${SCALAR})*)?\]`, 'y');
/** In printable ASCII, with no escape. */
const KEY = /"([ !#-[\]-~]{0,100})": ?/y;

/** `source.geo.city` has three. */
export const MAX_NAME_PARTS = 3;
const MAX_LINE_CHARACTERS = 65536;
const MAX_KEYS = 10_000;
/** So that a set of them is a small integer. */
const MAX_WANTED_KEYS = 30;

export class Key {
  /** As written, up to its value. */
  codes: number[] = [];
  /** The likeliest keys to come first within it, and after it. */
  first: Key | undefined;
  next: Key | undefined;
  members: Map<string, Key> | undefined;
  lastLine = 0;
  /** Where its value is in that line, and whether that needs no parsing, but for its quotes. */
  start = 0;
  end = 0;
  isLiteral = false;

  constructor(
    readonly name: string,
    readonly bit: number,
  ) {}
}

export class JsonScanner {
  /** The wanted keys of the last line, in order and as a set of their bits. */
  found: Key[] = [];
  bits = 0;
  private readonly root = new Key('', 0);
  private line = 0;
  private keyCount = 0;
  private wantedCount = 0;

  constructor(private readonly isWanted: (name: string) => boolean) {}

  /** Whether `text` is one valid object, perhaps with a comma after it, and was understood. */
  scan(text: string, codes: Codes): boolean {
    if (text[0] !== '{' || text.length > MAX_LINE_CHARACTERS) return false;
    this.found = [];
    this.bits = 0;
    this.line++;
    const end = this.object(text, codes, 0, this.root, 1);
    return end === text.length || (end === text.length - 1 && text[end] === ',');
  }

  /** Gives the index after the object that opens at `at`, or -1. */
  private object(text: string, codes: Codes, at: number, parent: Key, depth: number): number {
    let previous: Key | undefined;
    do {
      at += codes[at + 1] === Char.Space ? 2 : 1;
      let key = previous ? previous.next : parent.first;
      if (!key || !hasAt(codes, at, key.codes)) {
        key = this.keyAt(text, codes, at, parent, depth);
        if (previous) previous.next = key;
        else parent.first = key;
      }
      if (!key || key.lastLine === this.line) return -1;
      key.lastLine = this.line;
      previous = key;
      const start = at + key.codes.length;
      if (codes[start] === Char.OpenBrace) {
        at = depth < 16 ? this.object(text, codes, start, key, depth + 1) : -1;
        continue;
      }
      at = skipJsonLiteral(codes, start);
      key.isLiteral = at >= 0;
      if (at < 0) {
        VALUE.lastIndex = start;
        if (!VALUE.test(text)) return -1;
        at = VALUE.lastIndex;
      }
      if (key.bit === 0) continue;
      key.start = start;
      key.end = at;
      this.found.push(key);
      this.bits |= key.bit;
    } while (codes[at] === Char.Comma);
    return codes[at] === Char.CloseBrace ? at + 1 : -1;
  }

  private keyAt(
    text: string,
    codes: Codes,
    at: number,
    parent: Key,
    depth: number,
  ): Key | undefined {
    KEY.lastIndex = at;
    if (!KEY.test(text)) return undefined;
    const written: number[] = [];
    while (at < KEY.lastIndex) written.push(codes[at++]);
    // A substring of the line would keep its whole chunk alive.
    const own = String.fromCharCode(...written.slice(1, written.lastIndexOf(Char.Quote)));
    const key = parent.members?.get(own) ?? this.learn(own, parent, depth);
    if (key) key.codes = written;
    return key;
  }

  private learn(own: string, parent: Key, depth: number): Key | undefined {
    const name = depth === 1 ? own : `${parent.name}.${own}`;
    const isWanted = depth <= MAX_NAME_PARTS && this.isWanted(name);
    if (isWanted && this.wantedCount === MAX_WANTED_KEYS) return undefined;
    const key = new Key(name, isWanted ? 1 << this.wantedCount++ : 0);
    if (isWanted || this.keyCount++ < MAX_KEYS) (parent.members ??= new Map()).set(own, key);
    return key;
  }
}
