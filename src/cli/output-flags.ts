// The options that every command has.
import { Option, type Command } from 'commander';
import { SecseqError } from '../core/errors.js';
import { keysOf, oneOf } from '../core/text.js';
import { FORMATS, type FormatName } from '../io/formats.js';

export interface CommonFlags {
  format?: FormatName;
  output?: string;
  strict?: boolean;
  logLevel?: string;
  /** Not every command has these, but no output may replace them. */
  host?: string;
  serverHost?: string;
  file?: string;
}

/** For an option that may be repeated. */
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** `--format` for a command that writes `product`, which only some formats can hold. */
export function limitedFormat(product: string, formats: readonly FormatName[]): Option {
  return new Option('--format <name>').hideHelp().argParser((typed) => {
    const format = parseFormat(typed);
    if (formats.includes(format)) return format;
    throw new SecseqError(`this command writes ${product}, so it takes no --format ${format}`);
  });
}

/** `--format` for a command whose report is text, even in a pipe, unless rows are asked for. */
export function reportFormat(): Option {
  return new Option('--format <name>', 'csv or jsonl, for rows in place of the report').argParser(
    parseFormat,
  );
}

export function asksForRows({ format }: CommonFlags): boolean {
  return format === 'csv' || format === 'jsonl';
}

export function addCommonOptions(command: Command, example: string, format: Option): Command {
  return command
    .optionsGroup('Output:')
    .addOption(format)
    .option('-o, --output <file>', 'write to a file, which appears only when complete')
    .option('--strict', 'treat warnings as errors')
    .option('--log-level <level>', 'log events to stderr as JSON: info or debug')
    .addHelpText('after', `\nExample:\n  ${example}`);
}

export function addRowOptions(command: Command, example: string): Command {
  const help = 'table, csv or jsonl (default: a table on a terminal, else csv)';
  return addCommonOptions(
    command,
    example,
    new Option('--format <name>', help).argParser(parseFormat),
  );
}

function parseFormat(typed: string): FormatName {
  return oneOf('format', typed, keysOf(FORMATS));
}
