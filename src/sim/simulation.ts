// The public way to write a scenario: place hosts, open connections, and meddle with segments.
import { concat, utf8 } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import { oneOf, parseInteger, parseUint32, quote } from '../core/text.js';
import {
  PROTOS,
  formatAddress,
  formatEndpoint,
  type Address,
  type Connection,
  type Proto,
  type Tuple,
} from '../inet/address.js';
import { needsPort, parseConnection, parseEndpoint, parseEnds } from '../inet/parse.js';
import { parseDuration, parseTime } from '../inet/time.js';
import { DEFAULT_TIME_NS } from '../kernel/clock.js';
import type { Host } from '../kernel/host.js';
import type { ClientState } from '../transport/client.js';
import type { Counters } from '../transport/counters.js';
import { DccpClient, DccpListener } from '../transport/dccp.js';
import { tcpSegment } from '../transport/segments.js';
import { Stack } from '../transport/stack.js';
import { TcpClient, checkSynOptions, type SynOptions } from '../transport/tcp-client.js';
import type { Agreement, TcpConnection } from '../transport/tcp-connection.js';
import { TcpListener } from '../transport/tcp-listener.js';
import { parseFlags, type TcpOptions } from '../wire/packet.js';
import { PcapWriter } from '../wire/pcap-writer.js';
import type { Segment } from '../wire/segment.js';
import { Network, parseLoss } from './network.js';
import { viewSegment, type SegmentView } from './segment-view.js';
import { DEFAULT_BACKLOG, DEFAULT_RTT } from './two-hosts.js';

export interface SimulationOptions {
  /** When the run begins. Default: the instant of a seeded host's clock. */
  time?: bigint | string;
  rtt?: string;
  /** The chance that the link loses a segment, drawn from `seed`. */
  loss?: number;
  seed?: string;
}

/** A connection that a listener accepted. */
interface Accepted {
  /** The client's address and port. */
  readonly peer: string;
  /** What the server believes was agreed. Null for DCCP. */
  readonly agreement: Agreement | null;
  readonly received: Uint8Array;
}

interface Listener {
  readonly accepted: readonly Accepted[];
  /** Half-open requests. */
  readonly queued: number;
}

interface Connector {
  readonly state: ClientState;
  readonly port: number;
  /** Sends up to 536 bytes over TCP: now, or as soon as the connection is established. */
  write(data: string | Uint8Array): void;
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

const MAX_WRITE_BYTES = 536;

function payloadOf(data: string | Uint8Array): Uint8Array {
  const bytes = typeof data === 'string' ? utf8(data) : data;
  if (bytes.length <= MAX_WRITE_BYTES) return bytes;
  throw new SecseqError(`a write has at most ${MAX_WRITE_BYTES} bytes, not ${bytes.length}`);
}

export class Simulation {
  /** Every segment so far, as it left its sender. */
  readonly segments: (SegmentView & { lost: boolean })[] = [];
  private readonly sent: Segment[] = [];
  private readonly network: Network;
  private readonly stacks = new Map<Host, Stack>();
  private readonly owners = new Map<string, Host>();

  constructor({
    time = DEFAULT_TIME_NS,
    rtt = DEFAULT_RTT,
    loss = 0,
    seed = '',
  }: SimulationOptions = {}) {
    this.network = new Network({
      startNs: parseTime(time),
      rttNs: parseDuration('rtt', rtt),
      loss: parseLoss(loss),
      seed,
    });
    this.network.onSend = (segment, origin, lost): void => {
      this.sent.push(segment);
      this.segments.push({ ...viewSegment(segment, origin, this.network.scheduler.now), lost });
    };
  }

  get counters(): Readonly<Counters> {
    return this.network.counters;
  }

