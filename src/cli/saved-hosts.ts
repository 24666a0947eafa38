// --save-hosts, which replaces the files of an earlier run but never loses a real secret.
import { createHash } from 'node:crypto';
import { constants, copyFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SecseqError } from '../core/errors.js';
import { isRecord } from '../core/json.js';
import { SIMULATED_RELEASE, type HostConfig } from '../kernel/host-config.js';
import { formatHostFile } from '../kernel/host-file.js';
import { asFileError } from '../node/file-errors.js';
import type { Context } from './context.js';

type Fields = Record<string, unknown>;

function fieldsOf(text: string): Fields {
  try {
    const json: unknown = JSON.parse(text);
    return isRecord(json) ? json : {};
  } catch {
    return {};
  }
}

/** A label would survive an edit that pastes in a real secret; a checksum does not. */
function checksumOf(fields: Fields): string {
  const json = JSON.stringify({ ...fields, simulated: undefined });
  return createHash('sha256').update(json).digest('hex').slice(0, 16);
}

function fileFor(host: HostConfig): string {
  const text = formatHostFile(host);
  return host.isSimulated ? formatHostFile(host, checksumOf(fieldsOf(text))) : text;
}

function keepCopy(path: string): string {
  let copy = `${path}.old`;
  for (let n = 2; existsSync(copy); n++) copy = `${path}.old${n}`;
  copyFileSync(path, copy, constants.COPYFILE_EXCL);
  return copy;
}

function protectSecretsIn(path: string, newText: string, { reporter }: Context): void {
  const oldText = existsSync(path) ? readFileSync(path, 'utf8') : newText;
  const old = fieldsOf(oldText);
  if (checksumOf(old) === checksumOf(fieldsOf(newText)) || old.simulated === checksumOf(old))
    return;
  if (old.release !== SIMULATED_RELEASE || 'simulated' in old) {
    throw new SecseqError(
      `${path} exists, and may hold real secrets; remove it, or choose another folder`,
    );
  }
  // Release 1.0.0 wrote the label alone, and replaced any file that had it.
  reporter.note(`${path} may have been given a real secret, so it is kept as ${keepCopy(path)}`);
}

export function saveHosts(
  context: Context,
  folder: string,
  hosts: Record<'client' | 'server', HostConfig>,
): void {
  try {
    mkdirSync(folder, { recursive: true });
    for (const end of ['client', 'server'] as const) {
      const [path, text] = [join(folder, `${end}.json`), fileFor(hosts[end])];
      const file = context.openFile(path, 0o600);
      protectSecretsIn(path, text, context);
      file.writeText(text);
    }
  } catch (error) {
    throw asFileError(`save host files in ${folder}`, error);
  }
}
