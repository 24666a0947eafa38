// What every design of get_random_int() and get_random_long() has in common.
import type { Machine } from '../arch/machine.js';
import type { ChaChaRounds } from '../core/chacha.js';
import { lowBits } from '../core/integers.js';
import type { Primitives } from '../core/primitives.js';

export type WordOp = 'int' | 'long';
export const RANDOM_EVENTS = [null, 'rekey', 'refill', 'reseed'] as const;
export type RandomEvent = (typeof RANDOM_EVENTS)[number];

/** What the kernel can see when it is asked for a number. */
export interface Call {
  readonly cpu: number;
  readonly pid: number;
  /** All 64 bits of the tick count. */
  readonly jiffies: bigint;
  readonly cycles: bigint;
}

export interface Output<Value = bigint> {
  readonly value: Value;
  readonly event: RandomEvent;
}

export interface Environment {
  readonly machine: Machine;
  readonly hz: number;
  readonly rounds: ChaChaRounds;
  readonly primitives: Primitives;
  /** Fresh secret bytes. No two draws share a name. */
  draw(name: string, length: number): Uint8Array;
}

export interface Generator {
  word(op: WordOp, call: Call): Output;

  /** What an attacker has who reads one CPU's state and all that the CPUs share. */
  steal(cpu: number, attacker: Environment): Generator;
  /** Undoes all that can be undone, on the guess that today's keys were in place at boot. */
  rewind(): void;
  /** Old outputs that still lie in this CPU's state. */
  residue(cpu: number, op: WordOp): bigint[];
  /** Follows a call whose inputs are uncertain but whose output was seen. */
  overhear?(op: WordOp, call: Call, value: bigint): void;
}

export interface ByteSource {
  get_random_bytes(length: number, call: Call): Output<Uint8Array>;
  /** The same draw with no end: its first bytes, and the ChaCha state that makes the rest. */
  openStream(call: Call): { head: Uint8Array; state: number[] };
}

export function wordBytes(op: WordOp, machine: Machine): number {
  return op === 'int' ? 4 : machine.wordBits / 8;
}

/** INITIAL_JIFFIES: the low 32 bits wrap five minutes after boot, to flush out bugs. */
export function bootJiffies(hz: number): bigint {
  return BigInt(2 ** 32 - 300 * hz);
}

/** How far `jiffies` is past five minutes after `since`, in the wrapping `long` of time_after(). */
export function pastFiveMinutes(
  { machine, hz }: Environment,
  jiffies: bigint,
  since: bigint,
): bigint {
  const half = machine.wordBits === 64 ? 0x8000_0000_0000_0000n : 0x8000_0000n;
  return lowBits(jiffies - since - BigInt(300 * hz) + half, machine.wordBits) - half;
}

/** State that each CPU has to itself, made at its first use. */
export class PerCpu<State> {
  private readonly states = new Map<number, State>();

  constructor(private readonly initial: () => State) {}

  of(cpu: number): State {
    let state = this.states.get(cpu);
    if (state === undefined) this.states.set(cpu, (state = this.initial()));
    return state;
  }

  all(): State[] {
    return [...this.states.values()];
  }

  /** A copy in which `wipe` has removed the secrets of every CPU but one. */
  stolen(cpu: number, wipe: (state: State) => void): PerCpu<State> {
    const copy = new PerCpu(this.initial);
    for (const [owner, state] of this.states) {
      copy.states.set(owner, structuredClone(state));
      if (owner !== cpu) wipe(copy.of(owner));
    }
    return copy;
  }
}
