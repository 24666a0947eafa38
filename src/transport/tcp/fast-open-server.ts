// A Fast Open server (RFC 7413, 4.2): a SYN with the right cookie becomes a connection at once, and
// its data reaches the application a round trip early.
import { toHex } from '../../core/bytes.js';
import { fastPrimitives } from '../../core/wasm.js';
import { SECOND } from '../../inet/time.js';
import { fastOpenKeys } from '../../kernel/fast-open-keys.js';
import type { Kernel } from '../../kernel/kernel.js';
import { tcp_fastopen_cookie_gen } from '../../net/fastopen-cookie.js';
import type { FastOpenOption } from '../../wire/option-list.js';
import type { Stack } from '../stack.js';
import type { Arrival } from './arrival.js';
import { tcp_reset } from './closing.js';
import type { ControlBlock, PendingHandshake } from './control-block.js';
import { TFO, fastOpenOptionOf } from './fast-open-client.js';
import type { Request } from './request.js';

/** A connection that its client reset keeps its place this long, in case the SYN was forged. */
const RESET_PENALTY_NS = 60 * SECOND;

interface Decision {
  readonly opensNow: boolean;
  /** A new cookie for the SYN-ACK. */
  readonly reply: FastOpenOption | null;
}

const AS_USUAL: Decision = { opensNow: false, reply: null };

export class FastOpenServer {
  /** TCP_FASTOPEN: how many such connections may be waiting for their final ACK. */
  limit = 0;
  /** TCP_FASTOPEN_KEY, which stands in place of the host's keys. */
  ownKeys: Uint8Array[] | null = null;
  private pending = 0;
  private readonly penaltyEnds: number[] = [];
  private keys: { readonly of: Kernel; readonly list: Uint8Array[] } | null = null;

  constructor(private readonly stack: Stack) {}

  tcp_try_fastopen(syn: Arrival): Decision {
    const { mib, sysctl } = this.stack;
    const offered = fastOpenOptionOf(syn, this.stack);
    if (offered?.cookie.length === 0) mib.TcpExtTCPFastOpenCookieReqd++;
    const isWanted = offered !== null || syn.payload.length > 0;
    if (!isWanted || !(sysctl.tcp_fastopen & TFO.server) || !this.tcp_fastopen_queue_check())
      return AS_USUAL;
    if (sysctl.tcp_fastopen & TFO.serverNeedsNoCookie) return { opensNow: true, reply: null };

    const cookies = this.cookiesFor(syn);
    if (!offered || cookies.length === 0) return AS_USUAL;
    const key = cookies.findIndex((cookie) => toHex(cookie) === toHex(offered.cookie));
    if (key < 0 && offered.cookie.length > 0) mib.TcpExtTCPFastOpenPassiveFail++;
    if (key > 0) mib.TcpExtTCPFastOpenPassiveAltKey++;
    return { opensNow: key >= 0, reply: key === 0 ? null : { ...offered, cookie: cookies[0] } };
  }

  /** The request lives on inside the connection, to repeat the SYN-ACK and to judge the final ACK. */
  handshakeFor(tcb: ControlBlock, request: Request): PendingHandshake {
    const { stack } = this;
    stack.mib.TcpExtTCPFastOpenPassive++;
    this.pending++;
    const finish = (wasReset: boolean): void => {
      this.pending--;
      tcb.repeats += request.repeats;
      if (wasReset) this.penaltyEnds.push(stack.clock.now + RESET_PENALTY_NS);
    };
    return {
      finish,
      get answeredAt(): number | null {
        return request.answeredAt;
      },
      repeatSynAck: () => request.tcp_rtx_synack(),
      admits(arrival): boolean {
        const verdict = request.tcp_check_req(arrival, false);
        if (verdict === 'reset' && arrival.isRst) {
          finish(true);
          tcb.handshake = null;
          tcp_reset(tcb);
        } else if (verdict === 'reset') stack.refuse(arrival.segment, 'unexpected');
        return verdict === 'final ack';
      },
    };
  }

  private tcp_fastopen_queue_check(): boolean {
    const { penaltyEnds, stack } = this;
    while (penaltyEnds[0] <= stack.clock.now) penaltyEnds.shift();
    if (this.pending + penaltyEnds.length < this.limit) return true;
    if (this.limit > 0) stack.mib.TcpExtTCPFastOpenListenOverflow++;
    return false;
  }

  /** By the key, and by any backup key. */
  private cookiesFor({ tuple: { src, dst } }: Arrival): Uint8Array[] {
    const { kernel, profile } = this.stack;
    if (this.keys?.of !== kernel) this.keys = { of: kernel, list: fastOpenKeys(kernel.config) };
    return (this.ownKeys ?? this.keys.list).flatMap(
      (key) =>
        tcp_fastopen_cookie_gen(profile.fastOpenCookie, key, src, dst, fastPrimitives()) ?? [],
    );
  }
}
