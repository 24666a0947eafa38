// The public way to write a scenario: place hosts, open connections, and meddle with segments.
import { checked } from '../core/arguments.js';
import { concat } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import { quote } from '../core/text.js';
import { formatAddress, type Address, type Connection, type Proto } from '../inet/address.js';
import {
  DurationNs,
  EndpointWithAnyPort,
  EndpointWithPort,
  FourTuple,
  IpAddress,
} from '../inet/arguments.js';
import { parseEnds } from '../inet/parse.js';
import { DEFAULT_TIME_NS } from '../kernel/clock.js';
import { AHost, type Host } from '../kernel/host.js';
import type { Counters } from '../transport/counters.js';
import { Stack } from '../transport/stack.js';
import type { SynOptions } from '../transport/tcp/negotiation.js';
import { tcp_options_write, type TcpOptions } from '../wire/option-list.js';
import { PcapWriter } from '../wire/pcap-writer.js';
import { NO_PAYLOAD, tcpSegment, type Segment } from '../wire/segment.js';
import { Machine } from './machine.js';
import { Network } from './network.js';
import { viewSegment, type SegmentView } from './segment-view.js';
import { DEFAULT_BACKLOG } from './setup.js';
import { startClient, startServer, type Connector, type Listener } from './shorthands.js';
import { Fate, Forgery, Link, Listening, Opening, Rule } from './simulation-arguments.js';

export interface SimulationOptions {
  /** When the run begins. Default: the instant of a seeded host's clock. */
  time?: bigint | string;
  rtt?: string;
  /** The chance that the link loses a segment, drawn from `seed`. */
  loss?: number;
  seed?: string;
}

interface ForgedSegment extends Connection, Partial<TcpOptions> {
  /** Such as `SYN` or `SYN|ACK`. */
  flags: string;
  seq: number;
  ack?: number;
  window?: number;
  payload?: string | Uint8Array;
}

/** Gives `'drop'`, a duration to delay the segment by, or nothing to let it pass. */
type Interceptor = (segment: SegmentView) => 'drop' | { delay: string } | undefined;

export class Simulation {
  /** Every segment so far, as it left its sender. */
  readonly segments: (SegmentView & { lost: boolean })[] = [];
  private readonly sent: Segment[] = [];
  private readonly network: Network;
  private readonly stacks = new Map<Host, Stack>();
  private readonly owners = new Map<string, Host>();

  constructor(options: SimulationOptions = {}) {
    const { time = DEFAULT_TIME_NS, rtt, loss = 0, seed = '' } = checked('options', Link, options);
    this.network = new Network({ startNs: time, rttNs: rtt, loss, seed });
    this.network.onSend = (segment, origin, lost): void => {
      this.sent.push(segment);
      this.segments.push({ ...viewSegment(segment, origin, this.network.scheduler.now), lost });
    };
  }

  get counters(): Readonly<Counters> {
    return this.network.counters;
  }

  /** Puts a host on the link at one or more addresses, for a scenario that makes its own calls. */
  machine(host: Host, ...addresses: string[]): Machine {
    checked('host', AHost, host);
    const [first, ...others] = addresses;
    const parsed = [first, ...others].map((address) => checked('address', IpAddress, address));
    const [stack] = parsed.map((address) => this.stackAt(host, address));
    return new Machine(stack);
  }

  listen(
    host: Host,
    endpoint: string,
    options: { proto?: Proto; backlog?: number } = {},
  ): Listener {
    checked('host', AHost, host);
    const [address, port] = checked('endpoint', EndpointWithPort, endpoint);
    const { proto = 'tcp', backlog = DEFAULT_BACKLOG } = checked('options', Listening, options);
    return startServer(this.stackAt(host, address), proto, address, port, backlog);
  }

  /** Sends the first segment now. With no port in `from`, the host's port search picks one. */
  connect(
    host: Host,
    from: string,
    to: string,
    options: SynOptions & { proto?: Proto } = {},
  ): Connector {
    checked('host', AHost, host);
    checked('from', EndpointWithAnyPort, from);
    checked('to', EndpointWithPort, to);
    const ends = parseEnds(String(from), String(to));
    const { proto = 'tcp', ...syn } = checked('options', Opening, options);
    const connector = startClient(this.stackAt(host, ends.tuple.src), proto, ends, syn);
    if (connector) return connector;
    throw new SecseqError(`no free source port from ${quote(from)} to ${quote(to)}`);
  }

  /** Sets the rule that sees each segment that an endpoint sends from now on. */
  intercept(rule: Interceptor): void {
    checked('rule', Rule, rule);
    this.network.intercept = (segment, origin): number | 'drop' => {
      const fate = rule(viewSegment(segment, origin, this.network.scheduler.now));
      return checked('rule()', Fate, fate);
    };
  }

  /** Delivers a forged TCP segment at this instant. */
  inject(segment: ForgedSegment): void {
    const tuple = checked('segment', FourTuple, segment);
    const given = checked('segment', Forgery, segment);
    const { flags, seq, ack = 0, window = 29200, payload = NO_PAYLOAD } = given;
    const forged = tcpSegment(tuple, flags, seq, ack, window, tcp_options_write(given), payload);
    this.network.scheduler.at(this.network.scheduler.now, () => this.network.inject(forged));
  }

  /** Lets `duration` pass or, with none, runs until nothing is left to happen. */
  run(duration?: string): void {
    const { scheduler } = this.network;
    scheduler.runUntil(
      duration === undefined ? Infinity : scheduler.now + checked('duration', DurationNs, duration),
    );
  }

  /** Every segment so far as a pcap file, lost ones included. */
  toPcap(): Uint8Array {
    const pieces: Uint8Array[] = [];
    const writer = new PcapWriter(this.network.settings.startNs, (bytes) =>
      pieces.push(bytes.slice()),
    );
    this.sent.forEach((segment, i) => writer.add(segment, this.segments[i].elapsedNs));
    writer.flush();
    return concat(pieces);
  }

  private stackAt(host: Host, address: Address): Stack {
    const text = formatAddress(address);
    const owner = this.owners.get(text);
    if (owner && owner !== host) throw new SecseqError(`${text} already belongs to another host`);
    const stack =
      this.stacks.get(host) ?? new Stack(this.network.scheduler, this.network, host.model.config);
    if (!owner) {
      stack.addresses.push(address);
      this.network.attach(address, stack);
    }
    this.owners.set(text, host);
    this.stacks.set(host, stack);
    return stack;
  }
}
