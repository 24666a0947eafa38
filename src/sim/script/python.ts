// The assertions in %{ }%. They are read and worked out here; no Python is ever run.
import { SecseqError } from '../../core/errors.js';
import { INFO_OPTIONS, KERNEL_STATES, type TcpInfo } from '../../transport/tcp/info.js';
import { MAX_NESTING } from './limits.js';
import type { ParseFailure } from './parse.js';
import { SyntaxError as GrammarError, parse } from './python.generated.js';
import type { Embedded } from './syntax.js';
import { Failed, Unsupported, Verdict } from './verdict.js';

type Expression =
  | { readonly kind: 'number'; readonly value: number }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'unary'; readonly operators: string[]; readonly operand: Expression }
  | {
      readonly kind: 'binary' | 'comparison';
      readonly first: Expression;
      readonly rest: [operator: string, operand: Expression][];
    };

/** `test` is null for anything but an assertion. */
interface Statement {
  readonly test: Expression | null;
  readonly text: string;
  readonly line: number;
}

const CONSTANTS = new Map<string, number>([
  ...Object.keys(KERNEL_STATES).map((name, i) => [name, i + 1] as const),
  ...Object.entries({ ...INFO_OPTIONS, True: 1, False: 0 }),
]);

/** Python's integers have no limit, and ours are exact only so far. */
function exact(value: number): number {
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  throw new Unsupported('a division by zero, or a number over 2^53');
}

function bits(value: number): bigint {
  if (Number.isInteger(value)) return BigInt(value);
  throw new Unsupported('the bits of a fraction');
}

const UNARY: Record<string, (a: number) => number> = {
  not: (a) => Number(!a),
  '-': (a) => -a,
  '~': (a) => Number(~bits(a)),
};

const BINARY: Record<string, (a: number, b: number) => number | bigint | boolean> = {
  or: (a, b) => a || b,
  and: (a, b) => a && b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '|': (a, b) => bits(a) | bits(b),
  '^': (a, b) => bits(a) ^ bits(b),
  '&': (a, b) => bits(a) & bits(b),
  '<<': (a, b) => a * 2 ** b,
  '>>': (a, b) => Math.floor(a / 2 ** b),
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '//': (a, b) => Math.floor(a / b),
  '%': (a, b) => a - b * Math.floor(a / b),
};

function evaluate(expression: Expression, lookUp: (name: string) => number): number {
  if (expression.kind === 'number') return exact(expression.value);
  if (expression.kind === 'name') return lookUp(expression.name);
  if (expression.kind === 'unary') {
    const operand = evaluate(expression.operand, lookUp);
    return expression.operators.reduceRight((value, operator) => UNARY[operator](value), operand);
  }
  // Comparisons chain: a < b < c holds if both a < b and b < c do.
  const isChain = expression.kind === 'comparison';
  let [left, holds] = [evaluate(expression.first, lookUp), true];
  for (const [operator, operand] of expression.rest) {
    const right = evaluate(operand, lookUp);
    const result = exact(Number(BINARY[operator](left, right)));
    holds &&= result !== 0;
    left = isChain ? right : result;
  }
  return isChain ? Number(holds) : left;
}

/** For the shell's $(( )). Null if it is not a sum of plain whole numbers. */
export function workOut(arithmetic: string): number | null {
  // The shell rounds every quotient down, and reads 010 as eight.
  if (/\b0\d/.test(arithmetic)) return null;
  try {
    const options = { startRule: 'Arithmetic', maxNesting: MAX_NESTING };
    const expression = parse(arithmetic.replaceAll('/', '//'), options) as unknown as Expression;
    return evaluate(expression, (name) => {
      throw new Unsupported(name);
    });
  } catch (error) {
    if (error instanceof GrammarError || error instanceof Unsupported) return null;
    throw error;
  }
}

function check({ test, text }: Statement, info: TcpInfo): void {
  if (!test) throw new Unsupported('Python beyond an assert on numbers', text);
  const used = new Map<string, number>();
  const holds = evaluate(test, (name) => {
    const field = Object.hasOwn(info, name) ? info[name] : undefined;
    if (field !== undefined) used.set(name, field);
    const value = field ?? CONSTANTS.get(name);
    if (value !== undefined) return value;
    throw new Unsupported(`${name}, which is not modelled here`, `assert ${text}`);
  });
  const values = [...used].map(([name, value]) => `${name} = ${value}`);
  if (!holds) throw new Failed(text, values.join(', ') || 'False');
}

function statementsOf({ source, line }: Embedded): Statement[] {
  try {
    return parse(source, { maxNesting: MAX_NESTING }) as Statement[];
  } catch (error) {
    if (!(error instanceof GrammarError)) throw error;
    const { message, location } = error as unknown as ParseFailure;
    throw new SecseqError(`in the code on line ${line + location.start.line - 1}, ${message}`);
  }
}

export function checkAssertions(code: Embedded, info: TcpInfo): void {
  for (const statement of statementsOf(code)) {
    try {
      check(statement, info);
    } catch (error) {
      if (error instanceof Verdict) error.line = code.line + statement.line - 1;
      throw error;
    }
  }
}
