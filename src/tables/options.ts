// What a table says of a segment's TCP options.
import type { PacketBatch } from '../wire/batch.js';
import { KindCode } from '../wire/kinds.js';
import { OPTIONS_UNKNOWN, OPTION_LENGTH_AT, OPTION_RECORD_BYTES } from '../wire/tcp-options.js';
import { integerIn, type Cells } from './cells.js';
import type { Header } from './header.js';

const AS_TCPDUMP_PRINTS = [
  ['mss', /\bmss (\d+)/],
  ['wscale', /\bwscale (\d+)/],
  ['tsval', /\bTS val (\d+)/],
  ['tsecr', / ecr (\d+)/],
] as const;
const FAST_OPEN = /tfo +cookie(?:req| ([\da-f]+))/;

export function optionsConverter(
  header: Header,
  batch: PacketBatch,
): (cells: Cells, kind: KindCode, row: number) => void {
  const [lists, mss, tsecr] = (['options', 'mss', 'tsecr'] as const).map((role) =>
    header.candidates(role),
  );
  const hasTsecr = header.columns.tsecr !== undefined;

  /** A row that is not kept leaves its place to the next, so every option is written. */
  function writeList(list: string | null, row: number): void {
    const { options } = batch;
    for (const [name, pattern] of AS_TCPDUMP_PRINTS)
      options[name][row] = Number(pattern.exec(list ?? '')?.[1]);
    options.sack[row] = list === null ? NaN : Number(list.includes('sackOK'));
    const fastOpen = FAST_OPEN.exec(list ?? '');
    options.fastOpenLength[row] = fastOpen ? (fastOpen[1] ?? '').length / 2 : NaN;
  }

  /** Other tables give the one option that matters to a cookie: a SYN's MSS, or an ACK's TSecr. */
  function writeOne(cells: Cells, kind: KindCode, row: number): void {
    const echoes = kind === KindCode.Ack && hasTsecr;
    const column = (echoes ? tsecr : mss).first(cells);
    const { options: known } = batch;
    known.sack[row] = echoes || column >= 0 ? 0 : NaN;
    known.tsecr[row] = echoes && column >= 0 ? integerIn(cells[column], 'tsecr', 0xffffffff) : NaN;
    known.mss[row] = !echoes && column >= 0 ? integerIn(cells[column], 'mss', 65535) : NaN;
  }

  return (cells, kind, row) => {
    const list = lists.text(cells);
    batch.optionRecords[row * OPTION_RECORD_BYTES + OPTION_LENGTH_AT] =
      list === null ? OPTIONS_UNKNOWN : 0;
    if (header.columns.options) writeList(list, row);
    else writeOne(cells, kind, row);
  };
}
