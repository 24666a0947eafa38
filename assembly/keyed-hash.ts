// The bulk engine: keyed hashes of fixed-size records, ChaCha keystream and long SipHash inputs.
//
// A program is 160 bytes:
//    0  algorithm     4  input length     16  byte map, from input position to record position
//   64  key words    96  for SHA-1, the block that the input is laid over
import { chacha, keystream } from './chacha';
import { jhash } from './jhash';
import { md5Compress } from './md5';
import { RECORD_BYTES, Record } from './record';
import { sha1Compress } from './sha1';
import { absorbHalfWords, absorbWords, siphash, siphash128 } from './siphash';
import { transpose } from './words';

export { MD5_SINES } from './md5';

export const PROGRAMS = memory.data(64 * 160, 16);
export const STATE = memory.data(160, 16);
export const DIGESTS = memory.data(1024 * 8, 16);
export const BUFFER = memory.data(65536, 16);
const INPUT = memory.data(64, 16);
/** Four blocks of a state and a message: one after another, side by side, and where each digest goes. */
const BLOCK_BYTES = 96;
const BLOCKS = memory.data(4 * BLOCK_BYTES, 16), LANES = memory.data(4 * BLOCK_BYTES, 16), TARGETS = memory.data(16, 16);

const enum Algorithm { SipHash, Md5Xor, Md5Add, Sha1, Jhash }

/** Applies the byte map, 16 bytes at a time. An index past the record gives zero. */
@inline
function gather(program: usize, record: usize, length: i32): void {
  for (let at = 0; at < length; at += 16) {
    const map = v128.load(program + at, 16);
    const first = i8x16.swizzle(v128.load(record), map);
    const second = i8x16.swizzle(v128.load(record, 16), i8x16.sub(map, i8x16.splat(16)));
    const third = i8x16.swizzle(v128.load(record, 32), i8x16.sub(map, i8x16.splat(32)));
    v128.store(INPUT + at, v128.or(first, v128.or(second, third)));
  }
}

/** Lays the input over the secret. */
@inline
function stir(program: usize, algorithm: Algorithm, length: i32, block: usize): void {
  for (let at = 0; at < BLOCK_BYTES; at += 16) v128.store(block + at, v128.load(program + at, 64));
  const target = algorithm == Algorithm.Sha1 ? block + 32 : block;
  for (let at = 0; at < length; at += 16) {
    const secret = v128.load(target + at), input = v128.load(INPUT + at);
    v128.store(target + at, algorithm == Algorithm.Md5Add ? i32x4.add(secret, input) : v128.xor(secret, input));
  }
}

/** MD5 and SHA-1 are slow, so blocks wait until four can go side by side. */
function compressBlocks(algorithm: Algorithm, count: i32): void {
  const isSha1 = algorithm == Algorithm.Sha1;
  if (count == 1) {
    if (isSha1) sha1Compress<u32>(BLOCKS, BLOCKS + 32);
    else md5Compress<u32>(BLOCKS, BLOCKS + 16);
  } else {
    for (let at = 0; at < BLOCK_BYTES; at += 16) transpose(BLOCKS + at, BLOCK_BYTES, LANES + 4 * at, 16);
    if (isSha1) sha1Compress<v128>(LANES, LANES + 4 * 32);
    else md5Compress<v128>(LANES, LANES + 4 * 16);
    transpose(LANES, 16, BLOCKS, BLOCK_BYTES);
  }
  for (let i = 0, block = BLOCKS; i < count; i++, block += BLOCK_BYTES)
    store<u64>(load<usize>(TARGETS + (i << 2)), isSha1 ? load<u32>(block, 4) : load<u64>(block));
}

function keyedJhash(program: usize, length: i32): u64 {
  store<u32>(INPUT + length, load<u32>(program, 64));
  return jhash(load<u32>(program, 68), INPUT, length + 4) as u64;
}

/** From BUFFER into DIGESTS. The records of a family whose program is 0 are passed over. */
export function hashRecords(program4: usize, program6: usize, count: i32): void {
  let waiting = 0, algorithm = Algorithm.SipHash;
  for (let i = 0; i < count; i++) {
    const record = BUFFER + i * RECORD_BYTES, digest = DIGESTS + (i << 3);
    const program = load<u8>(record, Record.Family) == 4 ? program4 : program6;
    if (!program) continue;
    const length = load<i32>(program, 4);
    algorithm = load<Algorithm>(program);
    gather(program, record, length);
    if (algorithm == Algorithm.SipHash) store<u64>(digest, siphash(program + 64, INPUT, length, 2, 4));
    else if (algorithm == Algorithm.Jhash) store<u64>(digest, keyedJhash(program, length));
    else {
      stir(program, algorithm, length, BLOCKS + waiting * BLOCK_BYTES);
      store<usize>(TARGETS + (waiting << 2), digest);
      if (++waiting == 4) { compressBlocks(algorithm, 4); waiting = 0; }
    }
  }
  if (waiting > 0) compressBlocks(algorithm, waiting);
}

export function chachaBlocks(count: i32, rounds: i32): void {
  if (count == 1) chacha<u32>(STATE, BUFFER, rounds);
  else keystream(STATE, BUFFER, count, rounds);
}

/** The key is in STATE, and the result replaces it. */
export function sipHash(length: i32, perWord: i32, final: i32, outputWords: i32): void {
  if (outputWords == 2) siphash128(STATE, BUFFER, length, perWord, final);
  else store<u64>(STATE, siphash(STATE, BUFFER, length, perWord, final));
}

export function md5Block(): void {
  md5Compress<u32>(STATE, BUFFER);
}

export function sipAbsorb(words: i32, rounds: i32): void {
  absorbWords(STATE, BUFFER, words, rounds);
}

export function halfSipAbsorb(words: i32, rounds: i32, a: u32, b: u32, c: u32, d: u32): void {
  absorbHalfWords(STATE, BUFFER, words, rounds, a, b, c, d);
}
