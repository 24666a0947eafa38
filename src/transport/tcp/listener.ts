// The passive open: which SYNs get a request, a cookie or nothing, and how a connection is born.
import { familyOf, reversed, type Tuple } from '../../inet/address.js';
import { TCP_SPACE } from '../../inet/sequence.js';
import { SECOND } from '../../inet/time.js';
import {
  NOTHING_KEPT,
  alwaysSendsCookies,
  cookieTsval,
  cookie_v4_check,
  keptByCookie,
  sameOffer,
  type Offer,
} from '../../kernel/cookie-exchange.js';
import type { Segment } from '../../wire/segment.js';
import { AcceptQueue } from '../accept-queue.js';
import type { Binding } from '../bind-table.js';
import type { CounterName } from '../counters.js';
import { listeningTuple } from '../endpoint.js';
import { NEVER } from '../host-clock.js';
import { RequestQueue } from '../request-queue.js';
import type { Stack } from '../stack.js';
import { State } from '../states.js';
import { Arrival } from './arrival.js';
import { tcp_disconnect } from './closing.js';
import { TcpConnection } from './connection.js';
import { FastOpenServer } from './fast-open-server.js';
import { tcp_rcv_state_process } from './input.js';
import {
  agreementOf,
  answerTo,
  linkMss,
  tcp_select_initial_window,
  windowScale,
  type Agreement,
} from './negotiation.js';
import { Request, type RequestOwner } from './request.js';
import { startTimer } from './retransmission.js';
import { tcp_ack_update_rtt } from './sending.js';
import type { TakesOver } from './time-wait.js';

const COOKIE_REFUSALS = {
  disabled: 'strayAck',
  expired: 'cookieExpired',
  forged: 'cookieForged',
  options: 'cookieOptionsRefused',
} as const;

/** What a new connection starts from, whether a request or a cookie remembered it. */
interface Inheritance {
  readonly agreement: Agreement;
  readonly isn: number;
  readonly receiveNext: number;
  readonly window: number;
  readonly tsOffset: number;
  readonly tsRecent: number;
}

function inheritanceOf(request: Request): Inheritance {
  const { agreed, clientMss, isn, receiveNext, window, tsOffset, tsRecent } = request;
  return {
    agreement: agreementOf(agreed, clientMss, false),
    isn,
    receiveNext,
    window,
    tsOffset,
    tsRecent,
  };
}

export class TcpListener implements TakesOver, RequestOwner {
  readonly state = State.Listen;
  readonly tuple: Tuple;
  readonly requests: RequestQueue;
  readonly accepts = new AcceptQueue<TcpConnection>(0);
  readonly fastOpen: FastOpenServer;
  isClosed = false;
  deferTimeouts = 0;
  /** TCP_MAXSEG and TCP_NODELAY, which its connections inherit. */
  maxMss = Infinity;
  noDelay = false;
  /** Wakes the application when there is a connection to accept. */
  onChange: (() => void) | null = null;
  private lastCookieAt = NEVER;
  private lastAgreed = NOTHING_KEPT;

  constructor(
    private readonly stack: Stack,
    private readonly binding: Binding,
  ) {
    this.tuple = listeningTuple(binding.address, binding.port);
    this.requests = new RequestQueue(stack, stack.tables.tcp, 0, SECOND);
    this.fastOpen = new FastOpenServer(stack);
    binding.listener ??= this;
    stack.device.changeState(this.tuple, State.Closed, State.Listen);
  }

  /** One number limits both queues. */
  setBacklog(backlog: number): void {
    this.requests.backlog = this.accepts.backlog = backlog;
  }

  get queues(): [waiting: number, backlog: number] {
    return [this.accepts.size, this.accepts.backlog];
  }

  ownMss(tuple: Tuple): number {
    return Math.min(linkMss(tuple, this.stack.mtu), this.maxMss);
  }

  /** inet_csk_listen_stop(). Each request goes at its next segment or timer. */
  close(): void {
    this.isClosed = true;
    if (this.binding.listener === this) this.binding.listener = null;
    this.stack.device.changeState(this.tuple, State.Listen, State.Closed);
    for (let child; (child = this.accepts.take());) tcp_disconnect(child);
  }

  receive(segment: Segment): void {
    const arrival = new Arrival(segment);
    if (arrival.isAck && !arrival.isRst) this.tryAsCookie(arrival, 'strayAck');
    else if (arrival.isBareSyn && !arrival.isFin) this.tcp_conn_request(arrival, null);
    else this.stack.drop(arrival, 'unexpected');
  }

