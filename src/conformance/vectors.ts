// Checking a line of test vectors, and making new ones. Both go through the same `solve`.
import { SecseqError } from '../core/errors.js';
import { isRecord, parseJson, withPlainKeys } from '../core/json.js';
import { SeededStream } from '../core/seeded.js';
import { keysOf, quote } from '../core/text.js';
import type { Output } from '../kernel/doubts.js';
import type { HostConfig } from '../kernel/host-config.js';
import { dirhash, hashes } from './hash-vectors.js';
import { Line, asLine, type Fields, type VectorKind } from './line.js';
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

export function outputsOf(name: VectorKindName): readonly Output[] {
  return KINDS[name].outputs;
}

/** A number may be written as a string, and hex in either case. */
function plain(value: unknown): string {
  return typeof value === 'string' ? value.trim().toLowerCase() : JSON.stringify(value);
}

function differences(stated: unknown, computed: unknown, path: string): string[] {
  if (computed === undefined) return [];
  const hasSameShape = Array.isArray(computed)
    ? Array.isArray(stated) && stated.length === computed.length
    : isRecord(computed) && isRecord(stated);
  if (hasSameShape) {
    return Object.entries(computed as Fields).flatMap(([key, value]) =>
      differences((stated as Fields)[key], value, path ? `${path}.${key}` : key),
    );
  }
  if (stated === undefined) return [`"${path}" is missing`];
  return plain(stated) === plain(computed)
    ? []
    : [`${path} is ${quote(stated)} in the file, but ${quote(computed)} in the model`];
}

/** Why a line fails, or null if it passes. A line that cannot be run fails. */
export function checkVector(text: string): string | null {
  try {
    const line = asLine('a vector', withPlainKeys(parseJson(text)));
    const kind = Object.values<VectorKind>(KINDS).find(({ markers }) =>
      markers.some((name) => name in line.fields),
    );
    if (!kind) return `not a vector of any known kind (${VECTOR_KINDS.join(', ')})`;
    return differences(line.fields, kind.solve(line), '')[0] ?? null;
  } catch (error) {
    if (error instanceof SecseqError) return error.message;
    throw error;
  }
}

function merged(inputs: unknown, outputs: unknown): unknown {
  if (Array.isArray(inputs) && Array.isArray(outputs))
    return inputs.map((item, i) => merged(item, outputs[i]));
  if (!isRecord(inputs) || !isRecord(outputs)) return outputs;
  return {
    ...inputs,
    ...Object.fromEntries(
      Object.entries(outputs).map(([key, value]) => [key, merged(inputs[key], value)]),
    ),
  };
}

/** The `index`th line for this host's seed. Its secrets are its own, not the host's. */
export function makeVector(
  name: VectorKindName,
  host: HostConfig,
  seed: string,
  index: number,
): string {
  const kind: VectorKind = KINDS[name];
  const inputs = kind.invent(new SeededStream(seed, `vectors/${name}/${index}`), host, index);
  return JSON.stringify(merged(inputs, kind.solve(new Line(inputs))));
}
