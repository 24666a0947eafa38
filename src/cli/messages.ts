// What goes to stderr: warnings, notes, summaries and progress.
import { writeSync } from 'node:fs';
import { isatty } from 'node:tty';
import type { SingleBar } from 'cli-progress';
import { SecseqError, sayingOnce, type Reporter } from '../core/errors.js';
import { printable } from '../core/text.js';
import { withoutTypedSecrets } from './typed-secrets.js';

const STDERR = 2;

let bar: SingleBar | undefined;

function clearProgress(): void {
  bar?.stop();
  bar = undefined;
}

export function say(line: string): void {
  clearProgress();
  try {
    writeSync(STDERR, `secseq: ${printable(withoutTypedSecrets(line, process.argv.slice(2)))}\n`);
  } catch {
    // Nobody is listening.
  }
}

/** Says each thing once. */
export function makeReporter(isStrict: boolean): Reporter {
  const once = sayingOnce(say);
  return {
    note: (message) => once(`note: ${message}`),
    warn(message): void {
      if (isStrict) throw new SecseqError(`${message} (--strict)`);
      once(`warning: ${message}`);
    },
  };
}

export interface Progress {
  /** With no total, `done` is a count of bytes. */
  update: (done: number, total: number | null) => void;
  stop: () => void;
}

/** A bar that appears on a terminal once the work has taken half a second. */
export async function startProgress(label: string): Promise<Progress> {
  if (!isatty(STDERR)) return { update: () => undefined, stop: () => undefined };
  const { SingleBar } = (await import('cli-progress')).default;
  const showAt = performance.now() + 500;
  const update: Progress['update'] = (done, total) => {
    if (performance.now() < showAt) return;
    if (!bar) {
      const format = total === null ? `${label} {megabytes} MB` : `${label} [{bar}] {percentage}%`;
      bar = new SingleBar({ format, clearOnComplete: true, linewrap: true, gracefulExit: false });
      bar.start(total ?? 0, done);
    }
    bar.update(done, { megabytes: Math.round(done / 1e6) });
  };
  return { update, stop: clearProgress };
}
