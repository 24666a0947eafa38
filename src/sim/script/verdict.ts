// The two ways in which a script stops short. Each is thrown from the line that causes it.

export abstract class Verdict extends Error {
  abstract readonly result: 'failed' | 'unsupported';

  constructor(
    /** Null for the whole of the event that is running, and for its line. */
    public expected: string | null,
    readonly got: string,
    public line: number | null = null,
  ) {
    super(got);
  }
}

/** The kernel did not do what the script expects. */
export class Failed extends Verdict {
  readonly result = 'failed';
}

/** We cannot tell what a kernel would do. */
export class Unsupported extends Verdict {
  readonly result = 'unsupported';

  constructor(needs: string, text: string | null = null, line: number | null = null) {
    super(text, `needs ${needs}`, line);
  }
}
