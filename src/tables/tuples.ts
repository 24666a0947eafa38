// A row's addresses and ports.
import { SecseqError } from '../core/errors.js';
import { quote } from '../core/text.js';
import { sameAddress, type Address, type Tuple } from '../inet/address.js';
import { makeTuple, needsPort, parseAddress, parseEndpoint, parsePort } from '../inet/parse.js';
import type { Endpoint } from '../inet/parse.js';
import { COLUMNS_HINT } from './columns.js';
import { innermost, integerIn, type Candidates, type Cells, type Header } from './header.js';
import { memoize } from './memoize.js';
import { scanEndpoint } from './scan.js';
import type { Summary } from './summary.js';

const TUNNEL_HINT =
  'if this is a tunnel, replay the capture itself; otherwise pick one with --columns';

export function parseEndpointCell(cell: string): Endpoint {
  // netstat and tcpdump put the port after one more dot.
  const dotted = /^((?:\d+\.){3}\d+|[\da-f]*:[\da-f:]*)\.(\d+)$/i.exec(cell);
  return dotted
    ? { address: parseAddress(dotted[1]), port: parsePort(dotted[2]) }
    : parseEndpoint(cell);
}

const unusualEndpoint = memoize(parseEndpointCell);
const endpointIn = (cell: string): Endpoint =>
  scanEndpoint(cell) ?? scanEndpoint(innermost(cell)) ?? unusualEndpoint(innermost(cell));

/** The columns of the source, or of the destination. */
class EndColumns {
  readonly addresses: Candidates;
  readonly hasPortColumn: boolean;
  private readonly ports: Candidates;

  constructor(
    private readonly header: Header,
    private readonly name: 'source' | 'destination',
  ) {
    const port = name === 'source' ? 'sport' : 'dport';
    this.addresses = header.candidates(name === 'source' ? 'src' : 'dst');
    this.ports = header.candidates(port);
    this.hasPortColumn = header.columns[port] !== undefined;
  }

  portText(cells: Cells): string | undefined {
    const first = this.ports.first(cells);
    if (this.ports.hasRival(cells, first))
      this.refuseRivals(cells, this.ports.filled(cells), (a, b) => a === b, COLUMNS_HINT);
    return first < 0 ? undefined : cells[first];
  }

  endpoint(cells: Cells, portText: string | undefined): { address: Address; port: number } {
    const cell = this.addressText(cells);
    const { address, port: own } = endpointIn(cell);
    const port = portText === undefined ? own : integerIn(portText, 'port', 65535);
    if (port !== null && (own === null || own === port)) return { address, port };
    const shown = quote(innermost(cell));
    if (port !== null)
      throw new SecseqError(`${shown} has one port and its port column another, ${port}`);
    if (!this.hasPortColumn) throw needsPort(innermost(cell));
    throw new SecseqError(`${shown} has no port: its port cell is empty or not a number`);
  }

  private addressText(cells: Cells): string {
    const first = this.addresses.first(cells);
    if (first < 0) throw new SecseqError(`the ${this.name} address is empty`);
    if (!this.addresses.hasRival(cells, first)) return cells[first];
    // Beside an address, a second column such as "Client" may hold a name.
    const filled = this.addresses.filled(cells);
    const likely = filled.filter((i) => /^[\d.,]+$|:/.test(cells[i]));
    const rivals = likely.length > 0 ? likely : filled;
    const agree = (a: string, b: string): boolean =>
      sameAddress(endpointIn(a).address, endpointIn(b).address);
    this.refuseRivals(cells, rivals, agree, TUNNEL_HINT);
    return cells[rivals[0]];
  }

  private refuseRivals(
    cells: Cells,
    [first, ...others]: number[],
    agree: (a: string, b: string) => boolean,
    advice: string,
  ): void {
    const rival = others.find((i) => !agree(cells[first], cells[i]));
    if (rival === undefined) return;
    const [a, b] = [first, rival].map(
      (i) => `${quote(cells[i])} in ${quote(this.header.names[i])}`,
    );
    throw new SecseqError(`cannot tell which counts, ${a} or ${b}; ${advice}`);
  }
}

/** Gives null for a row whose port cells are both empty. */
export function tupleConverter(header: Header): (cells: Cells, summary: Summary) => Tuple | null {
  const [source, target] = [
    new EndColumns(header, 'source'),
    new EndColumns(header, 'destination'),
  ];
  const hasPortColumns = source.hasPortColumn && target.hasPortColumn;
  const hasOwnPorts = (cells: Cells): boolean =>
    /(\]|^[^:]*):\d+$/.test(source.addresses.text(cells) ?? '');
  return (cells, summary) => {
    const sport = source.portText(cells) ?? summary.sport;
    const dport = target.portText(cells) ?? summary.dport;
    if (hasPortColumns && (sport ?? dport) === undefined && !hasOwnPorts(cells)) return null;
    const from = source.endpoint(cells, sport);
    const to = target.endpoint(cells, dport);
    return makeTuple(from.address, from.port, to.address, to.port);
  };
}
