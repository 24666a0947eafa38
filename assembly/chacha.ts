// ChaCha, for either word type.
import { add, rotate, setWord, transpose, word, xor } from './words';

@inline function mix<T>(a: T, b: T, bits: i32): T { return rotate(xor(a, b), bits); }
@inline function emit<T>(output: usize, input: usize, index: usize, x: T): void { setWord(output, index, add(x, word<T>(input, index))); }

export function chacha<T>(input: usize, output: usize, rounds: i32): void {
  let x0 = word<T>(input, 0), x1 = word<T>(input, 1), x2 = word<T>(input, 2), x3 = word<T>(input, 3);
  let x4 = word<T>(input, 4), x5 = word<T>(input, 5), x6 = word<T>(input, 6), x7 = word<T>(input, 7);
  let x8 = word<T>(input, 8), x9 = word<T>(input, 9), x10 = word<T>(input, 10), x11 = word<T>(input, 11);
  let x12 = word<T>(input, 12), x13 = word<T>(input, 13), x14 = word<T>(input, 14), x15 = word<T>(input, 15);
  for (let round = 0; round < rounds; round += 2) {
    x0 = add(x0, x4); x12 = mix(x12, x0, 16); x8 = add(x8, x12); x4 = mix(x4, x8, 12);
    x0 = add(x0, x4); x12 = mix(x12, x0, 8); x8 = add(x8, x12); x4 = mix(x4, x8, 7);
    x1 = add(x1, x5); x13 = mix(x13, x1, 16); x9 = add(x9, x13); x5 = mix(x5, x9, 12);
    x1 = add(x1, x5); x13 = mix(x13, x1, 8); x9 = add(x9, x13); x5 = mix(x5, x9, 7);
    x2 = add(x2, x6); x14 = mix(x14, x2, 16); x10 = add(x10, x14); x6 = mix(x6, x10, 12);
    x2 = add(x2, x6); x14 = mix(x14, x2, 8); x10 = add(x10, x14); x6 = mix(x6, x10, 7);
    x3 = add(x3, x7); x15 = mix(x15, x3, 16); x11 = add(x11, x15); x7 = mix(x7, x11, 12);
    x3 = add(x3, x7); x15 = mix(x15, x3, 8); x11 = add(x11, x15); x7 = mix(x7, x11, 7);
    x0 = add(x0, x5); x15 = mix(x15, x0, 16); x10 = add(x10, x15); x5 = mix(x5, x10, 12);
    x0 = add(x0, x5); x15 = mix(x15, x0, 8); x10 = add(x10, x15); x5 = mix(x5, x10, 7);
    x1 = add(x1, x6); x12 = mix(x12, x1, 16); x11 = add(x11, x12); x6 = mix(x6, x11, 12);
    x1 = add(x1, x6); x12 = mix(x12, x1, 8); x11 = add(x11, x12); x6 = mix(x6, x11, 7);
    x2 = add(x2, x7); x13 = mix(x13, x2, 16); x8 = add(x8, x13); x7 = mix(x7, x8, 12);
    x2 = add(x2, x7); x13 = mix(x13, x2, 8); x8 = add(x8, x13); x7 = mix(x7, x8, 7);
    x3 = add(x3, x4); x14 = mix(x14, x3, 16); x9 = add(x9, x14); x4 = mix(x4, x9, 12);
    x3 = add(x3, x4); x14 = mix(x14, x3, 8); x9 = add(x9, x14); x4 = mix(x4, x9, 7);
  }
  emit(output, input, 0, x0); emit(output, input, 1, x1); emit(output, input, 2, x2); emit(output, input, 3, x3);
  emit(output, input, 4, x4); emit(output, input, 5, x5); emit(output, input, 6, x6); emit(output, input, 7, x7);
  emit(output, input, 8, x8); emit(output, input, 9, x9); emit(output, input, 10, x10); emit(output, input, 11, x11);
  emit(output, input, 12, x12); emit(output, input, 13, x13); emit(output, input, 14, x14); emit(output, input, 15, x15);
}

const LANES_IN = memory.data(256, 16);
const LANES_OUT = memory.data(256, 16);

/** Writes `count` consecutive blocks, rounded up to a multiple of four. */
export function keystream(state: usize, output: usize, count: i32, rounds: i32): void {
  for (let i = 0; i < 16; i++) v128.store(LANES_IN + (i << 4), v128.load32_splat(state + (i << 2)));
  const start = load<u64>(state, 48);
  let first = i64x2(start, start + 1), second = i64x2(start + 2, start + 3);
  for (let block = 0; block < count; block += 4) {
    v128.store(LANES_IN, v128.shuffle<u32>(first, second, 0, 2, 4, 6), 192);
    v128.store(LANES_IN, v128.shuffle<u32>(first, second, 1, 3, 5, 7), 208);
    chacha<v128>(LANES_IN, LANES_OUT, rounds);
    for (let i = 0; i < 4; i++) transpose(LANES_OUT + (i << 6), 16, output + (block << 6) + (i << 4), 64);
    first = i64x2.add(first, i64x2.splat(4));
    second = i64x2.add(second, i64x2.splat(4));
  }
}
