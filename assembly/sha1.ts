// SHA-1's compression, in place on a state in memory, for either word type.
import { add, addTo, choose, constant, majority, parity, rotate, setWord, swapBytes, word, xor } from './words';

const SCHEDULE = memory.data(80 * 16, 16);

export function sha1Compress<T>(state: usize, block: usize): void {
  let a = word<T>(state, 0), b = word<T>(state, 1), c = word<T>(state, 2);
  let d = word<T>(state, 3), e = word<T>(state, 4);
  for (let t = 0; t < 80; t++) {
    const w = t < 16
      ? swapBytes(word<T>(block, t))
      : rotate(xor(parity(word<T>(SCHEDULE, t - 3), word<T>(SCHEDULE, t - 8), word<T>(SCHEDULE, t - 14)), word<T>(SCHEDULE, t - 16)), 1);
    setWord(SCHEDULE, t, w);
    let mixed: T;
    if (t < 20) mixed = add(choose(b, c, d), constant<T>(0x5a827999));
    else if (t < 40) mixed = add(parity(b, c, d), constant<T>(0x6ed9eba1));
    else if (t < 60) mixed = add(majority(b, c, d), constant<T>(0x8f1bbcdc));
    else mixed = add(parity(b, c, d), constant<T>(0xca62c1d6));
    const sum = add(add(add(e, w), mixed), rotate(a, 5));
    e = d; d = c; c = rotate(b, 30); b = a; a = sum;
  }
  addTo(state, 0, a); addTo(state, 1, b); addTo(state, 2, c); addTo(state, 3, d); addTo(state, 4, e);
}
