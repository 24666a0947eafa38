import type { Command } from 'commander';
import { SecseqError, placed, sayingOnce } from '../../core/errors.js';
import { counted, listed, plural } from '../../core/text.js';
import { scriptLadder, scriptOutcome } from '../../explain/script-ladder.js';
import { configureHost, type HostConfig } from '../../kernel/host-config.js';
import { inputName } from '../../node/file-errors.js';
import { filesBeside, scriptsAt } from '../../node/script-files.js';
import { readText } from '../../node/text-files.js';
import { MAX_SCRIPT_MIB } from '../../sim/script/limits.js';
import { parseScript } from '../../sim/script/parse.js';
import { checkDefines, type Defines } from '../../sim/script/preprocessor.js';
import { noteIgnoredSysctls, overridesOf, runParsed, writePcap } from '../../sim/script/run.js';
import type { ScriptOptions, ScriptRow } from '../../sim/script/run.js';
import type { Runner } from '../../sim/script/runner.js';
import { settingsOf } from '../../sim/script/settings.js';
import { CHECK_FAILED, Context } from '../context.js';
import { printBlocks } from '../draw.js';
import { KERNEL_LIST_HELP, addHostOptions, bootOptions } from '../host-flags.js';
import { sysctlsTyped, type HostFlags } from '../host-flags.js';
import { say } from '../messages.js';
import { addRowOptions, collect } from '../output-flags.js';
import { printRows, type Row } from '../rows.js';

interface Flags extends HostFlags, Omit<ScriptOptions, 'defines' | 'readFile'> {
  define?: string[];
  pcap?: string;
}

interface Run {
  readonly script: string;
  readonly kernel: string;
  readonly row: ScriptRow;
  readonly runner: Runner | null;
}

const FIELDS = ['script', 'kernel', 'result', 'line', 'expected', 'got'];
const RESULTS = ['passed', 'failed', 'unsupported'] as const;
const NOT_CHECKED = 2;

/** As for a C compiler, a name alone is 1. */
function definesOf({ define = [] }: Flags): Defines {
  const pairs = define.map((each) => each.split(/=(.*)/s));
  return checkDefines(Object.fromEntries(pairs.map(([name, value = '1']) => [name, value])));
}

/** Among several runs, one whose script has an error gets a row, and does not stop the others. */
function rowForError({ message }: SecseqError): ScriptRow {
  const line = /^line (\d+)/.exec(message)?.[1];
  return { result: 'unsupported', line: line ? Number(line) : null, expected: null, got: message };
}

async function* runEach(
  paths: readonly string[],
  hosts: readonly HostConfig[],
  flags: Flags,
  { reporter }: Context,
): AsyncGenerator<Run> {
  const defines = definesOf(flags);
  const sayOnce = sayingOnce(say);
  for (const path of paths) {
    const script = inputName(path);
    const options = { ...flags, readFile: filesBeside(path) };
    const parsed = readText(path, 'a script', MAX_SCRIPT_MIB).then((text) =>
      parseScript(text, defines),
    );
    for (const host of hosts) {
      const kernel = host.profile.name;
      try {
        yield { script, kernel, ...runParsed(await parsed, host, options, reporter) };
      } catch (error) {
        if (!(error instanceof SecseqError) || paths.length * hosts.length === 1)
          throw placed(script, error);
        sayOnce(`error: ${script}: ${error.message}`);
        yield { script, kernel, row: rowForError(error), runner: null };
      }
    }
  }
}

async function run(paths: readonly string[], flags: Flags, context: Context): Promise<void> {
  const { reporter } = context;
  settingsOf([], overridesOf(flags));
  // A script's numbers are relative, so the secrets show only in a capture.
  if (flags.pcap === undefined) flags.seed ??= 'script';
  const hosts = (await bootOptions(flags, context, ['simulation', 'script'])).map(configureHost);
  const isAlone = paths.length === 1 && hosts.length === 1;
  if (flags.pcap !== undefined && !isAlone)
    throw new SecseqError(
      '--pcap takes one script and one kernel, since all runs use the same addresses and times',
    );
  if (/\.pkt$/i.test(flags.pcap ?? ''))
    throw new SecseqError(
      `--pcap takes the name of a capture to write, and ${flags.pcap} is a script's`,
    );
  const pcap = flags.pcap === undefined ? null : context.openSecondOutput('--pcap', flags.pcap);

  const rows: Row[] = [];
  const ignored = new Set<string>();
  for await (const { script, kernel, row, runner } of runEach(paths, hosts, flags, context)) {
    rows.push({ script, kernel, ...row });
    if (row.result === 'failed') process.exitCode = CHECK_FAILED;
    if (row.result === 'unsupported') process.exitCode ??= NOT_CHECKED;
    for (const name of runner?.shell.ignored ?? []) ignored.add(name);
    for (const name of sysctlsTyped(flags).filter((each) => runner?.shell.applied.has(each)))
      reporter.note(`a script sets ${name} itself, and so overrides --sysctl`);
    if (pcap) writePcap(runner, (bytes) => pcap.writeBytes(bytes));
    if (isAlone && context.format === 'table')
      printBlocks(context, [
        ...(runner ? [scriptLadder(runner, kernel, row)] : []),
        scriptOutcome(row),
      ]);
  }
  if (!isAlone || context.format !== 'table') printRows(context, FIELDS, rows);
  context.out.flush();
  noteIgnoredSysctls(ignored, reporter);
  const count = (wanted: string): number => rows.filter(({ result }) => result === wanted).length;
  if (isAlone) return;
  const [passed, failed, unsupported] = RESULTS.map(count);
  const parts = [`${passed} passed`, `${failed} failed`];
  if (unsupported > 0) parts.push(`${counted(unsupported)} unsupported`);
  context.summarize(`of ${plural(rows.length, 'run')}, ${listed(parts)}`);
}

export function define(command: Command): void {
  command
    .description('run packetdrill scripts on the model, with no root and no waiting')
    .argument('<scripts...>', '.pkt files, folders of them, or - for standard input')
    .option(
      '-D, --define <name[=value]>',
      'define a name, for #ifdef or to stand for a value',
      collect,
    )
    .option('--ip-version <name>', 'ipv4 or ipv6 (default: ipv4)')
    .option('--local-ip <addr>', "the kernel's address (default: 192.168.0.1)")
    .option('--remote-ip <addr>', "the script's address (default: 192.0.2.1)")
    .option('--mtu <bytes>', "the device's MTU (default: 1500)")
    .option('--tolerance-usecs <n>', 'how far off a time may be (default: 4000)')
    .option('--pcap <file>', 'write every segment to a capture')
    .addHelpText(
      'after',
      '\nThe exit status is 0 if all passed, 1 if any failed, and else 2. No command in a\nscript is ever executed.',
    );
  addRowOptions(
    addHostOptions(command, KERNEL_LIST_HELP),
    'secseq run examples --kernel 4.19,6.12',
  );
  command.action((targets: string[], flags: Flags) => {
    const paths = targets.flatMap(scriptsAt);
    return Context.run(flags, paths, (context) => run(paths, flags, context));
  });
}
