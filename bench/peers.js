// The JavaScript peers, each in a process of its own: node bench/peers.js NAME
import { openSync, writeSync } from 'node:fs';

const PEERS = {
  // Only the two hashes of a cookie, for each of 10 million SYNs, into reused buffers.
  async siphash24() {
    const { default: siphash24 } = await import('siphash24');
    const [message, out, ...keys] = [16, 8, 16, 16].map((size) => Buffer.alloc(size, size));
    for (let syn = 0; syn < 10_000_000; syn++) {
      message.writeUInt32LE(syn);
      siphash24(message, keys[0], out);
      siphash24(message, keys[1], out);
    }
  },

  // 1 GiB of keystream, in the 64 KiB pieces that secseq writes.
  async noble() {
    const { chacha20 } = await import('@noble/ciphers/chacha.js');
    const [key, nonce, zeros, out] = [32, 12, 65536, 65536].map((size) => new Uint8Array(size));
    const sink = openSync('/dev/null', 'w');
    for (let block = 0; block < 2 ** 24; block += 1024)
      writeSync(sink, chacha20(key, nonce, zeros, out, block));
  },

  async imports() {
    await import('commander');
    await import('ip-address');
  },
};

await PEERS[process.argv[2]]();
