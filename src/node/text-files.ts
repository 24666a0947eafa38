// Bytes to text. encoding-sniffer deals with byte-order marks and UTF-16.
import { DecodeStream, decodeBuffer } from 'encoding-sniffer';
import { readAll, type Chunks } from './chunks.js';

// Three bytes hold any byte-order mark, and keep the sniffer from looking for HTML.
const SNIFFING = { defaultEncoding: 'utf-8', maxBytes: 3 };

/** Small enough that each piece's lines die young. */
const PIECE_BYTES = 32768;

export async function* decodeText(chunks: Chunks): AsyncGenerator<string> {
  const decoder = new DecodeStream(SNIFFING);
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
      decoder.write(Buffer.from(chunk.subarray(at, at + PIECE_BYTES)));
      for (let text: unknown; (text = decoder.read()) !== null;) yield text as string;
    }
  }
  yield* decoder.end() as AsyncIterable<string>;
}

export async function readText(path: string, what: string, limitMiB: number): Promise<string> {
  const refusal = `over the limit of ${limitMiB} MiB for ${what}`;
  return decodeBuffer(Buffer.from(await readAll(path, limitMiB * 2 ** 20, refusal)), SNIFFING);
}
