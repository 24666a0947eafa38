// Traffic made from a seed, so that every run reads the same bytes. Clients and servers have the
// secrets of `--seed bench`, so `verify` finds each ISN, cookie and TSval genuine.
import { range } from '../src/core/integers.js';
import { SeededStream } from '../src/core/seeded.js';
import { reversed, type Address, type Tuple } from '../src/inet/address.js';
import { TCP_SPACE } from '../src/inet/sequence.js';
import { NS_PER_SECOND, SECOND } from '../src/inet/time.js';
import { cookieTsval, usualSyn } from '../src/kernel/cookie-exchange.js';
import { configureHost } from '../src/kernel/host-config.js';
import { Kernel } from '../src/kernel/kernel.js';
import { fastEngine } from '../src/net/wasm-engine.js';
import { FrameEncoder } from '../src/wire/frame-encoder.js';
import { tcp_options_write, tcp_parse_options } from '../src/wire/option-list.js';
import { TCP_FLAGS } from '../src/wire/tcp-flags.js';
import { NO_PAYLOAD, type TcpSegment } from '../src/wire/segment.js';
import { RECORD_HEADER_BYTES, type Frame } from './pcap-files.js';

export const SEED = 'bench';
export const SYNS_PER_CLIENT = 50;

const START_SECONDS = 1_798_000_000;
const START_NS = BigInt(START_SECONDS) * NS_PER_SECOND;
const MEAN_GAP_NS = 100_000;
/** From the kernel's reading of its clock to the capture's. */
const LAG_NS = 5000;
const HANDSHAKES_AT_ONCE = 100;
const { mss, offer } = usualSyn();

/** Clients and servers, a fifth of them IPv6, and the clock of the capture that sees them. */
class Traffic {
  readonly random = new SeededStream(SEED, 'traffic');
  private readonly kernel = new Kernel(configureHost({ seed: SEED }), fastEngine);
  private readonly servers = [4, 0].map((kind) => range(50).map(() => this.address(kind)));
  private readonly clients: Address[];
  private readonly buffer = new Uint8Array(2048);
  private readonly encoder = new FrameEncoder(this.buffer);
  private elapsedNs = 0;

  constructor(syns: number) {
    this.clients = range(Math.ceil(syns / SYNS_PER_CLIENT)).map((i) => this.address(i));
  }

  tuple(src = this.random.pick(this.clients)): Tuple {
    const dst = this.random.pick(this.servers[Number(src.length === 16)]);
    return { src, sport: 32768 + this.random.below(28232), dst, dport: 443 };
  }

  syn(tuple = this.tuple()): TcpSegment {
    const options = tcp_options_write({ ...offer, mss, tsval: this.tsval(tuple) });
    const seq = this.kernel.isn('tcp', tuple, this.timeNs);
    const [flags, window, payload] = [TCP_FLAGS.SYN, 64240, NO_PAYLOAD];
    return { proto: 'tcp', tuple, flags, seq, ack: 0, window, options, payload, ecn: 0 };
  }

  synAck({ tuple, seq, options }: TcpSegment, isCookie: boolean): TcpSegment {
    const { kernel, timeNs } = this;
    const answer = this.syn(reversed(tuple));
    const counter = kernel.cookieTime.tcp_cookie_time(timeNs);
    const tsval = isCookie ? cookieTsval(kernel, tuple, offer, timeNs) : this.tsval(answer.tuple);
    return {
      ...answer,
      flags: TCP_FLAGS.SYN | TCP_FLAGS.ACK,
      seq: isCookie
        ? kernel.cookies(tuple).cookie_v4_init_sequence(tuple, seq, counter, mss)
        : answer.seq,
      ack: TCP_SPACE.add(seq, 1),
      options: tcp_options_write({ ...offer, mss, tsval, tsecr: tcp_parse_options(options).tsval }),
    };
  }

  ack(synAck: TcpSegment, payload = NO_PAYLOAD): TcpSegment {
    const tuple = reversed(synAck.tuple);
    const tsecr = tcp_parse_options(synAck.options).tsval;
    const options = tcp_options_write({ tsval: this.tsval(tuple), tsecr });
    const [flags, seq, ack] = [TCP_FLAGS.ACK, synAck.ack, TCP_SPACE.add(synAck.seq, 1)];
    return { proto: 'tcp', tuple, flags, seq, ack, window: 502, options, payload, ecn: 0 };
  }

  encode(segment: TcpSegment): Uint8Array {
    this.encoder.at = 0;
    this.encoder.encode(segment);
    return this.buffer.subarray(0, this.encoder.at);
  }

