// The SipHash family as a 32-bit machine runs it, for the benchmarks.
import { lastWord } from './siphash';

@inline function funnel(high: u32, low: u32, bits: u32): u32 { return (high << bits) | (low >>> (32 - bits)); }

/** v0 to v3 are a to d, each in a high and a low register. */
@inline
export function siphashOnPairs(key: usize, message: usize, length: i32, perWord: i32, final: i32): u64 {
  let al = load<u32>(key), ah = load<u32>(key, 4), bl = load<u32>(key, 8), bh = load<u32>(key, 12);
  let cl = al ^ 0x6e657261, ch = ah ^ 0x6c796765, dl = bl ^ 0x79746573, dh = bh ^ 0x74656462;
  al ^= 0x70736575; ah ^= 0x736f6d65; bl ^= 0x6e646f6d; bh ^= 0x646f7261;
  const words = length >> 3;
  let t: u32;
  for (let step = 0; step < words + 2; step++) {
    let ml: u32 = 0, mh: u32 = 0;
    let rounds = perWord;
    if (step < words) { ml = load<u32>(message + (step << 3)); mh = load<u32>(message + (step << 3), 4); }
    else if (step == words) { const last = lastWord(message, length); ml = last as u32; mh = (last >>> 32) as u32; }
    else { cl ^= 0xff; rounds = final; }
    dl ^= ml; dh ^= mh;
    do {
      ah += bh + u32(al + bl < al); al += bl;
      ch += dh + u32(cl + dl < cl); cl += dl;
      t = bh; bh = funnel(bh, bl, 13) ^ ah; bl = funnel(bl, t, 13) ^ al;
      t = dh; dh = funnel(dh, dl, 16) ^ ch; dl = funnel(dl, t, 16) ^ cl;
      t = ah; ah = al; al = t;
      ah += dh + u32(al + dl < al); al += dl;
      ch += bh + u32(cl + bl < cl); cl += bl;
      t = dh; dh = funnel(dh, dl, 21) ^ ah; dl = funnel(dl, t, 21) ^ al;
      t = bh; bh = funnel(bh, bl, 17) ^ ch; bl = funnel(bl, t, 17) ^ cl;
      t = ch; ch = cl; cl = t;
    } while (--rounds);
    al ^= ml; ah ^= mh;
  }
  return (((ah ^ bh ^ ch ^ dh) as u64) << 32) | ((al ^ bl ^ cl ^ dl) as u64);
}

@inline
export function halfSipHash13(key: usize, message: usize, length: i32): u32 {
  let v0 = load<u32>(key), v1 = load<u32>(key, 4);
  let v2 = v0 ^ 0x6c796765, v3 = v1 ^ 0x74656462;
  const words = length >> 2;
  for (let step = 0; step < words + 2; step++) {
    let m = step <= words ? load<u32>(message + (step << 2)) : 0;
    let rounds = 1;
    if (step == words) m = (m & ((1 << ((length & 3) << 3)) - 1)) | (length << 24);
    else if (step > words) { v2 ^= 0xff; rounds = 3; }
    v3 ^= m;
    do {
      v0 += v1; v2 += v3; v1 = rotl(v1, 5) ^ v0; v3 = rotl(v3, 8) ^ v2; v0 = rotl(v0, 16);
      v0 += v3; v2 += v1; v3 = rotl(v3, 7) ^ v0; v1 = rotl(v1, 13) ^ v2; v2 = rotl(v2, 16);
    } while (--rounds);
    v0 ^= m;
  }
  return v1 ^ v3;
}
