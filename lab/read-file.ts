// The browser's counterpart of src/node/read-packets.ts.
import { toHex } from '../src/core/bytes.js';
import type { Reporter } from '../src/core/errors.js';
import type { PacketBatch } from '../src/wire/batch.js';
import { CaptureReader } from '../src/capture/capture-reader.js';
import { Damage, readBatches } from '../src/wire/reader.js';
import { TableReader } from '../src/tables/table-reader.js';
import { unzstd } from '../src/io/zstd.js';

type Bytes = ReadableStream<Uint8Array<ArrayBuffer>>;

function fromZstd(packed: Bytes): Bytes {
  const chunks = unzstd(chunksOf(packed));
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const next = await chunks.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value.slice());
    },
  });
}

async function* chunksOf<Chunk>(stream: ReadableStream<Chunk>): AsyncGenerator<Chunk> {
  const reader = stream.getReader();
  const damage = (error: unknown): never => {
    throw error instanceof Damage
      ? error
      : new Damage('the compressed file is cut short or corrupt');
  };
  for (
    let next = await reader.read().catch(damage);
    !next.done;
    next = await reader.read().catch(damage)
  )
    yield next.value;
}

export async function* readFile(file: Blob, reporter: Reporter): AsyncGenerator<PacketBatch> {
  const magic = toHex(new Uint8Array(await file.slice(0, 4).arrayBuffer()));
  const open = (): Bytes => {
    if (magic.startsWith('1f8b')) return file.stream().pipeThrough(new DecompressionStream('gzip'));
    return magic === '28b52ffd' ? fromZstd(file.stream()) : file.stream();
  };
  const options = { reporter };
  const start = await chunksOf(open()).next();
  const capture = start.done ? null : CaptureReader.open(start.value, options);
  if (capture) yield* readBatches(capture, chunksOf(open()), reporter);
  else
    yield* readBatches(
      new TableReader(options),
      chunksOf(open().pipeThrough(new TextDecoderStream())),
      reporter,
    );
}
