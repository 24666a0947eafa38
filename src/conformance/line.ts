// One line of a vector file, with checked access to its fields.
import { fromHex } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import { isRecord } from '../core/json.js';
import type { SeededStream } from '../core/seeded.js';
import { parseUint32, parseUint64, quote } from '../core/text.js';
import type { Output } from '../kernel/doubts.js';
import type { HostConfig } from '../kernel/host-config.js';
import { profileOf, settingsOf, type Profile, type RuleSettings } from '../kernel/profile.js';

export type Fields = Record<string, unknown>;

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
    return parseUint32(name, this.required(name));
  }

  uint64(name: string): bigint {
    return parseUint64(name, this.required(name));
  }

  bytes(name: string): Uint8Array {
    return fromHex(`"${name}"`, this.text(name));
  }

  flag(name: string): boolean {
    const value = JSON.stringify(this.fields[name] ?? false)
      .toLowerCase()
      .replaceAll('"', '');
    if (/^(true|1|false|0)$/.test(value)) return value === 'true' || value === '1';
    throw new SecseqError(`"${name}" must be true or false, not ${quote(this.fields[name])}`);
  }

  list(name: string): unknown[] {
    const value = this.required(name);
    if (Array.isArray(value)) return value;
    throw new SecseqError(`"${name}" must be a list`);
  }

  words(name: string): number[] {
    return this.list(name).map((word) => parseUint32(name, word));
  }

  object(name: string): Line {
    return asLine(`"${name}"`, this.required(name));
  }

  /** What `kernelFields` wrote. */
  kernel(): { kernel: string; behaviour: RuleSettings } {
    const behaviour = this.has('behaviour') ? this.object('behaviour').fields : {};
    return { kernel: this.text('kernel'), behaviour: behaviour as RuleSettings };
  }

  profile(): Profile {
    const { kernel, behaviour } = this.kernel();
    return profileOf(kernel, behaviour);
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

export function kernelFields({ name, byHand }: Profile): Fields {
  return { kernel: name, behaviour: settingsOf(byHand) };
}

export function asLine(what: string, value: unknown): Line {
  if (isRecord(value)) return new Line(value);
  throw new SecseqError(`${what} must be a JSON object`);
}

export interface VectorKind {
  /** A line that has any of these fields is of this kind. */
  readonly markers: readonly string[];
  /** What its expected values rest on. */
  readonly outputs: readonly Output[];
  /** The outputs that the line's inputs give, in the line's own shape. */
  solve(line: Line): Fields;
  /** Inputs for the `index`th new line. */
  invent(random: SeededStream, host: HostConfig, index: number): Fields;
}

/** Up to 32 bits is a number; wider is a decimal string. */
export function jsonInteger(value: bigint, bits: number): number | string {
  return bits > 32 ? String(value) : Number(value);
}
