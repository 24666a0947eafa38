// Whether a path may be written, and which file it names.
import { accessSync, closeSync, constants, fstatSync, lstatSync, openSync } from 'node:fs';
import { readSync, readlinkSync, realpathSync, statSync, type Stats } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { captureFormatOf } from '../capture/formats.js';
import { SecseqError } from '../core/errors.js';

const ANY_WRITE_PERMISSION = 0o222;

/** Undefined if there is nothing there, or if the reader will have to report why not. */
function statOfInput(path: string): Stats | undefined {
  try {
    return path === '-' ? fstatSync(0) : statSync(path);
  } catch {
    return undefined;
  }
}

export function requireFileName(path: string): void {
  if (path === '') throw new SecseqError('the name of an output file is empty');
  if (path.startsWith('--'))
    throw new SecseqError(`an output file needs a name, and ${path} looks like an option`);
  if (path.endsWith('/') || path.endsWith(sep) || /^\.\.?$/.test(basename(path)))
    throw new SecseqError(`cannot write ${path}: it names a directory; add the name of a file`);
}

/** Renaming a file over another asks for no permission on the old one, so this does. */
export function requireReplaceable(path: string, file: Stats, inputs: readonly string[]): void {
  if (inputs.map(statOfInput).some((input) => input?.ino === file.ino && input.dev === file.dev))
    throw new SecseqError(`will not replace ${path}, which is an input; choose another name`);
  if ((file.mode & ANY_WRITE_PERMISSION) === 0)
    throw new SecseqError(`will not replace ${path}, which is read-only; choose another name`);
  accessSync(path, constants.W_OK);
}

function holdsCapture(path: string): boolean {
  const magic = new Uint8Array(4);
  try {
    if (!statSync(path).isFile()) return false;
    const fd = openSync(path, 'r');
    readSync(fd, magic);
    closeSync(fd);
  } catch {
    return false;
  }
  return captureFormatOf(magic) !== null;
}

/** If an option's own file name is left out, it takes that of the first input. */
export function requireNoCaptureAt(path: string, flag: string): void {
  if (path !== '-' && holdsCapture(path))
    throw new SecseqError(
      `will not replace ${path}, which is a capture; give ${flag} another name`,
    );
}

/** Follows symbolic links, even to a file that is yet to be made. */
export function fileNamedBy(path: string): string {
  const folder = realpathSync.native(dirname(path));
  const file = join(folder, basename(path));
  const isLink = lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? fileNamedBy(resolve(folder, readlinkSync(file))) : file;
}
