import { createReadStream, fstatSync, mkdtempSync, openSync, rmSync } from 'node:fs';
import { statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Option, type Command } from 'commander';
import {
  HASH_FUNCTIONS,
  benchmarkSum,
  parseArguments,
  type HashFunction,
  type HashJob,
  type HashResult,
} from '../../arch/hash-functions.js';
import { streamJhash, streamSipHash } from '../../arch/hash-stream.js';
import { bytesToWords, requireLength, toHex } from '../../core/bytes.js';
import { parseRounds } from '../../core/chacha.js';
import { SecseqError, placed } from '../../core/errors.js';
import { readSipKey } from '../../core/siphash.js';
import { keysOf, oneOf, parseInteger, parseUint32 } from '../../core/text.js';
import { readChunks } from '../../node/chunks.js';
import { asFileError, inputName } from '../../node/file-errors.js';
import { Context } from '../context.js';
import { addHostOptions, describeOne, type HostFlags } from '../host-flags.js';
import { noteIdle, refuseIdle } from '../idle-flags.js';
import {
  addMessageOptions,
  keyOf,
  messageSource,
  offsetOf,
  readWhole,
  type MessageFlags,
} from '../message-flags.js';
import { addRowOptions } from '../output-flags.js';
import { printFewRows } from '../rows.js';

type Flags = HostFlags &
  MessageFlags & {
    trace?: boolean;
    args?: string;
    initval?: string;
    state?: string;
    rounds?: string;
    len?: string;
    sum?: string;
  };
type Job = Omit<HashJob, 'data'>;

const NAMES = keysOf(HASH_FUNCTIONS);

async function jobOf(
  name: string,
  hash: HashFunction,
  flags: Flags,
  context: Context,
): Promise<Job> {
  const showsRoutine = flags.trace && hash.variant;
  const { machine, profile } = await describeOne(flags, context, showsRoutine ? ['siphash'] : []);
  const applies = {
    key: Boolean(hash.variant) || name.startsWith('jhash'),
    args: Boolean(hash.args),
    initval: name.startsWith('jhash'),
    state: name.endsWith('_transform'),
    rounds: name === 'chacha_block',
    len: name === 'siphash_const_len',
    sum: hash.resultBytes !== undefined,
  };
  const stray = keysOf(applies).find((flag) => flags[flag] !== undefined && !applies[flag]);
  if (stray) throw new SecseqError(`${name} takes no --${stray}`);
  if (hash.variant && !profile.sipHash)
    context.reporter.note(
      `kernel ${profile.name} has no SipHash; this is how the patchset runs it`,
    );
  const key = keyOf(flags);
  if (key && hash.variant) readSipKey(hash.variant(machine), key, machine.order); // Fail before reading any input.
  const keyedBy = "a hash's key is --key, and jhash's seed is --initval";
  refuseIdle(flags, ['secret'], keyedBy);
  noteIdle(context, flags, ['seed'], keyedBy, 'warn');
  noteIdle(context, flags, ['hz', 'sysctl'], 'a hash reads no clock and no sysctl');
  if (!flags.trace)
    noteIdle(context, flags, ['offset'], 'it changes only the loads, which --trace shows');
  return {
    machine,
    library: profile.sipHash,
    key,
    offset: offsetOf(flags),
    initval:
      key && applies.initval
        ? bytesToWords(requireLength("jhash's --key", key, 4), machine.order)[0]
        : parseUint32('--initval', flags.initval ?? 0),
    state: flags.state?.split(',').map((word) => parseUint32('--state', word)),
    rounds: parseRounds(flags.rounds ?? 20),
    length: flags.len === undefined ? undefined : parseUint32('--len', flags.len),
  };
}

/** jhash needs the length first, so a pipe is copied to a temporary file. */
async function jhashFile(job: Job, path: string): Promise<HashResult> {
  const stats = path === '-' ? undefined : statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile() && stats.size > 0) return streamJhash(job, readChunks(path), stats.size);
  const folder = mkdtempSync(join(tmpdir(), 'secseq-'));
  const fd = openSync(join(folder, 'input'), 'w+');
  rmSync(folder, { recursive: true }); // It stays open, and nothing is left if a signal comes.
  for await (const chunk of readChunks(path)) writeFileSync(fd, chunk);
  return streamJhash(job, createReadStream('', { fd, start: 0 }), fstatSync(fd).size);
}

async function compute(
  name: string,
  text: string | undefined,
  flags: Flags,
  context: Context,
): Promise<HashResult> {
  const hash = HASH_FUNCTIONS[name];
  const inputs = [text, flags.hex, flags.file, flags.args, flags.sum];
  if (inputs.filter((input) => input !== undefined).length > 1)
    throw new SecseqError('give only one of TEXT, --hex, --file, --args and --sum');
  const source = messageSource(text, flags) ?? '-';
  const job = await jobOf(name, hash, flags, context);
  if (flags.sum !== undefined)
    return benchmarkSum(
      hash,
      { ...job, data: new Uint8Array(0) },
      parseInteger('--sum', flags.sum, 0, 4096),
    );
  if (hash.args && flags.args !== undefined) {
    return hash.run({
      ...job,
      data: parseArguments('--args', hash.args[0], flags.args.split(',')),
    });
  }
  if (typeof source !== 'string' || flags.trace || !hash.anyLength) {
    return hash.run({
      ...job,
      data: await readWhole(source, 2 ** 20, flags.trace ? '--trace' : name),
    });
  }
  try {
    if (!hash.variant) return await jhashFile(job, source);
    return await streamSipHash(
      hash.variant(job.machine),
      hash.resultBytes ?? 8,
      job,
      readChunks(source),
    );
  } catch (error) {
    throw placed(inputName(source), asFileError('copy it to a temporary file', error));
  }
}

export function define(command: Command): void {
  command
    .description('run one hash function, as a given machine would')
    .argument('<alg>', NAMES.join(', '))
    .argument('[text]', 'hashed as UTF-8 (default: standard input)');
  addMessageOptions(command)
    .option('--trace', 'also give the routine that ran and the loads it made')
    .option('--args <list>', 'the integers, for the _Nu32, _Nu64 and _3words forms')
    .addOption(
      new Option(
        '--initval <n>',
        "jhash's seed as a number, in place of a 4-byte --key (default: 0)",
      ).conflicts('key'),
    )
    .option(
      '--state <list>',
      'the state words, for the two transforms (default: the standard ones)',
    )
    .option('--rounds <n>', 'for chacha_block: 8, 12 or 20')
    .option('--len <n>', 'the constant length, for siphash_const_len')
    .option('--sum <max>', "Spelvin's benchmark checksum over 1 to max zero bytes");
  addRowOptions(
    addHostOptions(command),
    'secseq hash siphash "hello, world" --arch mips --trace --offset 1',
  );
  command.action((alg: string, text: string | undefined, flags: Flags) =>
    Context.run(flags, [], async (context) => {
      const {
        value,
        bytes,
        routine = null,
        loads,
      } = await compute(oneOf('hash', alg, NAMES), text, flags, context);
      const row = { value, bytes: toHex(bytes), routine, loads: loads?.join('+') ?? null };
      printFewRows(context, keysOf(row).slice(0, flags.trace ? 4 : 2), [row]);
    }),
  );
}
