// MD5's compression, in place on a state in memory.

/** Filled in from JavaScript, which has a sine function. */
export const MD5_SINES = memory.data(256, 16);

@inline export function choose(x: u32, y: u32, z: u32): u32 { return z ^ (x & (y ^ z)); }
@inline export function majority(x: u32, y: u32, z: u32): u32 { return (x & y) | (z & (x | y)); }

@inline
export function addTo(address: usize, word: u32): void {
  store<u32>(address, load<u32>(address) + word);
}

/** The message word and the constant of one step. */
@inline
function md5Input(message: usize, step: i32, first: i32, stride: i32): u32 {
  return load<u32>(message + (((first + stride * step) & 15) << 2)) + load<u32>(MD5_SINES + (step << 2));
}

export function md5Compress(state: usize, m: usize): void {
  let a = load<u32>(state), b = load<u32>(state, 4), c = load<u32>(state, 8), d = load<u32>(state, 12);
  for (let i = 0; i < 16; i += 4) {
    a = b + rotl(a + md5Input(m, i, 0, 1) + choose(b, c, d), 7);
    d = a + rotl(d + md5Input(m, i + 1, 0, 1) + choose(a, b, c), 12);
    c = d + rotl(c + md5Input(m, i + 2, 0, 1) + choose(d, a, b), 17);
    b = c + rotl(b + md5Input(m, i + 3, 0, 1) + choose(c, d, a), 22);
  }
  for (let i = 16; i < 32; i += 4) {
    a = b + rotl(a + md5Input(m, i, 1, 5) + choose(d, b, c), 5);
    d = a + rotl(d + md5Input(m, i + 1, 1, 5) + choose(c, a, b), 9);
    c = d + rotl(c + md5Input(m, i + 2, 1, 5) + choose(b, d, a), 14);
    b = c + rotl(b + md5Input(m, i + 3, 1, 5) + choose(a, c, d), 20);
  }
  for (let i = 32; i < 48; i += 4) {
    a = b + rotl(a + md5Input(m, i, 5, 3) + (d ^ c ^ b), 4);
    d = a + rotl(d + md5Input(m, i + 1, 5, 3) + (c ^ b ^ a), 11);
    c = d + rotl(c + md5Input(m, i + 2, 5, 3) + (b ^ a ^ d), 16);
    b = c + rotl(b + md5Input(m, i + 3, 5, 3) + (a ^ d ^ c), 23);
  }
  for (let i = 48; i < 64; i += 4) {
    a = b + rotl(a + md5Input(m, i, 0, 7) + (c ^ (b | ~d)), 6);
    d = a + rotl(d + md5Input(m, i + 1, 0, 7) + (b ^ (a | ~c)), 10);
    c = d + rotl(c + md5Input(m, i + 2, 0, 7) + (a ^ (d | ~b)), 15);
    b = c + rotl(b + md5Input(m, i + 3, 0, 7) + (d ^ (c | ~a)), 21);
  }
  addTo(state, a); addTo(state + 4, b); addTo(state + 8, c); addTo(state + 12, d);
}
