// A 64-bit key for each packet's connection, which is the same in both directions.
import { machineFor } from '../arch/machine.js';
import { viewOf } from '../core/bytes.js';
import { COUNTER_AT, RECORD_BYTES, compareEnds, reverseRecord } from '../inet/record.js';
import { COOKIE_HASHES } from '../net/tuple-hashes.js';
import { batchHash } from '../net/wasm-engine.js';
import type { PacketBatch } from '../wire/batch.js';
import { isDccp } from '../wire/kinds.js';

/** By the order of a packet's two ends. A socket can also connect to itself. */
export enum Direction {
  Upwards,
  ToItself,
  Downwards,
}

export class ConnectionKeys {
  /** Of the last batch. */
  directions = new Uint8Array(0);
  private lowerFirst = new Uint8Array(0);
  /** Any good hash of a tuple and a counter would do. The counter here is the protocol. */
  private readonly hash = batchHash({
    hash: COOKIE_HASHES.siphash,
    machine: machineFor('x86_64'),
    secret: new Uint8Array(16),
  });

  /** Each key's low word and then its high one. They last until the next call. */
  of({ tuples, kind, length }: PacketBatch): Uint32Array {
    if (this.lowerFirst.length < tuples.length) {
      this.lowerFirst = new Uint8Array(tuples.length);
      this.directions = new Uint8Array(tuples.length / RECORD_BYTES);
    }
    this.lowerFirst.set(tuples.subarray(0, length * RECORD_BYTES));
    this.orient(kind, length);
    return this.hash(this.lowerFirst, length);
  }

  private orient(kind: Float64Array, length: number): void {
    const [view, words] = [viewOf(this.lowerFirst), new Int32Array(this.lowerFirst.buffer)];
    for (let row = 0, at = 0; row < length; row++, at += RECORD_BYTES) {
      const order = compareEnds(view, at);
      if (order > 0) reverseRecord(words, at);
      this.directions[row] = Direction.ToItself + order;
      words[(at + COUNTER_AT) >> 2] = Number(isDccp(kind[row]));
    }
  }
}
