// The four SipHash designs. Each hashes a per-CPU chain value, the ticks and a little noise; they
// differ in how long the key lives and in how the chain moves on.
import { standardKey } from '../arch/siphash.js';
import { viewOf } from '../core/bytes.js';
import { lowBits } from '../core/integers.js';
import { SIPHASH_128, SIPHASH_2_4, type SipVariant } from '../core/siphash.js';
import {
  PerCpu,
  pastFiveMinutes,
  wordBytes,
  type Call,
  type Environment,
  type Generator,
  type Output,
  type WordOp,
} from './generator.js';

export interface Chaining {
  readonly variant: SipVariant;
  /** A key for each CPU that lasts five minutes, or else one key for all, for ever. */
  readonly rotates: boolean;
  /** The calls that add pid to the cycles in 64 bits, not in the counter's own width (E5). */
  readonly wideNoise: readonly WordOp[];
  next(chain: bigint, hash: bigint, noise: bigint): bigint;
}

const ROTATING = { variant: SIPHASH_2_4, rotates: true, wideNoise: ['int', 'long'] } as const;

export const CHAININGS = {
  replace: { variant: SIPHASH_2_4, rotates: false, wideNoise: [], next: (_chain, hash) => hash },
  add: { ...ROTATING, wideNoise: ['int'], next: (chain, hash) => chain + hash },
  addNoise: { ...ROTATING, next: (chain, hash, noise) => chain + hash + noise },
  secondHalf: { ...ROTATING, variant: SIPHASH_128, next: (_chain, hash) => hash >> 64n },
} satisfies Record<string, Chaining>;

interface CpuState {
  chain: bigint;
  key: Uint8Array | null;
  born: bigint;
  keysDrawn: number;
}

const drawKey = (env: Environment, name: string): Uint8Array =>
  standardKey(env.machine, SIPHASH_2_4, env.draw(name, 16));

export class SipHashChain implements Generator {
  private keysAreFrozen = false;
  private readonly message = new Uint8Array(24);
  private readonly arguments = viewOf(this.message);

  constructor(
    private readonly env: Environment,
    private readonly chaining: Chaining,
    private readonly sharedKey = chaining.rotates ? null : drawKey(env, 'random_int_secret'),
    private readonly cpus = new PerCpu<CpuState>(() => ({
      chain: 0n,
      key: null,
      born: 0n,
      keysDrawn: 0,
    })),
  ) {}

  word(op: WordOp, call: Call): Output {
    const { machine } = this.env;
    const state = this.cpus.of(call.cpu);
    const oldKey = state.key;
    const key = this.sharedKey ?? this.rotatingKey(state, call);
    const noise = this.noise(op, call);
    const hash = this.siphash_3u64(
      state.chain,
      lowBits(call.jiffies, machine.wordBits),
      noise,
      key,
    );
    state.chain = lowBits(this.chaining.next(state.chain, hash, noise), 64);
    return {
      value: lowBits(hash, 8 * wordBytes(op, machine)),
      event: state.key === oldKey ? null : 'rekey',
    };
  }

  steal(cpu: number, attacker: Environment): Generator {
    const cpus = this.cpus.stolen(cpu, (state) => {
      state.chain = 0n;
      state.key?.fill(0);
    });
    return new SipHashChain(attacker, this.chaining, this.sharedKey, cpus);
  }

  rewind(): void {
    this.keysAreFrozen = true;
    for (const state of this.cpus.all()) state.chain = 0n;
  }

  residue(cpu: number, op: WordOp): bigint[] {
    return [lowBits(this.cpus.of(cpu).chain, 8 * wordBytes(op, this.env.machine))];
  }

  overhear(op: WordOp, call: Call, value: bigint): void {
    const state = this.cpus.of(call.cpu);
    state.chain = lowBits(this.chaining.next(state.chain, value, this.noise(op, call)), 64);
  }

  private siphash_3u64(first: bigint, second: bigint, third: bigint, key: Uint8Array): bigint {
    this.arguments.setBigUint64(0, first, true);
    this.arguments.setBigUint64(8, second, true);
    this.arguments.setBigUint64(16, third, true);
    return this.env.primitives.sipHash(this.chaining.variant, key, this.message);
  }

  private noise(op: WordOp, { cycles, pid }: Call): bigint {
    const bits = this.chaining.wideNoise.includes(op) ? 64 : this.env.machine.cycleCounterBits;
    return lowBits(cycles + BigInt(pid), bits);
  }

  /** get_random_int_secret() in v7 */
  private rotatingKey(state: CpuState, call: Call): Uint8Array {
    const isDue = !this.keysAreFrozen && pastFiveMinutes(this.env, call.jiffies, state.born) >= 0n;
    if (state.key === null || isDue) {
      state.key = drawKey(this.env, `random_int_secret/${call.cpu}/${state.keysDrawn++}`);
      state.born = call.jiffies;
    }
    return state.key;
  }
}
