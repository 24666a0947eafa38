// 32-bit arithmetic for two word types: u32 works on one block, and v128 on four side by side.

@inline export function word<T>(base: usize, index: usize): T { return load<T>(base + index * sizeof<T>()); }
@inline export function setWord<T>(base: usize, index: usize, x: T): void { store<T>(base + index * sizeof<T>(), x); }
@inline export function addTo<T>(base: usize, index: usize, x: T): void { setWord(base, index, add(word<T>(base, index), x)); }

@inline export function constant<T>(x: u32): T { if (isVector<T>()) return i32x4.splat(x) as T; else return x as T; }
@inline export function add<T>(a: T, b: T): T { if (isVector<T>()) return i32x4.add(a, b) as T; else return (a + b) as T; }
@inline export function xor<T>(a: T, b: T): T { if (isVector<T>()) return v128.xor(a, b) as T; else return (a ^ b) as T; }
@inline export function and<T>(a: T, b: T): T { if (isVector<T>()) return v128.and(a, b) as T; else return (a & b) as T; }
@inline export function or<T>(a: T, b: T): T { if (isVector<T>()) return v128.or(a, b) as T; else return (a | b) as T; }
@inline export function not<T>(a: T): T { if (isVector<T>()) return v128.not(a) as T; else return ~a as T; }

@inline export function choose<T>(x: T, y: T, z: T): T { return xor(z, and(x, xor(y, z))); }
@inline export function majority<T>(x: T, y: T, z: T): T { return or(and(x, y), and(z, or(x, y))); }
@inline export function parity<T>(x: T, y: T, z: T): T { return xor(xor(z, y), x); }

/** SIMD has no rotation, but whole bytes can be shuffled. */
@inline
export function rotate<T>(x: T, bits: i32): T {
  if (isVector<T>()) {
    if (bits == 16) return i8x16.shuffle(x, x, 2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13) as T;
    if (bits == 8) return i8x16.shuffle(x, x, 3, 0, 1, 2, 7, 4, 5, 6, 11, 8, 9, 10, 15, 12, 13, 14) as T;
    return v128.or(i32x4.shl(x, bits), i32x4.shr_u(x, 32 - bits)) as T;
  } else return rotl<u32>(x, bits) as T;
}

@inline
export function swapBytes<T>(x: T): T {
  if (isVector<T>()) return i8x16.shuffle(x, x, 3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12) as T;
  else return bswap<u32>(x) as T;
}

/** Turns four words of four blocks into 16 bytes of each block, or back. The steps part the vectors. */
@inline
export function transpose(from: usize, fromStep: usize, to: usize, toStep: usize): void {
  const a = v128.load(from), b = v128.load(from + fromStep), c = v128.load(from + 2 * fromStep), d = v128.load(from + 3 * fromStep);
  const abLow = v128.shuffle<u32>(a, b, 0, 4, 1, 5), abHigh = v128.shuffle<u32>(a, b, 2, 6, 3, 7);
  const cdLow = v128.shuffle<u32>(c, d, 0, 4, 1, 5), cdHigh = v128.shuffle<u32>(c, d, 2, 6, 3, 7);
  v128.store(to, v128.shuffle<u64>(abLow, cdLow, 0, 2));
  v128.store(to + toStep, v128.shuffle<u64>(abLow, cdLow, 1, 3));
  v128.store(to + 2 * toStep, v128.shuffle<u64>(abHigh, cdHigh, 0, 2));
  v128.store(to + 3 * toStep, v128.shuffle<u64>(abHigh, cdHigh, 1, 3));
}
