// A connection's variables: RFC 9293's transmission control block, and Linux's tcp_sock. The files
// around this one are the functions that work on it.
import type { Tuple } from '../../inet/address.js';
import { TCP_SPACE } from '../../inet/sequence.js';
import { SECOND } from '../../inet/time.js';
import { NOTHING_KEPT } from '../../kernel/cookie-exchange.js';
import type { FastOpenOption } from '../../wire/option-list.js';
import type { Segment } from '../../wire/segment.js';
import type { Binding } from '../bind-table.js';
import type { Endpoint } from '../endpoint.js';
import { NEVER } from '../host-clock.js';
import type { Stack } from '../stack.js';
import { State, isOpen, isOpening } from '../states.js';
import { Timer } from '../timer.js';
import { AckPolicy } from './ack-policy.js';
import type { Arrival } from './arrival.js';
import { CongestionWindow } from './congestion-window.js';
import { TCP_MSS_DEFAULT, TIMESTAMP_OPTION_BYTES, agreementOf, linkMss } from './negotiation.js';
import type { Agreement, SynOffer } from './negotiation.js';
import { ReceiveQueue } from './receive-queue.js';
import { RoundTrip } from './round-trip.js';
import { SendQueue } from './send-queue.js';

export type Failure = 'ECONNREFUSED' | 'ECONNRESET' | 'ECONNABORTED' | 'EPIPE' | 'ETIMEDOUT';

/** The first three share one timer, so at most one of them is pending. */
export type TimerEvent = 'timeout' | 'loss probe' | 'window probe' | 'delayed ack' | 'fin wait';

/** What a Fast Open server still has of a handshake, until the client's ACK comes. */
export interface PendingHandshake {
  admits(arrival: Arrival): boolean;
  repeatSynAck(): void;
  /** `wasReset` if the client ended it. */
  finish(wasReset: boolean): void;
  /** Null if the SYN-ACK was repeated. */
  readonly answeredAt: number | null;
}

export interface Opening {
  /** This end first. */
  readonly tuple: Tuple;
  readonly binding: Binding;
  readonly isn: number;
  readonly window: number;
  readonly tsOffset: number;
  /** TCP_NODELAY */
  readonly noDelay: boolean;
  /** TCP_MAXSEG */
  readonly maxMss: number;
}

/** The default of tcp_min_snd_mss. */
const SMALLEST_MSS = 48;

const NOTHING_AGREED = agreementOf(NOTHING_KEPT, TCP_MSS_DEFAULT, false);

class ConnectionTimer extends Timer {
  constructor(
    private readonly owner: ControlBlock,
    public event: TimerEvent,
  ) {
    super();
  }

  get tuple(): Tuple {
    return this.owner.tuple;
  }

  protected expire(): void {
    this.owner.onTimer(this.event);
  }
}

export abstract class ControlBlock implements Endpoint {
  next: Endpoint | null = null;
  state = State.Closed;
  readonly tuple: Tuple;
  readonly binding: Binding;
  readonly outgoing: SendQueue;
  readonly incoming: ReceiveQueue;
  readonly acks: AckPolicy;
  readonly roundTrip = new RoundTrip();
  cwnd = new CongestionWindow();
  /** The segments that the peer has acknowledged. */
  delivered = 0;

  /** What our SYN offered, if we sent one, its Fast Open option, and its copies' timestamps. */
  offer: SynOffer | null = null;
  fastOpen: FastOpenOption | null = null;
  firstSynTsval = 0;
  lastSynTsval = 0;
  agreement: Agreement = NOTHING_AGREED;
  handshake: PendingHandshake | null = null;
  isFastOpenChild = false;
  /** syn_data_acked: the server took the data of a Fast Open SYN. */
  wasSynDataTaken = false;
  /** Whether the peer's data has come with an ECN mark, and we owe it news of congestion. */
  hasSeenEcn = false;
  echoesCongestion = false;