  listen(
    host: Host,
    endpoint: string,
    options: { proto?: Proto; backlog?: number } = {},
  ): Listener {
    const { address, port } = parseEndpoint(endpoint);
    if (port === null) throw needsPort(endpoint);
    const stack = this.stackAt(host, address);
    const proto = oneOf('protocol', options.proto ?? 'tcp', PROTOS);
    const listener = new (proto === 'tcp' ? TcpListener : DccpListener)(
      stack,
      parseUint32('backlog', options.backlog ?? DEFAULT_BACKLOG),
    );
    const accepted: Accepted[] = [];
    listener.onAccept = ({ dst, dport }: Tuple, connection?: TcpConnection): void => {
      accepted.push({
        peer: formatEndpoint(dst, dport),
        agreement: connection?.start.agreement ?? null,
        get received() {
          return connection?.received ?? new Uint8Array(0);
        },
      });
    };
    stack.listen(proto, address, port, listener);
    return {
      accepted,
      get queued(): number {
        return listener.queue.size;
      },
    };
  }

  /** Sends the first segment now. With no port in `from`, the host's port search picks one. */
  connect(
    host: Host,
    from: string,
    to: string,
    options: SynOptions & { proto?: Proto } = {},
  ): Connector {
    const ends = parseEnds(from, to);
    const stack = this.stackAt(host, ends.tuple.src);
    const proto = oneOf('protocol', options.proto ?? 'tcp', PROTOS);
    const tuple = ends.hasSourcePort ? ends.tuple : stack.withFreePort(proto, ends.tuple);
    if (!tuple || stack.isInUse(proto, tuple))
      throw new SecseqError(`no free source port from ${quote(from)} to ${quote(to)}`);
    const client =
      proto === 'tcp'
        ? new TcpClient(stack, tuple, checkSynOptions(options))
        : new DccpClient(stack, tuple);
    const waiting: Uint8Array[] = [];
    const flush = (): void => {
      const connection = client instanceof TcpClient ? client.connection : null;
      if (connection) for (const data of waiting.splice(0)) connection.write(data);
    };
    client.onSettled = flush;
    client.open();
    return {
      port: tuple.sport,
      get state(): ClientState {
        return client.state;
      },
      write(data): void {
        if (proto === 'dccp') throw new SecseqError('data is simulated only over TCP');
        waiting.push(payloadOf(data));
        flush();
      },
    };
  }

  /** Sets the rule that sees each segment that an endpoint sends from now on. */
  intercept(rule: Interceptor): void {
    this.network.intercept = (segment, origin): number | 'drop' => {
      const fate = rule(viewSegment(segment, origin, this.network.scheduler.now));
      return fate === 'drop' ? fate : fate ? parseDuration('delay', fate.delay) : 0;
    };
  }

  /** Delivers a forged TCP segment at this instant. */
  inject(forged: ForgedSegment): void {
    const flags = parseFlags(forged.flags);
    if (flags === null)
      throw new SecseqError(
        `flags ${quote(forged.flags)} are not understood; write them as in SYN|ACK`,
      );
    const {
      mss = null,
      wscale = null,
      sack = false,
      tsval = null,
      tsecr = tsval === null ? null : 0,
    } = forged;
    const [seq, ack] = [parseUint32('seq', forged.seq), parseUint32('ack', forged.ack ?? 0)];
    const window = parseInteger('window', forged.window ?? 29200, 0, 65535);
    const options = { mss, wscale, sack, tsval, tsecr };
    const segment = tcpSegment(
      parseConnection(forged),
      flags,
      seq,
      ack,
      window,
      options,
      payloadOf(forged.payload ?? ''),
    );
    this.network.scheduler.at(this.network.scheduler.now, () => this.network.inject(segment));
  }

  /** Lets `duration` pass or, with none, runs until nothing is left to happen. */
  run(duration?: string): void {
    const { scheduler } = this.network;
    scheduler.runUntil(
      duration === undefined ? Infinity : scheduler.now + parseDuration('duration', duration),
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
    if (!owner) this.network.attach(address, stack);
    this.owners.set(text, host);
    this.stacks.set(host, stack);
    return stack;
  }
}
