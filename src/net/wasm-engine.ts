// Tuned code: the hashes of keyed-hash.ts, run by assembly/keyed-hash.ts.
import { swapWords, wordsToBytes } from '../core/bytes.js';
import { addressOf, wasmEngine } from '../core/wasm.js';
import type { Family } from '../inet/address.js';
import { RECORD_BYTES, writeRecord } from '../inet/record.js';
import { compileLayout } from './hash-input.js';
import {
  md5Background,
  sha1Background,
  type Engine,
  type Digest,
  type HashSetup,
  type SharedSetup,
} from './keyed-hash.js';

// These numbers are fixed by assembly/keyed-hash.ts.
const PROGRAM = { bytes: 160, slots: 64, map: 16, key: 64, block: 96 };
const ALGORITHM = { sipHash: 0, md5Xor: 1, md5Add: 2, sha1: 3, jhash: 4 };
const NOWHERE = 0xff;
const RECORDS_PER_CALL = 1024;

function assemble(setup: HashSetup): Uint8Array {
  const { hash, family, secret, machine } = setup;
  const map = compileLayout(hash.layouts[family], family, machine.order);
  const code = new Uint8Array(PROGRAM.bytes);
  code[4] = map.length;
  code.fill(NOWHERE, PROGRAM.map, PROGRAM.key).set(map, PROGRAM.map);
  if (hash.algorithm === 'SipHash-2-4') {
    code[0] = ALGORITHM.sipHash;
    code.set(machine.order === 'big' ? swapWords(secret, 8) : secret, PROGRAM.key);
  } else if (hash.algorithm === 'MD5') {
    code[0] = family === 4 ? ALGORITHM.md5Xor : ALGORITHM.md5Add;
    code.set(wordsToBytes(md5Background(setup), 'little'), PROGRAM.key);
  } else if (hash.algorithm === 'jhash') {
    code[0] = ALGORITHM.jhash;
    code.set(machine.order === 'big' ? swapWords(secret, 4) : secret, PROGRAM.key);
  } else {
    const { filler, state } = sha1Background(secret, map.length, machine.order);
    code[0] = ALGORITHM.sha1;
    code.set(wordsToBytes(state, 'little'), PROGRAM.key);
    code.set(filler, PROGRAM.block + map.length);
  }
  return code;
}

/** Any number of hosts share the engine's few slots, taking turns. */
const residents: Program[] = [];
let nextSlot = 0;

class Program {
  private readonly code: Uint8Array;
  private slot = 0;
  private address = 0;

  constructor(setup: HashSetup) {
    this.code = assemble(setup);
  }

  /** Its address in the engine's memory. */
  load(): number {
    if (residents[this.slot] !== this) {
      const { exports, bytes } = wasmEngine();
      this.slot = nextSlot;
      nextSlot = (nextSlot + 1) % PROGRAM.slots;
      residents[this.slot] = this;
      this.address = addressOf(exports.PROGRAMS) + this.slot * PROGRAM.bytes;
      bytes.set(this.code, this.address);
    }
    return this.address;
  }
}

export const fastEngine: Engine = (setup) => {
  const { exports, bytes, words } = wasmEngine();
  const { hashRecords } = exports;
  const record = addressOf(exports.BUFFER);
  const digest = addressOf(exports.DIGESTS) / 4;
  const program = new Program(setup);
  return (tuple, counter) => {
    writeRecord(bytes, record, tuple, counter);
    const address = program.load();
    hashRecords(address, address, 1);
    return { low: words[digest], high: words[digest + 1] };
  };
};

/** Gives each record's digest, as its low and high words in turn. They last until the next call. */
export type BatchHash = (records: Uint8Array, count: number) => Uint32Array;

export function digestAt(digests: Uint32Array, row: number): Digest {
  return { low: digests[2 * row], high: digests[2 * row + 1] };
}

/** With a `family`, records of the other one are passed over. */
export function batchHash(setup: SharedSetup & { family?: Family }): BatchHash {
  const { exports, bytes, words } = wasmEngine();
  const [buffer, results] = [addressOf(exports.BUFFER), addressOf(exports.DIGESTS) / 4];
  const [ipv4, ipv6] = ([4, 6] as const).map((family) =>
    family === (setup.family ?? family) ? new Program({ ...setup, family }) : null,
  );
  let digests = new Uint32Array(0);
  return (records, count) => {
    if (digests.length < 2 * count) digests = new Uint32Array(4 * count);
    ipv4?.load(); // Loading the second may evict the first, which then moves on.
    const [program6, program4] = [ipv6?.load() ?? 0, ipv4?.load() ?? 0];
    for (let first = 0; first < count; first += RECORDS_PER_CALL) {
      const size = Math.min(RECORDS_PER_CALL, count - first);
      bytes.set(records.subarray(first * RECORD_BYTES, (first + size) * RECORD_BYTES), buffer);
      exports.hashRecords(program4, program6, size);
      digests.set(words.subarray(results, results + 2 * size), 2 * first);
    }
    return digests;
  };
}