  readonly tsOffset: number;
  /** The peer's timestamp that we echo, and when it came. */
  tsRecent = 0;
  tsRecentAt = NEVER;
  lastStrayReply: number | null = null;

  /** The retransmission timeout in ticks, and the timeouts since the last progress. */
  rto: number;
  timeouts = 0;
  firstRepeatAt = NEVER;
  /** total_retrans: all the segments that went again, its request's SYN-ACKs too. */
  repeats = 0;
  /** What had been sent at the last timeout or loss probe, until all that is acknowledged. */
  recovery: { readonly end: number; readonly isProbe: boolean; repeatedTo: number } | null = null;
  readonly retransmitTimer: ConnectionTimer = new ConnectionTimer(this, 'timeout');
  readonly ackTimer: ConnectionTimer = new ConnectionTimer(this, 'delayed ack');
  readonly finTimer: ConnectionTimer = new ConnectionTimer(this, 'fin wait');

  noDelay: boolean;
  readonly maxMss: number;
  /** TCP_SYNCNT, or 0 to follow the sysctls. */
  synRetries = 0;
  /** sk_write_pending: a call is blocked with data that the handshake's last ACK can ride with. */
  hasWaitingWriter = false;
  isReadShut = false;
  isWriteShut = false;
  /** Whether the application has had it from connect() or accept(), and has since closed it. */
  hasOwner = false;
  isOrphan = false;
  failure: Failure | null = null;

  constructor(
    readonly stack: Stack,
    opening: Opening,
  ) {
    this.tuple = opening.tuple;
    this.binding = opening.binding;
    this.tsOffset = opening.tsOffset;
    this.noDelay = opening.noDelay;
    this.maxMss = opening.maxMss;
    this.outgoing = new SendQueue(opening.isn);
    this.incoming = new ReceiveQueue(opening.window);
    this.acks = new AckPolicy(stack.clock);
    this.rto = stack.clock.ticksIn(SECOND);
  }

  abstract receive(segment: Segment): void;
  abstract onTimer(event: TimerEvent): void;

  get queues(): [receive: number, send: number] {
    return [this.incoming.length, TCP_SPACE.ahead(this.outgoing.end, this.outgoing.una)];
  }

  /** The data in a full segment. */
  get mss(): number {
    const { mss, timestamps } = this.agreement;
    const size = Math.min(mss, this.maxMss, linkMss(this.tuple, this.stack.mtu));
    const optionBytes = timestamps ? TIMESTAMP_OPTION_BYTES : 0;
    const fitting = this.outgoing.tcp_bound_to_half_wnd(size - optionBytes);
    return Math.max(fitting, SMALLEST_MSS - optionBytes);
  }

  /** The first state that it enters puts it in the host's table. */
  open(from: State, to: State): void {
    this.stack.tables.tcp.add(this);
    this.state = to;
    if (from !== to) this.stack.device.changeState(this.tuple, from, to);
  }

  tcp_set_state(state: State): void {
    const from = this.state;
    this.state = state;
    this.stack.device.changeState(this.tuple, from, state);
  }

  storeTimestamp(tsval: number): void {
    this.tsRecent = tsval;
    this.tsRecentAt = this.stack.clock.now;
  }

  tcp_done(failure: Failure | null = null): void {
    const { state, stack } = this;
    if (isOpening(state)) stack.mib.TcpAttemptFails++;
    if (isOpen(state)) stack.mib.TcpEstabResets++;
    this.failure = failure;
    this.remove();
  }

  remove(): void {
    if (this.state === State.Closed) return;
    this.tcp_set_state(State.Closed);
    this.vacate();
  }

  /** Gives up the tuple, the port and the timers. TIME-WAIT may then take its place. */
  vacate(): void {
    const table = this.stack.tables.tcp;
    table.remove(this);
    table.binds.release(this.binding);
    this.retransmitTimer.stop();
    this.ackTimer.stop();
    this.finTimer.stop();
    this.handshake?.finish(false);
    this.handshake = null;
    this.state = State.Closed;
    this.isReadShut = this.isWriteShut = true;
  }
}
