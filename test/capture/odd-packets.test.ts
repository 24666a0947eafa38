// No single packet may end the reading of a capture, or hide a handshake without being counted.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CaptureReader } from '../../src/capture/capture-reader.js';
import { readWholeSegments } from '../../src/capture/whole-segments.js';
import { Host } from '../../src/index.js';
import {
  auditFiles,
  connectionsFiles,
  readHostFile,
  replayFile,
  verifyFile,
} from '../../src/node/index.js';
import { packetsIn } from '../support/batches.js';
import {
  SECTION_BLOCK,
  block,
  bytesOf,
  packetBlock,
  pcapOf,
  recordOffsets,
} from '../support/captures.js';
import { collect, fixture, listener, read, scratch } from '../support/files.js';
import { runs } from '../support/seed.js';
import { RULE_BREAKING } from './frames.js';

const MACS = '020000000001 020000000002';
const ipv4 = (protocol) => `45000000 00000000 40${protocol}0000 c0000201 c6336407`;
const tcp = (port = '9c40') => `${port}01bb 01020304 00000000 5002ffff 00000000`;
const syn = (port?) => `45000028 00000000 40060000 c0000201 c6336407 ${tcp(port)}`;
const tagged = (tags) => bytesOf(`${MACS} ${'8100 0001'.repeat(tags)} 0800 ${syn()}`);
const [FIRST, LAST] = ['0401', '0403'].map((port) => bytesOf(`${MACS} 0800 ${syn(port)}`));

/** The odd blocks between two SYNs on Ethernet. */
const between = (...blocks) =>
  Buffer.concat([
    SECTION_BLOCK,
    block(1, [1, 0]),
    packetBlock(0, FIRST),
    ...blocks,
    packetBlock(0, LAST),
  ]);

async function expectOneSkipped(file, fault) {
  expect(await read(scratch(file))).toMatchObject({
    rows: [{ frame: 1 }, { frame: 3 }],
    warnings: [expect.stringContaining(`the reader skipped 1 packet ${fault}`)],
  });
}

/** The rows and warnings of each analysis. */
async function analysed(path, host) {
  const analyses = {
    replay: (options) =>
      collect(replayFile(path, host, { ...options, predict: ['isn', 'port_offset', 'cookie'] })),
    verify: (options) => collect(verifyFile(path, host, { ...options, acks: true, exact: true })),
    connections: (options) => collect(connectionsFiles(path, options)),
    audit: (options) => auditFiles([path], options),
  };
  const results = {} as Record<keyof typeof analyses, { rows; warnings }>;
  for (const [name, analyse] of Object.entries(analyses)) {
    const warnings = [];
    results[name] = { rows: await analyse({ onWarning: (text) => warnings.push(text) }), warnings };
  }
  return results;
}

test('every analysis counts a packet with 40 VLAN tags in a warning, and reads the rest', async () => {
  const path = scratch(pcapOf(1, [FIRST, tagged(40), LAST]));
  const warnings = [
    `${path}: the reader skipped 1 packet with more than 16 nested headers, first at frame 2`,
  ];
  const rows = [{ sport: 0x401 }, { sport: 0x403 }];
  expect(await analysed(path, new Host({ seed: 'odd' }))).toMatchObject({
    replay: { rows, warnings },
    verify: { rows, warnings },
    connections: { rows, warnings },
    audit: { rows: [{ samples: 2 }], warnings },
  });
});

test('16 headers are read, and 17 are counted even in the first packet', async () =>
  expect(await read(scratch(pcapOf(1, [15, 14, 5000].map(tagged))))).toMatchObject({
    rows: [{ frame: 2 }],
    warnings: [expect.stringMatching('2 packets with more than 16 nested .* frame 1$')],
  }));

test.each([
  ['MPLS labels', `8847 ${'00010040'.repeat(39)} 00010140 ${syn()}`],
  ['IP headers', `0800 ${ipv4('04').repeat(39)} ${syn()}`],
  ['GRE tunnels', `0800 ${`${ipv4('2f')} 00000800`.repeat(40)} ${syn()}`],
  [
    'IPv6 extension headers',
    `86dd 60000000 01543c40 ${'20'.repeat(32)} ${'3c000104 00000000'.repeat(39)} 06000104 00000000 ${tcp()}`,
  ],
])('a packet with 40 %s is counted', (_name, hex) =>
  expectOneSkipped(between(packetBlock(0, bytesOf(MACS + hex))), 'with more than 16 nested'),
);

test.each(Object.entries(RULE_BREAKING))('%s is counted', (_name, [linkType, hex]) =>
  expectOneSkipped(
    between(block(1, [linkType, 0]), packetBlock(1, bytesOf(hex))),
    'with a malformed header, first at frame 2',
  ),
);

