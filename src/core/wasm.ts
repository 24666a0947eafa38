// The JavaScript side of assembly/keyed-hash.ts. It speeds up bulk work and defines nothing: property
// tests hold it equal to the reference code.
import { fromBase64 } from './bytes.js';
import { CHACHA_BLOCK_BYTES, advanceCounter, type ChaChaRounds } from './chacha.js';
import { WASM_BASE64 } from './keyed-hash.generated.js';
import { MD5_SINES } from './md5.js';
import type { Primitives } from './primitives.js';
import { sipHash, type SipVariant } from './siphash.js';

/** What all our WebAssembly modules export. */
interface CommonExports {
  memory: WebAssembly.Memory;
  MD5_SINES?: WebAssembly.Global;
}

interface WasmModule<Exports> {
  readonly exports: Exports;
  readonly bytes: Uint8Array;
  readonly words: Uint32Array;
}

const compiled = new Map<string, WebAssembly.Module>();

export function compile(base64: string): WebAssembly.Module {
  const module = compiled.get(base64) ?? new WebAssembly.Module(fromBase64(base64));
  compiled.set(base64, module);
  return module;
}

export function instantiate<Exports>(base64: string): WasmModule<Exports> {
  const { exports } = new WebAssembly.Instance(compile(base64));
  const common = exports as unknown as CommonExports;
  const words = new Uint32Array(common.memory.buffer);
  if (common.MD5_SINES) words.set(MD5_SINES, addressOf(common.MD5_SINES) / 4);
  return { exports: exports as Exports, bytes: new Uint8Array(words.buffer), words };
}

export function addressOf(global: WebAssembly.Global): number {
  return global.value as number;
}

interface EngineExports {
  PROGRAMS: WebAssembly.Global;
  STATE: WebAssembly.Global;
  DIGESTS: WebAssembly.Global;
  BUFFER: WebAssembly.Global;
  hashRecords: (program4: number, program6: number, count: number) => void;
  chachaBlocks: (count: number, rounds: number) => void;
  sipHash: (length: number, perWord: number, final: number, outputWords: number) => void;
  md5Block: () => void;
  sipAbsorb: (words: number, rounds: number) => void;
  halfSipAbsorb: (words: number, rounds: number, ...rotations: number[]) => void;
}

const ENGINE_BUFFER_BYTES = 65536;

let engine: WasmModule<EngineExports> | undefined;

export function wasmEngine(): WasmModule<EngineExports> {
  return (engine ??= instantiate(WASM_BASE64));
}

/** `length` bytes of keystream from `start` on. Each piece is valid until the next is asked for. */
export function* chachaStream(
  start: readonly number[],
  rounds: ChaChaRounds,
  length: number,
): Generator<Uint8Array> {
  const { exports, bytes, words } = wasmEngine();
  const buffer = addressOf(exports.BUFFER);
  const state = [...start];
  for (let left = length; left > 0; left -= ENGINE_BUFFER_BYTES) {
    const size = Math.min(left, ENGINE_BUFFER_BYTES);
    const blocks = Math.ceil(size / CHACHA_BLOCK_BYTES);
    words.set(state, addressOf(exports.STATE) / 4);
    exports.chachaBlocks(blocks, rounds);
    advanceCounter(state, blocks);
    yield bytes.subarray(buffer, buffer + size);
  }
}

/** v0 to v3 after absorbing `message`, which must be whole words. */
export function sipAbsorbBulk(variant: SipVariant, state: bigint[], message: Uint8Array): bigint[] {
  const { exports, bytes } = wasmEngine();
  const v = new BigUint64Array(bytes.buffer, addressOf(exports.STATE), 4);
  v.set(state);
  for (let offset = 0; offset < message.length; offset += ENGINE_BUFFER_BYTES) {
    const piece = message.subarray(offset, offset + ENGINE_BUFFER_BYTES);
    const words = piece.length / variant.wordBytes;
    bytes.set(piece, addressOf(exports.BUFFER));
    if (variant.wordBytes === 8) exports.sipAbsorb(words, variant.roundsPerWord);
    else exports.halfSipAbsorb(words, variant.roundsPerWord, ...variant.rotations);
  }
  return [...v];
}

export function fastPrimitives(): Primitives {
  const { exports, bytes, words } = wasmEngine();
  const [state, buffer] = [addressOf(exports.STATE), addressOf(exports.BUFFER)];
  const hash = new BigUint64Array(bytes.buffer, state, 2);
  const putWords = (from: readonly number[], address: number): void => {
    for (let i = 0; i < from.length; i++) words[address / 4 + i] = from[i];
  };
  return {
    sipHash(variant, key, message) {
      const fits = key.length === 16 && message.length + 8 <= ENGINE_BUFFER_BYTES;
      if (variant.wordBytes !== 8 || !fits) return sipHash(variant, key, message);
      bytes.set(key, state);
      bytes.set(message, buffer);
      exports.sipHash(
        message.length,
        variant.roundsPerWord,
        variant.finalRounds,
        variant.outputWords,
      );
      return variant.outputWords === 1 ? hash[0] : (hash[1] << 64n) | hash[0];
    },
    md5_transform(start, message) {
      putWords(start, state);
      putWords(message, buffer);
      exports.md5Block();
      return start.map((_, i) => words[state / 4 + i]);
    },
    chacha_block(start, rounds) {
      putWords(start, state);
      exports.chachaBlocks(1, rounds);
      return bytes.slice(buffer, buffer + CHACHA_BLOCK_BYTES);
    },
  };
}
