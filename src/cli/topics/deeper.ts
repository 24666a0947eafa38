// The topics that the course leaves optional.
import type { Command } from 'commander';
import { parseInteger } from '../../core/text.js';
import { archLesson } from '../../explain/arch.js';
import { LESSON_DEFAULTS } from '../../explain/defaults.js';
import { MAX_NAME_BYTES, errataLesson } from '../../explain/errata.js';
import { MAX_ENTRIES, hashTableLesson } from '../../explain/hashtable.js';
import { portLesson } from '../../explain/port.js';
import { MAX_LEAK_AFTER, randomLesson } from '../../explain/random.js';
import { requireSeed } from '../host-flags.js';
import { noteIdle } from '../idle-flags.js';
import { offsetOf, type MessageFlags } from '../message-flags.js';
import { addRandomOptions, seriesOf, type RandomFlags } from '../random-flags.js';
import {
  connectionTopic,
  describe,
  kernelsOf,
  messageTopic,
  sameHost,
  type Request,
  type Topic,
} from './topic.js';

function addRandomLessonOptions(command: Command): Command {
  return addRandomOptions(command, LESSON_DEFAULTS.interval).option(
    '--leak-after <n>',
    `the call after which the state leaks, from 1 to ${MAX_LEAK_AFTER}`,
    String(LESSON_DEFAULTS.leakAfter),
  );
}

export const DEEPER_TOPICS: Record<string, Topic> = {
  port: connectionTopic(
    'how a source port is made hard to guess',
    portLesson,
    ['port'],
    '4.10,v7,6.1',
  ),
  random: {
    summary: 'nine ways to make random numbers, and a leak',
    addOptions: addRandomLessonOptions,
    async teach(request: Request<RandomFlags & { leakAfter: string }>) {
      const { flags, context } = request;
      const leakAfter = parseInteger('--leak-after', flags.leakAfter, 1, MAX_LEAK_AFTER);
      // The lesson before this may pass on a host file, which holds no generator's state.
      requireSeed(flags, context);
      const kernels = await (flags.rng === undefined
        ? kernelsOf(request, ['random'], '4.10,v7,4.11')
        : kernelsOf(request, [], 'v7'));
      const series = seriesOf(flags, kernels[0].defaultTimeNs, 10_000);
      if (series.op !== 'bytes') noteIdle(context, flags, ['bytes'], 'it goes with --op bytes');
      return randomLesson(kernels, series, sameHost(request), leakAfter);
    },
  },
  hashtable: {
    summary: 'how a stranger can flood a hash table, and the cure',
    addOptions: (command) =>
      command.option(
        '--entries <n>',
        `entries that the attacker inserts, from 1 to ${MAX_ENTRIES}`,
        String(LESSON_DEFAULTS.entries),
      ),
    async teach(request: Request<{ entries: string }>) {
      const { flags, context } = request;
      const entries = parseInteger('--entries', flags.entries, 1, MAX_ENTRIES);
      const [{ config }] = await describe(request);
      const seed = requireSeed(flags, context);
      return hashTableLesson(config.machine, seed, sameHost(request), entries);
    },
  },
  arch: messageTopic(
    'one hash on eight machines',
    (question, resultBytes, request: Request<MessageFlags>, { profile }) =>
      archLesson(
        question,
        profile.sipHash ?? undefined,
        offsetOf(request.flags) ?? LESSON_DEFAULTS.offset,
        sameHost({ flags: { seed: request.flags.seed } }), // All that the next lesson takes.
        resultBytes,
      ),
    ['siphash'],
  ),
  errata: {
    summary: 'four slips in the code, reproduced',
    addOptions: (command) =>
      command.option(
        '--name <text>',
        `a file name for the faulty hash of 2014, of up to ${MAX_NAME_BYTES} bytes`,
        LESSON_DEFAULTS.fileName,
      ),
    async teach(request: Request<{ name: string }>) {
      await describe(request);
      noteIdle(
        request.context,
        request.flags,
        ['kernel', 'arch', 'host', 'config', 'behaviour'],
        'each slip has its own kernel and machine',
      );
      return errataLesson(requireSeed(request.flags, request.context), request.flags.name);
    },
  },
};
