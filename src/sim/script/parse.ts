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

function describe({ message, expected, location }: ParseFailure, text: string): string {
  if (!expected) return printable(message.slice(0, 200));
  const names = expected.map(
    ({ text: literal, description, type }) =>
      description ?? (literal ? quote(literal) : type === 'end' ? 'the end' : '"<", ">"'),
  );
  const choices = [...new Set(names)].filter((name) => !TOO_RARE.includes(name));
  const found = /\w+|\S/uy.exec(text.slice(location.start.offset))?.[0];
  const list = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(choices);
  return `expected ${list}, but found ${found ? quote(found) : 'nothing'}`;
}

export function parseScript(original: string, defines: Defines = {}): Script {
  const source = preprocess(original.replace(/^\ufeff/, ''), defines);
  let script: Script;
  try {
    script = parse(source.text, { maxNesting: MAX_NESTING }) as Script;
  } catch (error) {
    if (!(error instanceof GrammarError)) throw error;
    const failure = error as unknown as ParseFailure;
    const { start } = failure.location;
    throw new SecseqError(
      `line ${start.line}, column ${source.columnOf(start)}: ${describe(failure, source.text)}`,
    );
  }
  if (script.events.length > MAX_EVENTS)
    throw new SecseqError(
      `line ${script.events[MAX_EVENTS].line}: over the limit of ${grouped(MAX_EVENTS)} events in a script`,
    );
  if (script.events.length === 0)
    throw new SecseqError('the script has no events, and so checks nothing');
  return script;
}
