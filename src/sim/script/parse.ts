// From a script's text to its tree, or to an error that gives the line and column.
import { SecseqError } from '../../core/errors.js';
import { grouped, printable, quote } from '../../core/text.js';
import { MAX_EVENTS, MAX_NESTING } from './limits.js';
import { SyntaxError as GrammarError, parse } from './packetdrill.generated.js';
import { preprocess, type Defines } from './preprocessor.js';
import type { Script } from './syntax.js';

/** What Peggy's parsers throw. `expected` is null if a rule of ours gave the message. */
export interface ParseFailure {
  readonly message: string;
  readonly expected: readonly { text?: string; description?: string; type: string }[] | null;
  readonly location: { start: { offset: number; line: number; column: number } };
}

/** They may stand almost anywhere, and so are no help in a list of what was expected. */
const TOO_RARE = ['space', '"|"', '"#"'];

/** Where to point, and what to say. */
function describe({ message, expected, location }: ParseFailure, text: string): [number, string] {
  const { offset } = location.start;
  if (!expected) return [offset, printable(message.slice(0, 200))];
  const names = expected.map(
    ({ text: literal, description, type }) =>
      description ?? (literal ? quote(literal) : type === 'end' ? 'the end' : '"<", ">"'),
  );
  const choices = [...new Set(names)].filter((name) => !TOO_RARE.includes(name));
  const list = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(choices);
  const found = /\w+|\S/uy.exec(text.slice(offset))?.[0];

  // If the next event has begun, the fault is in the line that was left unfinished.
  const lines = text.slice(0, offset).split('\n');
  const isNextEvent = !found || (lines.at(-1)?.trim() === '' && /^[\d+*.`]/.test(found));
  if (!isNextEvent) return [offset, `expected ${list}, but found ${quote(found)}`];
  const code = (line: string): string => line.split('//')[0].trimEnd();
  const last = Math.max(
    0,
    lines.findLastIndex((line) => code(line) !== ''),
  );
  const end = [...lines.slice(0, last), code(lines[last])].join('\n').length;
  return [end, `expected ${list}, but the line ends`];
}

export function parseScript(original: string, defines: Defines): Script {
  const source = preprocess(original.replace(/^\ufeff/, ''), defines);
  let script: Script;
  try {
    script = parse(source.text, { maxNesting: MAX_NESTING }) as Script;
  } catch (error) {
    if (!(error instanceof GrammarError)) throw error;
    const [offset, message] = describe(error as unknown as ParseFailure, source.text);
    throw new SecseqError(`${source.placeOf(offset)}: ${message}`);
  }
  if (script.events.length > MAX_EVENTS)
    throw new SecseqError(
      `line ${script.events[MAX_EVENTS].line}: over the limit of ${grouped(MAX_EVENTS)} events in a script`,
    );
  if (script.events.length === 0)
    throw new SecseqError('the script has no events, and so checks nothing');
  return script;
}
