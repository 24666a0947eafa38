// MD5's compression, in place on a state in memory, for either word type.
import { add, addTo, choose, constant, not, or, parity, rotate, word, xor } from './words';

/** Filled in from JavaScript, which has a sine function. */
export const MD5_SINES = memory.data(256, 16);

/** Step `i` takes the message word at `index`, modulo 16. */
@inline
function step<T>(a: T, b: T, mixed: T, message: usize, i: i32, index: i32, bits: i32): T {
  const input = add(word<T>(message, index & 15), constant<T>(word<u32>(MD5_SINES, i)));
  return add(b, rotate(add(add(a, input), mixed), bits));
}

export function md5Compress<T>(state: usize, m: usize): void {
  let a = word<T>(state, 0), b = word<T>(state, 1), c = word<T>(state, 2), d = word<T>(state, 3);
  for (let i = 0; i < 16; i += 4) {
    a = step(a, b, choose(b, c, d), m, i, i, 7);
    d = step(d, a, choose(a, b, c), m, i + 1, i + 1, 12);
    c = step(c, d, choose(d, a, b), m, i + 2, i + 2, 17);
    b = step(b, c, choose(c, d, a), m, i + 3, i + 3, 22);
  }
  for (let i = 16; i < 32; i += 4) {
    a = step(a, b, choose(d, b, c), m, i, 5 * i + 1, 5);
    d = step(d, a, choose(c, a, b), m, i + 1, 5 * i + 6, 9);
    c = step(c, d, choose(b, d, a), m, i + 2, 5 * i + 11, 14);
    b = step(b, c, choose(a, c, d), m, i + 3, 5 * i + 16, 20);
  }
  for (let i = 32; i < 48; i += 4) {
    a = step(a, b, parity(b, c, d), m, i, 3 * i + 5, 4);
    d = step(d, a, parity(a, b, c), m, i + 1, 3 * i + 8, 11);
    c = step(c, d, parity(d, a, b), m, i + 2, 3 * i + 11, 16);
    b = step(b, c, parity(c, d, a), m, i + 3, 3 * i + 14, 23);
  }
  for (let i = 48; i < 64; i += 4) {
    a = step(a, b, xor(c, or(b, not(d))), m, i, 7 * i, 6);
    d = step(d, a, xor(b, or(a, not(c))), m, i + 1, 7 * i + 7, 10);
    c = step(c, d, xor(a, or(d, not(b))), m, i + 2, 7 * i + 14, 15);
    b = step(b, c, xor(d, or(c, not(a))), m, i + 3, 7 * i + 21, 21);
  }
  addTo(state, 0, a); addTo(state, 1, b); addTo(state, 2, c); addTo(state, 3, d);
}
