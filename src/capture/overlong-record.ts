// A record that is too long to hold in memory. Its bytes are dropped as they come, so that the
// records after it are still read.

/** As it reads after "3 packets". */
export const OVERLONG = 'over the limit of 16 MiB';

export class OverlongRecord {
  constructor(
    readonly length: number,
    private bytesToDrop: number,
  ) {}

  get isDropped(): boolean {
    return this.bytesToDrop === 0;
  }

  /** Gives how many of the available bytes it took. */
  drop(available: number): number {
    const bytes = Math.min(available, this.bytesToDrop);
    this.bytesToDrop -= bytes;
    return bytes;
  }
}
