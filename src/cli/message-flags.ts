// The bytes to hash: options of `hash`, which two lessons take too.
import type { Command } from 'commander';
import { fromHex, utf8 } from '../core/bytes.js';
import { SecseqError, placed } from '../core/errors.js';
import { parseInteger } from '../core/text.js';
import { readAll } from '../node/chunks.js';
import { inputName } from '../node/file-errors.js';

export interface MessageFlags {
  hex?: string;
  file?: string;
  key?: string;
  offset?: string;
}

export function addMessageOptions(command: Command): Command {
  return command
    .option('--hex <bytes>', 'hash these bytes')
    .option('--file <path>', 'hash this file')
    .option('--key <hex>', 'the key, in memory order (default: 00 01 02 and so on)')
    .option('--offset <n>', 'bytes by which the input lies past an aligned address');
}

export function keyOf({ key }: MessageFlags): Uint8Array | undefined {
  return key === undefined ? undefined : fromHex('--key', key);
}

export function offsetOf({ offset }: MessageFlags): number | undefined {
  return offset === undefined ? undefined : parseInteger('--offset', offset, 0, 4095);
}

/** Node replaces the bytes of an argument that are not UTF-8, so they cannot be hashed as typed. */
export function argumentText(text: string): Uint8Array {
  if (!text.includes('\ufffd')) return utf8(text);
  throw new SecseqError('the argument is not UTF-8, or holds U+FFFD; give its bytes with --hex');
}

/** Bytes from the command line, the path to read them from, or neither. */
export function messageSource(
  text: string | undefined,
  { hex, file }: MessageFlags,
): Uint8Array | string | undefined {
  if ([text, hex, file].filter((source) => source !== undefined).length > 1) {
    throw new SecseqError('give only one of TEXT, --hex and --file');
  }
  if (hex !== undefined) return fromHex('--hex', hex);
  return text === undefined || text === '-' ? (text ?? file) : argumentText(text);
}

export async function readWhole(
  source: Uint8Array | string,
  limit: number,
  purpose: string,
): Promise<Uint8Array> {
  if (typeof source !== 'string') return source;
  try {
    return await readAll(source, limit, `over the limit of ${limit} bytes for ${purpose}`);
  } catch (error) {
    throw placed(inputName(source), error);
  }
}
