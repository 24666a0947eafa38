import { getSystemErrorMap } from 'node:util';
import { SecseqError } from '../core/errors.js';

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | null)?.code;
}

/** Turns the operating system's refusal into one of our errors; leaves any other alone. */
export function asFileError(action: string, error: unknown): unknown {
  const description = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
  if (description === undefined) return error;
  return new SecseqError(
    `cannot ${action}: ${errorCode(error) === 'EISDIR' ? 'it is a directory' : description}`,
  );
}

export function inputName(path: string): string {
  return path === '-' ? 'standard input' : path;
}
