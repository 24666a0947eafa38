// The SipHash family as a given machine runs it (include/linux/siphash.h).
import { ALU32, type Alu } from '../core/alu.js';
import { concat, swapWords, uintToBytes } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import {
  HALFSIPHASH_1_3,
  SIPHASH_1_3,
  SipState,
  plainAlu,
  readSipKey,
  type SipObserver,
  type SipVariant,
} from '../core/siphash.js';
import { MessageInMemory, chooseRoutine, type Routine } from './loads.js';
import type { Machine } from './machine.js';
import { pairAlu } from './word-pairs.js';

/** What one version of the header does differently from another. */
export interface SipHashLibrary {
  readonly routineWhenEfficient: Routine;
  /** Erratum E3: how its constant-length shortcuts go wrong on big-endian. */
  readonly shortcutFault: 'reversed-words' | 'reads-past-end' | null;
}

interface SipRun {
  readonly value: bigint;
  readonly routine: Routine;
  /** Sizes in bytes, in order of address. */
  readonly loads: number[];
}

interface SipRunOptions {
  library?: SipHashLibrary;
  /** How far the message lies past an 8-byte boundary. */
  offset?: number;
  observe?: SipObserver;
  alu?: Alu<unknown>;
}

const PAIRS = pairAlu(ALU32);

export function runSipHash(
  machine: Machine,
  variant: SipVariant,
  key: Uint8Array,
  message: Uint8Array,
  options: SipRunOptions = {},
): SipRun {
  const { library, offset = 0, observe } = options;
  const needsPairs = 8 * variant.wordBytes > machine.wordBits;
  const alu = options.alu ?? ((needsPairs ? PAIRS : plainAlu(variant)) as Alu<unknown>);
  const routine = chooseRoutine(
    machine,
    library?.routineWhenEfficient ?? 'aligned',
    offset,
    variant.wordBytes,
  );
  const memory = new MessageInMemory(machine, message, offset);
  const value = new SipState(variant, readSipKey(variant, key, machine.order), alu, observe)
    .absorbMessage(memory.loader(routine, variant.wordBytes), message.length)
    .finish();
  return { value, routine, loads: memory.loads };
}

/** The key with which the standard function gives this machine's results. */
export function standardKey(machine: Machine, variant: SipVariant, key: Uint8Array): Uint8Array {
  return machine.order === 'big' ? swapWords(key, variant.wordBytes) : key;
}

/** The message that siphash_Nu32() (size 4) or siphash_Nu64() (size 8) makes of its arguments. */
export function argumentBytes(size: 4 | 8, values: readonly (number | bigint)[]): Uint8Array {
  return concat(values.map((value) => uintToBytes(value, size, 'little')));
}

/** hsiphash() is whichever weakened SipHash suits the word size, cut to 32 bits. */
export function hsiphashVariant(machine: Machine): SipVariant {
  return machine.wordBits === 64 ? SIPHASH_1_3 : HALFSIPHASH_1_3;
}

/** What siphash() really hashes when `length` is a compile-time constant (erratum E3). */
export function constantLengthMessage(
  machine: Machine,
  library: SipHashLibrary,
  memory: Uint8Array,
  length: number,
): Uint8Array {
  const fault = machine.order === 'big' ? library.shortcutFault : null;
  const start = fault === 'reads-past-end' && length === 4 ? 4 : 0;
  if (start + length > memory.length) {
    throw new SecseqError(
      `a constant length of ${length} reads ${start + length} bytes here, but the input has ${memory.length}`,
    );
  }
  const message = memory.subarray(start, start + length);
  return fault === 'reversed-words' && [8, 16, 24, 32].includes(length)
    ? swapWords(message, 8)
    : message;
}
