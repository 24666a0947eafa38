import { placed } from '../core/errors.js';
import { configureHost, type HostOptions } from '../kernel/host-config.js';
import { parseHostFile } from '../kernel/host-file.js';
import { inputName } from './file-errors.js';
import { readText } from './text-files.js';

/** Reads and checks a host file. Pass the result to `new Host()`, with any changes of your own. */
export async function readHostFile(
  path: string,
  onWarning?: (message: string) => void,
): Promise<HostOptions> {
  const name = inputName(path);
  try {
    const options = parseHostFile(await readText(path, 'a host file', 8), (message) =>
      onWarning?.(`${name}: ${message}`),
    );
    configureHost(options); // So that a fault in the file is reported as the file's.
    return options;
  } catch (error) {
    throw placed(name, error);
  }
}
