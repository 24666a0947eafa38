// Tuned code: replay's default fields as CSV, from a batch's columns straight to bytes.
// A property test holds it equal to Replayer and csvLine().
import { utf8, viewOf } from '../../core/bytes.js';
import { DPORT_AT, DST_AT, FAMILY_AT, RECORD_BYTES, SPORT_AT, SRC_AT } from '../../inet/record.js';
import type { Kernel } from '../../kernel/kernel.js';
import { sequenceClock } from '../../net/secure-seq.js';
import { batchHash, type BatchHash } from '../../net/wasm-engine.js';
import { COLUMN, ROW_NUMBERS, type PacketBatch } from '../../wire/batch.js';
import { KINDS, protoOf } from '../../wire/packet.js';
import { putBelow100m, putIpv4, putIpv6, putNineDigits, putNumber } from './ascii.js';

const MAX_ROW_BYTES = 224;
const [COMMA, NEWLINE] = [0x2c, 0x0a];
const FIRST_DCCP_KIND = KINDS.indexOf('request');
const TCP_TICKS_PER_SECOND = 1e9 / 64;

/** ",tcp,syn," and its kin, each padded to four words. */
const LABELS = KINDS.map((kind) => `,${protoOf(kind)},${kind},`);
const LABEL_WORDS = new Int32Array(utf8(LABELS.map((label) => label.padEnd(16)).join('')).buffer);
const LABEL_LENGTHS = Uint8Array.from(LABELS, (label) => label.length);

function putEndpoint(
  out: DataView,
  start: number,
  tuples: Uint8Array,
  record: number,
  address: number,
  port: number,
): number {
  let at =
    tuples[record + FAMILY_AT] === 4
      ? putIpv4(out, start, tuples, record + address)
      : putIpv6(out, start, tuples, record + address);
  out.setUint8(at, COMMA);
  at = putBelow100m(out, at + 1, (tuples[record + port] << 8) | tuples[record + port + 1]);
  out.setUint8(at, COMMA);
  return at + 1;
}

export class FastCsv {
  private readonly connectionHash: BatchHash;
  private readonly tsOffsetHash: BatchHash | null;
  private digests = new Uint32Array(0);
  private tsDigests = this.digests;
  /** The ISN and the timestamp offset of each row in turn. */
  private predictions = new Float64Array(0);
  private text = new Uint8Array(0);

  /** Throws MissingError if the kernel lacks a secret. */
  constructor(
    private readonly kernel: Kernel,
    private readonly defaultTimeNs: bigint,
  ) {
    const { profile, machine } = kernel.config;
    this.connectionHash = batchHash({
      hash: profile.connectionHash,
      machine,
      secret: kernel.secret('net_secret'),
    });
    this.tsOffsetHash =
      profile.tsOffsetHash &&
      batchHash({ hash: profile.tsOffsetHash, machine, secret: kernel.secret('ts_secret') });
  }

  /** The bytes are valid until the next call. */
  format(batch: PacketBatch): Uint8Array {
    if (this.digests.length < 2 * batch.length) {
      const rows = 2 * batch.length;
      this.digests = new Uint32Array(2 * rows);
      this.tsDigests = this.tsOffsetHash ? new Uint32Array(2 * rows) : this.digests;
      this.predictions = new Float64Array(2 * rows);
      this.text = new Uint8Array(rows * MAX_ROW_BYTES);
    }
    this.connectionHash(batch.tuples, batch.length, this.digests);
    this.tsOffsetHash?.(batch.tuples, batch.length, this.tsDigests);
    this.predict(batch);
    return this.text.subarray(0, this.write(batch, viewOf(this.text)));
  }

  private predict(batch: PacketBatch): void {
    const { kernel, digests, tsDigests, predictions } = this;
    const { numbers, length } = batch;
    const isnWord = kernel.isnIsHighHalf ? 1 : 0;
    const tsWord = this.tsOffsetHash ? 0 : 1 - isnWord;
    const tsMask = kernel.config.sysctl.tcp_timestamps === 1 ? -1 : 0;
    const defaultClock = sequenceClock('tcp', this.defaultTimeNs) | 0;
    for (let row = 0, at = 0; row < length; row++, at += ROW_NUMBERS) {
      if (numbers[at + COLUMN.kind] >= FIRST_DCCP_KIND) {
        const { tuple, timeNs } = batch.packet(row); // Rare enough to take the plain way.
        predictions[2 * row] = kernel.isn('dccp', tuple, timeNs ?? this.defaultTimeNs);
        predictions[2 * row + 1] = NaN;
        continue;
      }
      const seconds = numbers[at + COLUMN.seconds];
      const clock = Number.isNaN(seconds)
        ? defaultClock
        : Math.imul(seconds, TCP_TICKS_PER_SECOND) + (numbers[at + COLUMN.nanoseconds] >> 6);
      predictions[2 * row] = (digests[2 * row + isnWord] + clock) >>> 0;
      predictions[2 * row + 1] = (tsDigests[2 * row + tsWord] & tsMask) >>> 0;
    }
  }

  private write({ numbers, tuples, length }: PacketBatch, out: DataView): number {
    const { predictions } = this;
    let at = 0;
    for (let row = 0, first = 0; row < length; row++, first += ROW_NUMBERS) {
      at = putNumber(out, at, numbers, first + COLUMN.frame);
      out.setUint8(at++, COMMA);
      const seconds = numbers[first + COLUMN.seconds];
      if (seconds > 0) {
        at = putNumber(out, at, numbers, first + COLUMN.seconds);
        at = putNineDigits(out, at, numbers[first + COLUMN.nanoseconds] | 0);
      } else if (seconds === 0) at = putNumber(out, at, numbers, first + COLUMN.nanoseconds);

      const kind = numbers[first + COLUMN.kind] | 0;
      for (let word = 0; word < 4; word++)
        out.setInt32(at + 4 * word, LABEL_WORDS[4 * kind + word], true);
      at = putEndpoint(out, at + LABEL_LENGTHS[kind], tuples, row * RECORD_BYTES, SRC_AT, SPORT_AT);
      at = putEndpoint(out, at, tuples, row * RECORD_BYTES, DST_AT, DPORT_AT);

      at = putNumber(out, at, numbers, first + COLUMN.seq);
      out.setUint8(at, COMMA);
      at = putNumber(out, at + 1, predictions, 2 * row);
      out.setUint8(at, COMMA);
      at = putNumber(out, at + 1, predictions, 2 * row + 1);
      out.setUint8(at++, NEWLINE);
    }
    return at;
  }
}
