import type { Command } from 'commander';
import { HASH_FUNCTIONS, keyFor } from '../../arch/hash-functions.js';
import { utf8 } from '../../core/bytes.js';
import { SecseqError } from '../../core/errors.js';
import { SIPHASH_2_4 } from '../../core/siphash.js';
import { keysOf, oneOf, parseUint32, quote } from '../../core/text.js';
import { archLesson } from '../../explain/arch.js';
import { shellWord, type Lesson } from '../../explain/blocks.js';
import { cookieLesson } from '../../explain/cookie.js';
import { errataLesson } from '../../explain/errata.js';
import { givenCookieLesson } from '../../explain/given-cookie.js';
import { hashTableLesson } from '../../explain/hashtable.js';
import { isnLesson } from '../../explain/isn.js';
import { portLesson } from '../../explain/port.js';
import { randomLesson } from '../../explain/random.js';
import { MAX_LESSON_BYTES, sipHashLesson, type SipQuestion } from '../../explain/siphash.js';
import { whyLesson } from '../../explain/why.js';
import { parseEnds } from '../../inet/parse.js';
import { usualSyn } from '../../kernel/cookie-exchange.js';
import type { Output } from '../../kernel/doubts.js';
import { configureHost } from '../../kernel/host-config.js';
import { Kernel } from '../../kernel/kernel.js';
import {
  addCookieOptions,
  addEndArguments,
  addTimeOption,
  minuteOf,
  synOptionsOf,
  timeOf,
  tupleOn,
  type MinuteFlags,
  type SynFlags,
} from '../connection-flags.js';
import { Context, addCommonOptions } from '../context.js';
import { printLesson, printLines } from '../draw.js';
import {
  addHostOptions,
  bootOptions,
  readHostFlags,
  requireSeed,
  type HostFlags,
} from '../host-flags.js';
import {
  addMessageOptions,
  keyOf,
  messageSource,
  offsetOf,
  readWhole,
  type MessageFlags,
} from '../message-flags.js';
import { addRandomOptions, seriesOf, type RandomFlags } from '../random-flags.js';

type Flags = HostFlags &
  MinuteFlags &
  SynFlags &
  RandomFlags &
  MessageFlags & { clientIsn: string; cookie?: string };

interface Request {
  readonly args: (string | undefined)[];
  readonly flags: Flags;
  readonly context: Context;
}

interface Topic {
  readonly summary: string;
  readonly addOptions?: (command: Command) => Command;
  teach(request: Request): Promise<Lesson>;
}

async function kernelsOf(
  { flags, context }: Request,
  outputs: readonly Output[],
  defaults = '4.10,v7',
): Promise<Kernel[]> {
  return (await bootOptions(flags, context, outputs, defaults)).map(
    (options) => new Kernel(configureHost(options)),
  );
}

/** For a lesson that needs no secret. */
async function describe(
  { flags, context }: Request,
  outputs: readonly Output[] = [],
): Promise<Kernel[]> {
  return (await readHostFlags(flags, context, outputs)).map(
    (options) => new Kernel(configureHost({ ...options, secrets: {} })),
  );
}

