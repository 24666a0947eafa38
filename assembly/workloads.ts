// The loops that `secseq bench` times. Each result is fed into the next input, so that no call can
// be skipped or overlapped, and each loop gives the low 32 bits of its last result.
import { chacha } from './chacha';
import { halfMd4, legacy, tea } from './dirhash';
import { jhash } from './jhash';
import { md5Compress } from './md5';
import { sha1Compress } from './sha1';
import { siphash } from './siphash';
import { halfSipHash13, siphashOnPairs } from './word-pairs';
import { addTo } from './words';

export { MD5_SINES } from './md5';

export const KEY = memory.data(64, 16);
export const MESSAGE = memory.data(1040, 16);
const SCRATCH = memory.data(64, 16);

/** In the order of core/workloads.ts. */
const enum Work {
  Sip24, Sip13, Sip24Pairs, Sip13Pairs, HalfSip13, Jhash, Md5, Sha1, Legacy, HalfMd4, Tea, ChaCha,
}

/** For ChaCha, `size` is the number of rounds. */
@inline
function once(work: Work, size: i32): u32 {
  switch (work) {
    case Work.Sip24: return siphash(KEY, MESSAGE, size, 2, 4) as u32;
    case Work.Sip13: return siphash(KEY, MESSAGE, size, 1, 3) as u32;
    case Work.Sip24Pairs: return siphashOnPairs(KEY, MESSAGE, size, 2, 4) as u32;
    case Work.Sip13Pairs: return siphashOnPairs(KEY, MESSAGE, size, 1, 3) as u32;
    case Work.HalfSip13: return halfSipHash13(KEY, MESSAGE, size);
    case Work.Jhash: return jhash(load<u32>(KEY), MESSAGE, size);
    case Work.Legacy: return legacy(MESSAGE, size);
    case Work.HalfMd4: return halfMd4(KEY, MESSAGE, size);
    case Work.Tea: return tea(KEY, MESSAGE, size);
    case Work.ChaCha: chacha<u32>(MESSAGE, SCRATCH, size); return load<u32>(SCRATCH);
  }
  for (let at = 0; at < 20; at += 4) store<u32>(SCRATCH + at, load<u32>(KEY + at));
  if (work == Work.Md5) md5Compress<u32>(SCRATCH, MESSAGE);
  else sha1Compress<u32>(SCRATCH, MESSAGE);
  return load<u32>(SCRATCH);
}

export function repeat(work: Work, size: i32, count: i32): u32 {
  let result: u32 = 0;
  for (let i = 0; i < count; i++) {
    result = once(work, size);
    // A whole 8 bytes, or the CPU could not forward the store to SipHash's first load.
    store<u64>(MESSAGE, load<u64>(MESSAGE) ^ (result as u64));
  }
  return result;
}

/** Hands out words of `size` bytes from ChaCha20 blocks, and gives the sum of their low halves. */
export function drawBatched(size: i32, count: i32): u32 {
  let sum: u32 = 0;
  for (let i = 0, position = 64; i < count; i++, position += size) {
    if (position == 64) {
      chacha<u32>(MESSAGE, SCRATCH, 20);
      addTo<u32>(MESSAGE, 12, 1);
      position = 0;
    }
    sum += load<u32>(SCRATCH + position);
  }
  return sum;
}
