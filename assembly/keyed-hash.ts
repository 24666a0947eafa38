// The bulk engine: keyed hashes of fixed-size records, ChaCha keystream and long SipHash inputs.
//
// A program is 160 bytes:
//    0  algorithm     4  input length     16  byte map, from input position to record position
//   64  key words    96  for SHA-1, the block that the input is laid over
import { keystream } from './chacha';
import { jhash } from './jhash';
import { md5Compress } from './md5';
import { RECORD_BYTES, Record } from './record';
import { sha1Compress } from './sha1';
import { absorbHalfWords, absorbWords, siphash } from './siphash';

export { MD5_SINES } from './md5';

export const PROGRAMS = memory.data(64 * 160, 16);
export const STATE = memory.data(160, 16);
export const DIGESTS = memory.data(1024 * 8, 16);
export const BUFFER = memory.data(65536, 16);
const INPUT = memory.data(64, 16);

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

function compressionHash(program: usize, algorithm: Algorithm, length: i32): u64 {
  for (let at = 0; at < 96; at += 16) v128.store(STATE + at, v128.load(program + at, 64));
  const target = algorithm == Algorithm.Sha1 ? STATE + 32 : STATE;
  for (let at = 0; at < length; at += 4) {
    const secret = load<u32>(target + at), input = load<u32>(INPUT + at);
    store<u32>(target + at, algorithm == Algorithm.Md5Add ? secret + input : secret ^ input);
  }
  if (algorithm == Algorithm.Sha1) {
    sha1Compress(STATE, STATE + 32);
    return load<u32>(STATE, 4) as u64;
  }
  md5Compress(STATE, STATE + 16);
  return load<u64>(STATE);
}

function keyedJhash(program: usize, length: i32): u64 {
  store<u32>(INPUT + length, load<u32>(program, 64));
  return jhash(load<u32>(program, 68), INPUT, length + 4) as u64;
}

@inline
function hash(program: usize, record: usize): u64 {
  const algorithm = load<Algorithm>(program);
  const length = load<i32>(program, 4);
  gather(program, record, length);
  if (algorithm == Algorithm.SipHash) return siphash(program + 64, INPUT, length, 2, 4);
  if (algorithm == Algorithm.Jhash) return keyedJhash(program, length);
  return compressionHash(program, algorithm, length);
}

/** The record at the start of BUFFER, into the first of DIGESTS. */
export function hashRecord(program: usize): void {
  store<u64>(DIGESTS, hash(program, BUFFER));
}

export function hashRecords(program4: usize, program6: usize, count: i32): void {
  for (let i = 0; i < count; i++) {
    const record = BUFFER + i * RECORD_BYTES;
    const program = load<u8>(record, Record.Family) == 4 ? program4 : program6;
    if (program) store<u64>(DIGESTS + (i << 3), hash(program, record));
  }
}

export function chachaBlocks(count: i32, rounds: i32): void {
  keystream(STATE, BUFFER, count, rounds);
}

export function sipAbsorb(words: i32, rounds: i32): void {
  absorbWords(STATE, BUFFER, words, rounds);
}

export function halfSipAbsorb(words: i32, rounds: i32, a: u32, b: u32, c: u32, d: u32): void {
  absorbHalfWords(STATE, BUFFER, words, rounds, a, b, c, d);
}
