// Simulation's `listen` and `connect`: a server that accepts and reads at once, and a client that
// writes. Neither ever closes.
import { checked } from '../core/arguments.js';
import { concat } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import { formatEndpoint, type Address, type Proto } from '../inet/address.js';
import type { Ends } from '../inet/parse.js';
import { INT_MAX } from '../kernel/sysctl.js';
import { DccpClient, DccpListener } from '../transport/dccp.js';
import type { Stack } from '../transport/stack.js';
import { isOpen } from '../transport/states.js';
import type { TcpConnection } from '../transport/tcp/connection.js';
import type { TcpListener } from '../transport/tcp/listener.js';
import type { Agreement, SynOptions } from '../transport/tcp/negotiation.js';
import type { TcpSocket } from '../transport/tcp/socket.js';
import { NO_PAYLOAD } from '../wire/segment.js';
import { clientState, type Client, type ClientState } from './client-state.js';
import { connectFrom, listenAt, writableBytes } from './programs.js';
import { dataUpTo } from './socket-arguments.js';

/** A connection that a listener accepted. */
interface Accepted {
  /** The client's address and port. */
  readonly peer: string;
  /** What the server believes was agreed. Null for DCCP. */
  readonly agreement: Agreement | null;
  readonly received: Uint8Array;
}

export interface Listener {
  readonly accepted: readonly Accepted[];
  /** Half-open requests. */
  readonly queued: number;
}

export interface Connector {
  readonly state: ClientState;
  readonly port: number;
  /** Sends up to 536 bytes over TCP: now, or as soon as the connection is established. */
  write(data: string | Uint8Array): void;
}

const OneSegment = dataUpTo(536);

function readForEver(socket: TcpSocket): Accepted {
  const connection = socket.connection as TcpConnection;
  const { tuple, agreement } = connection;
  const accepted = {
    peer: formatEndpoint(tuple.dst, tuple.dport),
    agreement,
    received: NO_PAYLOAD,
  };
  connection.onChange = (): void => {
    const data = socket.recv(INT_MAX);
    if (typeof data !== 'string' && data.length > 0)
      accepted.received = concat([accepted.received, data]);
  };
  connection.onChange();
  return accepted;
}

export function startServer(
  stack: Stack,
  proto: Proto,
  address: Address,
  port: number,
  backlog: number,
): Listener {
  const accepted: Accepted[] = [];
  let listener: TcpListener | DccpListener | null;
  if (proto === 'tcp') {
    const socket = listenAt(stack, address, port, backlog);
    listener = socket.listener;
    if (listener)
      listener.onChange = (): void => void accepted.push(readForEver(socket.accept() as TcpSocket));
  } else {
    listener = new DccpListener(stack, address, port, backlog);
    listener.onAccept = ({ tuple }): void =>
      void accepted.push({
        peer: formatEndpoint(tuple.dst, tuple.dport),
        agreement: null,
        received: NO_PAYLOAD,
      });
  }
  return {
    accepted,
    get queued(): number {
      return listener?.requests.size ?? 0;
    },
  };
}

function connectorOf(client: Client, write: Connector['write']): Connector {
  return {
    port: client.tuple.sport,
    get state(): ClientState {
      return clientState(client);
    },
    write,
  };
}

/** Null if no source port is free. */
export function startClient(
  stack: Stack,
  proto: Proto,
  ends: Ends,
  syn: SynOptions,
): Connector | null {
  if (proto === 'dccp') {
    const tuple = ends.hasSourcePort ? ends.tuple : stack.withFreePort(proto, ends.tuple);
    if (!tuple || stack.tables.dccp.find(tuple)) return null;
    return connectorOf(new DccpClient(stack, tuple), () => {
      throw new SecseqError('data is simulated only over TCP');
    });
  }
  const socket = connectFrom(stack, ends.tuple, ends.hasSourcePort, syn);
  if (!socket) return null;
  const connection = socket.connection as TcpConnection;
  const waiting: Uint8Array[] = [];
  socket.setsockopt('TCP_NODELAY', 1); // Each write is a segment of its own.
  const flush = (): void => {
    socket.recv(INT_MAX);
    while (waiting.length > 0 && isOpen(connection.state) && writableBytes(connection) > 0) {
      const data = waiting.shift() as Uint8Array;
      const room = writableBytes(connection);
      if (data.length > room) waiting.unshift(data.subarray(room));
      socket.send(data.subarray(0, room));
    }
  };
  connection.onChange = flush;
  return connectorOf(connection, (data) => {
    waiting.push(Uint8Array.from(checked('data', OneSegment, data)));
    flush();
  });
}
