// The library's machines and their sockets: the transport's calls, with text for addresses and
// exceptions for errors.
import { Text, choice } from '../core/argument-kinds.js';
import { checked, readBy } from '../core/arguments.js';
import { SecseqError } from '../core/errors.js';
import { keysOf } from '../core/text.js';
import { formatEndpoint } from '../inet/address.js';
import { EndpointWithAnyPort, EndpointWithPort } from '../inet/arguments.js';
import { SysctlSettings } from '../kernel/host-arguments.js';
import type { HostOptions } from '../kernel/host-config.js';
import type { Mib } from '../transport/mib.js';
import type { Stack } from '../transport/stack.js';
import { State } from '../transport/states.js';
import type { SocketOption } from '../transport/tcp/socket-options.js';
import { TcpSocket, type Errno, type ShutdownMode } from '../transport/tcp/socket.js';
import { sendWithinWindow } from './programs.js';
import {
  Data,
  How,
  Int,
  OptionValue,
  ReadableOption,
  SendFlags,
  Size,
  WritableOption,
} from './socket-arguments.js';

const MEANINGS: Record<Errno, string> = {
  EADDRINUSE: 'the port is taken, or no port is free',
  EADDRNOTAVAIL: "the address is not this machine's, or no source port is free",
  EAFNOSUPPORT: 'the socket is bound in the other address family',
  EAGAIN: 'nothing is ready yet; let the simulation run',
  EALREADY: 'the handshake is still going on',
  EBADF: 'the socket is closed',
  ECONNABORTED: 'the connection was given up',
  ECONNREFUSED: 'the peer refused the connection',
  ECONNRESET: 'the connection was reset',
  EINPROGRESS: 'the handshake has begun',
  EINVAL: "the value or the socket's state does not allow this",
  EISCONN: 'the socket is connected or listening already',
  ENETUNREACH: 'the machine has no address in that family',
  ENOPROTOOPT: 'this kernel has no such socket option',
  ENOTCONN: 'the socket is not connected',
  EOPNOTSUPP: 'tcp_fastopen turns Fast Open off for clients',
  EPIPE: 'the socket can send no more',
  ETIMEDOUT: 'the peer did not answer',
};

const ErrnoName = choice('errno', keysOf(MEANINGS));
const explained = (code: Errno): string => `${code}: ${MEANINGS[code]}`;

/** A socket call failed, as it would on Linux. */
export class SocketError extends SecseqError {
  override name = 'SocketError';

  constructor(
    readonly syscall: string,
    readonly code: Errno,
  ) {
    super(`${checked('syscall', Text, syscall)}: ${explained(checked('code', ErrnoName, code))}`);
  }
}

/** A TCP socket that never blocks. Nothing moves between calls but by `Simulation.run`. */
export class Socket {
  readonly #socket: TcpSocket;

  constructor(socket: TcpSocket) {
    this.#socket = socket;
  }

