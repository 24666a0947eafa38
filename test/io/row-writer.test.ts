import fc from 'fast-check';
import { expect, test } from 'vitest';
import { REPLAY_FIELDS } from '../../src/analysis/replay/fields.js';
import { Replayer } from '../../src/analysis/replay/replayer.js';
import { fieldsHelp } from '../../src/cli/rows.js';
import { range } from '../../src/core/integers.js';
import { formatAddress } from '../../src/inet/address.js';
import { DPORT_AT, DST_AT } from '../../src/inet/record.js';
import { FORMATS } from '../../src/io/formats.js';
import { RowWriter } from '../../src/io/row-writer.js';
import { configureHost } from '../../src/kernel/host-config.js';
import { readPackets } from '../../src/node/read-packets.js';
import { setUint64 } from '../../src/wire/columns.js';
import {
  address,
  int64,
  integer,
  oneName,
  pickFields,
  port,
  rowsOf,
  text,
} from '../../src/wire/fields.js';
import { anySize, anyTuple, batchOf } from '../support/batches.js';
import { captureOf } from '../support/captures.js';
import { listener, scratch } from '../support/files.js';

function written(fields, format, ...batches) {
  const pieces = [];
  const keep = (piece) => void pieces.push(Buffer.from(piece));
  new RowWriter(fields, format, { writeText: keep, writeBytes: keep }).write(...batches);
  return Buffer.concat(pieces).toString();
}

test('a field that is declared in one place comes out in every format', async () => {
  const fields = {
    ...pickFields(REPLAY_FIELDS, ['src']),
    mss: integer('the largest segment that the sender takes', ({ packets }) => packets.options.mss),
  };

  const syn = { src: '192.0.2.1', sport: 1, dst: '192.0.2.2', dport: 2, seq: 3, ns: 0 };
  const path = scratch(captureOf(0n, [{ ...syn, mss: 1460 }, syn]));
  const { value: packets } = await readPackets(path, { reporter: listener() }).next();
  const [batch] = new Replayer([configureHost({ seed: 'test' })], 0n, listener()).replay(packets);
  expect(written(fields, 'csv', batch)).toBe('src,mss\n192.0.2.1,1460\n192.0.2.1,\n');
  expect(written(fields, 'jsonl', batch)).toBe(
    '{"src":"192.0.2.1","mss":1460}\n{"src":"192.0.2.1","mss":null}\n',
  );
  expect(written(fields, 'table', batch)).toBe(
    'src         mss\n192.0.2.1  1460\n192.0.2.1     -\n',
  );
  expect(rowsOf(fields, batch)[0]).toEqual({ src: '192.0.2.1', mss: 1460 });
  expect(fieldsHelp(fields)).toContain('mss  the largest segment that the sender takes');
});

test('text stays text in a spreadsheet and on a terminal', () => {
  const fields = { cell: text('', (rows) => rows) };
  expect(written(fields, 'csv', ['=1+1', '\x1b[2J,"', -5])).toBe(
    `cell\n'=1+1\n"\\u001b[2J,"""\n-5\n`,
  );
  expect(written(fields, 'jsonl', ['\x9b2J'])).toBe('{"cell":"\\u009b2J"}\n');
});

const NAMES = ['syn', true, 'a "long" name, of more than sixteen bytes: é'];
const column = (rows, valueOf) => Float64Array.from(rows, (row) => Number(valueOf(row) ?? NaN));

/** For each type, a field over plain rows and the cell that it must give. */
const TYPES = {
  integer: [integer('', (rows) => column(rows, (row) => row.integer)), (row) => row.integer],
  time: [
    int64('', (rows) => ({
      billions: column(rows, ({ time }) => time && time / 10n ** 9n),
      units: column(rows, ({ time }) => time && time % 10n ** 9n),
    })),
    ({ time }) => time?.toString() ?? null,
  ],
  'a word of sixty-four bits': [
    int64('', (rows) => {
      const values = { billions: column(rows, () => 0), units: column(rows, () => 0) };
      rows.forEach(({ word }, i) =>
        setUint64(values, i, Number(word >> 32n), Number(word & 0xffffffffn)),
      );
      return values;
    }),
    ({ word }) => String(word),
  ],
  address: [
    address('', DST_AT, (rows) => batchOf(rows).tuples),
    ({ tuple }) => formatAddress(tuple.dst),
  ],
  port: [port('', DPORT_AT, (rows) => batchOf(rows).tuples), ({ tuple }) => tuple.dport],
  name: [
    oneName('', NAMES, (rows) => column(rows, (row) => row.name)),
    (row) => NAMES[row.name] ?? null,
  ],
  text: [text('', (rows) => rows.map((row) => row.text)), (row) => row.text],
};

/** The same lines, a cell at a time. */
function plainly(names, format, cells) {
  const { spell, before, lineEnd } = FORMATS[format];
  if (format !== 'table') {
    const lines = cells.map((row) => row.map((cell, i) => before(names[i], i === 0) + spell(cell)));
    const header = format === 'csv' ? `${names.join()}\n` : '';
    return header + lines.map((line) => line.join('') + lineEnd).join('');
  }
  const sample = [names, ...cells.slice(0, 200)];
  const pads = names.map((_, i) => {
    const width = Math.max(...sample.map((row) => spell(row[i]).length));
    const isNumeric = sample.some((row) => typeof row[i] === 'number');
    return (cell) => spell(cell)[isNumeric ? 'padStart' : 'padEnd'](width);
  });
  return [names, ...cells]
    .map(
      (row) =>
        `${row
          .map((cell, i) => pads[i](cell))
          .join('  ')
          .replace(/ +$/, '')}\n`,
    )
    .join('');
}

test('the WebAssembly printer writes what plain code would, for any columns in any format', () => {
  const row = fc.record({
    integer: fc.option(
      fc.tuple(anySize(52), fc.constantFrom(1n, 1n, -1n)).map(([n, sign]) => Number(n * sign)),
    ),
    time: fc.option(anySize(77)),
    word: anySize(64),
    tuple: anyTuple,
    name: fc.option(fc.nat(NAMES.length - 1)),
    text: fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.string(),
      fc.constantFrom(null, 0.5, false, '=1+1', 'x'.repeat(200)),
    ),
  });
  fc.assert(
    fc.property(
      fc.shuffledSubarray(Object.keys(TYPES), { minLength: 1 }),
      fc.constantFrom(...Object.keys(FORMATS)),
      fc.array(row, { minLength: 1, maxLength: 20, size: 'max' }),
      fc.constantFrom(...Array(19).fill(1), 60),
      fc.boolean(),
      (names, format, some, copies, isPair) => {
        const rows = range(copies).flatMap(() => some);
        const batches = isPair ? [rows, rows.toReversed()] : [rows];
        const cells = rows.flatMap((_, i) =>
          batches.map((batch) => names.map((name) => TYPES[name][1](batch[i]))),
        );
        const fields = Object.fromEntries(names.map((name) => [name, TYPES[name][0]]));
        expect(written(fields, format, ...batches)).toBe(plainly(names, format, cells));
        expect(rowsOf(fields, rows).map(Object.values)).toEqual(
          cells.filter((_, i) => i % batches.length === 0),
        );
      },
    ),
  );
});

test('one cell may be longer than all the memory that the printer started with', () => {
  const cells = range(600).map((i) => (i === 300 ? 'é'.repeat(2 ** 20) : `cell ${i}`));
  expect(written({ cell: text('', (rows) => rows) }, 'csv', cells)).toBe(
    `cell\n${cells.join('\n')}\n`,
  );
});
