// The question the thread argued over: if one CPU's state leaks once, which outputs are lost?
// Nothing here is looked up. The attacker runs a stolen copy, and we compare what it says.
import type { Call, Environment, Generator, RandomEvent, WordOp } from './generator.js';

export const ATTACKERS = {
  'all-inputs': 'knows the CPU, pid, tick count and cycle count of every call since boot',
  'one-gap':
    "knows the CPU, pid, ticks and cycles of every call, except the cycles of that CPU's first call after the leak, whose output is overheard",
  'no-cycles': 'knows the CPU, pid and tick count of every call, but no cycle count',
} as const;

export type Attacker = keyof typeof ATTACKERS;

export interface Exposure {
  /** From 1. */
  readonly call: number;
  readonly cpu: number;
  readonly value: bigint;
  readonly event: RandomEvent;
  /** How the attacker got this value, or null if they did not. */
  readonly revealedBy: 'left in memory' | 'replayed from boot' | 'run forward' | null;
}

interface Theft {
  readonly op: WordOp;
  readonly calls: readonly Call[];
  /** The leak follows this call, counted from 1, and is of the CPU that made it. */
  readonly after: number;
  readonly attacker: Attacker;
}

export function runCompromise(
  victim: Generator,
  env: Environment,
  { op, calls, after, attacker }: Theft,
): Exposure[] {
  const { cpu } = calls[after - 1];
  const blind: Environment = { ...env, draw: (_name, length) => new Uint8Array(length) };
  const gap =
    attacker === 'one-gap' ? calls.findIndex((call, i) => i >= after && call.cpu === cpu) : -1;
  const asKnown = ({ cpu, pid, jiffies }: Call, i: number): Call =>
    attacker === 'no-cycles' || i === gap ? { cpu, pid, jiffies, cycles: 0n } : calls[i];

  const outputs = calls.slice(0, after).map((call) => victim.word(op, call));
  const [follower, replayer] = [victim.steal(cpu, blind), victim.steal(cpu, blind)];
  outputs.push(...calls.slice(after).map((call) => victim.word(op, call)));

  const residue = follower.residue(cpu, op);
  replayer.rewind();
  const follow = (call: Call, i: number): bigint | null => {
    if (i !== gap || !follower.overhear) return follower.word(op, call).value;
    follower.overhear(op, call, outputs[i].value);
    return null;
  };

  return outputs.map(({ value, event }, i) => {
    const call = asKnown(calls[i], i);
    const replayed = replayer.word(op, call).value;
    let revealedBy: Exposure['revealedBy'] = replayed === value ? 'replayed from boot' : null;
    if (i < after && residue.includes(value)) revealedBy = 'left in memory';
    if (i >= after && follow(call, i) === value) revealedBy = 'run forward';
    return { call: i + 1, cpu: call.cpu, value, event, revealedBy };
  });
}