/** What the next command needs in order to run on the same secrets. */
function sameHost({ flags }: Request): string {
  const passed = { host: flags.host, seed: flags.seed, arch: flags.arch };
  return Object.entries(passed)
    .flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag} ${shellWord(value)}`]))
    .join(' ');
}

function connectionTopic(
  summary: string,
  lesson: typeof isnLesson,
  outputs: readonly Output[],
  defaults?: string,
): Topic {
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

function messageTopic(
  summary: string,
  lesson: (question: SipQuestion, resultBytes: number, request: Request, kernel: Kernel) => Lesson,
  outputs: readonly Output[] = [],
): Topic {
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
        messageSource(args[namesHash ? 1 : 0], flags) ?? utf8('hello, kernel'),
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

const TOPICS: Record<string, Topic> = {
  why: {
    summary: 'guessing ISNs, and why MD5 went',
    teach: async (request) =>
      whyLesson(await kernelsOf(request, ['isn']), request.flags.seed ?? ''),
  },
  siphash: messageTopic('SipHash round by round, on your own input', sipHashLesson),
  isn: connectionTopic('one ISN under the old hash and the new', isnLesson, [
    'isn',
    'dccp',
    'ts_offset',
  ]),
  port: connectionTopic('the search for a source port', portLesson, ['port'], 'v7,6.1'),
  cookie: {
    summary: 'a SYN cookie built, taken apart and expiring',
    addOptions: (command) =>
      addCookieOptions(command).option('--cookie <n>', "take this SYN-ACK's sequence number apart"),
    async teach(request) {
      const { args, flags } = request;
      const { tuple } = parseEnds(...args);
      const syn = usualSyn(synOptionsOf(flags));
      const cookie = flags.cookie === undefined ? null : parseUint32('--cookie', flags.cookie);
      // A given cookie is one kernel's, so there is nothing to compare unless a list is asked for.
      const kernels = await kernelsOf(
        request,
        ['cookie', 'cookie_ack', 'cookie_tsval'],
        cookie === null ? undefined : 'v7',
      );
      const counterOn = (kernel: Kernel): number => {
        const { counter, time = kernel.defaultTimeNs } = minuteOf(
          flags,
          kernel,
          request.context.reporter,
        );
        return counter ?? kernel.cookieTime.tcp_cookie_time(time);
      };
      const question = {
        tuple,
        clientIsn: parseUint32('--client-isn', flags.clientIsn),
        ...syn,
        counterOn,
      };
      if (cookie === null) return cookieLesson(kernels, question, sameHost(request));
      return givenCookieLesson(kernels, { ...question, cookie }, sameHost(request));
    },
  },
  random: {
    summary: 'chaining, rotation and batching, and what a leak reveals',
    addOptions: addRandomOptions,
    async teach(request) {
      const kernels = await kernelsOf(
        request,
        request.flags.rng === undefined ? ['random'] : [],
        request.flags.rng === undefined ? '4.10,v7,4.11' : 'v7',
      );
      return randomLesson(
        kernels,
        seriesOf(request.flags, kernels[0].defaultTimeNs, 10_000),
        sameHost(request),
      );
    },
  },
  hashtable: {
    summary: 'flooding a table under jhash and under hsiphash',
    teach: async (request) =>
      hashTableLesson(
        (await describe(request))[0].config.machine,
        requireSeed(request.flags, request.context),
      ),
  },
  arch: messageTopic(
    'one hash on eight machines',
    (question, resultBytes, { flags }, { profile }) =>
      archLesson(question, profile.sipHash ?? undefined, offsetOf(flags) || 1, resultBytes),
    ['siphash'],
  ),
  errata: {
    summary: 'four slips in the posted code, reproduced',
    async teach(request) {
      await describe(request);
      return errataLesson(requireSeed(request.flags, request.context));
    },
  },
};

export function define(command: Command): void {
  const example = 'secseq explain isn 192.0.2.1:40000 198.51.100.7:443 --seed demo';
  command
    .description('short lessons on the change from MD5 to SipHash')
    .addHelpText('after', `\nExample:\n  ${example}`);
  command
    .argument('[topic]')
    .allowExcessArguments()
    .action((name: string | undefined) =>
      Context.run({}, [], (context) => {
        if (name !== undefined)
          throw new SecseqError(
            `unknown topic ${quote(name)}; use one of ${keysOf(TOPICS).join(', ')}`,
          );
        printLines(context, [
          'Topics, in a good order:',
          ...Object.entries(TOPICS).map(
            ([topic, { summary }]) => `  secseq explain ${topic.padEnd(10)}${summary}`,
          ),
        ]);
      }),
    );
  for (const [name, topic] of Object.entries(TOPICS)) {
    const subcommand = command.command(name).description(topic.summary).allowExcessArguments(false);
    addHostOptions(topic.addOptions?.(subcommand) ?? subcommand, 'those that the lesson compares');
    addCommonOptions(subcommand, `secseq explain ${name}`).action(function () {
      const flags = this.opts<Flags>();
      return Context.run(flags, [], async (context) =>
        printLesson(context, await topic.teach({ args: this.args, flags, context })),
      );
    });
  }
}
