// How lib/siphash.c reads a message: which of its two routines runs, and what that one loads.
import { readUint } from '../core/bytes.js';
import { lowBits } from '../core/integers.js';
import type { Loader } from '../core/siphash.js';
import type { Machine } from './machine.js';

export type Routine = 'aligned' | 'unaligned';

/** What siphash() picks where unaligned access is efficient. Elsewhere the pointer decides. */
export function chooseRoutine(
  machine: Machine,
  whenEfficient: Routine,
  address: number,
  wordBytes: number,
): Routine {
  if (machine.config.HAVE_EFFICIENT_UNALIGNED_ACCESS) return whenEfficient;
  return address % wordBytes === 0 ? 'aligned' : 'unaligned';
}

/** The loads that fetch 1 to 7 left-over bytes, in order of address. */
const TAIL_LOADS = [[], [1], [2], [2, 1], [4], [4, 1], [4, 1, 1], [4, 1, 1, 1]];

/** Whatever lies past the message, which a word-at-a-time load reads and must mask off. */
const NEIGHBOURING_BYTE = 0xa5;

/** A message lying in a machine's memory, and the loads made of it so far. */
export class MessageInMemory {
  readonly loads: number[] = [];
  private readonly memory: Uint8Array;

  constructor(
    private readonly machine: Machine,
    message: Uint8Array,
    private readonly address: number,
  ) {
    this.memory = new Uint8Array(address + message.length + 8).fill(NEIGHBOURING_BYTE);
    this.memory.set(message, address);
  }

  loader(routine: Routine, wordBytes: number): Loader {
    const { config, wordBits } = this.machine;
    const wordAtATime = config.DCACHE_WORD_ACCESS && wordBits === 64 && wordBytes === 8;
    return (offset, size) => {
      if (size === wordBytes) return this.load(routine, offset, size);
      // load_unaligned_zeropad()
      if (wordAtATime) return lowBits(this.load(routine, offset, 8), 8 * size);
      let [value, done] = [0n, 0];
      for (const piece of TAIL_LOADS[size]) {
        value |= this.load(routine, offset + done, piece) << BigInt(8 * done);
        done += piece;
      }
      return value;
    };
  }

  /** le64_to_cpup() and its kin in the aligned routine; get_unaligned_le64() in the other. */
  private load(routine: Routine, offset: number, size: number): bigint {
    const address = this.address + offset;
    const traps = routine === 'aligned' && !this.machine.config.HAVE_EFFICIENT_UNALIGNED_ACCESS;
    if (traps && address % size !== 0) {
      throw new RangeError(`alignment fault: a ${size}-byte load at address ${address}`);
    }
    this.loads.push(size);
    return readUint(this.memory, address, size, 'little');
  }
}
