// A compressed stream, read in pieces of the sizes that its framing asks for.
import { concat, readUint } from '../core/bytes.js';
import { grouped } from '../core/text.js';
import { Damage } from '../wire/reader.js';

export class CompressedInput {
  private pending: Uint8Array = new Uint8Array(0);
  private position = 0;

  constructor(
    private readonly format: string,
    private readonly chunks: AsyncIterator<Uint8Array>,
  ) {}

  /** The next bytes, left unread, and valid until more are asked for. Empty only at the end. */
  async peek(): Promise<Uint8Array> {
    while (this.pending.length === 0) {
      const next = await this.chunks.next();
      if (next.done) break;
      this.pending = next.value;
    }
    return this.pending;
  }

  /** As `peek`, but at most `most` bytes, and there must be some. */
  async more(most: number): Promise<Uint8Array> {
    const bytes = await this.peek();
    if (bytes.length === 0) throw this.damage('is cut short');
    return bytes.subarray(0, most);
  }

  /** Passes over bytes that were just shown. */
  advance(length: number): void {
    this.pending = this.pending.subarray(length);
    this.position += length;
  }

  /** A copy of exactly this many bytes. */
  async take(length: number): Promise<Uint8Array> {
    const pieces: Uint8Array[] = [];
    for (let left = length; left > 0;) {
      const piece = new Uint8Array(await this.more(left));
      pieces.push(piece);
      this.advance(piece.length);
      left -= piece.length;
    }
    return concat(pieces);
  }

  /** gzip and zstd are both little-endian. */
  async number(size: number): Promise<number> {
    return littleEndian(await this.take(size));
  }

  /** Whether only padding is left. */
  async isOver(): Promise<boolean> {
    for (let bytes = await this.peek(); bytes.length > 0; bytes = await this.peek()) {
      const zeros = bytes.findIndex((byte) => byte !== 0);
      this.advance(zeros < 0 ? bytes.length : zeros);
      if (zeros >= 0) return false;
    }
    return true;
  }

  damage(what: string): Damage {
    return new Damage(`the ${this.format} stream ${what} near byte ${grouped(this.position)}`);
  }

  /** Unlike other damage, this casts doubt on what has been read. */
  corruption(cause: string): Damage {
    return this.damage(`is corrupt (${cause}), so rows may be wrong or missing; this showed`);
  }
}

export const littleEndian = (bytes: Uint8Array): number =>
  Number(readUint(bytes, 0, bytes.length, 'little'));
