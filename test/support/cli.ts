import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { MessageChannel, Worker, receiveMessageOnPort } from 'node:worker_threads';
import { ROOT, parseLines } from './files.js';
import { IS_THOROUGH } from './seed.js';

export const MAIN = join(ROOT, 'dist/cli/main.cjs');

/** Vitest's own guard cannot interrupt a synchronous call. */
const PATIENCE_MS = 100_000;

function inNewProcess(args, options) {
  return spawnSync(process.execPath, [MAIN, ...args], {
    cwd: ROOT,
    maxBuffer: 2 ** 28,
    timeout: PATIENCE_MS,
    killSignal: 'SIGKILL',
    ...options,
  });
}

function startThread() {
  const { port1: ours, port2: port } = new MessageChannel();
  const [asked, answered] = [0, 1].map(() => new Int32Array(new SharedArrayBuffer(4)));
  const workerData = { main: MAIN, port, asked, answered };
  const script = join(ROOT, 'test/support/command-thread.cjs');
  new Worker(script, { workerData, transferList: [port], execArgv: [] }).unref();
  return { ours, asked, answered };
}

let thread;

function inThread(args) {
  const { ours, asked, answered } = (thread ??= startThread());
  Atomics.store(answered, 0, 0);
  ours.postMessage(args);
  Atomics.store(asked, 0, 1);
  Atomics.notify(asked, 0);
  if (Atomics.wait(answered, 0, 0, PATIENCE_MS) === 'timed-out') {
    thread = undefined;
    throw new Error(`secseq ${args.join(' ')} did not end`);
  }
  const { status, stdout, stderr } = receiveMessageOnPort(ours).message;
  return { status, stdout: Buffer.from(stdout), stderr: Buffer.from(stderr) };
}

/**
 * Runs the built command. A string is split at spaces; an array's items stay whole. With `options`
 * for spawnSync it gets a process of its own, which it needs to read standard input.
 */
export function secseq(words, options?) {
  const args = [words]
    .flat()
    .flatMap((part) => (Array.isArray(part) ? part : part.split(' ').filter(Boolean)));
  const { status, stdout, stderr } =
    options || IS_THOROUGH ? inNewProcess(args, options) : inThread(args.map(String));
  return { status, bytes: stdout, stdout: String(stdout), stderr: String(stderr) };
}

export function rowsOf(words, options?) {
  const { status, stdout, stderr } = secseq([...[words].flat(), '--format jsonl'], options);
  if (status === 2) throw new Error(stderr);
  return parseLines(stdout);
}
