// A flag that cannot act is never passed over in silence.
import { SecseqError } from '../core/errors.js';
import { listed } from '../core/text.js';
import type { Context } from './context.js';

type Names<Flags> = readonly (keyof Flags & string)[];

function givenAmong<Flags>(flags: Flags, names: Names<Flags>): string[] {
  return names
    .filter((name) => flags[name] !== undefined)
    .map((name) => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`);
}

/** For flags that the user would take to be part of the answer. */
export function refuseIdle<Flags>(flags: Flags, names: Names<Flags>, reason: string): void {
  const given = givenAmong(flags, names);
  if (given.length > 0) throw new SecseqError(`${listed(given)} cannot be used here: ${reason}`);
}

/**
 * For flags that leave the answer right, and that scripts may therefore pass to every command.
 * One that may have been taken for another gets a warning, which --strict turns into a refusal.
 */
export function noteIdle<Flags>(
  { reporter }: Context,
  flags: Flags,
  names: Names<Flags>,
  reason: string,
  level: 'note' | 'warn' = 'note',
): void {
  const given = givenAmong(flags, names);
  const verb = given.length === 1 ? 'has' : 'have';
  if (given.length > 0) reporter[level](`${listed(given)} ${verb} no effect here: ${reason}`);
}
