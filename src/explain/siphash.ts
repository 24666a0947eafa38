import type { Machine } from '../arch/machine.js';
import { runSipHash } from '../arch/siphash.js';
import { hex, toHex } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import { countBits, range } from '../core/integers.js';
import { readSipKey, type SipVariant } from '../core/siphash.js';
import { plural } from '../core/text.js';
import { facts, heading, prose, table, type Block, type Lesson } from './blocks.js';

export interface SipQuestion {
  readonly machine: Machine;
  readonly variant: SipVariant;
  readonly key: Uint8Array;
  readonly message: Uint8Array;
}

export interface SipStep {
  readonly label: string;
  readonly words: readonly bigint[];
}

export const MAX_LESSON_BYTES = 256;

export function traceSipHash({ machine, variant, key, message }: SipQuestion): {
  steps: SipStep[];
  value: bigint;
} {
  if (message.length > MAX_LESSON_BYTES) {
    throw new SecseqError(
      `a lesson shows at most ${MAX_LESSON_BYTES} bytes of input, not ${message.length}; secseq hash takes any size`,
    );
  }
  const steps: SipStep[] = [];
  let rounds = 0;
  const observe = (step: string, words: bigint[]): void =>
    void steps.push({ label: step === 'round' ? `round ${++rounds}` : step, words });
  return { steps, value: runSipHash(machine, variant, key, message, { observe }).value };
}

export function withBitFlipped(bytes: Uint8Array, bit: number): Uint8Array {
  return bytes.map((byte, i) => (i === bit >> 3 ? byte ^ (1 << (bit & 7)) : byte));
}

/** The words that were absorbed, read back from what each did to v3. */
function messageWords(steps: readonly SipStep[]): bigint[] {
  return steps.flatMap(({ label, words }, i) =>
    label === 'v3 ^= m' ? [words[3] ^ steps[i - 1].words[3]] : [],
  );
}

function avalanche(question: SipQuestion): Block[] {
  const { message, key, variant } = question;
  // Flip a bit that enters late, so that it has the fewest rounds in which to spread.
  const changed =
    message.length > 0
      ? { message: withBitFlipped(message, 8 * (message.length - 1)) }
      : { key: withBitFlipped(key, 0) };
  const [before, after] = [traceSipHash(question), traceSipHash({ ...question, ...changed })];
  const differing = before.steps.map(({ label, words }, i): [string, number] => [
    label,
    range(4).reduce((sum, word) => sum + countBits(words[word] ^ after.steps[i].words[word]), 0),
  ]);
  const first = differing.findIndex(([, count]) => count > 0);
  return [
    heading('One flipped bit'),
    prose(`Flip the lowest bit of ${message.length > 0 ? 'the last byte' : 'the key'}, and count how many of the
      ${32 * variant.wordBytes} state bits then differ. Half is what two random states would give.`),
    {
      type: 'bars',
      bars: differing.filter(
        ([label], i) => i === first || (i > first && label.startsWith('round')),
      ),
    },
    prose(
      `In the result, ${countBits(before.value ^ after.value)} of ${8 * variant.wordBytes * variant.outputWords} bits differ.`,
    ),
  ];
}

/** `resultBytes` is less than the variant's own for hsiphash, which keeps the low 32 bits. */
export function sipHashLesson(question: SipQuestion, resultBytes?: number): Lesson {
  const { machine, variant, key, message } = question;
  const { steps, value } = traceSipHash(question);
  const word = (bits: bigint): string => hex(bits, 2 * variant.wordBytes);
  const [k0, k1] = readSipKey(variant, key, machine.order);
  const digits = 2 * (resultBytes ?? variant.wordBytes * variant.outputWords);
  return {
    title: `${variant.title}, step by step`,
    blocks: [
      prose(`The key is read as two words, and XORed with constants to make the state v0 to v3. The message is
        cut into little-endian words. The last is padded with zeros, and its top byte holds the length.`),
      facts(
        ['key', toHex(key)],
        ['k0, k1', `${word(k0)} ${word(k1)}`],
        [`message, ${plural(message.length, 'byte')}`, toHex(message, ' ') || '(empty)'],
        ...messageWords(steps).map((m, i) => [`word m${i}`, word(m)] as const),
      ),
      heading('The rounds'),
      prose(`A round only adds, rotates and XORs. Each word goes into v3, is stirred by
        ${plural(variant.roundsPerWord, 'round')}, and goes into v0. Then ${variant.finalRounds} more rounds finish.`),
      table(
        ['after', 'v0', 'v1', 'v2', 'v3'],
        steps.map(({ label, words }) => [label, ...words.map(word)]),
      ),
      facts([
        `result, ${variant.fold.map((i) => `v${i}`).join(' ^ ')}`,
        hex(value, digits).slice(-digits),
      ]),
      ...avalanche(question),
    ],
    next: 'secseq explain isn',
  };
}
