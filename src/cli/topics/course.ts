// The topics of the course's main story, in its order.
import { keysOf, oneOf, parseInteger, parseUint32 } from '../../core/text.js';
import { basicsLesson } from '../../explain/basics.js';
import { checkData, checkMessage, checkPassword } from '../../explain/basics.js';
import { MAX_MINUTES_LATE, cookieLesson } from '../../explain/cookie.js';
import { costLesson } from '../../explain/cost.js';
import { BASICS_DEFAULTS, FLOOD_DEFAULTS, LESSON_DEFAULTS } from '../../explain/defaults.js';
import { FLOOD_PARSERS, floodLesson } from '../../explain/flood.js';
import { givenCookieLesson } from '../../explain/given-cookie.js';
import { isnLesson } from '../../explain/isn.js';
import { patchLesson } from '../../explain/patch.js';
import { flippableBits, sipHashLesson } from '../../explain/siphash.js';
import { parsePause, timeWaitLesson } from '../../explain/time-wait.js';
import { DEFENCES, whyLesson } from '../../explain/why.js';
import { parseEnds } from '../../inet/parse.js';
import { DEFAULT_TIME_NS } from '../../kernel/clock.js';
import { usualSyn } from '../../kernel/cookie-exchange.js';
import type { Output } from '../../kernel/doubts.js';
import { configureHost, type HostOptions } from '../../kernel/host-config.js';
import type { Kernel } from '../../kernel/kernel.js';
import type { Parties } from '../../sim/conversation.js';
import { serverSeed } from '../../sim/setup.js';
import { addCookieOptions, addEndArguments, minuteOf, synOptionsOf } from '../connection-flags.js';
import type { MinuteFlags, SynFlags } from '../connection-flags.js';
import { bootOptions } from '../host-flags.js';
import { noteIdle, refuseIdle } from '../idle-flags.js';
import { connectionTopic, describe, kernelsOf, messageTopic, sameHost } from './topic.js';
import type { Request, Topic } from './topic.js';

/** Both run the last kernel that is named. As in `handshake`, the server's secrets come from a seed of its own. */
async function partiesOf(
  { args, flags, context }: Request,
  outputs: readonly Output[],
): Promise<Parties & { timeNs: bigint }> {
  const { tuple } = parseEnds(...args);
  const options = (await bootOptions(flags, context, outputs)).at(-1) as HostOptions;
  const client = configureHost(options);
  const server = configureHost({ ...options, seed: serverSeed(options.seed ?? '') });
  return { client, server, tuple, timeNs: client.clock?.realtimeNs ?? DEFAULT_TIME_NS };
}

const basics: Topic<typeof BASICS_DEFAULTS> = {
  summary: 'a handshake, its sequence numbers, and what a keyed hash is',
  addOptions: (command) =>
    addEndArguments(command, 'client', 'server')
      .option('--data <text>', 'what the client sends', BASICS_DEFAULTS.data)
      .option('--message <text>', 'what the keyed hash is given', BASICS_DEFAULTS.message)
      .option('--password <text>', 'its key, as a word', BASICS_DEFAULTS.password),
  async teach(request) {
    const { data, message, password } = request.flags;
    const typed = {
      data: checkData(data),
      message: checkMessage(message),
      password: checkPassword(password),
    };
    return basicsLesson({ ...(await partiesOf(request, ['isn'])), ...typed }, sameHost(request));
  },
};

const why: Topic<{ defence: string }> = {
  summary: 'the blind attack on a counter, a clock and a hash',
  addOptions: (command) =>
    addEndArguments(command, 'client', 'server').option(
      '--defence <name>',
      `how the ladder's server picks ISNs: ${keysOf(DEFENCES).join(', ')}`,
      'counter',
    ),
  async teach(request) {
    const { args, flags } = request;
    const { tuple } = parseEnds(...args);
    const defence = oneOf('defence', flags.defence, keysOf(DEFENCES));
    const servers = await kernelsOf(request, ['isn']);
    return whyLesson(servers, { tuple, defence, seed: flags.seed ?? '' }, sameHost(request));
  },
};

const timeWait: Topic<{ pause: string }> = {
  summary: 'why the ISN has a clock: an old duplicate segment',
  addOptions: (command) =>
    addEndArguments(command, 'client', 'server').option(
      '--pause <duration>',
      'from the first connection to the second',
      LESSON_DEFAULTS.pause,
    ),
  async teach(request) {
    const pauseNs = parsePause(request.flags.pause);
    const parties = await partiesOf(request, ['isn', 'time_wait']);
    return timeWaitLesson({ ...parties, pauseNs }, sameHost(request));
  },
};

