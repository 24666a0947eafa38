// #ifdef and defined names. Every line keeps its number, so that messages point into the user's file.
import { SecseqError } from '../../core/errors.js';
import { quote } from '../../core/text.js';
import { MAX_NESTING, MAX_SCRIPT_MIB } from './limits.js';

export type Defines = Readonly<Record<string, string | number>>;

const CONDITIONAL = /^\s*#\s*(?:(ifn?def)\s+(\w+)|(else|endif))\s*(?:\/[/*].*)?$/i;
/** Any other directive but these may mean to choose lines too, as #elif does. */
const OTHER_DIRECTIVE = /^\s*#(?!define|undef|include|error|pragma)([a-z]+)/i;
const DEFINING_LINE = /^\s*--define[ \t]*=[ \t]*(\w+)=("[^"]*"|`[^`]*`|[^\s]*)/;
/** A word, or something in which no word is replaced: a comment, a string, a command, code. */
const TOKEN =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|"(?:\\.|[^"\n])*"?|`[^`]*`?|%\{[^]*?(?:\}%|$)|--define\W+\w+|--\w+|\w+/g;

interface Condition {
  readonly line: number;
  readonly holds: boolean;
  readonly isElse: boolean;
}

function applyDirective(open: Condition[], name: string, holds: boolean, line: number): void {
  const refuse = (why: string): never => {
    throw new SecseqError(`line ${line}, column 1: ${why}`);
  };
  if (name.startsWith('if')) {
    if (open.length === MAX_NESTING) refuse(`conditions nest over ${MAX_NESTING} deep`);
    return void open.push({ line, holds: holds === (name === 'ifdef'), isElse: false });
  }
  const last = open.pop();
  if (!last || (last.isElse && name === 'else')) return refuse(`this #${name} has no #ifdef`);
  if (name === 'else') open.push({ ...last, holds: !last.holds, isElse: true });
}

/** Empties the lines that conditions leave out, and adds the script's own names to `defines`. */
function selectLines(text: string, defines: Map<string, string>): string {
  const open: Condition[] = [];
  const lines = text.split(/\r\n?|\n/).map((line, i) => {
    const [, opener, name, closer] = CONDITIONAL.exec(line) ?? [];
    const directive = (opener ?? closer)?.toLowerCase();
    const other = directive ? undefined : OTHER_DIRECTIVE.exec(line)?.[1];
    // Scripts for several systems ask which one they are on.
    if (directive) applyDirective(open, directive, defines.has(name) || name === 'Linux', i + 1);
    // The parser makes these unsupported, so they must reach it.
    if (other === 'if') applyDirective(open, 'ifdef', true, i + 1);
    const deciding = other === undefined ? open : open.slice(0, -1);
    if (directive || deciding.some(({ holds }) => !holds)) return '';
    const [, defined, value] = DEFINING_LINE.exec(line) ?? [];
    if (defined && !defines.has(defined)) defines.set(defined, value);
    return line;
  });
  if (open.length > 0)
    throw new SecseqError(`line ${open[0].line}, column 1: this #ifdef has no #endif`);
  return lines.join('\n');
}

function checkSize(length: number): void {
  if (length > MAX_SCRIPT_MIB * 2 ** 20)
    throw new SecseqError(`over the limit of ${MAX_SCRIPT_MIB} MiB for a script`);
}

export function checkDefines(defines: Defines): Defines {
  const [wrong] =
    Object.entries(defines).find(
      ([name, value]) => !/^[a-z_]\w*$/i.test(name) || /[\r\n]/.test(String(value)),
    ) ?? [];
  if (wrong === undefined) return defines;
  throw new SecseqError(
    `cannot define ${quote(wrong)}: a name is letters, digits and _, and its value is one line`,
  );
}

export interface Source {
  readonly text: string;
  /** The line and column in the user's file of a place in `text`, which a name may have moved. */
  placeOf(offset: number): string;
}

export function preprocess(original: string, given: Defines): Source {
  checkSize(original.length);
  const entries = Object.entries(checkDefines(given));
  const defines = new Map(entries.map(([name, value]) => [name, String(value)]));
  const replacements: { end: number; growth: number }[] = [];
  let grown = 0;
  const text = selectLines(original, defines).replace(TOKEN, (token, offset: number) => {
    const value = defines.get(token);
    if (value === undefined) return token;
    grown += value.length - token.length;
    checkSize(original.length + grown);
    replacements.push({ end: offset + token.length + grown, growth: value.length - token.length });
    return value;
  });
  const placeOf = (offset: number): string => {
    const lines = text.slice(0, offset).split('\n');
    const before = lines[lines.length - 1].length;
    const column = replacements
      .filter(({ end }) => end <= offset && end >= offset - before)
      .reduce((moved, { growth }) => moved - growth, before + 1);
    return `line ${lines.length}, column ${column}`;
  };
  return { text, placeOf };
}
