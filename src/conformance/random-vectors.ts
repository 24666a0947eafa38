// random.jsonl
import { machineFor } from '../arch/machine.js';
import { concat, requireLength, toHex } from '../core/bytes.js';
import { CHACHA_CONSTANT, parseRounds } from '../core/chacha.js';
import { SecseqError } from '../core/errors.js';
import { lowBits, range } from '../core/integers.js';
import { REFERENCE_PRIMITIVES } from '../core/primitives.js';
import { oneOf, parseInteger } from '../core/text.js';
import { Crng } from '../random/crng.js';
import { RNG_NAMES, bootRng, type RngName } from '../random/designs.js';
import { FastKeyErasure } from '../random/fast-key-erasure.js';
import { wordBytes, type Call, type Environment } from '../random/generator.js';
import {
  joined,
  jsonInteger,
  type Line,
  type Fields,
  type Tuned,
  type VectorKind,
} from './line.js';
import { inventJiffies } from './net-vectors.js';

const STARTS_FROM: Partial<Record<RngName, 'crng_state' | 'key'>> = {
  crng: 'crng_state',
  'batched-draft': 'crng_state',
  batched: 'crng_state',
  'fast-key-erasure': 'key',
};

function callOf(step: Line): Call {
  const optional = (name: string): bigint => (step.has(name) ? step.uint64(name) : 0n);
  return {
    cpu: step.uint32('cpu'),
    pid: Number(optional('pid')),
    jiffies: optional('jiffies'),
    cycles: optional('cycles'),
  };
}

function solve(line: Line, { primitives = REFERENCE_PRIMITIVES }: Tuned): Fields {
  const name = oneOf('rng', line.text('rng'), RNG_NAMES);
  const start = STARTS_FROM[name];
  const stream = line.has('stream') ? line.bytes('stream') : new Uint8Array(0);
  const baseKeys = start === 'key' ? [line.bytes('key')] : [];
  let streamUsed = 0;
  const env: Environment = {
    machine: machineFor(line.text('arch')),
    hz: line.uint32('hz'),
    rounds: start ? parseRounds(line.uint32('rounds')) : 20,
    primitives,
    draw(_name, length) {
      if (start === 'key') return requireLength('"key"', baseKeys[baseKeys.length - 1], length);
      if (streamUsed + length > stream.length) throw new SecseqError('"stream" ran out');
      return stream.slice(streamUsed, (streamUsed += length));
    },
  };
  const seededAt = line.has('seeded_at') ? line.uint64('seeded_at') : 'never reseeds';
  const rng = bootRng(name, env, {
    crng:
      start === 'crng_state'
        ? new Crng(env, requireLength('"crng_state"', line.bytes(start), 64), seededAt)
        : undefined,
    erasure: new FastKeyErasure(env, () => baseKeys.length),
  });
  const calls = line.steps('calls').map((step) => {
    const op = oneOf('op', step.text('op'), ['int', 'long', 'bytes', 'reseed']);
    if (op === 'reseed') {
      baseKeys.push(step.bytes('key'));
      return {};
    }
    if (op === 'bytes') {
      const length = parseInteger('len', step.uint32('len'), 0, 2 ** 19);
      return { out: toHex(rng.pool().get_random_bytes(length, callOf(step)).value) };
    }
    return {
      out: jsonInteger(rng.words.word(op, callOf(step)).value, 8 * wordBytes(op, env.machine)),
    };
  });
  // The stream must be used up exactly.
  return { stream: line.has('stream') ? toHex(stream.slice(0, streamUsed)) : undefined, calls };
}

export const random: VectorKind = {
  markers: ['rng', 'calls'],
  outputs: ['random'],
  solve,

  inventor({ profile, machine, hz }) {
    const start = STARTS_FROM[profile.rng];
    const ops = ['int', 'int', 'long', 'long'];
    if (start) ops.push('bytes');
    if (start === 'key') ops.push('reseed');
    return (source) => {
      const bytes = (length: number): string => toHex(source.bytes(length));
      const booted = inventJiffies(source, hz);
      let jiffies = booted;
      const calls = range(24).map((): Fields => {
        jiffies += BigInt(source.below(60 * hz));
        const op = source.pick(ops);
        if (op === 'reseed') return { op, key: bytes(32) };
        const inputs = {
          pid: source.below(2 ** 22),
          jiffies: String(jiffies),
          cycles: String(lowBits(source.uint64() >> 16n, machine.cycleCounterBits)),
        };
        return {
          op,
          cpu: source.below(3),
          ...(start === 'key' ? {} : inputs),
          len: op === 'bytes' ? source.below(150) : undefined,
        };
      });
      const common = { rng: profile.rng, arch: machine.name, hz };
      if (start === 'key') return joined(common, { rounds: 20, key: bytes(32), calls });
      const pool = start && {
        rounds: 20,
        crng_state: toHex(concat([CHACHA_CONSTANT, source.bytes(48)])),
        seeded_at: String(booted),
      };
      return joined(common, pool, { stream: bytes(24 * 32), calls });
    };
  },
};
