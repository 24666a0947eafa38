// gzip, by zlib. Node brings its own, which is three times as fast as the port that a browser needs.
import { FOLLOWED_BY_OTHER_DATA, corrupt, type Decoder } from './decoder.js';

interface Inflated {
  readonly used: number;
  readonly made: number;
  /** zlib's message. */
  readonly error?: string;
}

/** zlib's `inflate(Z_BLOCK)` on a gzip stream. It goes on from one member to the next. */
export type Gunzip = (input: Uint8Array, output: Uint8Array) => Inflated | Promise<Inflated>;

/** Deflate expands at most 1,032 times, so small pieces bound the memory. */
const PIECE_BYTES = 16384;
const OUTPUT_BYTES = 1040 * PIECE_BYTES;

/** The errors that come after a member's last block. */
const FAULTS_AT_END: Partial<Record<string, string>> = {
  'incorrect data check': corrupt('its checksum fails'),
  'incorrect length check': corrupt('its length is wrong'),
  'incorrect header check': FOLLOWED_BY_OTHER_DATA,
};

export function gzipDecoder(gunzip: Gunzip): Decoder {
  const buffer = new Uint8Array(OUTPUT_BYTES);
  return async (input) => {
    const { used, made, error } = await gunzip(input.subarray(0, PIECE_BYTES), buffer);
    if (error === undefined || FAULTS_AT_END[error])
      return { used, output: buffer.subarray(0, made), fault: error && FAULTS_AT_END[error] };
    // Node's zlib gives an arbitrary part of a damaged block, so none of it counts.
    return { used: 0, output: buffer.subarray(0, 0), fault: corrupt(error) };
  };
}
