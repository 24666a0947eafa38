// Node's gunzip drops its last output if other data follows a member. So zlib only inflates here,
// and this walks the members (RFC 1952, 2.3).
import { CompressedInput } from '../io/compressed-input.js';
import type { Chunks } from './chunks.js';

const MEMBER_MAGIC = 0x8b1f;
const FLAGS = { HEADER_CRC: 2, EXTRA: 4, NAME: 8, COMMENT: 16 };

/** Small, so that one piece of a highly compressed file cannot fill the memory. */
const PIECE_BYTES = 16384;

async function skipHeader(input: CompressedInput): Promise<void> {
  const [, flags] = await input.take(8);
  if (flags & FLAGS.EXTRA) await input.take(await input.number(2));
  for (const text of [FLAGS.NAME, FLAGS.COMMENT]) {
    for (let isOpen = (flags & text) !== 0; isOpen;) {
      const piece = await input.more(PIECE_BYTES);
      isOpen = !piece.includes(0);
      input.advance(isOpen ? piece.length : piece.indexOf(0) + 1);
    }
  }
  if (flags & FLAGS.HEADER_CRC) await input.take(2);
}

async function* member(input: CompressedInput): Chunks {
  const { createInflateRaw, crc32 } = await import('node:zlib');
  await skipHeader(input);
  const output: Uint8Array[] = [];
  let checksum = 0;
  let settle: (error?: Error | null) => void;
  const inflate = createInflateRaw({ chunkSize: 65536 })
    .on('error', (error) => settle(error))
    .on('data', (bytes: Buffer) => {
      checksum = crc32(bytes, checksum);
      output.push(bytes);
    });
  // zlib takes less than it is given only when the member has ended.
  for (let hasEnded = false; !hasEnded;) {
    const piece = await input.more(PIECE_BYTES);
    const before = inflate.bytesWritten;
    const error = await new Promise<Error | null | undefined>((resolve) =>
      inflate.write(piece, (settle = resolve)),
    );
    input.advance(inflate.bytesWritten - before);
    hasEnded = inflate.bytesWritten - before < piece.length;
    yield* output.splice(0);
    if (error) throw input.corruption(error.message);
  }
  inflate.close();
  if ((await input.number(4)) !== checksum) throw input.corruption('its checksum fails');
  await input.take(4); // The length, which adds nothing to the checksum.
}

export async function* gunzip(chunks: Chunks): Chunks {
  const input = new CompressedInput('gzip', chunks);
  while (!(await input.isOver())) {
    if ((await input.number(2)) !== MEMBER_MAGIC) throw input.damage('is followed by other data');
    yield* member(input);
  }
}
