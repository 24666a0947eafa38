// get_random_bytes() in 4.10 and 4.11: one ChaCha state for all CPUs (drivers/char/random.c).
import { bytesToWords, concat, readUint, readWord } from '../core/bytes.js';
import { CHACHA_BLOCK_BYTES, CHACHA_CONSTANT, advanceCounter } from '../core/chacha.js';
import { low32 } from '../core/integers.js';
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

  extract_crng(call: Call): Output<Uint8Array> {
    const event = this.reseedIfDue(call);
    return { value: this.nextBlock(), event };
  }

  get_random_bytes(length: number, call: Call): Output<Uint8Array> {
    const event = this.reseedIfDue(call);
    const value = new Uint8Array(length);
    let block: Uint8Array = new Uint8Array(0);
    for (let i = 0; i < length; i++) {
      if (i % CHACHA_BLOCK_BYTES === 0) block = this.nextBlock();
      value[i] = block[i % CHACHA_BLOCK_BYTES];
    }
    this.crng_backtrack_protect(block, length % CHACHA_BLOCK_BYTES);
    return { value, event };
  }

  openStream(call: Call): { head: Uint8Array; state: number[] } {
    this.reseedIfDue(call);
    return { head: new Uint8Array(0), state: [...this.state] };
  }

  word(op: WordOp, call: Call): Output {
    const { value, event } = this.get_random_bytes(wordBytes(op, this.env.machine), call);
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

  private nextBlock(): Uint8Array {
    const block = this.env.primitives.chacha_block(this.state, this.env.rounds);
    advanceCounter(this.state);
    this.blocksMade++;
    return block;
  }

  private reseedIfDue(call: Call): 'reseed' | null {
    if (this.seededAt === 'first call') this.seededAt = call.jiffies;
    if (
      this.seededAt === 'never reseeds' ||
      pastFiveMinutes(this.env, call.jiffies, this.seededAt) <= 0n
    )
      return null;
    this.crng_reseed(call);
    return 'reseed';
  }

  private crng_reseed(call: Call): void {
    this.stirKey(this.env.draw(`input_pool/${this.reseeds++}`, 32), 0, low32(call.cycles));
    this.seededAt = call.jiffies;
  }

  /** Changes the key with output that nobody saw: the rest of the last block, or a new one. */
  private crng_backtrack_protect(lastBlock: Uint8Array, bytesTaken: number): void {
    const used = 4 * Math.ceil(bytesTaken / 4);
    if (used > 0 && used <= 32) this.stirKey(lastBlock, used);
    else this.stirKey(this.nextBlock(), 0);
  }

  private stirKey(bytes: Uint8Array, from: number, extra = 0): void {
    for (let i = 0; i < 8; i++) {
      const word = readWord(bytes, from + 4 * i, 4, this.env.machine.order);
      this.state[4 + i] = (this.state[4 + i] ^ word ^ extra) >>> 0;
    }
  }
}
