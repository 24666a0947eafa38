// The commands in backticks. Those that set up the kernel are read and applied; none is ever run.
import { SecseqError, placed } from '../../core/errors.js';
import { isModelledSysctl, sysctlName } from '../../kernel/sysctl.js';
import type { Stack } from '../../transport/stack.js';
import { MAX_FILES_READ, MAX_NESTING, MAX_SCRIPT_MIB } from './limits.js';
import { workOut } from './python.js';
import { parse } from './shell.generated.js';
import type { Embedded } from './syntax.js';
import { Unsupported } from './verdict.js';

/** Gives the text of a file that a script names, or null if there is none. */
export type FileReader = (path: string) => string | null | undefined;

interface Command {
  /** Null if it is more than a simple command. */
  readonly words: (string | { arithmetic: string })[][] | null;
  /** The file that its output goes to. */
  readonly target: string | null;
  readonly text: string;
  readonly line: number;
}

/** These prepare a real machine and its device, and the model is like that already. */
const HOUSEKEEPING = [
  /^(true|:|set -[eux]+)$/,
  /^tc qdisc (add|replace) dev \w+ root pfifo(_fast)?$/,
  /^ethtool -K \w+( (tso|gso|gro) (on|off))+$/,
  /^nstat( -n)?$/,
];

function expand(words: Command['words']): string[] | null {
  const pieces = words?.map((word) =>
    word.map((piece) => (typeof piece === 'string' ? piece : workOut(piece.arithmetic))),
  );
  return !pieces || pieces.flat().includes(null) ? null : pieces.map((word) => word.join(''));
}

export class Shell {
  /** The sysctls that were set and that the model lacks, and those that it has. */
  readonly ignored = new Set<string>();
  readonly applied = new Set<string>();
  /** What the suite's helper, set_sysctls.py, saves for its restoring script. */
  private saved: Record<string, unknown> = {};
  private filesRead = 0;
  private charactersRead = 0;

  constructor(
    private readonly stack: Stack,
    private readonly readFile?: FileReader,
  ) {}

  interpret({ source, line }: Embedded): void {
    for (const command of parse(source, {}) as Command[]) {
      try {
        this.apply(command, []);
      } catch (error) {
        if (error instanceof Unsupported) error.line = line + command.line - 1;
        throw error;
      }
    }
  }

  /** `files` are those that led to the command, the outermost first. */
  private apply(command: Command, files: readonly string[]): void {
    const words = expand(command.words);
    if (words && this.isUnderstood(words, command.target, files)) return;
    const place = files.length > 0 ? `, for line ${command.line} of ${files.at(-1)}` : '';
    throw new Unsupported(`a shell${place}; no command is ever run`, command.text);
  }

  private isUnderstood(words: string[], target: string | null, files: readonly string[]): boolean {
    const [path, ...args] = words;
    const program = path.slice(path.lastIndexOf('/') + 1);
    const whole = [program, ...args].join(' ');
    if (target !== null) {
      const isSetting = program === 'echo' && target.startsWith('/proc/sys/');
      return isSetting && this.set([`${target}=${args.join(' ')}`]) !== null;
    }
    if (program === 'sysctl')
      return this.set(args.filter((arg) => !/^(-[qwe]+|--quiet|--write)$/.test(arg))) !== null;
    if (program === 'set_sysctls.py') {
      const before = this.set(args);
      this.saved = before ?? {};
      return before !== null;
    }
    if (/^sysctl_restore_\$\{?PPID\}?\.sh$/.test(whole)) this.stack.setSysctls(this.saved);
    else if (/^ip tcp_metrics flush( all)?$/.test(whole)) this.stack.peers.tcp_metrics_flush_all();
    else if (/^((\.|source|sh|bash) )?\S+\.sh$/.test(whole)) this.include(args[0] ?? path, files);
    else return HOUSEKEEPING.some((pattern) => pattern.test(whole));
    return true;
  }

  /** Gives the values that were replaced, or null unless each setting is NAME=VALUE. */
  private set(settings: string[]): Record<string, unknown> | null {
    const pairs = settings.map((setting) =>
      /^(?:\/proc\/sys\/)?(\w+[./][\w./-]+)=(.*)$/s.exec(setting),
    );
    if (pairs.length === 0 || pairs.includes(null)) return null;
    const { sysctl } = this.stack;
    const [before, after]: Record<string, unknown>[] = [{}, {}];
    for (const [, path, value] of pairs as RegExpExecArray[]) {
      const name = isModelledSysctl(path) ? sysctlName(path) : null;
      if (name !== null && name in sysctl) {
        [before[name], after[name]] = [sysctl[name], value];
        this.applied.add(name);
      } else this.ignored.add(path.replaceAll('/', '.').replace(/^net\.ipv4\./, ''));
    }
    if (Object.keys(after).length > 0) this.stack.setSysctls(after);
    if (this.stack.sysctl.tcp_ecn > 2) throw new Unsupported('Accurate ECN', settings.join(' '));
    return before;
  }

  private include(path: string, files: readonly string[]): void {
    if (files.length === MAX_NESTING)
      throw new SecseqError(`files read one another over ${MAX_NESTING} deep`);
    if (++this.filesRead > MAX_FILES_READ)
      throw new SecseqError(`over the limit of ${MAX_FILES_READ} files read by one script`);
    const text = this.readFile?.(path);
    if (text == null) throw new Unsupported(`the file ${path}, which was not found`, path);
    if (typeof text !== 'string')
      throw new SecseqError("readFile must give a file's text, at once");
    if ((this.charactersRead += text.length) > MAX_SCRIPT_MIB * 2 ** 20)
      throw new SecseqError(`over the limit of ${MAX_SCRIPT_MIB} MiB for a script's files`);
    for (const command of parse(text.replace(/^\ufeff/, ''), {}) as Command[]) {
      try {
        this.apply(command, [...files, path]);
      } catch (error) {
        throw files.length === 0 ? placed(`${path}: line ${command.line}`, error) : error;
      }
    }
  }
}
