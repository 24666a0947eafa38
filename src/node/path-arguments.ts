// Files' names as the library's arguments.
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import * as v from 'valibot';
import { either } from '../core/argument-kinds.js';
import { classOf, readBy, type Schema } from '../core/arguments.js';
import { SecseqError } from '../core/errors.js';

/** The forms that `node:fs` takes. */
function isPath(value: unknown): boolean {
  return (typeof value === 'string' && value !== '') || /^(URL|Uint8Array)$/.test(classOf(value));
}

function nameOf(path: string | URL | Uint8Array): string {
  if (typeof path === 'string') return path;
  if (ArrayBuffer.isView(path)) return new TextDecoder().decode(path);
  try {
    return fileURLToPath(path);
  } catch {
    throw new SecseqError('the URL must name a local file');
  }
}

/** Later messages repeat the path, so a host file's text in its place must stop here. */
export const Path: Schema<string> = readBy(
  v.custom<string | URL | Uint8Array>(isPath, "a file's name"),
  (path) => {
    const name = nameOf(path);
    if (!/[\0\n]|^\s*\{/.test(name) || existsSync(name)) return name;
    throw new SecseqError("give the file's name, and not what it holds");
  },
);

const Several = v.pipe(
  readBy(
    v.custom<Iterable<unknown>>(
      (value) => Symbol.iterator in Object(value) && value !== '',
      "a list of files' names",
    ),
    (paths) => [...paths],
  ),
  v.array(Path),
);

export const Paths: Schema<string[]> = either(
  isPath,
  readBy(Path, (path) => [path]),
  Several,
);
