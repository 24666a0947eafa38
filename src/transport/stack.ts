// One host on the network: its kernel, its clocks and timers, and which socket gets a segment.
import { mod } from '../core/integers.js';
import { reversed, sameAddress, type Address, type Proto, type Tuple } from '../inet/address.js';
import { SECOND } from '../inet/time.js';
import type { HostConfig } from '../kernel/host-config.js';
import { Kernel } from '../kernel/kernel.js';
import { fastEngine } from '../net/wasm-engine.js';
import { TCP_FLAGS } from '../wire/packet.js';
import type { Segment } from '../wire/segment.js';
import type { Clock, Device, Timer } from './device.js';
import { resetFor } from './segments.js';
import { TupleMap } from './tuple-map.js';

export interface Socket {
  receive(segment: Segment): void;
}

interface Listening {
  readonly proto: Proto;
  readonly address: Address;
  readonly port: number;
  readonly socket: Socket;
}

/** The coarsest rounding of a timer in the recordings. The real wheel has coarser levels too. */
const COARSEST_TIMER_NS = 0.7 * SECOND;

export class Stack {
  readonly kernel: Kernel;
  /** Keyed by the tuple of the segments that arrive. */
  private readonly connections = { tcp: new TupleMap<Socket>(), dccp: new TupleMap<Socket>() };
  private readonly listeners: Listening[] = [];
  private readonly minute = { value: 0, validUntil: -1 };

  constructor(
    readonly clock: Clock,
    readonly device: Device,
    config: HostConfig,
  ) {
    this.kernel = new Kernel(config, fastEngine);
  }

  /** Worked out once a minute, not once a segment. */
  get cookieCounter(): number {
    const { clock, kernel, minute } = this;
    if (clock.now >= minute.validUntil) {
      const { timeNs, startNs } = clock;
      minute.value = kernel.cookieTime.tcp_cookie_time(timeNs);
      minute.validUntil = Number(kernel.cookieTime.nextChange(timeNs) - startNs);
    }
    return minute.value;
  }

  tsval(offset: number): number {
    return (this.kernel.timestampClock(this.clock.timeNs) + offset) >>> 0;
  }

  /**
   * The timer wheel (kernel/time/timer.c) rounds a timeout up to a multiple of 8^level ticks. So
   * timers fire a little late, and those set close together fire in the same tick.
   */
  setTimer(seconds: number, action: () => void): Timer {
    const { clock, config } = this.kernel;
    const { timeNs, startNs } = this.clock;
    const ticks = Math.ceil(seconds * config.hz);
    let grain = 1;
    while (ticks >= 63 * grain && (8 * grain * SECOND) / config.hz <= COARSEST_TIMER_NS) grain *= 8;
    const rounded =
      ticks + grain - mod(Number(clock.jiffies(timeNs) % BigInt(grain)) + ticks, grain);
    return this.clock.timerAt(Number(clock.tickStart(timeNs, rounded) - startNs), action);
  }

  listen(proto: Proto, address: Address, port: number, socket: Socket): void {
    this.listeners.push({ proto, address, port, socket });
  }

  /** Here and below, `tuple` has this host first. */
  register(proto: Proto, tuple: Tuple, socket: Socket): void {
    this.connections[proto].set(reversed(tuple), socket);
  }

  forget(proto: Proto, tuple: Tuple): void {
    this.connections[proto].delete(reversed(tuple));
  }

  isInUse(proto: Proto, tuple: Tuple): boolean {
    return this.connections[proto].get(reversed(tuple)) !== undefined;
  }

  /** The tuple with the source port that connect() takes, or null if none is free. */
  withFreePort(proto: Proto, tuple: Tuple): Tuple | null {
    const sport = this.kernel.takePort(tuple, this.clock.timeNs, (port) =>
      this.isInUse(proto, { ...tuple, sport: port }),
    );
    if (sport === null) this.device.count('noFreePort', tuple);
    return sport === null ? null : { ...tuple, sport };
  }

  receive(segment: Segment): void {
    const { proto, tuple } = segment;
    const socket = this.connections[proto].get(tuple) ?? this.listenerFor(proto, tuple);
    if (socket) return socket.receive(segment);
    this.device.count('closedPort', tuple);
    const isReset =
      segment.proto === 'tcp' ? segment.flags & TCP_FLAGS.RST : segment.type === 'reset';
    if (!isReset) this.device.send(resetFor(segment), null);
  }

  private listenerFor(proto: Proto, { dst, dport }: Tuple): Socket | undefined {
    for (const listener of this.listeners) {
      if (listener.port === dport && listener.proto === proto && sameAddress(listener.address, dst))
        return listener.socket;
    }
    return undefined;
  }
}
