// zstd, by libzstd as zstddec compiles it. We call it directly, because zstddec's own wrapper
// ignores errors and cannot wait for input.
import { compile } from '../core/wasm.js';
import { FOLLOWED_BY_OTHER_DATA, corrupt, type Decoder } from './decoder.js';
import { WASM_BASE64 } from './libzstd.generated.js';

interface Libzstd {
  memory: WebAssembly.Memory;
  malloc: (size: number) => number;
  ZSTD_createDCtx: () => number;
  ZSTD_decompressStream: (context: number, output: number, input: number) => number;
}

const BLOCK_BYTES = 2 ** 17;
const BLOCK_HEADER_BYTES = 3;
const MAGIC_BYTES = 4;

/** The codes of zstd_errors.h come negated. The window limit is libzstd's default. */
const MAX_ERROR_CODE = 120;
const FAULTS: Partial<Record<number, string>> = {
  10: FOLLOWED_BY_OTHER_DATA,
  16: 'has a window over the limit of 128 MiB, so unpack it first with "zstd -d --long=31"; this showed',
  22: corrupt('its checksum fails'),
  32: 'needs a dictionary, so unpack it first with "zstd -d -D DICTIONARY"; this showed',
};

export function zstdDecoder(): Decoder {
  const env = { emscripten_notify_memory_growth: (): void => undefined };
  const zstd = new WebAssembly.Instance(compile(WASM_BASE64), { env })
    .exports as unknown as Libzstd;
  const context = zstd.ZSTD_createDCtx();
  const [source, target] = [zstd.malloc(BLOCK_BYTES), zstd.malloc(BLOCK_BYTES)];
  // A ZSTD_inBuffer and a ZSTD_outBuffer. Each is an address, a size and a position.
  const [inBuffer, outBuffer] = [zstd.malloc(12), zstd.malloc(12)];
  const fields = (at: number): Uint32Array => new Uint32Array(zstd.memory.buffer, at, 3);
  /** What libzstd last asked for: a block and the next one's header, or 0 between frames. */
  let hint = 0;

  return (input) => {
    if (hint === 0 && input[0] === 0) return { used: 0, output: new Uint8Array(0) };
    // The header waits for the next step, as a fault in it would lose the block.
    const wanted = hint > BLOCK_HEADER_BYTES ? hint - BLOCK_HEADER_BYTES : hint || MAGIC_BYTES;
    const piece = input.subarray(0, Math.min(wanted, BLOCK_BYTES));
    new Uint8Array(zstd.memory.buffer).set(piece, source);
    fields(inBuffer).set([source, piece.length, 0]);
    fields(outBuffer).set([target, BLOCK_BYTES, 0]);
    hint = zstd.ZSTD_decompressStream(context, outBuffer, inBuffer) >>> 0;
    const output = new Uint8Array(zstd.memory.buffer, target, fields(outBuffer)[2]);
    const code = 2 ** 32 - hint;
    if (code > MAX_ERROR_CODE) return { used: fields(inBuffer)[2], output };
    return { used: piece.length, output, fault: FAULTS[code] ?? corrupt('invalid zstd data') };
  };
}
