import type { Gunzip } from '../io/gzip.js';

export async function startGunzip(): Promise<Gunzip> {
  const { constants, createGunzip } = await import('node:zlib');
  const zlib = createGunzip({ flush: constants.Z_BLOCK, chunkSize: 65536 });
  return async (input, output) => {
    const before = zlib.bytesWritten;
    let made = 0;
    // Node takes a pause between blocks for the end of the stream, and would push a null.
    zlib.push = (bytes: Uint8Array | null): boolean => {
      if (bytes) output.set(bytes, made);
      made += bytes?.length ?? 0;
      return true;
    };
    const error = await new Promise<Error | null | undefined>((settle) => {
      zlib.removeAllListeners('error').on('error', settle).write(input, settle);
    });
    return { used: zlib.bytesWritten - before, made, error: error?.message };
  };
}
