// One host on the network: its kernel, its sockets and counters, and who gets a segment.
import { familyOf, reversed } from '../inet/address.js';
import type { Address, Family, Proto, Tuple } from '../inet/address.js';
import { withSysctls, type HostConfig } from '../kernel/host-config.js';
import { Kernel, seededChance } from '../kernel/kernel.js';
import type { Profile } from '../kernel/profile.js';
import type { Sysctls } from '../kernel/sysctl.js';
import type { RandomBelow } from '../net/port-scans.js';
import type { PortAllocator } from '../net/port-search.js';
import { fastEngine } from '../net/wasm-engine.js';
import type { Segment } from '../wire/segment.js';
import { TCP_FLAGS } from '../wire/tcp-flags.js';
import type { CounterName } from './counters.js';
import type { Device, Origin } from './device.js';
import { HostClock } from './host-clock.js';
import { Mib } from './mib.js';
import { Peers } from './peers.js';
import { ReplyLimits } from './reply-limits.js';
import { resetFor } from './resets.js';
import { SocketTable } from './socket-table.js';
import { ETHERNET_MTU } from './tcp/negotiation.js';
import type { Timeline } from './timer.js';

/** Where time and chance enter a host. A re-enactment gives its own. */
export interface TimeAndChance {
  readonly clock: HostClock;
  readonly ports: PortAllocator;
  /** Where bind() starts to look for a port. */
  readonly bindDraw: RandomBelow;
}

function fromSeed(timeline: Timeline, kernel: Kernel): TimeAndChance {
  return {
    clock: new HostClock(timeline, kernel),
    ports: kernel.ports,
    bindDraw: seededChance(kernel.config, 'bind'),
  };
}

export class Stack {
  kernel: Kernel;
  readonly clock: HostClock;
  readonly bindDraw: RandomBelow;
  readonly addresses: Address[] = [];
  readonly tables = { tcp: new SocketTable(), dccp: new SocketTable() };
  readonly mib = new Mib();
  readonly peers = new Peers();
  readonly limits: ReplyLimits;
  /** What tcp_max_tw_buckets limits. */
  timeWaits = 0;
  mtu = ETHERNET_MTU;
  private readonly ports: PortAllocator;

  constructor(
    timeline: Timeline,
    readonly device: Device,
    config: HostConfig,
    timeAndChance = fromSeed,
  ) {
    this.kernel = new Kernel(config, fastEngine);
    const { clock, ports, bindDraw } = timeAndChance(timeline, this.kernel);
    [this.clock, this.ports, this.bindDraw] = [clock, ports, bindDraw];
    this.limits = new ReplyLimits(this);
  }

  get sysctl(): Sysctls {
    return this.kernel.config.sysctl;
  }

  get profile(): Profile {
    return this.kernel.profile;
  }

  /** For a limit that binds only if it was set, since a real kernel's follows its RAM or its vendor. */
  limitIfSet(name: 'somaxconn' | 'tcp_max_syn_backlog'): number {
    return this.kernel.config.sysctlsSet.includes(name) ? this.sysctl[name] : Infinity;
  }

  setSysctls(settings: Readonly<Record<string, unknown>>): void {
    this.kernel = new Kernel(withSysctls(this.kernel.config, settings), fastEngine);
    for (const table of Object.values(this.tables)) table.reconsider();
  }

  sourceAddress(family: Family): Address | undefined {
    return this.addresses.find((address) => familyOf(address) === family);
  }

  /** The tuple with the source port that connect() takes, or null if none is free. */
  withFreePort(proto: Proto, tuple: Tuple): Tuple | null {
    const { clock, kernel, ports } = this;
    const sport = this.tables[proto].freePort(tuple, clock.now, (isBusy) =>
      kernel.takePort(tuple, clock.instant, isBusy, ports),
    );
    if (sport !== null) return { src: tuple.src, sport, dst: tuple.dst, dport: tuple.dport };
    this.device.count('noFreePort', tuple);
    return null;
  }

  /** tcp_v4_rcv() */
  receive(segment: Segment): void {
    if (segment.proto === 'tcp') this.mib.TcpInSegs++;
    this.deliver(segment);
  }

  deliver(segment: Segment): void {
    const table = this.tables[segment.proto];
    const own = reversed(segment.tuple);
    const receiver = table.find(own) ?? table.binds.inet_lookup_listener(own.src, own.sport);
    if (receiver) receiver.receive(segment);
    else this.refuse(segment, 'closedPort');
  }

  /** A segment that was sent before is counted by its sender, as a retransmission. */
  send(segment: Segment, origin: Origin = null): void {
    if (segment.proto === 'tcp') this.mib.TcpOutSegs++;
    if (segment.proto === 'tcp' && segment.flags & TCP_FLAGS.RST) this.mib.TcpOutRsts++;
    this.device.send(segment, origin);
  }

  drop({ tuple }: { readonly tuple: Tuple }, why: CounterName): void {
    this.device.count(why, tuple);
  }

  approximate(tuple: Tuple, what: string): void {
    this.device.approximate?.(tuple, what);
  }

  /** Drops a segment, and answers it with a reset. */
  refuse(segment: Segment, why: CounterName | null): void {
    if (why) this.drop(segment, why);
    const reset = resetFor(segment);
    if (reset) this.send(reset);
  }
}