  /** CLOSED once a connection has handed its tuple on to TIME-WAIT, which the machine lists. */
  get state(): `${State}` {
    return (this.#socket.listener ?? this.#socket.connection)?.state ?? State.Closed;
  }

  /** The local port, or 0 if it has none yet. */
  get port(): number {
    return this.#socket.port;
  }

  get peer(): string | null {
    const tuple = this.#socket.connection?.tuple;
    return tuple ? formatEndpoint(tuple.dst, tuple.dport) : null;
  }

  /** With no port, or port 0, the kernel picks one. */
  bind(endpoint: string): void {
    const { address, port } = checked('endpoint', EndpointWithAnyPort, endpoint);
    this.#call('bind', (socket) => socket.bind(address, port ?? 0));
  }

  listen(backlog = 128): void {
    const length = checked('backlog', Int, backlog);
    this.#call('listen', (socket) => socket.listen(length));
  }

  accept(): Socket {
    return new Socket(this.#call('accept', (socket) => socket.accept()));
  }

  /** Sends the SYN. EINPROGRESS is the normal outcome, and so is not thrown. */
  connect(endpoint: string): void {
    this.#connect('connect', endpoint);
  }

  /** Connects with Fast Open, and gives how many bytes went in the SYN: none, without a cookie. */
  sendto(data: string | Uint8Array, flags: 'MSG_FASTOPEN', endpoint: string): number {
    const bytes = checked('data', Data, data);
    checked('flags', SendFlags, flags);
    return this.#connect('sendto', endpoint, bytes);
  }

  send(data: string | Uint8Array): number {
    const bytes = checked('data', Data, data);
    return this.#call('send', (socket) => sendWithinWindow(socket, bytes));
  }

  /** No bytes mean that the peer has finished. */
  recv(size = 65536): Uint8Array {
    const most = checked('size', Size, size);
    return this.#call('recv', (socket) => socket.recv(most));
  }

  shutdown(how: ShutdownMode = 'SHUT_WR'): void {
    const mode = checked('how', How, how);
    this.#call('shutdown', (socket) => socket.shutdown(mode));
  }

  close(): void {
    this.#call('close', (socket) => socket.close());
  }

  setsockopt(name: SocketOption, value: number | boolean): void {
    const option = checked('name', WritableOption, name);
    const number = checked('value', OptionValue, value);
    this.#call('setsockopt', (socket) => socket.setsockopt(option, number));
  }

  /** SO_ERROR gives the name of a pending error, or null, and clears it. */
  getsockopt(name: 'SO_ERROR'): Errno | null;
  getsockopt(name: SocketOption): number;
  getsockopt(name: SocketOption | 'SO_ERROR'): Errno | number | null {
    const option = checked('name', ReadableOption, name);
    const socket = this.#call('getsockopt', (open) => open);
    return option === 'SO_ERROR' ? socket.sock_error() : socket.getsockopt(option);
  }

  #connect(name: string, endpoint: string, data?: Uint8Array): number {
    const peer = checked('endpoint', EndpointWithPort, endpoint);
    return this.#call(name, (socket) => {
      const result = socket.connect(...peer, data);
      return result === 'EINPROGRESS' ? 0 : result;
    });
  }

  #call<Result>(name: string, call: (socket: TcpSocket) => Result | Errno): Result {
    const result = this.#socket.isClosed ? 'EBADF' : call(this.#socket);
    if (typeof result === 'string') throw new SocketError(name, result as Errno);
    return result;
  }
}

/** A line of `ss -tan`. */
export interface SocketLine {
  state: `${State}`;
  /** Unread bytes, or a listener's connections that wait for accept(). */
  recvQ: number;
  /** Unacknowledged bytes, or a listener's backlog. */
  sendQ: number;
  local: string;
  /** Null for a listener. */
  peer: string | null;
}

export class Machine {
  readonly #stack: Stack;

  constructor(stack: Stack) {
    this.#stack = stack;
  }

  /** The TCP counters so far, named as `nstat` names them. */
  get counters(): Mib {
    return { ...this.#stack.mib };
  }

  socket(): Socket {
    return new Socket(new TcpSocket(this.#stack));
  }

  /** In order of local port, and then of the peer's. */
  sockets(): SocketLine[] {
    return this.#stack.tables.tcp
      .list()
      .map(({ state, tuple, queues: [recvQ, sendQ] = [0, 0] }) => ({
        state,
        recvQ,
        sendQ,
        local: formatEndpoint(tuple.src, tuple.sport),
        peer: state === State.Listen ? null : formatEndpoint(tuple.dst, tuple.dport),
      }));
  }

  /** Changes sysctls from now on. The `Host` that it was made from stays as it is. */
  sysctl(settings: NonNullable<HostOptions['sysctl']>): void {
    // Only the kernel knows which names and values it takes.
    const Applied = readBy(SysctlSettings, (given) => this.#stack.setSysctls(given));
    checked('settings', Applied, settings);
  }
}
