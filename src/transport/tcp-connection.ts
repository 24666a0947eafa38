// An established TCP connection. It carries short writes, in order, and nothing more.
import { concat } from '../core/bytes.js';
import type { Tuple } from '../inet/address.js';
import { TCP_SPACE } from '../inet/sequence.js';
import type { Offer } from '../kernel/cookie-exchange.js';
import { NO_TCP_OPTIONS, TCP_FLAGS } from '../wire/packet.js';
import { NO_PAYLOAD, type Segment, type TcpSegment } from '../wire/segment.js';
import { cancel, type Timer } from './device.js';
import { backoff, tcpSegment } from './segments.js';
import type { Socket, Stack } from './stack.js';

const WRITE_RETRIES = 8;

/** What one end believes was agreed. `wscale` and `mss` are the peer's. */
export interface Agreement extends Offer {
  readonly mss: number;
  readonly viaCookie: boolean;
}

interface ConnectionStart {
  /** This end first. */
  readonly tuple: Tuple;
  readonly agreement: Agreement;
  readonly sendNext: number;
  readonly receiveNext: number;
  readonly tsOffset: number;
  /** The timestamp to echo. */
  readonly tsRecent: number;
  /** In bytes, and the shift that this end announced. */
  readonly window: number;
  readonly ownScale: number;
}

export class TcpConnection implements Socket {
  received: Uint8Array = NO_PAYLOAD;
  private unacknowledged: Uint8Array = NO_PAYLOAD;
  private sendNext: number;
  private receiveNext: number;
  private tsRecent: number;
  private timer: Timer | null = null;

  constructor(
    private readonly stack: Stack,
    readonly start: ConnectionStart,
  ) {
    ({ sendNext: this.sendNext, receiveNext: this.receiveNext, tsRecent: this.tsRecent } = start);
    stack.register('tcp', start.tuple, this);
  }

  write(data: Uint8Array): void {
    this.send(this.sendNext, data);
    this.sendNext = TCP_SPACE.add(this.sendNext, data.length);
    this.unacknowledged = concat([this.unacknowledged, data]);
    this.timer ??= this.retryLater(0);
  }

  acknowledge(): void {
    this.send(this.sendNext, NO_PAYLOAD);
  }

  receive(segment: Segment): void {
    const { flags, seq, ack, payload, options, tuple } = segment as TcpSegment;
    const { device } = this.stack;
    if (flags & TCP_FLAGS.RST)
      return seq === this.receiveNext
        ? this.close('connectionReset')
        : device.count('unexpected', tuple);
    // The peer missed our ACK, or this is an old duplicate (RFC 5961, 4.2).
    if (flags & TCP_FLAGS.SYN) return this.acknowledge();

    const outstanding = TCP_SPACE.ahead(this.sendNext, ack);
    if (!(flags & TCP_FLAGS.ACK) || outstanding < 0) return device.count('badAckNumber', tuple);
    if (outstanding < this.unacknowledged.length)
      this.unacknowledged = this.unacknowledged.subarray(this.unacknowledged.length - outstanding);
    if (this.unacknowledged.length === 0) this.stopTimer();

    const overlap = TCP_SPACE.ahead(this.receiveNext, seq);
    if (overlap >= 0) this.tsRecent = options.tsval ?? this.tsRecent;
    if (payload.length === 0) return;
    if (overlap < 0) device.count('outOfOrder', tuple);
    else if (overlap < payload.length) {
      this.received = concat([this.received, payload.subarray(overlap)]);
      this.receiveNext = TCP_SPACE.add(seq, payload.length);
    }
    this.acknowledge();
  }

  private retryLater(tries: number): Timer {
    return this.stack.setTimer(backoff(1, tries), () => {
      if (tries === WRITE_RETRIES) return this.close('writeTimedOut');
      this.stack.device.count('retransmissions', this.start.tuple);
      this.send(TCP_SPACE.add(this.sendNext, -this.unacknowledged.length), this.unacknowledged);
      this.timer = this.retryLater(tries + 1);
    });
  }

  private stopTimer(): void {
    cancel(this.timer);
    this.timer = null;
  }

  private close(why: 'connectionReset' | 'writeTimedOut'): void {
    this.stopTimer();
    this.stack.forget('tcp', this.start.tuple);
    this.stack.device.count(why, this.start.tuple);
  }

  private send(seq: number, payload: Uint8Array): void {
    const { tuple, agreement, tsOffset, window, ownScale } = this.start;
    const flags = TCP_FLAGS.ACK | (payload.length > 0 ? TCP_FLAGS.PSH : 0);
    const options = agreement.timestamps
      ? { ...NO_TCP_OPTIONS, tsval: this.stack.tsval(tsOffset), tsecr: this.tsRecent }
      : NO_TCP_OPTIONS;
    const scaled = Math.ceil(window / 2 ** (agreement.wscale === null ? 0 : ownScale));
    this.stack.device.send(
      tcpSegment(tuple, flags, seq, this.receiveNext, scaled, options, payload),
      null,
    );
  }
}
