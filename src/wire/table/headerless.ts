// With no header, the cells themselves must say which is which.
import { SecseqError } from '../../core/errors.js';
import { quote } from '../../core/text.js';
import { COLUMNS_HINT, type Columns } from './columns.js';

/** Loose on purpose: a bad address must become an error, not pass for a title. */
export function looksLikeAddress(cell: string): boolean {
  return /^\d+(\.\d+){3,}([:,/]\S*)?$|^\[?[\da-f]*:[\da-f:]*(::|:[\da-f]*:[\da-f]*:[\da-f]*:[\da-f]*:)\S*$|^\[?[\da-f]*::\S*$/i.test(
    cell.slice(0, 200),
  );
}

export const looksLikeInteger = (cell: string): boolean => /^-?\d+(\.0+)?$/.test(cell);
const looksLikeTime = (cell: string): boolean =>
  /^\d{9,10}[.,]\d+$|^\d{4}-\d\d-\d\d[T ]\d/.test(cell);

function indexesOf(cells: readonly string[], test: (cell: string) => boolean): number[] {
  return cells.flatMap((cell, i) => (test(cell) ? [i] : []));
}

function portsFor(cells: readonly string[], [src, dst]: number[]): number[] | null {
  const integers = indexesOf(cells, looksLikeInteger);
  const small = integers.filter((i) => Number(cells[i]) <= 65535);
  // An index or a length may be there too, if the ports stand in one of the two usual places.
  const [between, after] = [
    integers.filter((i) => i > src && i < dst),
    integers.filter((i) => i > dst),
  ];
  if (integers.length === 2) return integers;
  if (between.length === 1 && after.length > 0) return [between[0], after[0]];
  if (between.length === 0 && after.length === 2) return after;
  return small.length === 2 ? small : null;
}

/** Source before destination, among the addresses and among the ports. */
export function inferColumns(cells: readonly string[]): Columns {
  const addresses = indexesOf(cells, looksLikeAddress);
  const shown = quote(cells.join(' '));
  if (addresses.length !== 2) {
    const name = cells.find((cell) => /^[a-z][\w-]*(\.[\w-]+)*(:\d+)?$/i.test(cell));
    throw new SecseqError(
      addresses.length < 2 && name
        ? `${quote(name)} is not an IPv4 or IPv6 address (host names are not looked up)`
        : `${shown} has ${addresses.length} addresses where 2 are needed; add a header, or ${COLUMNS_HINT}`,
    );
  }
  const columns: Columns = { src: [addresses[0]], dst: [addresses[1]] };
  const [time, flags] = [
    indexesOf(cells, looksLikeTime),
    indexesOf(cells, (cell) => /^0x[\da-f]{2,4}$/i.test(cell)),
  ];
  const proto = indexesOf(cells, (cell) => /^(tcp|udp|dccp|icmp)$/i.test(cell));
  if (time.length === 1) columns.time = time;
  if (flags.length === 1) columns.flags = flags;
  if (proto.length === 1) columns.proto = proto;
  if (/(\]|^[^:]*):\d+$|^(\d+\.){4}\d+$|:[\da-f]*\.\d+$/i.test(cells[addresses[0]])) return columns;

  const ports = portsFor(cells, addresses);
  if (ports) return { ...columns, sport: [ports[0]], dport: [ports[1]] };
  // tshark leaves the port cells of other protocols empty.
  const empty = indexesOf(cells, (cell) => cell === '');
  if (empty.length >= 2 && !cells.some(looksLikeInteger))
    return { ...columns, sport: [empty[0]], dport: [empty[1]] };
  if (!cells.some(looksLikeInteger)) return columns;
  throw new SecseqError(
    `cannot tell which cells of ${shown} are the two ports; add a header, or ${COLUMNS_HINT}`,
  );
}