const sipHashInput = messageTopic<{ flip: string }>(
  'SipHash round by round, on your own input',
  (question, resultBytes, request) => {
    const bit = parseInteger('--flip', request.flags.flip, 0, flippableBits(question) - 1);
    noteIdle(request.context, request.flags, ['offset'], 'explain arch shows what it changes');
    return sipHashLesson(question, bit, sameHost(request), resultBytes);
  },
);

const siphash: typeof sipHashInput = {
  ...sipHashInput,
  addOptions: (command) =>
    (sipHashInput.addOptions?.(command) ?? command).option(
      '--flip <bit>',
      'the bit to follow',
      '0',
    ),
};

const flood: Topic<typeof FLOOD_DEFAULTS> = {
  summary: 'a SYN flood, with cookies and without',
  addOptions: (command) =>
    addEndArguments(command, 'client', 'server')
      .option('--rate <n>', 'forged SYNs a second', FLOOD_DEFAULTS.rate)
      .option('--duration <duration>', 'simulated time', FLOOD_DEFAULTS.duration)
      .option('--backlog <n>', 'places in the queue', FLOOD_DEFAULTS.backlog)
      .option('--clients <n>', 'real clients', FLOOD_DEFAULTS.clients),
  async teach(request) {
    const { flags } = request;
    const question = {
      rate: FLOOD_PARSERS.rate(flags.rate),
      durationNs: FLOOD_PARSERS.duration(flags.duration),
      backlog: FLOOD_PARSERS.backlog(flags.backlog),
      clients: FLOOD_PARSERS.clients(flags.clients),
    };
    const parties = await partiesOf(request, ['listener', 'syn_repeats']);
    return floodLesson({ ...parties, ...question }, sameHost(request));
  },
};

type CookieFlags = MinuteFlags &
  SynFlags & { clientIsn: string; cookie?: string; ack?: string; late: string };

const cookie: Topic<CookieFlags> = {
  summary: 'a SYN cookie built, taken apart and expiring',
  addOptions: (command) =>
    addCookieOptions(command)
      .option('--cookie <n>', "take this SYN-ACK's sequence number apart")
      .option('--ack <n>', 'an acknowledgement number of your own to try (default: the right one)')
      .option('--late <minutes>', 'how many minutes later that ACK comes', '0'),
  async teach(request) {
    const { args, flags } = request;
    const { tuple } = parseEnds(...args);
    const syn = usualSyn(synOptionsOf(flags));
    const given = flags.cookie === undefined ? null : parseUint32('--cookie', flags.cookie);
    // A given cookie is one kernel's, so there is nothing to compare unless a list is asked for.
    const kernels = await kernelsOf(
      request,
      ['cookie', 'cookie_ack', 'cookie_tsval'],
      given === null ? undefined : 'v7',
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
      ack: flags.ack === undefined ? null : parseUint32('--ack', flags.ack),
      minutesLate: parseInteger('--late', flags.late, 0, MAX_MINUTES_LATE),
    };
    if (given === null) return cookieLesson(kernels, question, sameHost(request));
    refuseIdle(
      { ack: flags.ack, late: question.minutesLate || undefined },
      ['ack', 'late'],
      'with --cookie the lesson tries no ACK',
    );
    return givenCookieLesson(kernels, { ...question, cookie: given }, sameHost(request));
  },
};

const cost: Topic<object> = {
  summary: 'what the change gained, and what it cost',
  addOptions: (command) => addEndArguments(command, 'client', 'server'),
  async teach(request) {
    const [{ config }] = await describe(request);
    return costLesson(config.machine, parseEnds(...request.args).tuple, sameHost(request));
  },
};

export const COURSE_TOPICS: Record<string, Topic> = {
  basics,
  why,
  isn: connectionTopic('one ISN under the old hash and the new', isnLesson, [
    'isn',
    'dccp',
    'ts_offset',
  ]),
  'time-wait': timeWait,
  siphash,
  flood,
  cookie,
  patch: connectionTopic('the six patches, and what became of each', patchLesson, [
    'isn',
    'port_offset',
    'cookie',
  ]),
  cost,
};
