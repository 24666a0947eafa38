import { expect, test } from 'vitest';
import { ConnectionTable, NO_SLOT, SLOTS } from '../../src/analysis/connection-table.js';
import { ConnectionTracker } from '../../src/analysis/connection-tracker.js';
import { range } from '../../src/core/integers.js';
import { reversed } from '../../src/inet/address.js';
import { parseConnection } from '../../src/inet/parse.js';
import { batchOf } from '../support/batches.js';

const client = parseConnection({ src: '2001:db8::1', sport: 1000, dst: '2001:db8::2', dport: 80 });
const server = reversed(client);
const at = (seconds, kind, tuple, more) => ({
  timeNs: BigInt(seconds) * 10n ** 9n,
  kind,
  tuple,
  ...more,
});

/** What the tracker knows of each packet, given in batches of `size`. */
function track(packets, size) {
  const tracker = new ConnectionTracker();
  const numbered = packets.map((packet, i) => ({ ...packet, frame: i + 1 }));
  return range(Math.ceil(packets.length / size)).flatMap((i) => {
    const batch = batchOf(numbered.slice(i * size, (i + 1) * size));
    const columns = Object.entries(tracker.track(batch)).filter(
      ([name]) => !/^(sender|receiver|isFirst)$/.test(name),
    );
    return range(batch.length).map((row) =>
      Object.fromEntries(
        columns
          .map(([name, column]) => [name, column[row]])
          .filter(([, value]) => !Number.isNaN(value)),
      ),
    );
  });
}

test.each([1, 2, 100])('a handshake with retransmissions, in batches of %d', (size) => {
  const options = { mss: 1400, wscale: 7, sack: true };
  const syn = { synSeq: 100, synMss: 1400, synOptionBits: 0x17 };
  expect(
    track(
      [
        at(0, 'syn', client, { seq: 100, options }),
        at(1, 'syn', client, { seq: 100, options }),
        at(3, 'syn', client, { seq: 100, options }),
        at(4, 'syn-ack', server, { seq: 900, ack: 101 }),
        at(6, 'ack', client, { seq: 101, ack: 901 }),
        at(7, 'syn-ack', server, { seq: 900 }),
        at(8, 'ack', client, { seq: 101, ack: 901 }),
        at(9, 'ack', server, { seq: 901, ack: 101 }),
      ],
      size,
    ),
  ).toEqual([
    syn,
    { ...syn, repeatedFrame: 1, sinceRepeated: 1 },
    { ...syn, repeatedFrame: 1, sinceRepeated: 2 },
    { ...syn, clientIsn: 100 },
    { ...syn, lastClientIsn: 100, synAckSeq: 900, sinceSynAck: 2 },
    { ...syn, lastClientIsn: 100, clientIsn: 100, repeatedFrame: 4, sinceRepeated: 3 },
    { ...syn, lastClientIsn: 100 },
    {},
  ]);
});

test('another number, protocol or five minutes make a new connection; DCCP may count on', () => {
  const packets = [
    at(0, 'syn', client, { seq: 100 }),
    at(0, 'request', client, { seq: 100 }),
    at(1, 'request', client, { seq: 101 }),
    at(1, 'syn', client, { seq: 101 }),
    at(302, 'syn', client, { seq: 101 }),
  ];
  expect(track(packets, 100).map((row) => row.repeatedFrame ?? null)).toEqual([
    null,
    null,
    2,
    null,
    null,
  ]);
});

test('a full table drops its oldest connections, counts them, and spares a pinned one', () => {
  const table = new ConnectionTable();
  const add = (i, seconds) => table.touch(table.add(2 * i, i, seconds), seconds);
  const has = (i) => table.find(2 * i, i) !== NO_SLOT;
  for (const i of range(SLOTS - 1)) add(i, 0);
  table.pin(table.find(2, 1));
  expect([has(0), table.crowdedOut]).toEqual([true, 0]);

  for (const i of range(3)) add(SLOTS + i, 1);
  expect([range(6).map(has), table.crowdedOut]).toEqual([
    [false, true, false, false, true, true],
    3,
  ]);
  add(SLOTS + 3, 1000);
  expect([has(4), has(SLOTS + 3), table.crowdedOut]).toEqual([false, true, 3]);
});

test('of too many connections with alike hashes, the oldest that is not pinned gives way', () => {
  const table = new ConnectionTable();
  for (const i of range(17)) {
    table.touch(table.add(0, i, i), i);
    table.pin(table.find(0, 0));
  }
  expect([range(17).filter((i) => table.find(0, i) === NO_SLOT), table.crowdedOut]).toEqual([
    [1],
    1,
  ]);
});
