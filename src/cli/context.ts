// One run of a command: where its results and messages go, and how it ends.
import { isatty } from 'node:tty';
import type { Logger } from 'pino';
import { SecseqError, type Reporter } from '../core/errors.js';
import { oneOf } from '../core/text.js';
import type { FormatName } from '../io/formats.js';
import { requireNoCaptureAt } from '../node/output-paths.js';
import { FileOutput, StreamOutput, openOutput, type Output } from '../node/output.js';
import { hasPartFiles, heedSignals } from '../node/part-files.js';
import { makeReporter, say, startProgress, type Progress } from './messages.js';
import type { CommonFlags } from './output-flags.js';

export const CHECK_FAILED = 1;

const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'] as const;
const MOST_MS_WITHOUT_SIGNALS = 50;

/** Nobody reads any more, and nothing else is left to do. */
export class PipeClosed extends Error {}

interface RunOptions {
  /** Of the file that -o names. */
  readonly mode?: number;
  /** Its exit status is a verdict, which is known only at the end. */
  readonly isCheck?: boolean;
}

const isStdout = (output: Output): boolean => output instanceof StreamOutput && output.isStdout;

export class Context {
  readonly reporter: Reporter;
  readonly format: FormatName;
  readonly out: Output;
  readonly isTerminal: boolean;
  /** Never given a secret or a seed. */
  log: Logger | null = null;
  private readonly inputs: string[];
  private readonly files: FileOutput[] = [];
  private readonly streams: StreamOutput[] = [];
  private readonly summary: string[] = [];
  private yieldedAt = 0;

  private constructor(
    flags: CommonFlags,
    inputs: readonly string[],
    private readonly options: RunOptions,
  ) {
    this.inputs = [...inputs, flags.host, flags.serverHost, flags.file].filter(
      (path) => path !== undefined,
    );
    this.reporter = makeReporter(flags.strict ?? false);
    this.isTerminal = (flags.output ?? '-') === '-' && isatty(1);
    this.format = flags.format ?? (this.isTerminal ? 'table' : 'csv');
    this.out = this.openFile(flags.output ?? '-', options.mode);
    if (this.out instanceof FileOutput) requireNoCaptureAt(this.out.name, '-o');
  }

  /** Runs a command. Its files and its summary appear only if it gets to the end. */
  static async run(
    flags: CommonFlags,
    inputs: readonly string[],
    work: (context: Context) => Promise<void> | void,
    options: RunOptions = {},
  ): Promise<void> {
    const context = new Context(flags, inputs, options);
    if (flags.logLevel !== undefined) {
      const level = oneOf('log level', flags.logLevel, LOG_LEVELS);
      const { default: pino } = await import('pino');
      context.log = pino(
        { level, base: null, timestamp: false },
        pino.destination({ fd: 2, sync: true }),
      );
    }
    await work(context);
    await context.finish();
  }

  get usesColour(): boolean {
    return this.isTerminal && !process.env.NO_COLOR;
  }

  get hasNoReader(): boolean {
    return this.files.length === 0 && this.streams.every(({ hasNoReader }) => hasNoReader);
  }

  openFile(path: string, mode?: number): Output {
    const output = openOutput(path, this.inputs, mode);
    if (output instanceof StreamOutput) {
      output.onUnread = (): void => this.stopIfPointless();
      this.streams.push(output);
    } else if (output instanceof FileOutput) {
      if (this.files.some(({ target }) => target === output.target))
        throw new SecseqError(`${path} is named for two outputs; choose another name`);
      this.files.push(output);
    }
    return output;
  }

  openSecondOutput(flag: string, path: string): Output {
    const file = this.openFile(path);
    if (!isStdout(file) || !isStdout(this.out)) return file;
    throw new SecseqError(
      `${flag} - needs standard output to itself; send the rows elsewhere with -o`,
    );
  }

  /** A loop that writes as it goes awaits this, so that a signal or a slow reader can stop it. */
  async pause(): Promise<void> {
    if (!hasPartFiles()) return;
    for (const stream of this.streams) await stream.drain();
    if (performance.now() - this.yieldedAt < MOST_MS_WITHOUT_SIGNALS) return;
    await heedSignals();
    this.yieldedAt = performance.now();
  }

  /** Sentences for stderr, once everything has been written. */
  summarize(...sentences: string[]): void {
    this.summary.push(...sentences);
  }

  /** No bar while rows scroll by on the same screen. */
  async progress(label: string, printsAsItGoes = true): Promise<Progress> {
    return printsAsItGoes && this.isTerminal
      ? { update: () => undefined, stop: () => undefined }
      : startProgress(label);
  }

  /** After `head` has had enough, there may still be a file to finish or a verdict to reach. */
  private stopIfPointless(): void {
    const owesVerdict = this.options.isCheck && process.exitCode !== CHECK_FAILED;
    if (this.hasNoReader && !owesVerdict) throw new PipeClosed();
  }

  /** No file gets its name until all are whole. */
  private async finish(): Promise<void> {
    for (const stream of this.streams) {
      stream.flush();
      await stream.drain();
    }
    for (const file of this.files) file.close();
    if (hasPartFiles()) await heedSignals();
    for (const file of this.files) file.publish();
    this.log?.info({ files: this.files.map(({ name }) => name) }, 'finished');
    this.summary.forEach(say);
  }
}
