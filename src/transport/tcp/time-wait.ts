// What is left of a connection that closed first: just enough to answer the peer, and to keep old
// duplicates away from the tuple's next connection (net/ipv4/tcp_minisocks.c).
import { isLoopback, type Tuple } from '../../inet/address.js';
import { TCP_SPACE, after, before } from '../../inet/sequence.js';
import { MILLISECOND, SECOND } from '../../inet/time.js';
import { isnAfterTimeWait } from '../../net/time-wait-isn.js';
import { tcp_options_write } from '../../wire/option-list.js';
import { tcpSegment, type Segment } from '../../wire/segment.js';
import { TCP_FLAGS } from '../../wire/tcp-flags.js';
import type { Binding } from '../bind-table.js';
import type { Endpoint, Receiver } from '../endpoint.js';
import { NEVER } from '../host-clock.js';
import type { MibName } from '../mib.js';
import type { Stack } from '../stack.js';
import { State } from '../states.js';
import { Timer } from '../timer.js';
import { Arrival } from './arrival.js';
import type { ControlBlock } from './control-block.js';
import { tcp_paws_reject } from './paws.js';

/** TCP_TIMEWAIT_LEN */
export const TIME_WAIT_NS = 60 * SECOND;
/** A wait this short counts in TWKilled. */
const SHORT_WAIT_NS = 4 * SECOND;

/** A TCP listener, as far as TIME-WAIT needs one. */
export interface TakesOver extends Receiver {
  takeOver(syn: Arrival, isn: number): void;
}

/** A closed socket's FIN-WAIT-2 is kept in this form too. */
export class TimeWait extends Timer implements Endpoint {
  next: Endpoint | null = null;
  lastStrayReply: number | null = null;
  readonly tuple: Tuple;
  tsRecent: number;
  /** NEVER if the connection had no timestamps. */
  tsRecentAt: number;
  private readonly stack: Stack;
  private readonly binding: Binding;
  private readonly sendNext: number;
  private receiveNext: number;
  private readonly window: number;
  private readonly shift: number;
  private readonly tsOffset: number;

  constructor(
    tcb: ControlBlock,
    public state: State.FinWait2 | State.TimeWait,
    ticks: number,
  ) {
    super();
    const { stack, incoming } = tcb;
    this.stack = stack;
    this.tuple = tcb.tuple;
    this.binding = stack.tables.tcp.binds.share(tcb.binding);
    this.sendNext = tcb.outgoing.next;
    this.receiveNext = incoming.next;
    this.window = incoming.window;
    this.shift = incoming.shift;
    this.tsOffset = tcb.tsOffset;
    this.tsRecent = tcb.tsRecent;
    this.tsRecentAt = tcb.agreement.timestamps ? tcb.tsRecentAt : NEVER;

    tcb.vacate();
    stack.tables.tcp.add(this);
    stack.timeWaits++;
    stack.clock.setTimer(this, ticks);
    const isShort = ticks <= stack.clock.ticksIn(SHORT_WAIT_NS);
    if (stack.profile.timeWaitCounters.countsOnEntry)
      stack.mib[isShort ? 'TcpExtTWKilled' : 'TcpExtTW']++;
  }

  get nextIsn(): number {
    return isnAfterTimeWait(this.sendNext);
  }

  /** tcp_twsk_unique(): timestamps let the peer tell the two connections apart, so reuse needs them. */
  reusableAt(isBound: boolean): number {
    const { clock, sysctl } = this.stack;
    if (this.tsRecentAt === NEVER) return Infinity;
    if (isBound) return 0;
    const isLocal = isLoopback(this.tuple.src) || isLoopback(this.tuple.dst);
    const isAllowed = sysctl.tcp_tw_reuse === 1 || (sysctl.tcp_tw_reuse === 2 && isLocal);
    if (!isAllowed || this.state !== State.TimeWait) return Infinity;
    if (sysctl.tcp_tw_reuse_delay === undefined) return clock.nextSecond(this.tsRecentAt);
    return clock.nextWhole(MILLISECOND, this.tsRecentAt) + sysctl.tcp_tw_reuse_delay * MILLISECOND;
  }

  protected expire(): void {
    if (!this.stack.profile.timeWaitCounters.countsOnEntry) this.stack.mib.TcpExtTW++;
    this.remove();
  }

  remove(): void {
    const { tables, device } = this.stack;
    tables.tcp.remove(this);
    tables.tcp.binds.release(this.binding);
    this.stack.timeWaits--;
    this.stop();
    device.changeState(this.tuple, this.state, State.Closed);
  }

