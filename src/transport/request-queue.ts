// A listener's half-open connections and their timers, for both protocols.
import type { Tuple } from '../inet/address.js';
import type { QueueLimits } from '../kernel/histories/handshake.js';
import { cancel, type Timer } from './device.js';
import { backoff } from './segments.js';
import type { Stack } from './stack.js';
import { TupleMap } from './tuple-map.js';

interface Entry<Request> {
  readonly request: Request;
  timeouts: number;
  timer: Timer | null;
}

/** Requests are keyed by the tuple of the packet that made them. */
export class RequestQueue<Request> {
  private readonly entries = new TupleMap<Entry<Request>>();
  /** Requests whose timer has not fired yet. */
  private young = 0;
  private readonly limits: ReturnType<QueueLimits>;

  constructor(
    private readonly stack: Stack,
    backlog: number,
    private readonly firstTimeoutSeconds: number,
    private readonly answerAgain: (request: Request) => void,
  ) {
    const { profile, sysctl } = stack.kernel.config;
    this.limits = profile.queueFull(backlog, sysctl);
  }

  get size(): number {
    return this.entries.size;
  }

  inet_csk_reqsk_queue_is_full(): boolean {
    return this.size >= this.limits.full;
  }

  find(tuple: Tuple): Request | undefined {
    return this.entries.get(tuple)?.request;
  }

  add(tuple: Tuple, request: Request): void {
    this.entries.set(tuple, { request, timeouts: 0, timer: null });
    this.young++;
    this.restartTimer(tuple);
  }

  remove(tuple: Tuple): void {
    const entry = this.entries.get(tuple);
    if (!entry) return;
    cancel(entry.timer);
    if (entry.timeouts === 0) this.young--;
    this.entries.delete(tuple);
  }

  restartTimer(tuple: Tuple): void {
    const entry = this.entries.get(tuple) as Entry<Request>;
    cancel(entry.timer);
    const seconds = entry.timeouts === 0 ? this.firstTimeoutSeconds : backoff(1, entry.timeouts);
    entry.timer = this.stack.setTimer(seconds, () => this.reqsk_timer_handler(tuple, entry));
  }

  private reqsk_timer_handler(tuple: Tuple, entry: Entry<Request>): void {
    if (entry.timeouts >= this.retriesAllowed()) {
      this.remove(tuple);
      return this.stack.device.count('requestExpired', tuple);
    }
    if (entry.timeouts++ === 0) this.young--;
    this.answerAgain(entry.request);
    this.restartTimer(tuple);
  }

  /** A queue that is over half full gives up sooner, the more so the fewer of its requests are new. */
  private retriesAllowed(): number {
    let retries = this.stack.kernel.config.sysctl.tcp_synack_retries;
    if (this.size < this.limits.crowded) return retries;
    for (let weight = 2 * this.young; retries > 2 && weight <= this.size; weight *= 2) retries--;
    return retries;
  }
}
