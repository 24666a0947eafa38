// Results as rows of named cells, and the three ways of printing them.
import { printable } from '../core/text.js';
import { formatAddress } from '../inet/address.js';
import { protoOf, type Kind, type Packet } from './packet.js';

/** A value that can pass 2^53 is a decimal string. */
export type Cell = string | number | boolean | null;
export type Row = Record<string, Cell>;

/** What every command prints of a packet that it read. */
export type PacketRow = {
  frame: number;
  time_ns: string | null;
  proto: 'tcp' | 'dccp';
  kind: Kind;
  src: string;
  sport: number;
  dst: string;
  dport: number;
  seq: number | null;
};

export const PACKET_FIELDS = [
  'frame',
  'time_ns',
  'proto',
  'kind',
  'src',
  'sport',
  'dst',
  'dport',
  'seq',
] as const;

export function packetRow({ frame, timeNs, kind, tuple, seq }: Packet): PacketRow {
  return {
    frame,
    time_ns: timeNs === null ? null : String(timeNs),
    proto: protoOf(kind),
    kind,
    src: formatAddress(tuple.src),
    sport: tuple.sport,
    dst: formatAddress(tuple.dst),
    dport: tuple.dport,
    seq,
  };
}

/** Needs no quoting or escaping in any format. */
const PLAIN_TEXT = /^[\w:][\w:. +-]*$/;

function csvCell(cell: Cell): string {
  if (typeof cell !== 'string') return cell === null ? '' : `${cell}`;
  if (PLAIN_TEXT.test(cell)) return cell;
  // A leading apostrophe keeps a spreadsheet from running the text as a formula.
  const text = printable(cell).replace(/^(?=\s*[=+\-@])/, "'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function csvLine(fields: readonly string[], row: Row): string {
  let line = csvCell(row[fields[0]]);
  for (let i = 1; i < fields.length; i++) line += `,${csvCell(row[fields[i]])}`;
  return `${line}\n`;
}

function jsonCell(cell: Cell): string {
  if (typeof cell !== 'string') return `${cell}`;
  // JSON leaves the C1 controls alone, and a terminal obeys them.
  return PLAIN_TEXT.test(cell) ? `"${cell}"` : printable(JSON.stringify(cell));
}

export function jsonLine(fields: readonly string[], row: Row): string {
  let line = `{"${fields[0]}":${jsonCell(row[fields[0]])}`;
  for (let i = 1; i < fields.length; i++) line += `,"${fields[i]}":${jsonCell(row[fields[i]])}`;
  return `${line}}\n`;
}

export function tableCell(cell: Cell): string {
  return cell === null || cell === '' ? '-' : printable(String(cell));
}
