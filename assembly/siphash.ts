// SipHash on 64-bit words and HalfSipHash on 32-bit ones. Each round is spelled out inside its
// loop, because AssemblyScript cannot pass four locals by reference.

/**
 * Absorbs `words` whole words and then `last`, and finishes. With no final rounds it instead
 * works on the state at `key`, leaves `last` out and stores the state back, for streaming.
 */
@inline
function sip(key: usize, message: usize, words: i32, last: u64, perWord: i32, final: i32): u64 {
  let v0 = load<u64>(key), v1 = load<u64>(key, 8), v2: u64, v3: u64;
  if (final > 0) {
    v2 = v0 ^ 0x6c7967656e657261; v3 = v1 ^ 0x7465646279746573;
    v0 ^= 0x736f6d6570736575;     v1 ^= 0x646f72616e646f6d;
  } else {
    v2 = load<u64>(key, 16); v3 = load<u64>(key, 24);
  }
  const steps = final > 0 ? words + 2 : words;
  for (let step = 0; step < steps; step++) {
    let m: u64 = 0;
    let rounds = perWord;
    if (step < words) m = load<u64>(message + (step << 3));
    else if (step == words) m = last;
    else { v2 ^= 0xff; rounds = final; }
    v3 ^= m;
    do {
      v0 += v1; v2 += v3; v1 = rotl(v1, 13) ^ v0; v3 = rotl(v3, 16) ^ v2; v0 = rotl(v0, 32);
      v0 += v3; v2 += v1; v3 = rotl(v3, 21) ^ v0; v1 = rotl(v1, 17) ^ v2; v2 = rotl(v2, 32);
    } while (--rounds);
    v0 ^= m;
  }
  if (final == 0) {
    store<u64>(key, v0); store<u64>(key, v1, 8); store<u64>(key, v2, 16); store<u64>(key, v3, 24);
  }
  return v0 ^ v1 ^ v2 ^ v3;
}

/** The left-over bytes and the length byte. May read up to 7 bytes past the message. */
@inline
export function lastWord(message: usize, length: i32): u64 {
  const mask = ((1 as u64) << (((length & 7) << 3) as u64)) - 1;
  return (load<u64>(message + (length & ~7)) & mask) | ((length as u64) << 56);
}

@inline
export function siphash(key: usize, message: usize, length: i32, perWord: i32, final: i32): u64 {
  return sip(key, message, length >> 3, lastWord(message, length), perWord, final);
}

export function absorbWords(state: usize, message: usize, words: i32, perWord: i32): void {
  sip(state, message, words, 0, perWord, 0);
}

const WIDE_STATE = memory.data(32, 16);
const NO_WORD = memory.data(8, 8);

@inline function mixIn(address: usize, word: u64): void { store<u64>(address, load<u64>(address) ^ word); }

/** The 128-bit mode, whose result replaces the key. The last word is written to the message. */
export function siphash128(key: usize, message: usize, length: i32, perWord: i32, final: i32): void {
  const v = WIDE_STATE;
  v128.store(v, v128.xor(v128.load(key), i64x2(0x736f6d6570736575, 0x646f72616e646f6d ^ 0xee)));
  v128.store(v, v128.xor(v128.load(key), i64x2(0x6c7967656e657261, 0x7465646279746573)), 16);
  store<u64>(message + (length & ~7), lastWord(message, length));
  absorbWords(v, message, (length >> 3) + 1, perWord);
  mixIn(v + 16, 0xee);
  store<u64>(key, sip(v, NO_WORD, 1, 0, final, 0));
  mixIn(v + 8, 0xdd);
  store<u64>(key, sip(v, NO_WORD, 1, 0, final, 0), 8);
}

/** `words` message words, each followed by `rounds` rounds. v0 to v3 lie 8 bytes apart. */
@inline
export function absorbHalfWords(
  state: usize, message: usize, words: i32, rounds: i32, a: u32, b: u32, c: u32, d: u32,
): void {
  let v0 = load<u32>(state), v1 = load<u32>(state, 8);
  let v2 = load<u32>(state, 16), v3 = load<u32>(state, 24);
  for (let i = 0; i < words; i++) {
    const m = load<u32>(message + (i << 2));
    v3 ^= m;
    let left = rounds;
    do {
      v0 += v1; v2 += v3; v1 = rotl(v1, a) ^ v0; v3 = rotl(v3, b) ^ v2; v0 = rotl(v0, 16);
      v0 += v3; v2 += v1; v3 = rotl(v3, c) ^ v0; v1 = rotl(v1, d) ^ v2; v2 = rotl(v2, 16);
    } while (--left);
    v0 ^= m;
  }
  store<u32>(state, v0); store<u32>(state, v1, 8);
  store<u32>(state, v2, 16); store<u32>(state, v3, 24);
}
