// The `handshake` scenario: some connections, and what each end makes of them.
import type { Reporter } from '../core/errors.js';
import { reversed, type Tuple } from '../inet/address.js';
import { MILLISECOND } from '../inet/time.js';
import type { Client } from '../transport/client.js';
import type { Agreement, TcpConnection } from '../transport/tcp-connection.js';
import { TupleMap } from '../transport/tuple-map.js';
import { checkSegmentLimit } from './network.js';
import { TwoHosts, type Setup } from './two-hosts.js';

export interface Outcome {
  readonly client: Client;
  readonly serverAccepted: boolean;
  /** For TCP, what the server believes was agreed. */
  readonly agreement: Agreement | null;
}

export class Handshakes extends TwoHosts {
  onOutcome: ((outcome: Outcome) => void) | null = null;
  private readonly accepted = new TupleMap<Agreement | null>();

  constructor(
    setup: Setup,
    private remaining: number,
    reporter?: Reporter,
  ) {
    checkSegmentLimit(3 * remaining);
    super(setup, reporter);
    this.listener.onAccept = (own: Tuple, connection?: TcpConnection): void =>
      this.accepted.set(reversed(own), connection?.start.agreement ?? null);
    this.network.scheduler.at(0, () => this.next());
  }

  /** Connections start a millisecond apart or, if they share one port, one after another. */
  private next(): void {
    if (this.remaining-- <= 0) return;
    const { scheduler } = this.network;
    const takeTurns = this.setup.ends.hasSourcePort;
    const client = this.connect();
    if (!takeTurns) scheduler.at(scheduler.now + MILLISECOND, () => this.next());
    if (!client) return;
    client.onSettled = (): void =>
      this.forgetLater(client.tuple, () => {
        const agreement = this.accepted.get(client.tuple);
        this.accepted.delete(client.tuple);
        this.onOutcome?.({
          client,
          serverAccepted: agreement !== undefined,
          agreement: agreement ?? null,
        });
        if (takeTurns) this.next();
      });
  }
}
