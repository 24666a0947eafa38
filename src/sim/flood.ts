// The `flood` scenario: spoofed SYNs at a steady rate, and a few real clients among them.
import type { Reporter } from '../core/errors.js';
import { SeededStream } from '../core/seeded.js';
import type { Address } from '../inet/address.js';
import { SECOND } from '../inet/time.js';
import { TCP_FLAGS, type TcpOptions } from '../wire/packet.js';
import { checkSegmentLimit } from './network.js';
import { linkMss, tcpSegment } from './segments.js';
import { TwoHosts, type Stage } from './two-hosts.js';

export interface FloodSettings {
  /** Spoofed SYNs a second. */
  readonly rate: number;
  readonly durationNs: number;
  readonly clients: number;
}

export type FloodTally = {
  syns: number;
  cookies_sent: number;
  dropped: number;
  clients: number;
  established: number;
};

export const FLOOD_FIELDS = ['syns', 'cookies_sent', 'dropped', 'clients', 'established'] as const;

/** What happened in one second, and the queue's length at its end. */
export type FloodSecond = FloodTally & { second: number; queue: number };

/** From ranges that nobody answers for: 198.18.0.0/15 (RFC 2544) and 2001:db8:f::/48. */
function spoofedAddress(like: Address, bits: number): Address {
  const high = (bits >>> 8) & 0xff;
  const low = bits & 0xff;
  const top = (bits >>> 16) & 1;
  return like.length === 4
    ? [198, 18 + top, high, low]
    : [0x20, 0x01, 0x0d, 0xb8, 0, 0x0f, 0, 0, 0, 0, 0, 0, 0, top, high, low];
}

export class Flood extends TwoHosts {
  private readonly attacker: SeededStream;
  private readonly synOptions: TcpOptions;
  private readonly totalSyns: number;
  private spoofed = 0;
  private clientsStarted = 0;

  constructor(
    stage: Stage,
    readonly settings: FloodSettings,
    reporter?: Reporter,
  ) {
    const totalSyns = Math.ceil((settings.rate * settings.durationNs) / SECOND);
    checkSegmentLimit(
      (stage.server.sysctl.tcp_syncookies === 0 ? 1 : 2) * totalSyns + 3 * settings.clients,
    );
    super(stage, reporter);
    this.totalSyns = totalSyns;
    this.attacker = new SeededStream(stage.seed, 'attacker');
    this.synOptions = { mss: linkMss(stage.ends.tuple), wscale: 7, sack: true, tsval: 1, tsecr: 0 };
    this.scheduleClient();
  }

  get tally(): FloodTally {
    const { synsReceived, cookiesSent, queueFull, established } = this.network.counters;
    return {
      syns: synsReceived,
      cookies_sent: cookiesSent,
      dropped: queueFull,
      clients: this.clientsStarted,
      established,
    };
  }

  /** Runs up to, but not including, the instant `endNs`. */
  private runUntil(endNs: number): void {
    const { scheduler } = this.network;
    const spacing = SECOND / this.settings.rate;
    for (; this.spoofed < this.totalSyns; this.spoofed++) {
      const arrival = Math.floor(this.spoofed * spacing);
      if (arrival >= endNs) break;
      scheduler.runUntil(arrival);
      this.spoof();
    }
    scheduler.runUntil(endNs - 1);
  }

  /** Runs the whole flood in slices short enough to show progress; a slice may end a second. */
  *slices(): Generator<FloodSecond | null> {
    const { durationNs, rate } = this.settings;
    const sliceNs = Math.ceil(SECOND / Math.max(1, rate / 200_000));
    let before = this.tally;
    for (let second = 1, now = 0; now < durationNs; second++) {
      const end = Math.min(second * SECOND, durationNs);
      for (now += sliceNs; now < end; now += sliceNs) {
        this.runUntil(now);
        yield null;
      }
      this.runUntil((now = end));
      const after = this.tally;
      const during = Object.fromEntries(
        FLOOD_FIELDS.map((field) => [field, after[field] - before[field]]),
      ) as FloodTally;
      before = after;
      yield { second, ...during, queue: this.listener.queue.size };
    }
  }

  private spoof(): void {
    const { dst, dport } = this.stage.ends.tuple;
    const bits = this.attacker.uint32();
    const tuple = { src: spoofedAddress(dst, bits), sport: 32768 + (bits >>> 17), dst, dport };
    this.network.inject(
      tcpSegment(tuple, TCP_FLAGS.SYN, this.attacker.uint32(), 0, 29200, this.synOptions),
    );
  }

  /** Clients arrive evenly from 10% to 90% of the duration. */
  private scheduleClient(): void {
    const { clients, durationNs } = this.settings;
    if (this.clientsStarted === clients) return;
    const share = clients === 1 ? 0 : this.clientsStarted / (clients - 1);
    this.network.scheduler.at(Math.round(durationNs * (0.1 + 0.8 * share)), () => {
      const client = this.connect();
      if (client) client.onSettled = (): void => this.forgetLater(client.tuple);
      this.clientsStarted++;
      this.scheduleClient();
    });
  }
}
