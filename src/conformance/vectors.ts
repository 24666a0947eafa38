// Checking a line of test vectors, and making new ones. Both go through the same `solve`.
import { SecseqError } from '../core/errors.js';
import { isRecord, parseJson, withPlainKeys } from '../core/json.js';
import { SeededStream } from '../core/seeded.js';
import { keysOf, quoteAsItIs } from '../core/text.js';
import { fastPrimitives } from '../core/wasm.js';
import type { Output } from '../kernel/doubts.js';
import type { HostConfig } from '../kernel/host-config.js';
import { fastEngine } from '../net/wasm-engine.js';
import { dirhash, hashes } from './hash-vectors.js';
import { Line, asLine, type Fields, type Tuned, type VectorKind } from './line.js';
import { cookieTimestamps, secureSeq, syncookies } from './net-vectors.js';
import { ports } from './port-vectors.js';
import { random } from './random-vectors.js';

const KINDS = {
  hashes,
  'secure-seq': secureSeq,
  ports,
  syncookies,
  'cookie-timestamps': cookieTimestamps,
  random,
  dirhash,
} satisfies Record<string, VectorKind>;

type VectorKindName = keyof typeof KINDS;
export const VECTOR_KINDS: readonly VectorKindName[] = keysOf(KINDS);

export const tunedCode = (): Tuned => ({ engine: fastEngine, primitives: fastPrimitives() });

export function outputsOf(name: VectorKindName): readonly Output[] {
  return KINDS[name].outputs;
}

/** A number may be written as a string, and hex in either case. */
function plain(value: unknown): string {
  return typeof value === 'string' ? value.trim().toLowerCase() : JSON.stringify(value);
}

/** The first place where they differ, or null. */
function difference(stated: unknown, computed: unknown, path: string): string | null {
  if (computed === undefined || computed === stated) return null;
  const hasSameShape = Array.isArray(computed)
    ? Array.isArray(stated) && stated.length === computed.length
    : isRecord(computed) && isRecord(stated);
  if (hasSameShape) {
    for (const [key, value] of Object.entries(computed as Fields)) {
      const found = difference((stated as Fields)[key], value, path ? `${path}.${key}` : key);
      if (found !== null) return found;
    }
    return null;
  }
  if (stated === undefined) return `"${path}" is missing`;
  if (plain(stated) === plain(computed)) return null;
  return `${path} is ${quoteAsItIs(stated)} in the file, but ${quoteAsItIs(computed)} in the model`;
}

/** Why a line fails, or null if it passes. A line that cannot be run fails. */
export function checkVector(text: string, tuned: Tuned = {}): string | null {
  try {
    const line = asLine('a vector', withPlainKeys(parseJson(text)));
    const kind = Object.values<VectorKind>(KINDS).find(({ markers }) =>
      markers.some((name) => name in line.fields),
    );
    if (!kind) return `not a vector of any known kind (${VECTOR_KINDS.join(', ')})`;
    return difference(line.fields, kind.solve(line, tuned), '');
  } catch (error) {
    if (error instanceof SecseqError) return error.message;
    throw error;
  }
}

/** Writes each output into its place among the inputs. */
function fillIn(inputs: Fields, outputs: Fields): Fields {
  for (const key of Object.keys(outputs)) {
    const [input, output] = [inputs[key], outputs[key]];
    inputs[key] = typeof input === 'object' ? fillIn(input as Fields, output as Fields) : output;
  }
  return inputs;
}

/** Makes the `index`th line for this host and seed. Its secrets are its own, not the host's. */
export function vectorMaker(
  name: VectorKindName,
  host: HostConfig,
  seed: string,
  tuned: Tuned = {},
): (index: number) => string {
  const kind: VectorKind = KINDS[name];
  const invent = kind.inventor(host, tuned);
  return (index) => {
    const random = new SeededStream(seed, `vectors/${name}/${index}`, tuned.primitives);
    const inputs = invent(random, index);
    return JSON.stringify(fillIn(inputs, kind.solve(new Line(inputs), tuned)));
  };
}
