// get_random_bytes() in 4.10 and 4.11: one ChaCha state for all CPUs (drivers/char/random.c).
import { bytesToWords, concat, readUint } from '../core/bytes.js';
import {
  CHACHA_BLOCK_BYTES,
  CHACHA_CONSTANT,
  advanceCounter,
  chachaBlock,
} from '../core/chacha.js';
import { low32, range } from '../core/integers.js';
import {
  pastFiveMinutes,
  wordBytes,
  type ByteSource,
  type Call,
  type Environment,
  type Generator,
  type Output,
  type WordOp,
} from './generator.js';

/** The tick of the last reseed. A fresh machine counts from its first call. */
type SeededAt = bigint | 'first call' | 'never reseeds';

export class Crng implements Generator, ByteSource {
  private readonly state: number[];
  private blocksMade = 0;
  private reseeds = 0;

  /** The constants are read natively, so on big-endian this is not quite ChaCha (E11). */
  constructor(
    private readonly env: Environment,
    memory = concat([CHACHA_CONSTANT, env.draw('crng', 48)]),
    private seededAt: SeededAt = 'first call',
  ) {
    this.state = bytesToWords(memory, env.machine.order);
  }

  /** _extract_crng() */
  nextBlock(call: Call): Output<Uint8Array> {
    const event = this.reseedIfDue(call);
    const value = chachaBlock(this.state, this.env.rounds);
    advanceCounter(this.state);
    this.blocksMade++;
    return { value, event };
  }

  bytes(length: number, call: Call): Output<Uint8Array> {
    const event = this.reseedIfDue(call);
    const blocks = range(Math.ceil(length / CHACHA_BLOCK_BYTES)).map(
      () => this.nextBlock(call).value,
    );

    // crng_backtrack_protect(): change the key with output that nobody saw.
    const used = 4 * Math.ceil((length % CHACHA_BLOCK_BYTES) / 4);
    const unseen =
      used > 0 && used <= 32
        ? blocks[blocks.length - 1].subarray(used)
        : this.nextBlock(call).value;
    this.stirKey(unseen, 0);
    return { value: concat(blocks).subarray(0, length), event };
  }

  openStream(call: Call): { head: Uint8Array; state: number[] } {
    this.reseedIfDue(call);
    return { head: new Uint8Array(0), state: [...this.state] };
  }

  word(op: WordOp, call: Call): Output {
    const { value, event } = this.bytes(wordBytes(op, this.env.machine), call);
    return { value: readUint(value, 0, value.length, this.env.machine.order), event };
  }

  steal(_cpu: number, attacker: Environment): Crng {
    const copy = new Crng(attacker, undefined, this.seededAt);
    copy.state.splice(0, 16, ...this.state);
    copy.blocksMade = this.blocksMade;
    return copy;
  }

  rewind(): void {
    advanceCounter(this.state, -this.blocksMade);
    this.seededAt = 'never reseeds';
  }

  residue(): bigint[] {
    return [];
  }

  /** crng_reseed() */
  private reseedIfDue(call: Call): 'reseed' | null {
    if (this.seededAt === 'first call') this.seededAt = call.jiffies;
    if (this.seededAt === 'never reseeds' || pastFiveMinutes(this.env, call, this.seededAt) <= 0n)
      return null;
    this.stirKey(this.env.draw(`input_pool/${this.reseeds++}`, 32), low32(call.cycles));
    this.seededAt = call.jiffies;
    return 'reseed';
  }

  private stirKey(bytes: Uint8Array, extra: number): void {
    bytesToWords(bytes.subarray(0, 32), this.env.machine.order).forEach((word, i) => {
      this.state[4 + i] = (this.state[4 + i] ^ word ^ extra) >>> 0;
    });
  }
}
