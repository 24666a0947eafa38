// Gaussian elimination over GF(2), where adding is XOR, one row at a time.

/** A row is some words of inputs, and then some words that are a linear function of them. */
export class XorBasis {
  rank = 0;
  /** The caller fills this in, and `reduce` and `learn` change it. */
  readonly row: Int32Array;
  /** For each input bit, the row that has it as its first. */
  private readonly rows: Int32Array;
  private readonly hasRow: Uint8Array;
  private readonly width: number;

  constructor(
    private readonly inputWords: number,
    outputWords: number,
  ) {
    this.width = inputWords + outputWords;
    this.row = new Int32Array(this.width);
    this.rows = new Int32Array(32 * inputWords * this.width);
    this.hasRow = new Uint8Array(32 * inputWords);
  }

  clear(): void {
    this.rank = 0;
    this.hasRow.fill(0);
  }

  /**
   * Cancels the row's inputs with known rows, whose outputs are added to its own. Gives the first
   * input bit that none can cancel, or -1.
   */
  reduce(): number {
    const { row, rows, hasRow, inputWords, width } = this;
    for (let word = 0; word < inputWords; word++) {
      for (let bits = row[word]; bits !== 0;) {
        const bit = 32 * word + Math.clz32(bits);
        row[word] = bits;
        if (hasRow[bit] === 0) return bit;
        bits ^= rows[bit * width + word];
        for (let i = word + 1; i < width; i++) row[i] ^= rows[bit * width + i];
      }
      row[word] = 0;
    }
    return -1;
  }

  /** False if the row's inputs follow from known rows. Its outputs are then 0 if they follow too. */
  learn(): boolean {
    const { row, rows, width } = this;
    const bit = this.reduce();
    if (bit < 0) return false;
    for (let i = 0; i < width; i++) rows[bit * width + i] = row[i];
    this.hasRow[bit] = 1;
    this.rank++;
    return true;
  }
}
