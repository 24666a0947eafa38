// Tuned code: a flood's SYNs, and the cookies that answer them, made a block at a time.
import { viewOf } from '../core/bytes.js';
import { advanceCounter } from '../core/chacha.js';
import { seededState } from '../core/seeded.js';
import { chachaStream } from '../core/wasm.js';
import { familyOf, type Prefix, type Tuple } from '../inet/address.js';
import {
  COUNTER_AT,
  RECORD_BYTES,
  SPORT_AT,
  SRC_AT,
  readRecord,
  writeRecord,
} from '../inet/record.js';
import type { Kernel } from '../kernel/kernel.js';
import { secure_tcp_syn_cookie, mssIndex } from '../net/syncookies.js';
import { batchHash, type BatchHash } from '../net/wasm-engine.js';
import { linkMss, tcpSegment } from '../transport/segments.js';
import { TCP_FLAGS, type TcpOptions } from '../wire/packet.js';
import type { TcpSegment } from '../wire/segment.js';

const BLOCK = 1024;

/** Odd, so that stepping by it visits all 2^32 sources and ports before any comes again. */
const STRIDE = 0x9e3779b1;

/** Ranges that nobody answers for: RFC 2544's, and a corner of the documentation prefix. */
export function spoofedRange({ dst }: Tuple): Prefix {
  return familyOf(dst) === 4
    ? { address: [198, 18, 0, 0], bits: 15 }
    : { address: [0x20, 0x01, 0x0d, 0xb8, 0xff, 0xff, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], bits: 111 };
}

export class SpoofedSyns {
  readonly options: TcpOptions & { readonly mss: number };
  private readonly records = new Uint8Array(BLOCK * RECORD_BYTES);
  private readonly view = viewOf(this.records);
  private readonly isns = new Uint32Array(BLOCK);
  private readonly cookies = new Uint32Array(BLOCK);
  private readonly chance: number[];
  private hashes: BatchHash[] | undefined;
  private cookieCounter = NaN;
  private index = BLOCK - 1;
  private source = 0;

  constructor(
    private readonly server: Kernel,
    private readonly target: Tuple,
    seed: string,
  ) {
    this.options = { mss: linkMss(target), wscale: 7, sack: true, tsval: 1, tsecr: 0 };
    this.chance = seededState(seed, 'attacker');
    const template = { ...target, src: spoofedRange(target).address };
    for (let i = 0; i < BLOCK; i++) writeRecord(this.records, i * RECORD_BYTES, template, 0);
  }

  /** Moves on to the next SYN. */
  advance(): void {
    if (++this.index === BLOCK) this.refill();
  }

  segment(): TcpSegment {
    return tcpSegment(
      readRecord(this.records, this.index * RECORD_BYTES),
      TCP_FLAGS.SYN,
      this.isns[this.index],
      0,
      29200,
      this.options,
    );
  }

  /** The server's cookie for this SYN. */
  cookie(counter: number): number {
    if (counter !== this.cookieCounter) this.makeCookies(counter);
    return this.cookies[this.index];
  }

  private refill(): void {
    const { view } = this;
    const lastWord = SRC_AT + this.target.dst.length - 4;
    const network = view.getInt32(lastWord) & ~0x1ffff;
    let { source } = this;
    for (let at = 0; at < this.records.length; at += RECORD_BYTES) {
      source = (source + STRIDE) | 0;
      view.setInt32(at + lastWord, network | (source & 0x1ffff));
      view.setUint16(at + SPORT_AT, 32768 + (source >>> 17));
    }
    for (const bytes of chachaStream(this.chance, 20, 4 * BLOCK))
      new Uint8Array(this.isns.buffer).set(bytes);
    advanceCounter(this.chance, BLOCK / 16);
    [this.source, this.index, this.cookieCounter] = [source, 0, NaN];
  }

  private makeCookies(counter: number): void {
    const { view, records, isns, cookies } = this;
    const { profile, machine } = this.server.config;
    const family = familyOf(this.target.dst);
    this.hashes ??= this.server
      .cookieKeys(family)
      .map((secret) => batchHash({ hash: profile.cookieHash, machine, secret }));
    const [masks, seals] = this.hashes.map((hash, half) => {
      for (let at = COUNTER_AT; at < records.length; at += RECORD_BYTES)
        view.setUint32(at, half * counter);
      return hash(records, BLOCK);
    });
    const index = mssIndex(profile.cookieMssTable[family], this.options.mss);
    for (let i = 0; i < BLOCK; i++)
      cookies[i] = secure_tcp_syn_cookie(masks[2 * i], seals[2 * i], isns[i], counter, index);
    this.cookieCounter = counter;
  }
}
