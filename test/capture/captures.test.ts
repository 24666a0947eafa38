import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { viewOf } from '../../src/core/bytes.js';
import { SecseqError } from '../../src/core/errors.js';
import { range } from '../../src/core/integers.js';
import { CaptureReader } from '../../src/capture/capture-reader.js';
import { Dissector } from '../../src/capture/dissector.js';
import { Layer, byUdpPort } from '../../src/capture/protocols.js';
import { Skimmer } from '../../src/capture/skimmer.js';
import { KEPT_FLAGS, readBatches } from '../../src/wire/reader.js';
import { packetsIn } from '../support/batches.js';
import { bytesOf, pcapOf, recordOffsets } from '../support/captures.js';
import {
  PACKET_KEYS,
  fixture,
  listener,
  pick,
  read,
  readLines,
  scratch,
} from '../support/files.js';
import { runs } from '../support/seed.js';
import { tools } from '../support/tools.js';

describe('awkward inputs', () => {
  test.each(JSON.parse(readFileSync(fixture('awkward/cases.json'), 'utf8')))(
    '$file',
    async (sample) => {
      const [reading, message] = [
        read(fixture('awkward', sample.file)),
        new RegExp(sample.message_regex ?? '', 'i'),
      ];
      const withoutPath = (text) => text.slice(text.indexOf(sample.file) + sample.file.length);
      if (sample.expect === 'error')
        return expect(
          await reading.then(
            () => '',
            (error) => withoutPath(error.message),
          ),
        ).toMatch(message);
      const { rows, warnings } = await reading;
      expect(rows).toMatchObject(sample.rows.map((row, i) => ({ ...row, ...sample.packets?.[i] })));
      expect(warnings.map(withoutPath)).toEqual(
        sample.expect === 'rows' ? [] : [expect.stringMatching(message)],
      );
    },
  );
});

test.skipIf(!tools.SECSEQ_CORPUS)(
  'the public captures give the rows that tshark gives',
  async () => {
    const expected = readLines(join(tools.SECSEQ_CORPUS, 'expected.jsonl'));
    const files = JSON.parse(readFileSync(join(tools.SECSEQ_CORPUS, 'files.json'), 'utf8'));
    expect(files).toHaveLength(70);
    for (const { file } of files) {
      // tshark reports a fragmented SYN at its last fragment, and we at its first.
      const fields = file === 'zeek-fragmented-syn.pcap' ? PACKET_KEYS.slice(2) : PACKET_KEYS;
      const { rows, warnings } = await read(join(tools.SECSEQ_CORPUS, file));
      expect(warnings.join(), file).not.toMatch('did not look inside');
      expect(
        rows.map((row) => pick(row, fields)),
        file,
      ).toEqual(expected.filter((line) => line.file === file).map((line) => pick(line, fields)));
    }
  },
);

const SYN =
  '45000028 00000000 40060000 c0000201 c6336407  9c4001bb 01020304 00000000 5002ffff 00000000';
const MACS = '020000000001 020000000002';
const outerIp = (protocol) => `45000000 00000000 40${protocol}0000 0a000001 0a000002`;
const udpTo = (port) => `${outerIp('11')} 1000${port} 00000000`;

describe('framings with no sample file', () => {
  const FRAMINGS = {
    'an MPLS pseudowire': [1, `${MACS} 8847 00010040 00020140 00000000 ${MACS} 0800`],
    'PPP with a one-byte protocol': [9, '21'],
    'Cisco HDLC': [104, '0f00 0800'],
    '802.11 QoS data with four addresses': [
      105,
      `8803 0000 ${MACS} 020000000003 0000 020000000004 0000 aaaa03000000 0800`,
    ],
    'an authentication header': [101, `${outerIp('33')} 04040000 ${'00'.repeat(20)}`],
    'ERSPAN III': [
      101,
      `${outerIp('2f')} 1000 22eb 00000001 20000000 00000000 00000000 ${MACS} 0800`,
    ],
    'GRE with a checksum and a key': [101, `${outerIp('2f')} a000 0800 00000000 00000007`],
    PPTP: [101, `${outerIp('2f')} 3001 880b 002c0001 00000001 ff03 0021`],
    'VXLAN-GPE': [101, `${udpTo('12b6')} 0c000001 00000100`],
    'GTP-U with an extension header': [101, `${udpTo('0868')} 34ff0030 00000001 00000085 01100100`],
  };

  test.each(Object.entries(FRAMINGS))('%s', async (_name, [linkType, prefix]) => {
    const { rows, warnings } = await read(scratch(pcapOf(linkType, [bytesOf(prefix + SYN)])));
    expect([rows, warnings]).toMatchObject([
      [{ src: '192.0.2.1', sport: 40000, dst: '198.51.100.7', dport: 443, seq: 0x01020304 }],
      [],
    ]);
  });

  test('a later fragment is no handshake, and a short packet is counted', async () => {
    const { rows, warnings } = await read(
      scratch(
        pcapOf(101, [
          bytesOf(SYN.replace('00000000', '00000001')),
          bytesOf(SYN).subarray(0, 30),
          bytesOf(SYN),
        ]),
      ),
    );
    expect([rows, warnings]).toMatchObject([
      [{ frame: 3 }],
      [expect.stringMatching('1 packet too short to read, first at frame 2')],
    ]);
  });
});

