import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { SecseqError } from '../../src/core/errors.js';
import { range } from '../../src/core/integers.js';
import { decompress } from '../../src/io/decompress.js';
import { readChunks } from '../../src/node/chunks.js';
import { startGunzip } from '../../src/node/gunzip.js';
import { PACKET_KEYS, collect, fixture, pick, read, recorded, scratch } from '../support/files.js';
import { runTool, tools } from '../support/tools.js';

describe('compression', () => {
  const capture = readFileSync(fixture('boots/v7-mips/tcp.pcap'));
  const long = Buffer.concat([capture, ...range(40).map(() => capture.subarray(24))]);

  test('a gzip download that stopped gives every packet that zlib can recover', async () => {
    const cut = gzipSync(long, { level: 0 }).subarray(0, 500_000);
    const { rows, warnings } = await read(scratch(cut));
    expect(rows.length).toBeGreaterThan(
      (await read(scratch(long.subarray(0, 499_000)))).rows.length - 1,
    );
    expect(warnings).toEqual([expect.stringMatching('gzip stream is cut short near byte 500,000')]);
  });

  test('joined and padded gzip members are one stream', async () => {
    const joined = Buffer.concat([
      gzipSync(capture.subarray(0, 999)),
      gzipSync(capture.subarray(999)),
      Buffer.alloc(70_000),
    ]);
    expect(await read(scratch(joined))).toMatchObject({
      rows: recorded('v7-mips', 'tcp.pcap').map((line) => pick(line, PACKET_KEYS)),
      warnings: [],
    });
  });

  test.skipIf(!tools.zstd)('zstd, around gzip, and cut short', async () => {
    expect((await read(scratch(runTool('zstd', ['-c'], gzipSync(long))))).rows).toHaveLength(
      41 * 72,
    );
    const { rows, warnings } = await read(scratch(runTool('zstd', ['-c'], long).subarray(0, -9)));
    expect([rows.length > 0, warnings]).toEqual([
      true,
      [expect.stringMatching('zstd stream is cut short')],
    ]);
  });

  const PACKERS = {
    gzip: (bytes) => gzipSync(bytes),
    zstd: (bytes) => runTool('zstd', ['-c'], bytes),
  };

  describe.for(['gzip', 'zstd'])('%s', (format) => {
    const when = test.skipIf(format === 'zstd' && !tools.zstd);

    when('other data after the stream loses no row', async () => {
      const parts = [capture.subarray(0, 999), capture.subarray(999)].map(PACKERS[format]);
      const { rows, warnings } = await read(
        scratch(Buffer.concat([...parts, Buffer.from('junk\n')])),
      );
      expect(rows).toHaveLength(72);
      expect(warnings).toEqual([expect.stringMatching('followed by other data')]);
    });

    when('no flipped bit changes the rows without a word', async () => {
      const packed = PACKERS[format](capture);
      const { rows } = await read(scratch(capture));
      for (let at = 0; at < packed.length; at += 61) {
        const result = await read(scratch(packed.with(at, packed[at] ^ (1 << (at % 8))))).catch(
          (error) => {
            expect(error).toBeInstanceOf(SecseqError);
          },
        );
        if (result?.warnings.length === 0) expect(result.rows).toEqual(rows);
      }
    });
  });

  describe.skipIf(!tools.zstd)('a zstd window', () => {
    // zstd cannot shrink the window to fit what it reads from a pipe.
    const withWindow = (bits) => runTool('zstd', ['-c', `--long=${bits}`], capture);
    const REFUSAL = 'over the limit of 128 MiB, so unpack it first';

    test('of 128 MiB is read', async () =>
      expect((await read(scratch(withWindow(27)))).rows).toHaveLength(72));

    test.each([28, 30, 31])('of %i bits is refused', (bits) =>
      expect(read(scratch(withWindow(bits)))).rejects.toThrow(REFUSAL),
    );

    test('is checked in a later frame', async () => {
      const { rows, warnings } = await read(scratch(Buffer.concat([20, 28].map(withWindow))));
      expect([rows.length, warnings]).toEqual([72, [expect.stringMatching(REFUSAL)]]);
    });

    // RFC 8878, 3.1.1.1: the window of a single segment is its content size, here 256 MiB.
    test('is checked in a single segment', () =>
      expect(read(scratch(Buffer.from('28b52ffda00000001002001000', 'hex')))).rejects.toThrow(
        REFUSAL,
      ));
  });

  test.for(['gzip', 'zstd'])(
    'a bomb in %s comes out a little at a time',
    async (format, { skip }) => {
      skip(format === 'zstd' && !tools.zstd);
      const size = 2 ** 25;
      const [, chunks] = await decompress(
        readChunks(scratch(PACKERS[format](Buffer.alloc(size)))),
        startGunzip,
      );
      const lengths = (await collect(chunks)).map(({ length }) => length);
      expect(lengths.reduce((sum, length) => sum + length)).toBe(size);
      expect(Math.max(...lengths)).toBeLessThan(17 * 2 ** 20);
    },
  );

  test('a cut table does not give its last, partial line', async () => {
    const text = `src,sport,dst,dport\n${'192.0.2.1,1,192.0.2.2,443\n'.repeat(3)}`;
    const { rows } = await read(scratch(gzipSync(text, { level: 0 }).subarray(0, -10)));
    expect(rows.map(({ dport }) => dport)).toEqual([443, 443]);
  });
});
