// TCP's passive open, with its fall back on SYN cookies.
import { reversed, type Tuple } from '../inet/address.js';
import { TCP_SPACE } from '../inet/sequence.js';
import { SECOND } from '../inet/time.js';
import {
  agreeTo,
  alwaysSendsCookies,
  cookieTsval,
  cookie_v4_check,
  keptByCookie,
  type Offer,
} from '../kernel/cookie-exchange.js';
import { ECN_SETUP, TCP_FLAGS } from '../wire/packet.js';
import type { Segment, TcpSegment } from '../wire/segment.js';
import type { CounterName } from './counters.js';
import type { Origin } from './device.js';
import { RequestQueue } from './request-queue.js';
import {
  defaultMss,
  tcp_select_initial_window,
  linkMss,
  resetFor,
  tcpSegment,
  windowScale,
} from './segments.js';
import type { Socket, Stack } from './stack.js';
import { TcpConnection, type Agreement } from './tcp-connection.js';

interface Request {
  readonly syn: TcpSegment;
  readonly agreed: Offer;
  readonly isn: number;
  readonly tsOffset: number;
  /** The client's latest timestamp, to echo. */
  tsRecent: number | null;
}

const COOKIE_REFUSALS = {
  disabled: 'strayAck',
  expired: 'cookieExpired',
  forged: 'cookieForged',
  options: 'cookieOptionsRefused',
} as const;

export class TcpListener implements Socket {
  readonly queue: RequestQueue<Request>;
  /** The application accepts at once. */
  onAccept: ((own: Tuple, connection: TcpConnection) => void) | null = null;
  /** Gives a SYN's cookie if that was already made, as one of a block. */
  readyCookie: ((syn: TcpSegment) => number | null) | null = null;
  private lastCookieAt = -Infinity;

  constructor(
    private readonly stack: Stack,
    backlog: number,
  ) {
    this.queue = new RequestQueue(stack, backlog, 1, (request) =>
      this.answer(request, 'retransmit'),
    );
  }

  receive(incoming: Segment): void {
    const segment = incoming as TcpSegment;
    const { flags, tuple } = segment;
    const request = this.queue.find(tuple);
    if (request) this.tcp_check_req(request, segment);
    else if (flags & TCP_FLAGS.RST) this.stack.device.count('unexpected', tuple);
    else if (flags & TCP_FLAGS.ACK) this.tryAsCookie(segment);
    else if (flags & TCP_FLAGS.SYN) this.tcp_conn_request(segment);
    else this.stack.device.count('unexpected', tuple);
  }

  /** Whether a new SYN would get a cookie or be dropped, and so leave the queue as it is. */
  get keepsNoState(): boolean {
    return (
      alwaysSendsCookies(this.stack.kernel.config) || this.queue.inet_csk_reqsk_queue_is_full()
    );
  }

  /** All that is left of a spoofed SYN while `keepsNoState`, if nobody sees the segments. */
  countSpoofedSyn(cookie: number | null): void {
    const { counters } = this.stack.device;
    counters.synsReceived++;
    if (cookie === null) return void counters.queueFull++;
    counters.cookiesSent++;
    counters.noSuchHost++;
    this.lastCookieAt = this.stack.clock.now;
  }

  private tcp_conn_request(syn: TcpSegment): void {
    const { clock, device, kernel } = this.stack;
    const { sysctl } = kernel.config;
    const { wscale, sack, tsval } = syn.options;
    const agreed = agreeTo(
      { wscale, sack, timestamps: tsval !== null, ecn: (syn.flags & ECN_SETUP) === ECN_SETUP },
      sysctl,
    );
    device.count('synsReceived', syn.tuple);
    if (this.keepsNoState) {
      return sysctl.tcp_syncookies === 0
        ? device.count('queueFull', syn.tuple)
        : this.sendCookie(syn, keptByCookie(agreed));
    }
    const own = reversed(syn.tuple);
    const tsOffset = agreed.timestamps ? kernel.tsOffset(own) : 0;
    const request = {
      syn,
      agreed,
      isn: kernel.isn('tcp', own, clock.timeNs),
      tsOffset,
      tsRecent: tsval,
    };
    this.queue.add(syn.tuple, request);
    this.answer(request, 'isn');
  }

  private sendCookie(syn: TcpSegment, kept: Offer): void {
    const { clock, device, kernel } = this.stack;
    const { tuple, seq, options } = syn;
    const cookie =
      this.readyCookie?.(syn) ??
      kernel
        .cookies(tuple)
        .cookie_v4_init_sequence(tuple, seq, this.stack.cookieCounter, options.mss ?? 0);
    const tsval = kept.timestamps ? cookieTsval(kernel, tuple, kept, clock.timeNs) : null;
    this.lastCookieAt = clock.now;
    device.count('cookiesSent', tuple);
    device.send(this.tcp_make_synack(syn, kept, cookie, tsval, options.tsval), 'cookie');
  }

