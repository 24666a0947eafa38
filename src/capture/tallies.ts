// Counts the packets that were passed over, so that a warning can say how many and where.

export class Tallies extends Map<string, { count: number; readonly firstFrame: number }> {
  add(cause: string, frame: number): void {
    const tally = this.get(cause);
    if (tally) tally.count++;
    else this.set(cause, { count: 1, firstFrame: frame });
  }
}
