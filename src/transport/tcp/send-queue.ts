// What an end has written and not yet had acknowledged (RFC 9293, 3.3.1).
import { concat } from '../../core/bytes.js';
import { TCP_SPACE, after } from '../../inet/sequence.js';
import { NO_PAYLOAD } from '../../wire/segment.js';
import { TCP_MSS_DEFAULT } from './negotiation.js';

export interface InFlight {
  readonly seq: number;
  readonly end: number;
  readonly sentAt: number;
  /** Its ACK cannot then be timed, for it may answer either copy (Karn's rule). */
  wasRepeated: boolean;
}

/** An skb: the kernel keeps what was written in pieces, and PSH marks the end of one. */
interface Buffer {
  end: number;
  isPushed: boolean;
}

export class SendQueue {
  /** SND.UNA and SND.NXT */
  una: number;
  next: number;
  /** SND.WND, the largest that it has been, and SND.WL1. */
  window = 0;
  maxWindow = 0;
  windowSeq = 0;
  acknowledged = 0;
  hasFin = false;
  lastSentAt = 0;
  /** snd_sml: the end of the last segment that was less than full. */
  shortEnd: number;
  /** Oldest first. */
  readonly flight: InFlight[] = [];
  private bytes = NO_PAYLOAD;
  /** Oldest first. */
  private readonly buffers: Buffer[] = [];
  /** pushed_seq */
  private pushedEnd: number;
  /** The number of the first of `bytes`. */
  private start: number;

  constructor(readonly isn: number) {
    this.una = this.next = this.pushedEnd = this.shortEnd = isn;
    this.start = TCP_SPACE.add(isn, 1);
  }

  get length(): number {
    return this.bytes.length;
  }

  get dataEnd(): number {
    return TCP_SPACE.add(this.start, this.bytes.length);
  }

  /** write_seq */
  get end(): number {
    return TCP_SPACE.add(this.dataEnd, this.hasFin ? 1 : 0);
  }

  /** What the peer's window still has room for. */
  get room(): number {
    return this.window - TCP_SPACE.ahead(this.next, this.una);
  }

  get unsent(): number {
    return Math.max(0, TCP_SPACE.ahead(this.dataEnd, this.next));
  }

  /** Two pieces of this size fit in the largest window, so that one lost does not stall all. */
  tcp_bound_to_half_wnd(bytes: number): number {
    const { maxWindow } = this;
    return Math.min(bytes, maxWindow > TCP_MSS_DEFAULT ? maxWindow >> 1 : maxWindow || bytes);
  }

  /** For a passive open, whose SYN-ACK is its request's business. */
  skipSyn(): void {
    this.una = this.next = this.pushedEnd = this.start;
  }

  /** Fills the last buffer up to `sizeGoal`, or else a new one. Gives the bytes that it took. */
  write(data: Uint8Array, sizeGoal = Infinity): number {
    const { buffers } = this;
    const tail = Math.min(
      this.unsent,
      TCP_SPACE.ahead(this.dataEnd, buffers.at(-2)?.end ?? this.next),
    );
    const hasRoom = buffers.length > 0 && tail > 0 && tail < sizeGoal;
    const piece = data.subarray(0, hasRoom ? sizeGoal - tail : sizeGoal);
    this.bytes = concat([this.bytes, piece]);
    if (hasRoom) buffers[buffers.length - 1].end = this.dataEnd;
    else buffers.push({ end: this.dataEnd, isPushed: false });
    return piece.length;
  }

  /** A long write has a PSH in each half of the window, so that the reader is not kept waiting. */
  forced_push(): boolean {
    return TCP_SPACE.ahead(this.dataEnd, this.pushedEnd) > this.maxWindow >> 1;
  }

  tcp_mark_push(): void {
    this.buffers[this.buffers.length - 1].isPushed = true;
    this.pushedEnd = this.dataEnd;
  }

  /** What is unsent of the buffer that is next to go. */
  get restOfBuffer(): number {
    const { next } = this;
    return TCP_SPACE.ahead(this.buffers.find(({ end }) => after(end, next))?.end ?? next, next);
  }

  /** Whether these bytes finish a buffer that was pushed. */
  hasPush(seq: number, size: number): boolean {
    const last = TCP_SPACE.add(seq, size);
    return this.buffers.some(
      ({ end, isPushed }) => isPushed && after(end, seq) && !after(end, last),
    );
  }

  /** Up to `size` bytes from `seq` on. */
  slice(seq: number, size: number): Uint8Array {
    const at = TCP_SPACE.ahead(seq, this.start);
    if (at >= this.bytes.length) return NO_PAYLOAD;
    return this.bytes.subarray(at, at + Math.max(0, size));
  }

  launch(length: number, now: number): void {
    const end = TCP_SPACE.add(this.next, length);
    this.flight.push({ seq: this.next, end, sentAt: now, wasRepeated: false });
    this.next = end;
    this.lastSentAt = now;
  }

  setWindow(window: number, seq: number): void {
    this.window = window;
    this.maxWindow = Math.max(this.maxWindow, window);
    this.windowSeq = seq;
  }

  /** tcp_clean_rtx_queue(). `ack` must lie after `una`, and not after `next`. */
  acknowledge(ack: number): void {
    const { flight, buffers, bytes } = this;
    while (buffers.length > 0 && !after(buffers[0].end, ack)) buffers.shift();
    while (flight.length > 0 && !after(flight[0].end, ack)) flight.shift();
    const taken = Math.min(TCP_SPACE.ahead(ack, this.start), bytes.length);
    if (taken > 0) this.bytes = bytes.subarray(taken);
    this.start = TCP_SPACE.add(this.start, taken);
    this.acknowledged += TCP_SPACE.ahead(ack, this.una);
    this.una = ack;
  }
}
