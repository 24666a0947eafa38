// Gives each connection a slot, out of a fixed number, so that memory does not grow with the input.
// Slots are handed out in turn: when all are taken, the oldest connection gives way.

export const SLOTS = 2 ** 19;

/** Linux backs off to at most 120 s between tries, and a cookie dies within as long. */
export const MEMORY_SECONDS = 300;

/** How many pinned connections a new one may pass over before it takes a slot anyway. */
const PATIENCE = 8;

/** Slot 0 is never used, and so stands for none. */
export const NO_SLOT = 0;

/** A connection is known by a 64-bit hash. Those that share its low bits form a chain. */
export class ConnectionTable {
  /** Connections dropped for lack of room, while they could still have had a retransmission. */
  crowdedOut = 0;
  private readonly chains = new Int32Array(SLOTS);
  private readonly next = new Int32Array(SLOTS);
  private readonly low = new Int32Array(SLOTS);
  private readonly high = new Int32Array(SLOTS);
  private readonly lastSeconds = new Float64Array(SLOTS);
  private readonly isPinned = new Uint8Array(SLOTS);
  private newest = NO_SLOT;
  private isFull = false;

  find(low: number, high: number): number {
    let slot = this.chains[low & (SLOTS - 1)];
    while (slot !== NO_SLOT && (this.low[slot] !== low || this.high[slot] !== high))
      slot = this.next[slot];
    return slot;
  }

  add(low: number, high: number, seconds: number): number {
    let slot = this.advance();
    if (this.isFull) {
      for (let i = 0; i < PATIENCE && this.isPinned[slot] && this.isLive(slot, seconds); i++)
        slot = this.advance();
      if (this.isLive(slot, seconds)) this.crowdedOut++;
      this.remove(slot);
    }
    this.low[slot] = low;
    this.high[slot] = high;
    this.isPinned[slot] = 0;
    this.next[slot] = this.chains[low & (SLOTS - 1)];
    return (this.chains[low & (SLOTS - 1)] = slot);
  }

  touch(slot: number, seconds: number): void {
    this.lastSeconds[slot] = seconds;
  }

  /** Makes a connection one of the last to give way. */
  pin(slot: number): void {
    this.isPinned[slot] = 1;
  }

  private isLive(slot: number, now: number): boolean {
    return Math.abs(now - this.lastSeconds[slot]) <= MEMORY_SECONDS;
  }

  private advance(): number {
    if (++this.newest === SLOTS) [this.newest, this.isFull] = [1, true];
    return this.newest;
  }

  private remove(slot: number): void {
    const { chains, next } = this;
    const chain = this.low[slot] & (SLOTS - 1);
    let before = chains[chain];
    if (before === slot) chains[chain] = next[slot];
    else {
      while (next[before] !== slot) before = next[before];
      next[before] = next[slot];
    }
  }
}