  /** Stamps the frame, and lets a moment pass. */
  capture(bytes: Uint8Array): Frame {
    const at = this.elapsedNs + LAG_NS;
    this.elapsedNs += this.random.below(2 * MEAN_GAP_NS);
    return { seconds: START_SECONDS + Math.floor(at / SECOND), nanoseconds: at % SECOND, bytes };
  }

  send(segment: TcpSegment): Frame {
    return this.capture(this.encode(segment));
  }

  private get timeNs(): bigint {
    return START_NS + BigInt(this.elapsedNs);
  }

  private tsval(tuple: Tuple): number {
    return (this.kernel.timestampClock(this.timeNs) + this.kernel.tsOffset(tuple)) >>> 0;
  }

  /** tcpdump's cache of names hashes an IPv4 address by its first bytes, so one /8 would hobble it. */
  private address(index: number): Address {
    return index % 5 === 0
      ? [0x20, 0x01, 0x0d, 0xb8, ...this.random.bytes(2), 0, 0, ...this.random.bytes(8)]
      : [1 + this.random.below(223), ...this.random.bytes(3)];
  }
}

export function* syns(count: number): Generator<Frame> {
  const traffic = new Traffic(count);
  for (let i = 0; i < count; i++) yield traffic.send(traffic.syn());
}

/** A SYN with a random ISN from each. An odd multiplier scatters the addresses, and repeats none. */
export function* senders(count: number): Generator<Frame> {
  const traffic = new Traffic(1);
  const syn = traffic.syn();
  for (let i = 0; i < count; i++) {
    const word = Math.imul(i, 0x9e3779b1);
    const ipv4 = [word >>> 24, (word >> 16) & 0xff, (word >> 8) & 0xff, word & 0xff];
    const src = i % 5 === 0 ? [0x20, 0x01, 0x0d, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, ...ipv4] : ipv4;
    yield traffic.send({ ...syn, tuple: traffic.tuple(src), seq: traffic.random.uint32() });
  }
}

/** Each server is new, and every second one is left half-open: the most that there is to remember. */
export function* scan(packets: number): Generator<Frame> {
  const traffic = new Traffic(1);
  const syn = traffic.syn();
  for (let sent = 0, i = 0; sent < packets; sent += 2 + 2 * (i++ % 2)) {
    const opening = {
      ...syn,
      tuple: { ...syn.tuple, dst: [...syn.tuple.dst.slice(0, -4), ...traffic.random.bytes(4)] },
    };
    const answer = traffic.synAck(opening, false);
    yield traffic.send(opening);
    yield traffic.send(answer);
    if (i % 2 === 0) continue;
    const fin = { ...traffic.ack(answer), flags: TCP_FLAGS.FIN | TCP_FLAGS.ACK };
    yield traffic.send(fin);
    yield traffic.send({
      ...fin,
      tuple: answer.tuple,
      seq: fin.ack,
      ack: TCP_SPACE.add(fin.seq, 1),
    });
  }
}

/** Whole handshakes that overlap. Every second one is answered with a cookie. */
export function* handshakes(packets: number): Generator<Frame> {
  const traffic = new Traffic(packets);
  for (let sent = 0; sent < packets; sent += 3 * HANDSHAKES_AT_ONCE) {
    const latest: TcpSegment[] = [];
    const turns = range(HANDSHAKES_AT_ONCE);
    for (const i of turns) yield traffic.send((latest[i] = traffic.syn()));
    for (const i of turns) yield traffic.send((latest[i] = traffic.synAck(latest[i], i % 2 === 0)));
    for (const i of turns) yield traffic.send(traffic.ack(latest[i]));
  }
}

/** 1% SYNs. The rest are ACKs and data, drawn from a stock, since checksums take long to make. */
export function* mixed(bytes: number): Generator<Frame> {
  const traffic = new Traffic(bytes / 1000);
  const { random } = traffic;
  const payloads = [0, 0, 200, 1428, 1428].map((length) => random.bytes(length));
  const stock = range(4096).map(() => {
    const segment = traffic.ack(traffic.synAck(traffic.syn(), false), random.pick(payloads));
    return traffic.encode(segment).slice();
  });
  for (let written = 0; written < bytes;) {
    const frame = random.chance(0.01) ? traffic.encode(traffic.syn()) : random.pick(stock);
    written += RECORD_HEADER_BYTES + frame.length;
    yield traffic.capture(frame);
  }
}
