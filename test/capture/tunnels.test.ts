import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Dissector } from '../../src/capture/dissector.js';
import { LINK_TYPES } from '../../src/capture/protocols.js';
import { viewOf } from '../../src/core/bytes.js';
import { range } from '../../src/core/integers.js';
import { PacketBatch } from '../../src/wire/batch.js';
import { KEPT_FLAGS } from '../../src/wire/reader.js';
import { SECTION_BLOCK, block, bytesOf, packetBlock, pcapOf } from '../support/captures.js';
import { read, scratch } from '../support/files.js';
import { runTool, tools } from '../support/tools.js';
import {
  MALFORMED,
  OPENED,
  OPENED_BEYOND_TSHARK,
  ORDINARY,
  UNOPENED,
  type Frame,
} from './frames.js';

/** A pcapng file with an interface for each frame, so that link types can be mixed. */
function fileOf(frames: Frame[]): string {
  const packets = frames.map(([, hex]) => bytesOf(hex));
  return scratch(
    Buffer.concat([
      SECTION_BLOCK,
      ...frames.map(([linkType]) => block(1, [linkType, 0])),
      ...packets.map((data, i) => packetBlock(i, data)),
    ]),
  );
}

/** Dissects bytes with nothing after them, so that a read past the end throws. */
function dissected(linkType: number, bytes: Uint8Array) {
  const batch = new PacketBatch(1);
  const dissector = new Dissector(batch, KEPT_FLAGS.all);
  dissector.cursor.view = viewOf(bytes);
  dissector.dissect(LINK_TYPES[linkType], 0, bytes.length);
  return batch.length + dissector.tooShort + dissector.unopened.size + dissector.faulty.size;
}

const WITH_A_SYN = Object.entries({ ...OPENED, ...OPENED_BEYOND_TSHARK });

test.each(WITH_A_SYN)('reads %s', async (_name, [linkType, hex]) => {
  const { rows, warnings } = await read(scratch(pcapOf(linkType, [bytesOf(hex)])));
  const [src, dst] = hex.includes('20010db8')
    ? ['2001:db8::1', '2001:db8::2']
    : ['192.0.2.1', '198.51.100.7'];
  expect([rows, warnings]).toMatchObject([
    [{ kind: 'syn', src, sport: 40000, dst, dport: 443, seq: 0x01020304 }],
    [],
  ]);
});

test.skipIf(!tools.tshark)('tshark finds the same handshakes in those frames', async () => {
  const names = Object.keys(OPENED);
  const path = fileOf(Object.values(OPENED));
  const fields = ['frame.number', 'tcp.srcport', 'tcp.seq_raw'].map((field) => `-e${field}`);
  const lines = String(runTool('tshark', ['-n', '-r', path, '-Ytcp', '-Tfields', ...fields]));
  const expected = lines
    .trim()
    .split('\n')
    .map((line) => line.split('\t').map(Number));
  const { rows } = await read(path);
  expect(expected.map(([frame]) => names[frame - 1])).toEqual(names);
  expect(rows.map(({ frame, sport, seq }) => [frame, sport, seq])).toEqual(expected);
});

test('each protocol that may hide a handshake has a warning, with its count and first frame', async () => {
  const frames = [OPENED.TZSP, ...Object.values(UNOPENED).flat()];
  const { rows, warnings } = await read(fileOf(frames));
  expect(rows).toMatchObject([{ frame: 1 }]);
  expect(warnings).toEqual(
    Object.entries(UNOPENED).map(([name, own]) =>
      expect.stringMatching(
        `did not look inside ${own.length} packets? of ${name}, first at frame ${frames.indexOf(own[0]) + 1};`,
      ),
    ),
  );
});

test.each(Object.entries(ORDINARY))('passes over %s', async (_name, frame) => {
  expect(await read(fileOf([frame, OPENED.TZSP]))).toMatchObject({
    rows: [{ frame: 2 }],
    warnings: [],
  });
});

test.each(Object.entries(MALFORMED))('counts %s as too short', async (_name, frame) => {
  expect(await read(fileOf([frame, OPENED.TZSP]))).toMatchObject({
    rows: [{ frame: 2 }],
    warnings: [expect.stringMatching('1 packet too short to read, first at frame 1')],
  });
});

test('a handshake cut at any byte is a row or is counted', () => {
  const lost = WITH_A_SYN.flatMap(([name, [linkType, hex]]) => {
    const bytes = bytesOf(hex);
    return range(bytes.length)
      .filter((length) => dissected(linkType, bytes.subarray(0, length)) !== 1)
      .map((length) => `${name}, cut to ${length}`);
  });
  expect(lost).toEqual([]);
});

const damagedFrame = fc
  .tuple(
    fc.constantFrom(
      ...WITH_A_SYN.map(([, frame]) => frame),
      ...Object.values(UNOPENED).flat(),
      ...Object.values(ORDINARY),
    ),
    fc.array(fc.tuple(fc.nat(80), fc.nat(255)), { maxLength: 4 }),
    fc.integer({ min: 0, max: 250 }),
  )
  .map(([[linkType, hex], changes, length]): Frame => {
    const bytes = bytesOf(hex);
    for (const [at, byte] of changes) bytes[at] = byte;
    return [linkType, bytes.toString('hex', 0, length)];
  });

test('a damaged frame is never read past its end, and the skimmer hides none that counts', () =>
  fc.assert(
    fc.asyncProperty(fc.array(damagedFrame, { minLength: 200, maxLength: 200 }), async (frames) => {
      const { rows, warnings } = await read(fileOf(frames), { segments: 'all' });
      const counts = warnings.map((warning) =>
        Number(/(?:skipped|inside) (\d+)/.exec(warning)?.[1] ?? 0),
      );
      expect(counts.reduce((sum, count) => sum + count, rows.length)).toBe(
        frames.reduce((sum, [linkType, hex]) => sum + dissected(linkType, bytesOf(hex)), 0),
      );
    }),
    { numRuns: 25 },
  ));
