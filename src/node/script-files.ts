// Scripts on disk: finding those in a folder, and the files of settings that they name.
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { SecseqError } from '../core/errors.js';
import { MAX_SCRIPT_MIB } from '../sim/script/limits.js';
import type { FileReader } from '../sim/script/shell.js';
import { asFileError } from './file-errors.js';

/** A folder gives the .pkt files in it and below it, in order of name. */
export function scriptsAt(path: string): string[] {
  if (path === '-') return [path];
  try {
    if (!statSync(path).isDirectory()) return [path];
    const scripts = readdirSync(path, { recursive: true, withFileTypes: true })
      .filter((entry) => /\.pkt$/i.test(entry.name) && (entry.isFile() || entry.isSymbolicLink()))
      .map((entry) => join(entry.parentPath, entry.name));
    if (scripts.length > 0) return scripts.sort();
  } catch (error) {
    throw asFileError(`read ${path}`, error);
  }
  throw new SecseqError(`${path} is a folder with no .pkt script in it`);
}

/** packetdrill's suite runs each script in its own folder, so paths count from there. */
export function filesBeside(script: string): FileReader {
  return (name) => {
    const path = resolve(dirname(script), name);
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats?.isFile()) return null;
      if (stats.size <= MAX_SCRIPT_MIB * 2 ** 20) return readFileSync(path, 'utf8');
    } catch (error) {
      throw asFileError(`read ${name}`, error);
    }
    throw new SecseqError(
      `${name} is over the limit of ${MAX_SCRIPT_MIB} MiB for a file of settings`,
    );
  };
}
