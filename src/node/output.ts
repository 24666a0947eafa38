// Where results go: a stream that takes them as they come, or a file that appears only when whole.
import { accessSync, closeSync, constants, fchmodSync, openSync, statSync } from 'node:fs';
import { write, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { asFileError, errorCode } from './file-errors.js';
import { fileNamedBy, requireFileName, requireReplaceable } from './output-paths.js';
import { hasPartFiles, openPart, renamePart } from './part-files.js';

const STDOUT = 1;
const TEXT_BUFFER_CHARACTERS = 32768;
const PERMISSIONS = 0o777;

export abstract class Output {
  /** Set once whoever was reading has had enough, as `head` does. Later writes are dropped. */
  hasNoReader = false;
  private text = '';

  constructor(readonly name: string) {}

  writeText(text: string): void {
    this.text += text;
    if (this.text.length > TEXT_BUFFER_CHARACTERS) this.flush();
  }

  writeBytes(bytes: Uint8Array): void {
    this.flush();
    this.attempt(() => this.send(bytes));
  }

  flush(): void {
    const { text } = this;
    this.text = '';
    if (text !== '') this.writeBytes(Buffer.from(text));
  }

  protected attempt(action: () => void): void {
    try {
      action();
    } catch (error) {
      throw asFileError(`write ${this.name}`, error);
    }
  }

  protected abstract send(bytes: Uint8Array): void;
}

/** Standard output, a pipe or a device. A slow reader holds the producer back. */
export class StreamOutput extends Output {
  /** Called at each write that nobody reads. It may throw, to end the work. */
  onUnread?: () => void;
  private queue: Promise<void> | undefined;

  constructor(
    private readonly fd: number = STDOUT,
    name = 'standard output',
  ) {
    super(name);
  }

  get isStdout(): boolean {
    return this.fd === STDOUT;
  }

  /** Waits until all that was flushed has been taken. */
  async drain(): Promise<void> {
    await this.queue;
    this.queue = undefined;
  }

  protected send(bytes: Uint8Array): void {
    // A write that blocks this thread would hold up the signal that removes the part files.
    if (hasPartFiles() || this.queue) this.enqueue(Buffer.from(bytes));
    else this.sendNow(bytes);
    if (this.hasNoReader) this.onUnread?.();
  }

  private sendNow(bytes: Uint8Array): void {
    for (let done = 0; done < bytes.length && !this.hasNoReader;) {
      try {
        done += writeSync(this.fd, bytes, done);
      } catch (error) {
        if (this.mayRetryAfter(error))
          Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.2);
      }
    }
  }

  private enqueue(bytes: Uint8Array): void {
    this.queue = (this.queue ?? Promise.resolve()).then(async () => {
      for (let done = 0; done < bytes.length && !this.hasNoReader;) {
        try {
          done += (await promisify(write)(this.fd, bytes, done)).bytesWritten;
        } catch (error) {
          if (this.mayRetryAfter(error)) await setTimeout(1);
        }
      }
    });
    this.queue.catch(() => undefined); // `drain` reports it.
  }

  /** True for a non-blocking pipe that is full for now. */
  private mayRetryAfter(error: unknown): boolean {
    const code = errorCode(error);
    if (code === 'EPIPE' || code === 'ECONNRESET') this.hasNoReader = true;
    else if (code !== 'EAGAIN') throw asFileError(`write ${this.name}`, error);
    return !this.hasNoReader;
  }
}

/** Its part file is made at the first write, so that until then a signal has nothing to wait for. */
export class FileOutput extends Output {
  private opened: { part: string; fd: number } | undefined;

  constructor(
    name: string,
    readonly target: string,
    private readonly mode: number | undefined,
  ) {
    super(name);
    accessSync(dirname(target), constants.W_OK); // So that a wrong folder costs no wait.
  }

  /** The last step at which a full disk can show. */
  close(): void {
    this.flush();
    this.attempt(() => closeSync(this.file.fd));
  }

  /** Gives the closed file its name. */
  publish(): void {
    this.attempt(() => renamePart(this.file.part, this.target));
  }

  protected send(bytes: Uint8Array): void {
    const { fd } = this.file;
    for (let done = 0; done < bytes.length;) done += writeSync(fd, bytes, done);
  }

  private get file(): { part: string; fd: number } {
    if (this.opened) return this.opened;
    this.opened = openPart(this.target, this.mode);
    if (this.mode !== undefined) fchmodSync(this.opened.fd, this.mode); // The umask has no say.
    return this.opened;
  }
}

/** `inputs` must not be replaced. Without a `mode`, a file that is replaced keeps its own. */
export function openOutput(path: string, inputs: readonly string[], mode?: number): Output {
  if (path === '-' || path === '/dev/stdout') return new StreamOutput();
  requireFileName(path);
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing && !existing.isFile()) return new StreamOutput(openSync(path, 'w'), path);
    if (existing) requireReplaceable(path, existing, inputs);
    return new FileOutput(
      path,
      fileNamedBy(path),
      mode ?? (existing && existing.mode & PERMISSIONS),
    );
  } catch (error) {
    throw asFileError(`write ${path}`, error);
  }
}