test.each([
  ['longer than its block', [packetBlock(0, FIRST, 2 ** 31)], 'with a length that overruns'],
  ['in a block with no room for its fields', [block(6, [0])], 'with a length that overruns'],
  ['in an empty simple block', [block(3, [])], 'with a length that overruns'],
  ['from no interface', [packetBlock(7, FIRST)], 'from an interface that'],
  [
    'from an interface whose block is empty',
    [block(1, []), block(1, [1, 0]), packetBlock(1, FIRST)],
    'from an interface that',
  ],
  [
    'of an unknown link type',
    [block(1, [147, 0]), packetBlock(1, FIRST)],
    'of the unsupported link type 147',
  ],
])('a pcapng packet %s is counted', (_name, blocks, fault) =>
  expectOneSkipped(between(...blocks), fault),
);

describe('a very long packet', () => {
  // It is full of sound records, which a reader that lost its place would take for packets.
  const longPacket = (bytes, filler) => Buffer.concat([FIRST, Buffer.alloc(bytes, filler)]);
  const FORMATS = {
    pcap: (bytes) => {
      const file = pcapOf(1, [FIRST, longPacket(bytes, pcapOf(1, [FIRST]).subarray(24)), LAST]);
      file.writeUInt32LE(2 ** 27, 16); // The snapshot length.
      return file;
    },
    pcapng: (bytes) => between(packetBlock(0, longPacket(bytes, packetBlock(0, FIRST)))),
  };

  test.each(Object.entries(FORMATS))('is read up to 16 MiB, in %s', async (_name, fileWith) =>
    expect(await read(scratch(fileWith(2 ** 24 - 100)))).toMatchObject({
      rows: [{ frame: 1 }, { frame: 2 }, { frame: 3 }],
      warnings: [],
    }),
  );

  test.each(Object.entries(FORMATS))('is counted above that, in %s', async (_name, fileWith) => {
    const file = fileWith(2 ** 24);
    await expectOneSkipped(file, 'over the limit of 16 MiB, first at frame 2');
    expect(await read(scratch(file.subarray(0, 5000)))).toMatchObject({
      rows: [{ frame: 1 }],
      warnings: [expect.stringMatching('a record declares a length of .* before that was read')],
    });
  });

  test('is dropped whole wherever a chunk ends', () => {
    for (const file of Object.values(FORMATS).map((fileWith) => fileWith(2 ** 24))) {
      const reader = CaptureReader.open(file, { reporter: listener() });
      for (let at = 0, size; at < file.length; at += size) {
        size = at < 300 || at >= file.length - 300 ? 1 : Math.min(2 ** 20, file.length - 300 - at);
        reader.push(file.subarray(at, at + size));
      }
      reader.flush();
      expect(packetsIn(reader.batch)).toMatchObject([{ frame: 1 }, { frame: 3 }]);
    }
  });
});

test('IP in MPLS stays IP, whole or cut, though its source reads as an EtherType and IPv4', async () => {
  const packet = `45000050 00000000 40060000 08004500 003cc633 ${tcp()} ${'00'.repeat(40)}`;
  const frame = bytesOf(`${MACS} 8847 00010140 ${packet}`);
  const { rows } = await read(scratch(pcapOf(1, [frame, frame.subarray(0, 60)])));
  expect(rows).toMatchObject([{ src: '8.0.69.0' }, { src: '8.0.69.0' }]);
});

test('a recording, which must be whole, is refused for such a packet', () =>
  expect(() => readWholeSegments(pcapOf(1, [FIRST, tagged(40), LAST]))).toThrow(
    'frame 2 is a packet with more than 16 nested headers',
  ));

test('whatever one packet holds and whenever it is stamped, the others keep their rows', async () => {
  const host = new Host(await readHostFile(fixture('boots/v7-x86_64/host.json')));
  const whole = readFileSync(fixture('boots/v7-x86_64/cookies.pcap'));
  const offsets = recordOffsets(whole);
  const sound = whole.subarray(0, offsets[40]);
  const before = await analysed(scratch(sound), host);
  const TIME_BYTES = 8;
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...before.replay.rows.slice(1, -2).map(({ frame }) => frame)),
      fc.array(fc.tuple(fc.nat(TIME_BYTES + 73), fc.nat(255)), { minLength: 1, maxLength: 12 }),
      async (frame, changes) => {
        const file = Buffer.from(sound);
        const record = file.subarray(offsets[frame - 1], offsets[frame]);
        // The record's own lengths stay, since without them no reader can find the next.
        for (const [at, byte] of changes) record[at < TIME_BYTES ? at : at + 8] = byte;
        const after = await analysed(scratch(file), host);
        const others = ({ rows }) =>
          rows
            .filter((row) => row.frame !== frame && row.kind !== 'ack')
            .map((row) => [row.frame, row.seq]);
        expect(others(after.replay)).toEqual(others(before.replay));
        expect(others(after.verify)).toEqual(others(before.verify));
        expect(after.connections.rows).toContainEqual(
          expect.objectContaining({ frame: before.connections.rows.at(-1).frame }),
        );
      },
    ),
    runs(8),
  );
});
