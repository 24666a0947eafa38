// The library's `runScript`. It is apart from run.ts so that the command loads no argument checks.
import * as v from 'valibot';
import { Word, callback, choice, fields, omissible, table } from '../../core/argument-kinds.js';
import { checked, readBy, unparsed, type Schema } from '../../core/arguments.js';
import { SecseqError, sayingOnce } from '../../core/errors.js';
import { quote } from '../../core/text.js';
import { reportDoubts } from '../../kernel/doubts.js';
import { modelOf, type Host } from '../../kernel/host.js';
import { parseScript } from './parse.js';
import { checkDefines } from './preprocessor.js';
import {
  noteIgnoredSysctls,
  pcapOf,
  runParsed,
  type ScriptOptions,
  type ScriptResult,
} from './run.js';
import { parseOverrides, type Overrides } from './settings.js';
import type { FileReader } from './shell.js';

function setting(name: keyof Overrides): Schema<string> {
  return unparsed(Word, (text) => parseOverrides({ [name]: text }));
}

/** A name that only #ifdef asks about may as well be `true`. */
const Definition = v.union([Word, readBy(v.boolean(), String)], 'text or a number');

const OPTIONS = {
  defines: omissible(readBy(table(Definition), checkDefines)),
  ipVersion: v.optional(choice('IP version', ['ipv4', 'ipv6'])),
  localIp: v.optional(setting('local_ip')),
  remoteIp: v.optional(setting('remote_ip')),
  mtu: v.optional(setting('mtu')),
  toleranceUsecs: v.optional(setting('tolerance_usecs')),
  readFile: v.optional(callback<FileReader>()),
} satisfies Record<keyof ScriptOptions, unknown>;

const Options = fields(OPTIONS);

const OnlyKnownNames = readBy(v.any(), (options: object) => {
  const unknown = Object.keys(options).find((name) => !Object.hasOwn(OPTIONS, name));
  if (unknown === undefined) return;
  throw new SecseqError(
    `unknown script option ${quote(unknown)}; use ${Object.keys(OPTIONS).join(', ')}`,
  );
});

/** Runs a packetdrill script on a fresh boot of `host`. A syntax error is thrown. */
export function runScript(text: string, host: Host, options: ScriptOptions = {}): ScriptResult {
  checked('text', v.string("the script's text"), text);
  const { config } = modelOf(host);
  const given = checked('options', Options, options);
  checked('options', OnlyKnownNames, options);

  const notes: string[] = [];
  const say = sayingOnce((message) => notes.push(message));
  const reporter = { note: say, warn: say };
  reportDoubts(config, ['script'], reporter);
  const script = parseScript(text, given.defines ?? {});
  const { row, runner } = runParsed(script, config, given, reporter);
  noteIgnoredSysctls(runner?.shell.ignored ?? new Set(), reporter);
  return { ...row, notes, toPcap: () => pcapOf(runner) };
}
