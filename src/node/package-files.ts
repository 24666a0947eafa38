import { fileURLToPath } from 'node:url';

/** A file that ships with the package. This module lies two folders down, as source or built. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

/** The recorded boot that the demo replays. */
export const DEMO_BOOT = 'fixtures/boots/v7-x86_64';
