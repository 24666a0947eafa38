// get_random_int() in 4.10: stir a little noise into a per-CPU MD5 state, and compress.
import { bytesToWords } from '../core/bytes.js';
import { join64, low32 } from '../core/integers.js';
import {
  PerCpu,
  wordBytes,
  type Call,
  type Environment,
  type Generator,
  type Output,
  type WordOp,
} from './generator.js';

export class Md5Chain implements Generator {
  constructor(
    private readonly env: Environment,
    private readonly secret = bytesToWords(env.draw('random_int_secret', 64), env.machine.order),
    private readonly cpus = new PerCpu(() => ({ hash: [0, 0, 0, 0] })),
  ) {}

  word(op: WordOp, { cpu, pid, jiffies, cycles }: Call): Output {
    const state = this.cpus.of(cpu);
    state.hash[0] = low32(BigInt(state.hash[0] + pid) + jiffies + cycles);
    state.hash = this.env.primitives.md5_transform(state.hash, this.secret);
    return { value: this.firstWord(cpu, op), event: null };
  }

  steal(cpu: number, attacker: Environment): Generator {
    return new Md5Chain(
      attacker,
      this.secret,
      this.cpus.stolen(cpu, (state) => state.hash.fill(0)),
    );
  }

  rewind(): void {
    for (const state of this.cpus.all()) state.hash.fill(0);
  }

  residue(cpu: number, op: WordOp): bigint[] {
    return [this.firstWord(cpu, op)];
  }

  /** The state's first `int` or `long`, as it lies in memory. */
  private firstWord(cpu: number, op: WordOp): bigint {
    const { machine } = this.env;
    const [first, second] = this.cpus.of(cpu).hash;
    if (wordBytes(op, machine) === 4) return BigInt(first);
    return machine.order === 'big' ? join64(first, second) : join64(second, first);
  }
}