  takeOver(syn: Arrival, isn: number): void {
    const goesOn = this.stack.profile.timeWaitIsn.includes(familyOf(syn.tuple.src));
    if (syn.isFin) this.stack.drop(syn, 'unexpected');
    else this.tcp_conn_request(syn, goesOn ? isn : null);
  }

  /** A SYN that takes over from TIME-WAIT has its ISN already, and passes the request queue's limits. */
  private tcp_conn_request(syn: Arrival, timeWaitIsn: number | null): void {
    const { stack, requests } = this;
    const { mib, sysctl } = stack;
    const isNew = timeWaitIsn === null;
    stack.device.count('synsReceived', syn.tuple);
    const needsCookie =
      isNew && (alwaysSendsCookies(stack.kernel.config) || requests.inet_csk_reqsk_queue_is_full());
    if (needsCookie && sysctl.tcp_syncookies === 0) {
      mib.TcpExtTCPReqQFullDrop++;
      return this.tcp_listendrop(syn, 'queueFull');
    }
    if (needsCookie) mib.TcpExtTCPReqQFullDoCookies++;
    if (this.accepts.sk_acceptq_is_full() && requests.young > stack.profile.acceptQueueFull)
      return this.overflow(syn, 'synAtFullAcceptQueue');
    if (needsCookie) return this.sendCookie(syn);
    if (isNew && this.isKeptForKnownPeers() && !stack.peers.find(syn.tuple.src)?.isProven)
      return this.tcp_listendrop(syn, 'queueFull');

    const tuple = reversed(syn.tuple);
    const agreed = this.shared(answerTo(syn, sysctl));
    const isn = timeWaitIsn ?? stack.clock.isn('tcp', tuple);
    const request = new Request(
      this,
      tuple,
      syn,
      agreed,
      isn,
      agreed.timestamps ? stack.kernel.tsOffset(tuple) : 0,
    );
    const { opensNow, reply } = this.fastOpen.tcp_try_fastopen(syn);
    if (opensNow) this.tcp_fastopen_create_child(request, syn);
    else request.enqueue();
    request.answer(isNew ? 'isn' : 'time-wait', reply);
    if (opensNow) this.onChange?.();
  }

  /** Most SYNs offer the same, and a million requests need not each keep a copy. */
  private shared(agreed: Offer): Offer {
    return sameOffer(agreed, this.lastAgreed) ? this.lastAgreed : (this.lastAgreed = agreed);
  }

  /** With no cookies to fall back on, the last quarter of tcp_max_syn_backlog is not for strangers. */
  private isKeptForKnownPeers(): boolean {
    const limit = this.stack.limitIfSet('tcp_max_syn_backlog');
    return (
      this.stack.sysctl.tcp_syncookies === 0 && limit - this.requests.size < Math.floor(limit / 4)
    );
  }

  /** The request is only there to build the SYN-ACK, and is not kept. */
  private sendCookie(syn: Arrival): void {
    const { stack } = this;
    const { kernel, clock } = stack;
    const tuple = reversed(syn.tuple);
    const kept = keptByCookie(answerTo(syn, stack.sysctl));
    const cookie = clock.read('seq', tuple, (time) => {
      const counter = kernel.cookieTime.tcp_cookie_time(time);
      return kernel
        .cookies(tuple)
        .cookie_v4_init_sequence(syn.tuple, syn.seq, counter, syn.options.mss ?? 0);
    });
    const tsval = kept.timestamps
      ? clock.read('tsval', tuple, (time) => cookieTsval(kernel, syn.tuple, kept, time))
      : null;
    this.lastCookieAt = clock.now;
    stack.mib.TcpExtSyncookiesSent++;
    if (stack.profile.cookieDrops) stack.mib.TcpExtListenDrops++;
    stack.device.count('cookiesSent', syn.tuple);
    new Request(this, tuple, syn, kept, cookie, 0).answer('cookie', null, tsval);
  }

  /** Without this test, anyone could guess at cookies all day. */
  private tcp_synq_no_recent_overflow(): boolean {
    const { clock, profile } = this.stack;
    return clock.now - this.lastCookieAt > profile.cookieWindow * SECOND;
  }