  private answer({ syn, agreed, isn, tsOffset, tsRecent }: Request, origin: Origin): void {
    const { device } = this.stack;
    if (origin === 'retransmit') device.count('retransmissions', syn.tuple);
    device.send(
      this.tcp_make_synack(
        syn,
        agreed,
        isn,
        agreed.timestamps ? this.stack.tsval(tsOffset) : null,
        tsRecent,
      ),
      origin,
    );
  }

  private tcp_make_synack(
    syn: TcpSegment,
    agreed: Offer,
    seq: number,
    tsval: number | null,
    tsecr: number | null,
  ): TcpSegment {
    const { config } = this.stack.kernel;
    const mss = linkMss(syn.tuple);
    const flags = TCP_FLAGS.SYN | TCP_FLAGS.ACK | (agreed.ecn ? TCP_FLAGS.ECE : 0);
    const options = {
      mss,
      wscale: agreed.wscale === null ? null : windowScale(config),
      sack: agreed.sack,
      tsval,
      tsecr: tsval === null ? null : tsecr,
    };
    return tcpSegment(
      reversed(syn.tuple),
      flags,
      seq,
      TCP_SPACE.add(syn.seq, 1),
      tcp_select_initial_window(config, mss, agreed.timestamps),
      options,
    );
  }

  private tcp_check_req(request: Request, segment: TcpSegment): void {
    const { flags, seq, ack, tuple, options } = segment;
    const { syn, agreed, isn, tsOffset } = request;
    const expected = TCP_SPACE.add(syn.seq, 1);
    if (flags & TCP_FLAGS.RST && seq === expected) {
      this.queue.remove(tuple);
      this.stack.device.count('requestReset', tuple);
    } else if ((flags & (TCP_FLAGS.SYN | TCP_FLAGS.ACK)) === TCP_FLAGS.SYN && seq === syn.seq) {
      this.stack.device.count('synsReceived', tuple);
      request.tsRecent = options.tsval;
      this.answer(request, 'retransmit');
      this.queue.restartTimer(tuple);
    } else if ((flags & (TCP_FLAGS.SYN | TCP_FLAGS.ACK | TCP_FLAGS.RST)) !== TCP_FLAGS.ACK) {
      this.stack.device.count('unexpected', tuple);
    } else if (ack === TCP_SPACE.add(isn, 1)) {
      this.queue.remove(tuple);
      this.accept(
        segment,
        { mss: syn.options.mss || defaultMss(tuple), viaCookie: false, ...agreed },
        expected,
        tsOffset,
      );
    } else this.refuse(segment, 'badAckNumber');
  }

  /** Without this test, anyone could guess at cookies all day. */
  private tcp_synq_no_recent_overflow(): boolean {
    const { clock, kernel } = this.stack;
    return clock.now - this.lastCookieAt > kernel.profile.cookieWindow * SECOND;
  }

  private tryAsCookie(segment: TcpSegment): void {
    const { kernel } = this.stack;
    const { tuple, seq, ack, flags, options } = segment;
    if (this.tcp_synq_no_recent_overflow() || flags & TCP_FLAGS.SYN)
      return this.refuse(segment, 'strayAck');
    const echo = {
      cookie: TCP_SPACE.add(ack, -1),
      clientIsn: TCP_SPACE.add(seq, -1),
      tsecr: options.tsecr,
    };
    const judged = cookie_v4_check(kernel, tuple, echo, this.stack.cookieCounter);
    if (judged.outcome !== 'accepted') return this.refuse(segment, COOKIE_REFUSALS[judged.outcome]);
    // The server has only this segment's word for where the client's data begins.
    this.accept(
      segment,
      { ...judged.options, mss: judged.mss, viaCookie: true },
      seq,
      judged.tsOffset,
    );
  }

  private accept(
    segment: TcpSegment,
    agreement: Agreement,
    receiveNext: number,
    tsOffset: number,
  ): void {
    const { config } = this.stack.kernel;
    const tuple = reversed(segment.tuple);
    const connection = new TcpConnection(this.stack, {
      tuple,
      agreement,
      sendNext: segment.ack,
      receiveNext,
      tsOffset,
      tsRecent: segment.options.tsval ?? 0,
      window: tcp_select_initial_window(config, linkMss(tuple), agreement.timestamps),
      ownScale: windowScale(config),
    });
    this.stack.device.count('established', segment.tuple);
    connection.receive(segment);
    this.onAccept?.(tuple, connection);
  }

  private refuse(segment: TcpSegment, why: CounterName): void {
    this.stack.device.count(why, segment.tuple);
    this.stack.device.send(resetFor(segment), null);
  }
}