describe('properties', () => {
  const SAMPLES = [
    'tunnels.pcap',
    'two-sections.pcapng',
    'loop-ppp-dot1ad.pcapng',
    'tsresol-tsoffset.pcapng',
  ].map((name) => readFileSync(fixture('awkward', name)));
  const sample = fc.constantFrom(...SAMPLES);

  // The reader skims only what lies in the skimmer's memory.
  const idle = Object.assign(new Skimmer(), { holds: () => false, takeIn: (bytes) => bytes });
  const working = new Skimmer();

  async function packetsOf(chunks, segments = 'all', skimmer = working) {
    skimmer.batch.clear();
    skimmer.forgetInterfaces();
    const reporter = listener();
    const reader = CaptureReader.open(Buffer.concat(chunks), { segments, reporter }, skimmer);
    const packets = [];
    try {
      if (reader)
        for await (const batch of readBatches(reader, chunks, reporter))
          packets.push(...packetsIn(batch));
    } catch (error) {
      if (!(error instanceof SecseqError)) throw error;
    }
    return Object.assign(packets, { warnings: reporter.warnings });
  }

  test('any split into chunks gives the same rows', () =>
    fc.assert(
      fc.asyncProperty(
        sample,
        fc.array(fc.nat(1400), { maxLength: 300, size: 'max' }),
        async (file, cuts) => {
          const edges = [0, ...cuts.sort((a, b) => a - b), file.length];
          expect(
            await packetsOf(edges.slice(1).map((end, i) => file.subarray(edges[i], end))),
          ).toEqual(await packetsOf([file]));
        },
      ),
    ));

  test('a cut file gives the rows of its whole packets, and none from the bytes beyond', async () => {
    const [file] = SAMPLES;
    const all = await packetsOf([file]);
    const ends = [...recordOffsets(file).slice(1), file.length];
    for (const length of range(file.length)) {
      expect([...(await packetsOf([file.subarray(0, length)]))]).toEqual(
        all.filter(({ frame }) => ends[frame - 1] <= length),
      );
    }
  });

  test('the WebAssembly skimmer agrees with the dissector, on sound files and on corrupted ones', () => {
    const files = [
      ...readdirSync(fixture('awkward'))
        .filter((name) => /\.pcap(ng)?$/.test(name))
        .map((name) => `awkward/${name}`),
      'boots/v7-mips/overflow.pcap',
    ].map((name) => readFileSync(fixture(name)).subarray(0, 1400));
    return fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...files),
        fc.array(fc.tuple(fc.nat(1400), fc.nat(255)), { maxLength: 20, size: 'max' }),
        fc.constantFrom('handshakes', 'all'),
        async (sound, changes, segments) => {
          const file = Buffer.from(sound);
          for (const [at, byte] of changes) file[at] = byte;
          const [skimmed, dissected] = [
            await packetsOf([file], segments),
            await packetsOf([file], segments, idle),
          ];
          expect([skimmed, skimmed.warnings]).toEqual([dissected, dissected.warnings]);
        },
      ),
      runs(1500),
    );
  });

  test('a file of the shortest packets there are does not overrun the batch', async () => {
    const file = pcapOf(
      101,
      range(45_000).map(() => bytesOf(SYN).subarray(0, 34)),
    );
    const packets = await packetsOf([file]);
    expect(packets.map(({ frame, seq }) => frame + seq)).toEqual(
      range(45_000).map((i) => i + 1 + 0x01020304),
    );
  });

  test('the skimmer leaves every UDP tunnel to the dissector, and no other port', () => {
    const skimmer = new Skimmer();
    skimmer.describeInterface(0, Layer.RawIp, 1000);
    const dissector = new Dissector(skimmer.batch, KEPT_FLAGS.handshakes);
    const datagram = bytesOf(
      '45000020 00000000 40110000 0a000001 0a000002 00000000 000c0000 61626364',
    );
    for (const portAt of [36, 38]) {
      const record = skimmer.takeIn(pcapOf(101, [datagram]).subarray(24));
      const view = viewOf(record);
      const left = range(65536).filter((port) => {
        view.setUint16(portAt, port);
        return skimmer.skim(record, 0, false, dissector) === 0;
      });
      expect(left).toEqual(range(65536).filter((port) => byUdpPort(port) !== Layer.Other));
    }
  });

  test('a corrupted file never crashes, and what follows it in memory does not matter', () =>
    fc.assert(
      fc.asyncProperty(
        sample,
        fc.array(fc.tuple(fc.nat(1400), fc.nat(255)), { maxLength: 40, size: 'max' }),
        fc.nat(300),
        async (file, changes, lost) => {
          const memory = Buffer.concat([file, file]);
          for (const [at, byte] of changes) memory[at] = byte;
          const damaged = memory.subarray(0, file.length - lost);
          expect(await packetsOf([damaged], 'all', idle)).toEqual(await packetsOf([damaged]));
        },
      ),
      runs(400),
    ));
});
