// Gives each connection a slot, out of a fixed number, so that memory does not grow with the input.
// Slots are handed out in turn: when all are taken, the oldest connection gives way.

export const SLOTS = 2 ** 19;

/** Linux backs off to at most 120 s between tries, and a cookie dies within as long. */
export const MEMORY_SECONDS = 300;

/** How many pinned connections a new one may pass over before it takes a slot anyway. */
const PATIENCE = 8;

/** Slot 0 is never used, and so stands for none. */
export const NO_SLOT = 0;

/** A bucket is as long as a cache line. On average, half of it is free. */
const BUCKET_ENTRIES = 16;
const ENTRIES = 2 * SLOTS;

const bucketOf = (hash: number): number => hash & (ENTRIES - BUCKET_ENTRIES);
/** The bits of a hash that neither its bucket nor its entry holds. */
const restOf = (low: number, high: number): number => (low & -ENTRIES) | (high & (SLOTS - 1));

/** A connection is known by 60 bits of a hash. An entry is its slot, under some of those bits. */
export class ConnectionTable {
  /** Connections dropped for lack of room, while they could still have had a retransmission. */
  crowdedOut = 0;
  private readonly entries = new Int32Array(ENTRIES);
  /** Counted from 1, since a free slot has none. */
  private readonly entryOf = new Int32Array(SLOTS);
  private readonly restOfHash = new Int32Array(SLOTS);
  /** Whole seconds, modulo 2^32. */
  private readonly lastSeconds = new Uint32Array(SLOTS);
  private readonly isPinned = new Uint8Array(SLOTS);
  private readonly isRenewed = new Uint8Array(SLOTS);
  private newest = NO_SLOT;
  /** Of no use, except that it keeps V8 from dropping the reads. */
  protected preloaded = 0;

  /** Reads the buckets of some hashes side by side, so that the waits for memory overlap. */
  preload(hashes: Uint32Array, start: number, end: number): void {
    const { entries } = this;
    for (let i = start; i < end; i++) {
      const bucket = bucketOf(hashes[2 * i]);
      this.preloaded ^= entries[bucket] ^ entries[bucket + BUCKET_ENTRIES - 1];
    }
  }

  find(low: number, high: number): number {
    const { entries, restOfHash } = this;
    const bucket = bucketOf(low);
    const tag = high & -SLOTS;
    for (let at = bucket; at < bucket + BUCKET_ENTRIES; at++) {
      const slot = entries[at] ^ tag;
      const isTagged = slot >>> 0 < SLOTS && slot !== NO_SLOT;
      if (isTagged && restOfHash[slot] === restOf(low, high)) return slot;
    }
    return NO_SLOT;
  }

  add(low: number, high: number, seconds: number): number {
    const { entries } = this;
    let slot = this.advance();
    for (let i = 0; i < PATIENCE && this.isPinned[slot] && this.isLive(slot, seconds); i++)
      slot = this.advance();
    this.drop(slot, seconds);

    const bucket = bucketOf(low);
    let at = bucket;
    while (at < bucket + BUCKET_ENTRIES && entries[at] !== 0) at++;
    if (at === bucket + BUCKET_ENTRIES) at = this.makeRoom(bucket, seconds);
    entries[at] = (high & -SLOTS) | slot;
    this.entryOf[slot] = at + 1;
    this.restOfHash[slot] = restOf(low, high);
    return slot;
  }

  touch(slot: number, seconds: number): void {
    this.lastSeconds[slot] = seconds;
  }

  /** Makes a connection one of the last to give way. */
  pin(slot: number): void {
    this.isPinned[slot] = 1;
  }

  /** Spares a slot once if its turn is near, so that no handshake loses it half way. */
  renew(slot: number): void {
    if (((slot - this.newest - 1) & (SLOTS - 1)) < SLOTS / 2) this.isRenewed[slot] = 1;
  }

  /** Forgets every connection. A new table would hold its memory beside the old one's for a while. */
  clear(): void {
    for (const column of [this.entries, this.entryOf, this.isPinned, this.isRenewed])
      column.fill(0);
  }

  isLive(slot: number, now: number): boolean {
    return Math.abs((now - this.lastSeconds[slot]) | 0) <= MEMORY_SECONDS;
  }

  private advance(): number {
    const { isRenewed } = this;
    let slot = (this.newest % (SLOTS - 1)) + 1;
    for (; isRenewed[slot]; slot = (slot % (SLOTS - 1)) + 1) isRenewed[slot] = 0;
    return (this.newest = slot);
  }

  /** Drops the oldest connection of a full bucket, and gives its entry. */
  private makeRoom(bucket: number, now: number): number {
    const worth = (slot: number): number =>
      this.lastSeconds[slot] + this.isPinned[slot] * MEMORY_SECONDS;
    const slots = this.entries
      .slice(bucket, bucket + BUCKET_ENTRIES)
      .map((entry) => entry & (SLOTS - 1));
    const oldest = slots.reduce((a, b) => (worth(b) < worth(a) ? b : a));
    this.drop(oldest, now);
    return bucket + slots.indexOf(oldest);
  }

  private drop(slot: number, now: number): void {
    if (this.entryOf[slot] === 0) return;
    if (this.isLive(slot, now)) this.crowdedOut++;
    this.entries[this.entryOf[slot] - 1] = 0;
    this.entryOf[slot] = 0;
    // Memory that is only read costs nothing.
    if (this.isPinned[slot]) this.isPinned[slot] = 0;
  }
}