  tryAsCookie(ack: Arrival, otherwise: CounterName): void {
    const { stack } = this;
    const { kernel, clock, mib } = stack;
    if (ack.isSyn || ack.isRst || this.tcp_synq_no_recent_overflow())
      return stack.refuse(ack.segment, otherwise);
    const { tsval, tsecr } = ack.options;
    const echo = {
      cookie: TCP_SPACE.add(ack.ack, -1),
      clientIsn: TCP_SPACE.add(ack.seq, -1),
      tsecr,
    };
    const judged = cookie_v4_check(
      kernel,
      ack.tuple,
      echo,
      kernel.cookieTime.tcp_cookie_time(clock.instant),
    );
    if (judged.outcome === 'expired' || judged.outcome === 'forged') mib.TcpExtSyncookiesFailed++;
    else if (judged.outcome !== 'disabled') mib.TcpExtSyncookiesRecv++;
    if (judged.outcome !== 'accepted')
      return stack.refuse(ack.segment, COOKIE_REFUSALS[judged.outcome]);
    if (this.accepts.sk_acceptq_is_full()) return this.overflow(ack, 'ackAtFullAcceptQueue');

    const tuple = reversed(ack.tuple);
    stack.tables.tcp.find(tuple)?.remove();
    const child = this.tcp_create_openreq_child(tuple, ack, State.Listen, {
      agreement: agreementOf(judged.options, judged.mss, true),
      isn: echo.cookie,
      receiveNext: ack.seq, // The server has only this segment's word for where the data begins.
      window: tcp_select_initial_window(kernel.config, judged.mss, false),
      tsOffset: judged.tsOffset,
      tsRecent: tsval ?? 0,
    });
    this.tcp_child_process(child, ack, null);
  }

  complete(request: Request, ack: Arrival): boolean {
    if (this.accepts.sk_acceptq_is_full()) {
      this.overflow(ack, 'ackAtFullAcceptQueue');
      return false;
    }
    request.dequeue();
    const child = this.tcp_create_openreq_child(
      request.tuple,
      ack,
      State.SynRecv,
      inheritanceOf(request),
    );
    child.repeats = request.repeats;
    this.tcp_child_process(child, ack, request.answeredAt);
    return true;
  }

  private tcp_create_openreq_child(
    tuple: Tuple,
    arrival: Arrival,
    from: State,
    inherited: Inheritance,
  ): TcpConnection {
    const { stack, noDelay, maxMss } = this;
    const { agreement, isn, window, tsOffset } = inherited;
    const binding = stack.tables.tcp.binds.share(this.binding);
    const child = new TcpConnection(stack, {
      tuple,
      binding,
      isn,
      window,
      tsOffset,
      noDelay,
      maxMss,
    });
    child.agreement = agreement;
    if (agreement.timestamps) child.storeTimestamp(inherited.tsRecent);
    if (agreement.wscale !== null) child.incoming.shift = windowScale(stack.kernel.config);
    child.incoming.startAt(inherited.receiveNext);
    child.outgoing.skipSyn();
    child.outgoing.setWindow(arrival.segment.window, TCP_SPACE.add(inherited.receiveNext, -1));
    child.open(from, State.SynRecv);
    this.accepts.add(child);
    stack.mib.TcpPassiveOpens++;
    stack.device.count('established', arrival.tuple);
    return child;
  }

  private tcp_child_process(child: TcpConnection, ack: Arrival, answeredAt: number | null): void {
    tcp_ack_update_rtt(child, answeredAt, ack);
    tcp_rcv_state_process(child, ack);
    this.onChange?.();
  }

  private tcp_fastopen_create_child(request: Request, syn: Arrival): void {
    const child = this.tcp_create_openreq_child(
      request.tuple,
      syn,
      State.Listen,
      inheritanceOf(request),
    );
    child.handshake = this.fastOpen.handshakeFor(child, request);
    child.isFastOpenChild = true;
    child.wasSynDataTaken = syn.payload.length > 0;
    child.incoming.append(syn);
    child.incoming.startAt((request.receiveNext = syn.end));
    startTimer(child, 'timeout', child.rto);
  }

  private overflow(arrival: Arrival, why: CounterName): void {
    this.stack.mib.TcpExtListenOverflows++;
    this.tcp_listendrop(arrival, why);
  }

  private tcp_listendrop(arrival: Arrival, why: CounterName): void {
    this.stack.mib.TcpExtListenDrops++;
    this.stack.drop(arrival, why);
  }
}
