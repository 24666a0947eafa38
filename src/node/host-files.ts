import { OnWarning } from '../core/argument-kinds.js';
import { checked, unlessIndex } from '../core/arguments.js';
import { placed } from '../core/errors.js';
import type { HostOptions } from '../kernel/host-config.js';
import { MAX_HOST_FILE_MIB, checkHostFile } from '../kernel/host-file.js';
import { inputName } from './file-errors.js';
import { Path } from './path-arguments.js';
import { readText } from './text-files.js';

/** Reads and checks a host file. Pass the result to `new Host()`, with any changes of your own. */
export async function readHostFile(
  path: string,
  onWarning?: (message: string) => void,
): Promise<HostOptions> {
  const file = checked('path', Path, path);
  const warn = checked('onWarning', OnWarning, unlessIndex(onWarning, arguments.length));
  const name = inputName(file);
  try {
    return checkHostFile(await readText(file, 'a host file', MAX_HOST_FILE_MIB), (message) =>
      warn?.(`${name}: ${message}`),
    );
  } catch (error) {
    throw placed(name, error);
  }
}
