// Files that are still being written. None outlives the process, however it is asked to end.
import { openSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';

const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

const parts = new Set<string>();
let made = 0;

/** While this holds, a signal waits for the event loop; at other times it ends the process at once. */
export function hasPartFiles(): boolean {
  return parts.size > 0;
}

/** Node looks for signals once in each turn of its loop, and may be past that point in this one. */
export async function heedSignals(): Promise<void> {
  await setImmediate();
  await setImmediate();
}

function removeAll(): void {
  for (const part of parts) removePart(part);
}

function endBy(signal: NodeJS.Signals): void {
  removeAll();
  process.kill(process.pid, signal);
}

function listen(change: 'on' | 'off'): void {
  process[change]('exit', removeAll);
  for (const signal of SIGNALS) process[change](signal, endBy);
}

function forget(part: string): void {
  parts.delete(part);
  if (!hasPartFiles()) listen('off');
}

/** Opens a new file beside `target`, whose own name may be too long to add to. */
export function openPart(target: string, mode?: number): { part: string; fd: number } {
  const part = join(dirname(target), `secseq-${process.pid}-${Date.now()}-${++made}.part`);
  if (!hasPartFiles()) listen('on');
  parts.add(part);
  try {
    return { part, fd: openSync(part, 'wx', mode) };
  } catch (error) {
    forget(part);
    throw error;
  }
}

function removePart(part: string): void {
  rmSync(part, { force: true });
  forget(part);
}

export function renamePart(part: string, target: string): void {
  renameSync(part, target);
  forget(part);
}
