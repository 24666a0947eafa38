// What a topic of `secseq explain` is, and the kinds of topic that several lessons share.
import type { Command } from 'commander';
import { HASH_FUNCTIONS, keyFor } from '../../arch/hash-functions.js';
import { utf8 } from '../../core/bytes.js';
import { SIPHASH_2_4 } from '../../core/siphash.js';
import { keysOf, oneOf } from '../../core/text.js';
import { shellWord, type Lesson } from '../../explain/blocks.js';
import { LESSON_DEFAULTS } from '../../explain/defaults.js';
import { MAX_LESSON_BYTES, type SipQuestion } from '../../explain/siphash.js';
import type { Tuple } from '../../inet/address.js';
import { parseEnds } from '../../inet/parse.js';
import { tupleOn } from '../../kernel/connect-tuple.js';
import type { Output } from '../../kernel/doubts.js';
import { configureHost } from '../../kernel/host-config.js';
import { Kernel } from '../../kernel/kernel.js';
import { addEndArguments, addTimeOption, timeOf, type MinuteFlags } from '../connection-flags.js';
import type { Context } from '../context.js';
import { bootOptions, readHostFlags, type HostFlags } from '../host-flags.js';
import { noteIdle } from '../idle-flags.js';
import {
  addMessageOptions,
  keyOf,
  messageSource,
  readWhole,
  type MessageFlags,
} from '../message-flags.js';

/** `Own` is the flags that the topic adds to those of a host. */
export interface Request<Own = object> {
  readonly args: (string | undefined)[];
  readonly flags: HostFlags & Own;
  readonly context: Context;
}

export interface Topic<Own = never> {
  readonly summary: string;
  readonly addOptions?: (command: Command) => Command;
  readonly teach: (request: Request<Own>) => Promise<Lesson>;
}

export async function kernelsOf(
  { flags, context }: Request,
  outputs: readonly Output[],
  defaults = '4.10,v7',
): Promise<Kernel[]> {
  return (await bootOptions(flags, context, outputs, defaults)).map(
    (options) => new Kernel(configureHost(options)),
  );
}

/** For a lesson that needs no secret. */
export async function describe(
  { flags, context }: Request,
  outputs: readonly Output[] = [],
): Promise<Kernel[]> {
  noteIdle(
    context,
    flags,
    ['hz', 'secret', 'sysctl'],
    'the lesson reads no clock, secret or sysctl',
  );
  return (await readHostFlags(flags, context, outputs)).map(
    (options) => new Kernel(configureHost({ ...options, secrets: {} })),
  );
}

/** What the next command needs in order to run on the same secrets. */
export function sameHost({ flags }: Pick<Request, 'flags'>): string {
  const passed = { host: flags.host, kernel: flags.kernel, seed: flags.seed, arch: flags.arch };
  return Object.entries(passed)
    .flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag} ${shellWord(value)}`]))
    .join(' ');
}

export function connectionTopic(
  summary: string,
  lesson: (kernels: Kernel[], tuple: Tuple, timeNs: bigint, hostFlags: string) => Lesson,
  outputs: readonly Output[],
  defaults?: string,
): Topic<MinuteFlags> {
  return {
    summary,
    addOptions: (command) => addTimeOption(addEndArguments(command, 'src', 'dst')),
    async teach(request) {
      const ends = parseEnds(...request.args);
      const kernels = await kernelsOf(
        request,
        ends.hasSourcePort ? outputs : [...outputs, 'port'],
        defaults,
      );
      const timeNs = timeOf(request.flags) ?? kernels[0].defaultTimeNs;
      return lesson(kernels, tupleOn(kernels, ends, timeNs), timeNs, sameHost(request));
    },
  };
}

const SIP_NAMES = keysOf(HASH_FUNCTIONS).filter(
  (name) => HASH_FUNCTIONS[name].resultBytes !== undefined,
);

export function messageTopic<Own>(
  summary: string,
  lesson: (
    question: SipQuestion,
    resultBytes: number,
    request: Request<MessageFlags & Own>,
    kernel: Kernel,
  ) => Lesson,
  outputs: readonly Output[] = [],
): Topic<MessageFlags & Own> {
  return {
    summary,
    addOptions: (command) =>
      addMessageOptions(
        command
          .argument('[alg]', `${SIP_NAMES.join(', ')} (default: siphash)`)
          .argument('[text]', 'hashed as UTF-8'),
      ),
    async teach(request) {
      const { args, flags } = request;
      const namesHash =
        args[1] !== undefined || (args[0] !== undefined && (flags.hex ?? flags.file) !== undefined);
      const { variant: variantOn, resultBytes = 8 } =
        HASH_FUNCTIONS[namesHash ? oneOf('hash', args[0] ?? '', SIP_NAMES) : 'siphash'];
      const kernel = (await describe(request, outputs)).at(-1) as Kernel;
      const { machine } = kernel.config;
      const variant = variantOn?.(machine) ?? SIPHASH_2_4;
      const message = await readWhole(
        messageSource(args[namesHash ? 1 : 0], flags) ?? utf8(LESSON_DEFAULTS.message),
        MAX_LESSON_BYTES,
        'a lesson',
      );
      return lesson(
        { machine, variant, key: keyFor(variant, keyOf(flags)), message },
        resultBytes,
        request,
        kernel,
      );
    },
  };
}
