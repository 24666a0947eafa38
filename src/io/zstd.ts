// fzstd does not test a frame's checksum, so a flipped bit would pass as data. This walks the
// frames (RFC 8878, 3.1) to test it.
import { concat } from '../core/bytes.js';
import { CompressedInput, littleEndian } from './compressed-input.js';

const FRAME_MAGIC = 0xfd2fb528;
const RLE_BLOCK = 1;

const isSkippable = (magic: number): boolean => magic >>> 4 === 0x184d2a5;

/** The window, dictionary and content size fields that a frame's descriptor announces. */
function headerBytes(descriptor: number): number {
  const isSingleSegment = (descriptor >> 5) & 1;
  const dictionary = [0, 1, 2, 4][descriptor & 3];
  return 1 - isSingleSegment + dictionary + [isSingleSegment, 2, 4, 8][descriptor >> 6];
}

export async function* unzstd(chunks: AsyncIterator<Uint8Array>): AsyncGenerator<Uint8Array> {
  const { Decompress } = await import('fzstd');
  const xxhash = await (await import('xxhash-wasm')).default();
  const input = new CompressedInput('zstd', chunks);

  async function* frame(magic: Uint8Array): AsyncGenerator<Uint8Array> {
    const [descriptor] = await input.take(1);
    const hash = xxhash.create64();
    const output: Uint8Array[] = [];
    const zstd = new Decompress((bytes) => {
      hash.update(bytes);
      if (bytes.length > 0) output.push(bytes);
    });
    const decode = (parts: ArrayLike<number>[], isLast = false): Uint8Array[] => {
      try {
        zstd.push(concat(parts), isLast);
      } catch (error) {
        throw input.corruption((error as Error).message);
      }
      return output.splice(0);
    };
    decode([magic, [descriptor], await input.take(headerBytes(descriptor))]);
    for (let isLast = false; !isLast;) {
      const header = await input.take(3);
      const bits = littleEndian(header);
      isLast = (bits & 1) === 1;
      const block = await input.take(((bits >> 1) & 3) === RLE_BLOCK ? 1 : bits >> 3);
      yield* decode([header, block]);
    }
    const checksum = await input.take(descriptor & 4 ? 4 : 0);
    yield* decode([checksum], true);
    if (checksum.length > 0 && littleEndian(checksum) !== Number(hash.digest() & 0xffffffffn))
      throw input.corruption('its checksum fails');
  }

  while (!(await input.isOver())) {
    const magic = await input.take(4);
    if (littleEndian(magic) === FRAME_MAGIC) yield* frame(magic);
    else if (!isSkippable(littleEndian(magic))) throw input.damage('is followed by other data');
    else
      for (let left = await input.number(4); left > 0; left -= 65536)
        await input.take(Math.min(left, 65536));
  }
}
