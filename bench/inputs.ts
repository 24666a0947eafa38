// The captures that the races read. They are made from a seed, so every run reads the same bytes.
import { closeSync, openSync, writeSync } from 'node:fs';
import { range } from '../src/core/integers.js';
import { SeededStream } from '../src/core/seeded.js';
import type { Address, Tuple } from '../src/inet/address.js';
import { tcpSegment } from '../src/transport/segments.js';
import { TCP_FLAGS } from '../src/wire/packet.js';
import { PcapWriter } from '../src/wire/pcap-writer.js';

const START_NS = 1_798_000_000n * 1_000_000_000n;
const CLIENTS = 20_000;
const SYN_OPTIONS = { mss: 1460, wscale: 7, sack: true, tsval: 1, tsecr: 0 };
const DATA_OPTIONS = { mss: null, wscale: null, sack: false, tsval: 1, tsecr: 1 };

/** Writes packets until `isDone`, each a SYN with chance `synShare` and otherwise an ACK or data. */
export function writeCapture(
  path: string,
  synShare: number,
  isDone: (packets: number, bytes: number) => boolean,
): void {
  const random = new SeededStream('bench', 'capture');
  const address = (isIpv6: boolean): Address =>
    isIpv6
      ? [0x20, 0x01, 0x0d, 0xb8, ...random.bytes(2), 0, 0, ...random.bytes(8)]
      : [10, ...random.bytes(3)];
  const servers = [false, true].map((isIpv6) => range(50).map(() => address(isIpv6)));
  const clients = range(CLIENTS).map((i) => address(i % 5 === 0));
  const payloads = [0, 0, 200, 1428, 1428].map((length) => random.bytes(length));

  const fd = openSync(path, 'w');
  let bytes = 0;
  const writer = new PcapWriter(START_NS, (chunk) => (bytes += writeSync(fd, chunk)));
  for (let packets = 0; !isDone(packets, bytes); packets++) {
    const src = random.pick(clients);
    const tuple: Tuple = {
      src,
      sport: 32768 + random.below(28232),
      dst: random.pick(servers[Number(src.length === 16)]),
      dport: 443,
    };
    const segment = random.chance(synShare)
      ? tcpSegment(tuple, TCP_FLAGS.SYN, random.uint32(), 0, 64240, SYN_OPTIONS)
      : tcpSegment(
          tuple,
          TCP_FLAGS.ACK,
          random.uint32(),
          random.uint32(),
          502,
          DATA_OPTIONS,
          random.pick(payloads),
        );
    writer.add(segment, packets * 100_000 + random.below(100_000));
  }
  writer.flush();
  closeSync(fd);
}
