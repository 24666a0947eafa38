// The JavaScript side of assembly/workloads.ts: hash loops for `secseq bench` to time.
import { addressOf, instantiate } from './wasm.js';
import { WASM_BASE64 } from './workloads.generated.js';

const WORKS = [
  'sip24',
  'sip13',
  'sip24Pairs',
  'sip13Pairs',
  'halfSip13',
  'jhash',
  'md5',
  'sha1',
  'legacy',
  'halfMd4',
  'tea',
  'chacha',
] as const;

/** `batched` hands out words of ChaCha20 blocks. */
export type Work = (typeof WORKS)[number] | 'batched';

interface Exports {
  KEY: WebAssembly.Global;
  MESSAGE: WebAssembly.Global;
  repeat: (work: number, size: number, count: number) => number;
  drawBatched: (size: number, count: number) => number;
}

/** `size` is the input's length, ChaCha's rounds, or the size of a batched word. */
type RunWork = (work: Work, size: number, count: number) => number;

export function loadWorkloads(key: Uint8Array, message: Uint8Array): RunWork {
  const { exports, bytes } = instantiate<Exports>(WASM_BASE64);
  bytes.set(key, addressOf(exports.KEY));
  bytes.set(message, addressOf(exports.MESSAGE));
  return (work, size, count) =>
    (work === 'batched'
      ? exports.drawBatched(size, count)
      : exports.repeat(WORKS.indexOf(work), size, count)) >>> 0;
}
