#!/usr/bin/env node
// The entry point. It loads only the command that was asked for, so that each starts quickly.
import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { SecseqError } from '../core/errors.js';
import { quote } from '../core/text.js';
import { StreamOutput } from '../node/output.js';
import { packagePath } from '../node/package-files.js';
import { COMMAND_GROUPS } from './command-groups.js';
import { PipeClosed } from './context.js';
import { makeRoomBeforeExit } from './heap.js';
import { say } from './messages.js';

const NAMES = Object.values(COMMAND_GROUPS).flatMap(Object.keys);
const ASKS_FOR_HELP = /^(help|-h|--help|-V|--version)$/;
const BAD_USAGE = 2;

/** Puts options that came before the command after it, where commander looks for them. */
function commandFirst(args: string[]): string[] {
  let at = 0;
  while (args[at]?.startsWith('-') && !ASKS_FOR_HELP.test(args[at]))
    at += /=|^--strict$/.test(args[at]) ? 1 : 2;
  return at >= args.length ? ['demo', ...args] : [...args.slice(at), ...args.slice(0, at)];
}

function printHelp(text: string): void {
  new StreamOutput().writeBytes(Buffer.from(text));
}

/** A mistyped option's value may be a secret. */
function sayUsageError(text: string): void {
  say(
    text
      .trim()
      .replace(/(unknown option '[^=']*)=.*'/s, "$1'")
      .replace(/(too many arguments.*)\.$/, '$1; put a value that has spaces in quotes')
      .replaceAll('\n', ' '),
  );
}

function addProgramHelp(program: Command): void {
  const { version } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as {
    version: string;
  };
  program
    .version(version)
    .description(
      'Predicts the initial sequence numbers (ISNs), SYN cookies, source ports and random numbers that Linux picks. It sends no packets.',
    )
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .commandsGroup('Get help:')
    .helpCommand('help [command]', "show a command's options, fields and an example");
}

async function run(typed: string[]): Promise<void> {
  const args = commandFirst(typed);
  const wantsHelp = ASKS_FOR_HELP.test(args[0]);
  if (!wantsHelp && !NAMES.includes(args[0]))
    throw new SecseqError(`unknown command ${quote(args[0])}; use one of ${NAMES.join(', ')}`);
  const program = new Command('secseq')
    .exitOverride()
    .configureOutput({ writeOut: printHelp, outputError: sayUsageError });
  for (const [heading, commands] of Object.entries(COMMAND_GROUPS)) {
    program.commandsGroup(heading);
    for (const [name, load] of Object.entries(commands))
      if (wantsHelp || name === args[0]) (await load()).define(program.command(name));
  }
  if (wantsHelp) addProgramHelp(program);
  await program.parseAsync(args, { from: 'user' });
}

function exitCodeFor(error: unknown): number {
  if (error instanceof PipeClosed) return Number(process.exitCode ?? 0);
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_USAGE;
  if (error instanceof SecseqError) say(`error: ${error.message}`);
  else if (process.env.SECSEQ_DEBUG) console.error(error);
  else say(`internal error: ${String(error)} (please report it; SECSEQ_DEBUG=1 shows where)`);
  return BAD_USAGE;
}

// On an error, exit at once: standard input may still be open.
run(process.argv.slice(2))
  .finally(makeRoomBeforeExit)
  .catch((error: unknown) => process.exit(exitCodeFor(error)));