  /** tcp_timewait_state_process() */
  receive(segment: Segment): void {
    const arrival = new Arrival(segment);
    const isOld = tcp_paws_reject(arrival, this.tsRecent, this.stack.clock.now - this.tsRecentAt);
    if (this.state === State.FinWait2) this.awaitFin(arrival, isOld);
    else this.linger(arrival, isOld);
  }

  private awaitFin(arrival: Arrival, isOld: boolean): void {
    const { stack, receiveNext } = this;
    if (isOld || !arrival.tcp_in_window(receiveNext, this.window)) {
      stack.drop(arrival, isOld ? 'oldTimestamp' : 'outOfWindow');
      return this.answerStray(arrival, 'TcpExtTCPACKSkippedFinWait2');
    }
    if (arrival.isRst) return this.remove();
    const isNewSyn = arrival.isSyn && !before(arrival.seq, receiveNext);
    const isNews = arrival.isAck && !arrival.isEmpty && after(arrival.end, receiveNext);
    if (!isNewSyn && !isNews) return;
    if (isNewSyn || !arrival.isFin || arrival.end !== TCP_SPACE.add(receiveNext, 1)) {
      stack.refuse(arrival.segment, isNewSyn ? 'unexpected' : 'dataAfterClose');
      return this.remove();
    }
    this.state = State.TimeWait;
    stack.device.changeState(this.tuple, State.FinWait2, State.TimeWait);
    this.receiveNext = arrival.end;
    this.storeTimestamp(arrival);
    this.waitAfresh();
    this.acknowledge();
  }

  private linger(arrival: Arrival, isOld: boolean): void {
    const { stack } = this;
    if (!isOld && arrival.seq === this.receiveNext && (arrival.isEmpty || arrival.isRst)) {
      // RFC 1337 warns that a RST which ends the wait lets old duplicates in.
      if (arrival.isRst && stack.sysctl.tcp_rfc1337 === 0) return this.remove();
      if (!arrival.isRst) this.waitAfresh();
      return this.storeTimestamp(arrival);
    }
    const listener = !isOld && this.isFreshSyn(arrival) && this.listener;
    if (listener) {
      this.remove();
      return listener.takeOver(arrival, this.nextIsn);
    }
    if (isOld) stack.mib[stack.profile.timeWaitCounters.paws]++;
    stack.drop(arrival, isOld ? 'oldTimestamp' : 'tupleInTimeWait');
    if (arrival.isRst) return;
    if (isOld || arrival.isAck) this.waitAfresh();
    this.answerStray(arrival, 'TcpExtTCPACKSkippedTimeWait');
  }

  /** RFC 6191: a SYN that is ahead of the old connection. This is why an ISN has a clock in it. */
  private isFreshSyn({ isBareSyn, seq, options: { tsval } }: Arrival): boolean {
    const isLater = this.tsRecentAt !== NEVER && tsval !== null && after(tsval, this.tsRecent);
    return isBareSyn && (after(seq, this.receiveNext) || isLater);
  }

  private get listener(): TakesOver | null {
    const { src, sport } = this.tuple;
    return this.stack.tables.tcp.binds.inet_lookup_listener(src, sport) as TakesOver | null;
  }

  private storeTimestamp({ options: { tsval } }: Arrival): void {
    if (tsval === null || this.tsRecentAt === NEVER) return;
    this.tsRecent = tsval;
    this.tsRecentAt = this.stack.clock.now;
    this.stack.tables.tcp.reconsider(this.tuple.sport);
  }

  private waitAfresh(): void {
    this.stack.clock.setTimer(this, this.stack.clock.ticksIn(TIME_WAIT_NS));
    this.stack.tables.tcp.reconsider(this.tuple.sport);
  }

  private answerStray(arrival: Arrival, skipped: MibName): void {
    const { limits, mib } = this.stack;
    if (!arrival.carriesData && limits.tcp_oow_rate_limited(this)) mib[skipped]++;
    else this.acknowledge();
  }

  private acknowledge(): void {
    const { stack, tuple, sendNext, receiveNext } = this;
    const tsval = this.tsRecentAt === NEVER ? null : stack.clock.tsval(tuple, this.tsOffset);
    const options = tcp_options_write({ tsval, tsecr: this.tsRecent });
    stack.send(
      tcpSegment(tuple, TCP_FLAGS.ACK, sendNext, receiveNext, this.window >> this.shift, options),
    );
  }
}
