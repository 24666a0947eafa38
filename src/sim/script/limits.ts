// The most that a script may ask for. docs/scripts.md states them.
import { SECOND } from '../../inet/time.js';

export const MAX_SCRIPT_MIB = 1;
export const MAX_EVENTS = 10_000;
export const MAX_NESTING = 16;
export const MAX_FILES_READ = 100;
/** Enough to outlast the 24 days for which PAWS remembers a timestamp. */
export const MAX_DAYS = 30;
export const MAX_TIME_NS = MAX_DAYS * 86400 * SECOND;
