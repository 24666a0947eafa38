// What a host remembers of other addresses from one connection to the next (tcp_metrics.c).
import { formatAddress, type Address } from '../inet/address.js';
import type { FastOpenOption } from '../wire/option-list.js';

interface Peer {
  /** tcp_peer_is_proven(): a connection with it measured a round trip, and closed in good order. */
  isProven: boolean;
  /** What the next Fast Open SYN carries, and the MSS that limits its data. */
  fastOpen: FastOpenOption | null;
  mss: number | null;
  /** Requests for a cookie that it ignored. After just one, the next tries the other option. */
  ignoredRequests: number;
}

export class Peers {
  private readonly byAddress = new Map<string, Peer>();

  find(address: Address): Readonly<Peer> | undefined {
    return this.byAddress.size === 0 ? undefined : this.byAddress.get(formatAddress(address));
  }

  remember(address: Address, news: Partial<Peer>): void {
    const key = formatAddress(address);
    const peer = this.byAddress.get(key) ?? {
      isProven: false,
      fastOpen: null,
      mss: null,
      ignoredRequests: 0,
    };
    this.byAddress.set(key, Object.assign(peer, news));
  }

  tcp_metrics_flush_all(): void {
    this.byAddress.clear();
  }
}
