// ext4's older directory hashes (unsigned), for the benchmarks.
import { choose, majority } from './words';

/** Word `index` of a chunk that has `rest` bytes of the name from its start. */
@inline
function packed(chunk: usize, rest: i32, index: i32): u32 {
  if (rest >= 4 * index + 4) return bswap(load<u32>(chunk + 4 * index));
  let word: u32 = rest * 0x01010101;
  for (let i = 4 * index; i < rest; i++) word = (word << 8) + load<u8>(chunk + i);
  return word;
}

export function legacy(name: usize, length: i32): u32 {
  let older: u32 = 0x37abe8f9, newer: u32 = 0x12a3fe2d;
  for (let i = 0; i < length; i++) {
    const sum = older + (newer ^ ((load<u8>(name + i) as u32) * 7152373));
    older = newer;
    newer = sum - (0x7fffffff & ((sum as i32) >> 31));
  }
  return newer << 1;
}

export function tea(seed: usize, name: usize, length: i32): u32 {
  let major = load<u32>(seed), minor = load<u32>(seed, 4);
  for (let rest = length, chunk = name; rest > 0; rest -= 16, chunk += 16) {
    const k0 = packed(chunk, rest, 0), k1 = packed(chunk, rest, 1);
    const k2 = packed(chunk, rest, 2), k3 = packed(chunk, rest, 3);
    let y = major, z = minor, sum: u32 = 0;
    for (let cycle = 0; cycle < 16; cycle++) {
      sum += 0x9e3779b9;
      y += ((z << 4) + k0) ^ (z + sum) ^ ((z >>> 5) + k1);
      z += ((y << 4) + k2) ^ (y + sum) ^ ((y >>> 5) + k3);
    }
    major += y; minor += z;
  }
  return major;
}

export function halfMd4(seed: usize, name: usize, length: i32): u32 {
  let a = load<u32>(seed), b = load<u32>(seed, 4), c = load<u32>(seed, 8), d = load<u32>(seed, 12);
  for (let rest = length, chunk = name; rest > 0; rest -= 32, chunk += 32) {
    const a0 = a, b0 = b, c0 = c, d0 = d;
    a = rotl(a + choose(b, c, d) + packed(chunk, rest, 0), 3);
    d = rotl(d + choose(a, b, c) + packed(chunk, rest, 1), 7);
    c = rotl(c + choose(d, a, b) + packed(chunk, rest, 2), 11);
    b = rotl(b + choose(c, d, a) + packed(chunk, rest, 3), 19);
    a = rotl(a + choose(b, c, d) + packed(chunk, rest, 4), 3);
    d = rotl(d + choose(a, b, c) + packed(chunk, rest, 5), 7);
    c = rotl(c + choose(d, a, b) + packed(chunk, rest, 6), 11);
    b = rotl(b + choose(c, d, a) + packed(chunk, rest, 7), 19);
    a = rotl(a + majority(b, c, d) + packed(chunk, rest, 1) + 0x5a827999, 3);
    d = rotl(d + majority(a, b, c) + packed(chunk, rest, 3) + 0x5a827999, 5);
    c = rotl(c + majority(d, a, b) + packed(chunk, rest, 5) + 0x5a827999, 9);
    b = rotl(b + majority(c, d, a) + packed(chunk, rest, 7) + 0x5a827999, 13);
    a = rotl(a + majority(b, c, d) + packed(chunk, rest, 0) + 0x5a827999, 3);
    d = rotl(d + majority(a, b, c) + packed(chunk, rest, 2) + 0x5a827999, 5);
    c = rotl(c + majority(d, a, b) + packed(chunk, rest, 4) + 0x5a827999, 9);
    b = rotl(b + majority(c, d, a) + packed(chunk, rest, 6) + 0x5a827999, 13);
    a = rotl(a + (b ^ c ^ d) + packed(chunk, rest, 3) + 0x6ed9eba1, 3);
    d = rotl(d + (a ^ b ^ c) + packed(chunk, rest, 7) + 0x6ed9eba1, 9);
    c = rotl(c + (d ^ a ^ b) + packed(chunk, rest, 2) + 0x6ed9eba1, 11);
    b = rotl(b + (c ^ d ^ a) + packed(chunk, rest, 6) + 0x6ed9eba1, 15);
    a = rotl(a + (b ^ c ^ d) + packed(chunk, rest, 1) + 0x6ed9eba1, 3);
    d = rotl(d + (a ^ b ^ c) + packed(chunk, rest, 5) + 0x6ed9eba1, 9);
    c = rotl(c + (d ^ a ^ b) + packed(chunk, rest, 0) + 0x6ed9eba1, 11);
    b = rotl(b + (c ^ d ^ a) + packed(chunk, rest, 4) + 0x6ed9eba1, 15);
    a += a0; b += b0; c += c0; d += d0;
  }
  return b;
}
