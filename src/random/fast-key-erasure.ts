// The generator of 6.x: every use of a key begins by overwriting that key.
import { bytesToWords, readUint } from '../core/bytes.js';
import { advanceCounter, chachaState } from '../core/chacha.js';
import { emptyBatches, wipeBatches, wordsIn, type Batches } from './batch.js';
import {
  PerCpu,
  bootJiffies,
  wordBytes,
  type ByteSource,
  type Call,
  type Environment,
  type Generator,
  type Output,
  type RandomEvent,
  type WordOp,
} from './generator.js';

const KEY_BYTES = 32;
const BATCH_BYTES = 96;

interface Key {
  bytes: Uint8Array;
  generation: number | null;
}

interface CpuState {
  key: Key;
  batches: Batches;
  /** The generation that filled each batch. */
  filledIn: Record<number, number | null>;
}

const noKey = (): Key => ({ bytes: new Uint8Array(KEY_BYTES), generation: null });
const freshCpu = (): CpuState => ({ key: noKey(), batches: emptyBatches(), filledIn: {} });

/** Half the uptime, but at least 1 s. From two minutes on it is 60 s. */
const crng_reseed_interval = (uptime: number): number => Math.max(1, Math.floor(uptime / 2));

function generationByClock(call: Call, hz: number): number {
  const uptime = Number(call.jiffies - bootJiffies(hz)) / hz;
  let [generation, reseededAt] = [0, 0];
  for (; reseededAt < 120; generation++) {
    const next = reseededAt + crng_reseed_interval(reseededAt);
    if (next > uptime) return generation;
    reseededAt = next;
  }
  return generation + Math.floor((uptime - reseededAt) / 60);
}

export class FastKeyErasure implements Generator, ByteSource {
  constructor(
    private readonly env: Environment,
    private readonly generationAt: (call: Call, hz: number) => number = generationByClock,
    private readonly base = noKey(),
    private cpus = new PerCpu(freshCpu),
  ) {}

  openStream(call: Call): { head: Uint8Array; state: number[] } {
    this.reseedIfDue(call);
    return this.crng_make_state(call.cpu);
  }

  get_random_bytes(length: number, call: Call): Output<Uint8Array> {
    if (length === 0) return { value: new Uint8Array(0), event: null };
    const event = this.reseedIfDue(call);
    const { head, state } = this.crng_make_state(call.cpu);
    const value = new Uint8Array(length);
    for (let i = 0, piece = head, used = 0; i < length; i++) {
      if (used === piece.length) {
        [piece, used] = [this.env.primitives.chacha_block(state, this.env.rounds), 0];
        advanceCounter(state);
      }
      value[i] = piece[used++];
    }
    return { value, event };
  }

  word(op: WordOp, call: Call): Output {
    const size = wordBytes(op, this.env.machine);
    const { batches, filledIn } = this.cpus.of(call.cpu);
    const batch = batches[size];
    let event: RandomEvent = this.reseedIfDue(call);
    if (batch.position === batch.bytes.length || filledIn[size] !== this.base.generation) {
      [batch.bytes, batch.position] = [this.get_random_bytes(BATCH_BYTES, call).value, 0];
      filledIn[size] = this.base.generation;
      event ??= 'refill';
    }
    const value = readUint(batch.bytes, batch.position, size, this.env.machine.order);
    // Unlike 4.11, a word once handed out is wiped.
    for (let i = 0; i < size; i++) batch.bytes[batch.position++] = 0;
    return { value, event };
  }

  steal(cpu: number, attacker: Environment): Generator {
    const cpus = this.cpus.stolen(cpu, ({ key, batches }) => {
      key.bytes.fill(0);
      wipeBatches(batches);
    });
    return new FastKeyErasure(attacker, this.generationAt, { ...this.base }, cpus);
  }

  rewind(): void {
    this.cpus = new PerCpu(freshCpu);
  }

  residue(cpu: number, op: WordOp): bigint[] {
    const size = wordBytes(op, this.env.machine);
    return wordsIn(this.cpus.of(cpu).batches[size], size, this.env.machine.order);
  }

  private crng_make_state(cpu: number): { head: Uint8Array; state: number[] } {
    const { key } = this.cpus.of(cpu);
    if (key.generation !== this.base.generation) {
      key.bytes = this.crng_fast_key_erasure(this.base).head;
      key.generation = this.base.generation;
    }
    return this.crng_fast_key_erasure(key);
  }

  /** Half of the first block replaces the key, and the rest is output. */
  private crng_fast_key_erasure(key: Key): { head: Uint8Array; state: number[] } {
    const state = chachaState(bytesToWords(key.bytes, this.env.machine.order));
    const block = this.env.primitives.chacha_block(state, this.env.rounds);
    advanceCounter(state);
    key.bytes = block.slice(0, KEY_BYTES);
    return { head: block.slice(KEY_BYTES), state };
  }

  private reseedIfDue(call: Call): 'reseed' | null {
    const [previous, generation] = [this.base.generation, this.generationAt(call, this.env.hz)];
    if (generation === previous) return null;
    this.base.bytes = this.env.draw(`base_crng/${generation}`, KEY_BYTES);
    this.base.generation = generation;
    return previous === null ? null : 'reseed';
  }
}
