// A toy SYN proxy for docs/guide-tcp-stack.md. It answers eight made-up SYNs with cookies, as Linux
// would on a little-endian machine, and prints both packets of each exchange as CSV.
// It has one deliberate bug, which the guide finds. It sends nothing, and uses no code from secseq.

const SECRET = Buffer.from(
  '000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f',
  'hex',
);
const MSS_TABLE = [536, 1300, 1440, 1460];
/** The counter is the minutes since this instant. */
const STARTED = Date.parse('2026-01-01T00:00:00Z');

const u64 = (value) => BigInt.asUintN(64, value);

/** SipHash-2-4 of a message of 16 bytes. */
function siphash(key, message) {
  const [k0, k1] = [key.readBigUInt64LE(0), key.readBigUInt64LE(8)];
  const v = [
    k0 ^ 0x736f6d6570736575n,
    k1 ^ 0x646f72616e646f6dn,
    k0 ^ 0x6c7967656e657261n,
    k1 ^ 0x7465646279746573n,
  ];
  const rotate = (value, bits) => u64(value << bits) | (value >> (64n - bits));
  const mix = (a, b, bits) => {
    v[a] = u64(v[a] + v[b]);
    v[b] = rotate(v[b], bits) ^ v[a];
  };
  const rounds = (count) => {
    for (let round = 0; round < count; round++) {
      mix(0, 1, 13n);
      v[0] = rotate(v[0], 32n);
      mix(2, 3, 16n);
      mix(0, 3, 21n);
      mix(2, 1, 17n);
      v[2] = rotate(v[2], 32n);
    }
  };
  for (const word of [message.readBigUInt64LE(0), message.readBigUInt64LE(8), 16n << 56n]) {
    v[3] ^= word;
    rounds(2);
    v[0] ^= word;
  }
  v[2] ^= 0xffn;
  rounds(4);
  return v[0] ^ v[1] ^ v[2] ^ v[3];
}

function cookieHash({ src, sport, dst, dport }, counter, half) {
  const message = Buffer.alloc(16);
  message.set(src.split('.').map(Number), 0);
  message.set(dst.split('.').map(Number), 4);
  message.writeUInt16LE(dport, 8);
  message.writeUInt16LE(sport, 10);
  message.writeUInt32LE(counter, 12);
  return Number(siphash(SECRET.subarray(16 * half), message) & 0xffffffffn);
}

function cookie(syn, counter) {
  const fitting = MSS_TABLE.findLastIndex((mss) => mss <= syn.mss);
  const sealed = (cookieHash(syn, counter, 1) + Math.max(fitting, 0)) & 0xffffff;
  return (cookieHash(syn, 0, 0) + syn.seq + (counter << 24) + sealed) >>> 0;
}

console.log('time,src,sport,dst,dport,flags,seq_raw,ack_raw,mss');
for (let n = 0; n < 8; n++) {
  const uptime = 3600 + 20 * n;
  const time = new Date(STARTED + 1000 * uptime).toISOString();
  const [src, sport, dst, dport] = [`192.0.2.${n + 1}`, 40000 + n, '198.51.100.7', 443];
  const [seq, mss] = [100_000_000 * (n + 1), [1460, 1440, 1400, 1200][n % 4]];
  const answer = cookie({ src, sport, dst, dport, seq, mss }, Math.floor(uptime / 60));
  console.log([time, src, sport, dst, dport, 'SYN', seq, 0, mss].join());
  console.log([time, dst, dport, src, sport, 'SYN|ACK', answer, seq + 1, 1460].join());
}
