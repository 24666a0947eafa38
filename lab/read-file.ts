// The browser's counterpart of src/node/read-packets.ts.
import { Decompress } from 'fzstd';
import { toHex } from '../src/core/bytes.js';
import type { Reporter } from '../src/core/errors.js';
import type { PacketBatch } from '../src/wire/batch.js';
import { CaptureReader } from '../src/wire/capture/capture-reader.js';
import { Damage, readBatches } from '../src/wire/reader.js';
import { TableReader } from '../src/wire/table/table-reader.js';

type Bytes = ReadableStream<Uint8Array<ArrayBuffer>>;

function unzstd(): TransformStream<Uint8Array, Uint8Array<ArrayBuffer>> {
  const zstd = new Decompress();
  return new TransformStream({
    start: (controller) => void (zstd.ondata = (bytes): void => controller.enqueue(bytes.slice())),
    transform: (chunk) => void zstd.push(chunk),
    flush: () => void zstd.push(new Uint8Array(0), true),
  });
}

async function* chunksOf<Chunk>(stream: ReadableStream<Chunk>): AsyncGenerator<Chunk> {
  const reader = stream.getReader();
  const damage = (): never => {
    throw new Damage('the compressed file is cut short or corrupt');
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
    return magic === '28b52ffd' ? file.stream().pipeThrough(unzstd()) : file.stream();
  };
  const options = { reporter, detail: 'numbers' } as const;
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
