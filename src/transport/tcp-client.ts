// TCP's active open.
import { parseInteger } from '../core/text.js';
import type { Tuple } from '../inet/address.js';
import { TCP_SPACE } from '../inet/sequence.js';
import type { Offer } from '../kernel/cookie-exchange.js';
import { ECN_SETUP, TCP_FLAGS } from '../wire/packet.js';
import type { Segment, TcpSegment } from '../wire/segment.js';
import { Client } from './client.js';
import {
  backoff,
  defaultMss,
  tcp_select_initial_window,
  linkMss,
  resetFor,
  tcpSegment,
  windowScale,
} from './segments.js';
import type { Stack } from './stack.js';
import { TcpConnection } from './tcp-connection.js';

/** What a SYN offers, where that is not what the host's sysctls say. */
export interface SynOptions {
  mss?: number;
  /** Null for no window scaling. */
  wscale?: number | null;
  sack?: boolean;
  timestamps?: boolean;
  ecn?: boolean;
}

export function checkSynOptions(options: SynOptions): SynOptions {
  if (options.mss !== undefined) parseInteger('mss', options.mss, 0, 65535);
  if (options.wscale != null) parseInteger('wscale', options.wscale, 0, 14);
  return options;
}

/** The values of tcp_ecn under which a SYN asks for ECN. Under 3 it asks for Accurate ECN too. */
const ECN_ASKERS = [1, 3, 4];

export class TcpClient extends Client {
  connection: TcpConnection | null = null;
  readonly offer: Offer & { readonly mss: number };
  private readonly tsOffset: number;
  private asksForEcn = false;

  constructor(stack: Stack, tuple: Tuple, options: SynOptions) {
    super(stack, 'tcp', tuple);
    const { config } = stack.kernel;
    const { sysctl } = config;
    const usualScale = sysctl.tcp_window_scaling === 0 ? null : windowScale(config);
    this.offer = {
      mss: options.mss ?? linkMss(tuple),
      wscale: options.wscale === undefined ? usualScale : options.wscale,
      sack: options.sack ?? sysctl.tcp_sack !== 0,
      timestamps: options.timestamps ?? sysctl.tcp_timestamps !== 0,
      ecn: options.ecn ?? ECN_ASKERS.includes(sysctl.tcp_ecn),
    };
    this.tsOffset = this.offer.timestamps ? stack.kernel.tsOffset(tuple) : 0;
  }

  receive(segment: Segment): void {
    this.tcp_rcv_synsent_state_process(segment as TcpSegment);
  }

  protected opening(repeats: number): Segment {
    const { mss, wscale, sack, timestamps, ecn } = this.offer;
    // tcp_ecn_fallback: a middlebox may have dropped the first SYN for its ECN bits.
    this.asksForEcn = ecn && repeats === 0;
    const options = {
      mss,
      wscale,
      sack,
      tsval: timestamps ? this.stack.tsval(this.tsOffset) : null,
      tsecr: timestamps ? 0 : null,
    };
    return tcpSegment(
      this.tuple,
      TCP_FLAGS.SYN | (this.asksForEcn ? ECN_SETUP : 0),
      this.isn,
      0,
      this.window,
      options,
    );
  }

  protected timeoutSeconds(repeats: number): number {
    return backoff(
      1,
      Math.max(0, repeats - this.stack.kernel.config.sysctl.tcp_syn_linear_timeouts),
    );
  }

  protected get maxRepeats(): number {
    const { sysctl } = this.stack.kernel.config;
    return sysctl.tcp_syn_retries + sysctl.tcp_syn_linear_timeouts;
  }

  private get window(): number {
    return tcp_select_initial_window(this.stack.kernel.config, this.offer.mss, false);
  }

  private tcp_rcv_synsent_state_process(segment: TcpSegment): void {
    const { flags, ack, tuple } = segment;
    const { device } = this.stack;
    if (!(flags & TCP_FLAGS.ACK)) return device.count('unexpected', tuple);
    if (ack !== TCP_SPACE.add(this.isn, 1)) {
      device.count('badAckNumber', tuple);
      if (!(flags & TCP_FLAGS.RST)) device.send(resetFor(segment), null);
    } else if (flags & TCP_FLAGS.RST) this.settle('refused');
    else if (flags & TCP_FLAGS.SYN) this.tcp_finish_connect(segment);
    else device.count('unexpected', tuple);
  }

  private tcp_finish_connect({ seq, ack, flags, options }: TcpSegment): void {
    const { offer, tuple } = this;
    this.connection = new TcpConnection(this.stack, {
      tuple,
      agreement: {
        mss: options.mss ?? defaultMss(tuple),
        wscale: offer.wscale === null ? null : options.wscale,
        sack: offer.sack && options.sack,
        timestamps: offer.timestamps && options.tsval !== null,
        ecn: this.asksForEcn && (flags & ECN_SETUP) === TCP_FLAGS.ECE,
        viaCookie: false, // A client cannot tell.
      },
      sendNext: ack,
      receiveNext: TCP_SPACE.add(seq, 1),
      tsOffset: this.tsOffset,
      tsRecent: options.tsval ?? 0,
      window: this.window,
      ownScale: offer.wscale ?? 0,
    });
    this.connection.acknowledge();
    this.settle('established');
  }
}
