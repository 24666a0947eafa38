// jhash, on a little-endian machine.

/** The word at `at`, less any bytes from `end` on. */
@inline
function partial(message: usize, at: i32, end: i32): u32 {
  const word = load<u32>(message + at);
  return end - at >= 4 ? word : end <= at ? 0 : word & ((1 << ((end - at) << 3)) - 1);
}

@inline
export function jhash(initval: u32, message: usize, length: i32): u32 {
  let a: u32 = 0xdeadbeef + length + initval;
  let b = a, c = a, at = 0;
  for (; length - at > 12; at += 12) {
    a += load<u32>(message + at); b += load<u32>(message + at, 4); c += load<u32>(message + at, 8);
    a = (a - c) ^ rotl(c, 4);  c += b; b = (b - a) ^ rotl(a, 6);  a += c; c = (c - b) ^ rotl(b, 8); b += a;
    a = (a - c) ^ rotl(c, 16); c += b; b = (b - a) ^ rotl(a, 19); a += c; c = (c - b) ^ rotl(b, 4); b += a;
  }
  if (length == 0) return c;
  a += partial(message, at, length); b += partial(message, at + 4, length); c += partial(message, at + 8, length);
  c = (c ^ b) - rotl(b, 14); a = (a ^ c) - rotl(c, 11); b = (b ^ a) - rotl(a, 25); c = (c ^ b) - rotl(b, 16);
  a = (a ^ c) - rotl(c, 4);  b = (b ^ a) - rotl(a, 14);
  return (c ^ b) - rotl(b, 24);
}
