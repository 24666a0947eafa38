// One line of a vector file, with checked access to its fields.
import { fromHex } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import { isRecord } from '../core/json.js';
import type { Primitives } from '../core/primitives.js';
import type { SeededStream } from '../core/seeded.js';
import { parseUint32, parseUint64, quote } from '../core/text.js';
import type { Output } from '../kernel/doubts.js';
import type { HostConfig } from '../kernel/host-config.js';
import { profileOf, settingsOf, type Profile, type RuleSettings } from '../kernel/profile.js';
import type { Engine } from '../net/keyed-hash.js';

export type Fields = Record<string, unknown>;

/** WebAssembly to run the hashes. Where none is given, the reference code runs them. */
export interface Tuned {
  readonly engine?: Engine;
  readonly primitives?: Primitives;
}

const MOST_REMEMBERED = 256;

/** A file's lines name the same few kernels, and looking one up costs more than a whole line. */
export function remembering<Args extends unknown[], Result>(
  lookUp: (...args: Args) => Result,
): (...args: Args) => Result {
  const results = new Map<string, Result>();
  return (...args) => {
    const key = JSON.stringify(args);
    if (results.size === MOST_REMEMBERED) results.clear();
    let result = results.get(key);
    if (result === undefined) results.set(key, (result = lookUp(...args)));
    return result;
  };
}

const knownProfile = remembering(profileOf);

const isUint32 = (value: unknown): value is number =>
  typeof value === 'number' && value >>> 0 === value;

const asUint32 = (name: string, value: unknown): number =>
  isUint32(value) ? value : parseUint32(name, value);

export class Line {
  constructor(readonly fields: Fields) {}

  has(name: string): boolean {
    return this.fields[name] != null;
  }

  text(name: string): string {
    const value = this.required(name);
    if (typeof value === 'string') return value.trim();
    throw new SecseqError(`"${name}" must be text in quotes, not ${quote(value)}`);
  }

  uint32(name: string): number {
    return asUint32(name, this.required(name));
  }

  uint64(name: string): bigint {
    const value = this.required(name);
    const isPlain = isUint32(value) || (typeof value === 'string' && /^\d{1,19}$/.test(value));
    return isPlain ? BigInt(value) : parseUint64(name, value);
  }

  bytes(name: string): Uint8Array {
    return fromHex(`"${name}"`, this.text(name));
  }

  flag(name: string): boolean {
    const given = this.fields[name] ?? false;
    if (typeof given === 'boolean') return given;
    const value = JSON.stringify(given).toLowerCase().replaceAll('"', '');
    if (/^(true|1|false|0)$/.test(value)) return value === 'true' || value === '1';
    throw new SecseqError(`"${name}" must be true or false, not ${quote(given)}`);
  }

  list(name: string): unknown[] {
    const value = this.required(name);
    if (Array.isArray(value)) return value;
    throw new SecseqError(`"${name}" must be a list`);
  }

  words(name: string): number[] {
    return this.list(name).map((word) => asUint32(name, word));
  }

  object(name: string): Line {
    return asLine(`"${name}"`, this.required(name));
  }

  /** What `kernelFields` wrote. */
  kernel(): [name: string, behaviour: RuleSettings | undefined] {
    const behaviour = this.has('behaviour') ? this.object('behaviour').fields : undefined;
    return [this.text('kernel'), behaviour as RuleSettings | undefined];
  }

  profile(): Profile {
    return knownProfile(...this.kernel());
  }

  /** A line with no steps would check nothing. */
  steps(name: string): Line[] {
    const steps = this.list(name).map((item) => asLine(`each of "${name}"`, item));
    if (steps.length === 0) throw new SecseqError(`"${name}" is empty`);
    return steps;
  }

  private required(name: string): unknown {
    if (this.has(name)) return this.fields[name];
    throw new SecseqError(`"${name}" is missing`);
  }
}

/** As `{ ...a, ...b }`, which Node 20 takes five times as long over. */
export function joined(...parts: (Fields | undefined)[]): Fields {
  return Object.assign({}, ...parts) as Fields;
}

export function kernelFields({ name, byHand }: Profile): Fields {
  return { kernel: name, behaviour: settingsOf(byHand) };
}

export function asLine(what: string, value: unknown): Line {
  if (isRecord(value)) return new Line(value);
  throw new SecseqError(`${what} must be a JSON object`);
}

export type Inventor = (random: SeededStream, index: number) => Fields;

export interface VectorKind {
  /** A line that has any of these fields is of this kind. */
  readonly markers: readonly string[];
  /** What its expected values rest on. */
  readonly outputs: readonly Output[];
  /** The outputs that the line's inputs give, in the line's own shape. */
  solve(line: Line, tuned: Tuned): Fields;
  /** Settles what all of a host's lines share, and gives the inputs for its `index`th. */
  inventor(host: HostConfig, tuned: Tuned): Inventor;
}

/** Up to 32 bits is a number; wider is a decimal string. */
export function jsonInteger(value: bigint, bits: number): number | string {
  return bits > 32 ? String(value) : Number(value);
}
