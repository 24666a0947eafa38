// Counts what a reader passed over, so that a warning can say how many and where.

/** `first` is a capture's frame, or a table's line. */
export class Tallies<Cause = string> extends Map<Cause, { count: number; readonly first: number }> {
  add(cause: Cause, place: number): void {
    const tally = this.get(cause);
    if (tally) tally.count++;
    else this.set(cause, { count: 1, first: place });
  }
}
