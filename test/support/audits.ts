// Senders made from a generator, and audit's rows for them.
import { expect } from 'vitest';
import { Auditor } from '../../src/analysis/audit/auditor.js';
import { AUDIT_FIELDS } from '../../src/analysis/audit/fields.js';
import { range } from '../../src/core/integers.js';
import { rowsOf } from '../../src/wire/fields.js';
import { batchOf } from './batches.js';
import { listener } from './files.js';

/** Connections at even or uneven times, from milliseconds to minutes apart. */
export function connections(
  random,
  generate,
  {
    count = 64,
    ports = count,
    tupleOf = (tuple) => tuple,
    kind = 'syn',
    scales = [0.002, 0.05, 1, 30],
  } = {},
) {
  const [scale, isEven] = [random.pick(scales), random.chance(0.3)];
  let seconds = 0;
  return range(count).map((i) => {
    seconds += scale * (isEven ? 1 : 0.1 + random.below(2000) / 1000);
    const tuple = tupleOf({
      src: [192, 0, 2, 1],
      sport: 40000 + (i % ports),
      dst: [198, 51, 100, 7],
      dport: 80,
    });
    const timeNs = 10n ** 18n + BigInt(Math.round(seconds * 1e6)) * 1000n;
    const ack = random.uint32();
    const seq = generate({ i, seconds, tuple, timeNs, ack });
    return {
      timeNs,
      kind,
      tuple,
      seq: kind === 'request' ? seq : Math.floor(seq) >>> 0,
      ack: kind === 'syn-ack' ? ack : 0,
    };
  });
}

export function auditWithin(limits, ...files) {
  const reporter = listener();
  const auditor = new Auditor(reporter, limits);
  for (const packets of files) {
    auditor.nextFile();
    auditor.push(batchOf(packets));
  }
  const rows = Array.from(auditor.batches(), (batch) => rowsOf(AUDIT_FIELDS, batch)).flat();
  return { rows, warnings: reporter.warnings };
}

export const audit = (...files) => auditWithin({ senders: 1, samples: 512 }, ...files).rows[0];

/** Audits many senders at once. Each is a list of packets, and gets an address of its own. */
export function auditEach(senders) {
  const packets = senders.flatMap((each, i) =>
    each.map((packet) => ({
      ...packet,
      tuple: { ...packet.tuple, src: [10, 0, i >> 8, i & 255] },
    })),
  );
  const { rows } = auditWithin(undefined, packets);
  expect(rows).toHaveLength(senders.length);
  return rows;
}
