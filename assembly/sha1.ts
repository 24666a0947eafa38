// SHA-1's compression, in place on a state in memory.
import { addTo, choose, majority } from './md5';

const SCHEDULE = memory.data(320, 16);

export function sha1Compress(state: usize, block: usize): void {
  let a = load<u32>(state), b = load<u32>(state, 4), c = load<u32>(state, 8);
  let d = load<u32>(state, 12), e = load<u32>(state, 16);
  for (let t = 0; t < 80; t++) {
    const w = SCHEDULE + (t << 2);
    const word = t < 16
      ? bswap(load<u32>(block + (t << 2)))
      : rotl(load<u32>(w - 12) ^ load<u32>(w - 32) ^ load<u32>(w - 56) ^ load<u32>(w - 64), 1);
    store<u32>(w, word);
    let sum = e + word;
    if (t < 20) sum += choose(b, c, d) + 0x5a827999;
    else if (t < 40) sum += (b ^ c ^ d) + 0x6ed9eba1;
    else if (t < 60) sum += majority(b, c, d) + 0x8f1bbcdc;
    else sum += (b ^ c ^ d) + 0xca62c1d6;
    sum += rotl(a, 5);
    e = d; d = c; c = rotl(b, 30); b = a; a = sum;
  }
  addTo(state, a); addTo(state + 4, b); addTo(state + 8, c); addTo(state + 12, d); addTo(state + 16, e);
}
