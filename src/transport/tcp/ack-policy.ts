// Whether an ACK leaves at once or waits for data to ride with (icsk_ack). Times are in ticks.
import { MILLISECOND } from '../../inet/time.js';
import { NEVER, type HostClock } from '../host-clock.js';

/** TCP_ATO_MIN and TCP_DELACK_MAX */
const SHORTEST_DELAY_NS = 40 * MILLISECOND;
const LONGEST_DELAY_NS = 200 * MILLISECOND;
/** TCP_MAX_QUICKACKS */
const QUICK_ACKS = 16;

export class AckPolicy {
  isOwed = false;
  /** The largest segment seen, or a guess at it. */
  peerSegmentBytes = 536;
  /** "Pingpong": the application answers what it gets, so an ACK can wait for that answer. */
  isInteractive = false;
  private isUrgent = false;
  private quickAcks = 0;
  /** Zero until data has come, so that a FIN on an idle connection waits only for the next tick. */
  private delay = 0;
  private lastDataAt = NEVER;

  constructor(private readonly clock: HostClock) {}

  get mayWait(): boolean {
    return !this.isUrgent && (this.quickAcks === 0 || this.isInteractive);
  }

  oweAtOnce(): void {
    this.isOwed = this.isUrgent = true;
  }

  /** A peer that repeats itself is waiting for us, so the next ACKs all leave at once. */
  tcp_enter_quickack_mode(): void {
    this.isOwed = true;
    this.isInteractive = false;
    this.quickAcks = QUICK_ACKS;
    this.delay = this.shortest;
  }

  /** Holds the handshake's last ACK for data that is about to be written. Gives the ticks to wait. */
  awaitWriter(): number {
    this.tcp_enter_quickack_mode();
    this.lastDataAt = this.clock.jiffies;
    return this.clock.ticksIn(LONGEST_DELAY_NS);
  }

  /** The delay follows the gaps between the peer's segments. A sender's first ones get quick ACKs. */
  tcp_event_data_recv(bytes: number, timeout: number): void {
    const { shortest, delay } = this;
    const gap = this.clock.jiffies - this.lastDataAt;
    if (delay === 0 || gap > timeout) this.quickAcks = QUICK_ACKS;
    if (delay === 0) this.delay = shortest;
    else if (gap <= shortest >> 1) this.delay = (delay >> 1) + (shortest >> 1);
    else if (gap < delay) this.delay = Math.min((delay >> 1) + gap, timeout);
    this.lastDataAt = this.clock.jiffies;
    this.peerSegmentBytes = Math.max(this.peerSegmentBytes, bytes);
    this.isOwed = true;
  }

  tcp_event_data_sent(): void {
    if (this.clock.jiffies - this.lastDataAt < this.delay) this.isInteractive = true;
  }

  tcp_event_ack_sent(): void {
    if (this.isOwed && this.quickAcks > 0 && --this.quickAcks === 0) this.delay = this.shortest;
    this.isOwed = this.isUrgent = false;
  }

  /** tcp_send_delayed_ack(): no longer than a round trip, once that is known. */
  ticksToWait(roundTripNs: number): number {
    const longestNs = Math.min(
      Math.max(roundTripNs || Infinity, SHORTEST_DELAY_NS),
      LONGEST_DELAY_NS,
    );
    return Math.min(this.delay, this.clock.ticksIn(longestNs));
  }

  /** No data came for the ACK to ride with. */
  tcp_delack_timer_handler(timeout: number): void {
    this.delay = this.isInteractive ? this.shortest : Math.min(2 * this.delay, timeout);
    this.isInteractive = false;
  }

  private get shortest(): number {
    return this.clock.ticksIn(SHORTEST_DELAY_NS);
  }
}
