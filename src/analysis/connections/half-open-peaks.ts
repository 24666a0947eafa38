// The most attempts that were half-open at once at each server.
import { TaskHeap } from '../../sim/task-heap.js';

/** Linux gives up on a request this long after its first SYN-ACK, with tcp_synack_retries=5. */
const REQUEST_LIFE_SECONDS = 63;
/** A flood's requests expire in groups this far apart, so that few changes need be kept. */
const GROUP_SECONDS = 0.125;
const MAX_CHANGES = 2 ** 17;

interface Change {
  readonly server: number;
  readonly seconds: number;
  count: number;
}

/** Attempts come in the order of their SYNs, and no change is earlier than its own SYN. */
export class HalfOpenPeaks {
  readonly peaks: Float64Array;
  /** Whether a change had to be made before its time, so that a peak may be too low. */
  isCutShort = false;
  private readonly current: Float64Array;
  private readonly changes = new TaskHeap<Change>();
  private readonly latestExpiry = new Map<number, Change>();
  private now = -Infinity;
  private added = 0;

  constructor(servers: number) {
    this.peaks = new Float64Array(servers);
    this.current = new Float64Array(servers);
  }

  /** Times are in seconds. `settled` is NaN if neither an ACK nor a RST came. */
  add(server: number, syn: number, synAck: number, settled: number): void {
    // Another file may go back in time, and then starts from nothing.
    this.advanceTo(syn < this.now - 1 ? Infinity : syn);
    this.now = syn;
    this.schedule({ server, seconds: synAck, count: 1 });
    if (!Number.isNaN(settled))
      return this.schedule({ server, seconds: Math.max(synAck, settled), count: -1 });
    const seconds = Math.ceil((synAck + REQUEST_LIFE_SECONDS) / GROUP_SECONDS) * GROUP_SECONDS;
    const group = this.latestExpiry.get(server);
    if (group?.seconds === seconds) return void group.count--;
    const expiry = { server, seconds, count: -1 };
    this.latestExpiry.set(server, expiry);
    this.schedule(expiry);
  }

  advanceTo(seconds: number): void {
    while (this.changes.firstTime < seconds) this.makeChange();
  }

  private schedule(change: Change): void {
    this.changes.add(change.seconds, this.added++, change);
    if (this.changes.size <= MAX_CHANGES) return;
    this.isCutShort = true;
    this.makeChange();
  }

  private makeChange(): void {
    const change = this.changes.takeFirst();
    const { server, count } = change;
    if (count < 0 && this.latestExpiry.get(server) === change) this.latestExpiry.delete(server);
    this.peaks[server] = Math.max(this.peaks[server], (this.current[server] += count));
  }
}
