// A client and a server on one link, as both `handshake` and `flood` have them.
import { SecseqError, unlessMissing, type Reporter } from '../core/errors.js';
import { formatAddress, reversed, sameAddress, type Proto, type Tuple } from '../inet/address.js';
import { parseEnds, type Ends } from '../inet/parse.js';
import { MILLISECOND, SECOND, parseDuration } from '../inet/time.js';
import { DEFAULT_TIME_NS } from '../kernel/clock.js';
import { configureHost, type HostConfig, type HostOptions } from '../kernel/host-config.js';
import type { Client } from '../transport/client.js';
import { DccpClient, DccpListener } from '../transport/dccp.js';
import { Stack } from '../transport/stack.js';
import { TcpClient, type SynOptions } from '../transport/tcp-client.js';
import { TcpListener } from '../transport/tcp-listener.js';
import { Network, type LinkSettings } from './network.js';

export const DEFAULT_BACKLOG = 128;
export const DEFAULT_RTT = '20ms';

/** The server's secrets come from a seed of its own, so the client's are those of `secseq isn`. */
export function serverSeed(seed: string): string {
  return `${seed}/server`;
}

export interface Setup extends LinkSettings {
  readonly client: HostConfig;
  readonly server: HostConfig;
  readonly ends: Ends;
  readonly proto: Proto;
  readonly backlog: number;
  readonly syn: SynOptions;
}

/** Two simulated hosts, with every default of the commands. */
export function seededSetup(options: HostOptions & { seed: string }): Setup {
  const { seed } = options;
  return {
    client: configureHost(options),
    server: configureHost({ ...options, seed: serverSeed(seed) }),
    ends: parseEnds(),
    proto: 'tcp',
    backlog: DEFAULT_BACKLOG,
    syn: {},
    startNs: DEFAULT_TIME_NS,
    rttNs: parseDuration('rtt', DEFAULT_RTT),
    loss: 0,
    seed,
  };
}

export class TwoHosts {
  readonly network: Network;
  readonly listener: TcpListener | DccpListener;
  private readonly client: Stack;
  protected readonly server: Stack;
  private boundPorts = 0;

  constructor(
    readonly setup: Setup,
    private readonly reporter?: Reporter,
  ) {
    const { src, dst, dport } = setup.ends.tuple;
    if (sameAddress(src, dst))
      throw new SecseqError(`both ends have the address ${formatAddress(src)}; give each its own`);
    this.network = new Network(setup);
    this.client = new Stack(this.network.scheduler, this.network, setup.client);
    this.server = new Stack(this.network.scheduler, this.network, setup.server);
    this.listener = new (setup.proto === 'tcp' ? TcpListener : DccpListener)(
      this.server,
      setup.backlog,
    );
    this.server.listen(setup.proto, dst, dport, this.listener);
    this.network.attach(dst, this.server);
    this.network.attach(src, this.client);
  }

  /** Null if no port is free. */
  connect(): Client | null {
    const { proto, syn } = this.setup;
    const tuple = this.nextTuple();
    if (!tuple) return null;
    const client =
      proto === 'tcp' ? new TcpClient(this.client, tuple, syn) : new DccpClient(this.client, tuple);
    client.open();
    return client;
  }

  /** Closing is not simulated: both ends simply let go. Waits until the server has done trying. */
  forgetLater(tuple: Tuple, then?: () => void): void {
    const { scheduler } = this.network;
    const inFlight = 2 * this.setup.rttNs + MILLISECOND;
    const check = (wasIdle: boolean): void => {
      const isIdle = !this.listener.queue.find(tuple);
      if (!isIdle || !wasIdle) {
        scheduler.at(scheduler.now + inFlight + (isIdle ? 0 : SECOND), () => check(isIdle));
        return;
      }
      this.client.forget(this.setup.proto, tuple);
      this.server.forget(this.setup.proto, reversed(tuple));
      then?.();
    };
    check(false);
  }

  private nextTuple(): Tuple | null {
    const { tuple, hasSourcePort } = this.setup.ends;
    if (hasSourcePort) return tuple;
    const searched = unlessMissing(
      () => ({ tuple: this.client.withFreePort(this.setup.proto, tuple) }),
      (what) =>
        this.reporter?.warn(
          `the host has no ${what}, so the client binds its own ports, from ${tuple.sport} up`,
        ),
    );
    return searched
      ? searched.tuple
      : { ...tuple, sport: tuple.sport + (this.boundPorts++ % (65536 - tuple.sport)) };
  }
}
