// A TCP socket as an application has it. No call blocks, and one that fails gives its errno's name.
import { familyOf, isWildcard, sameAddress, type Address, type Tuple } from '../../inet/address.js';
import { inet_csk_find_open_port } from '../../net/bind-search.js';
import { NO_PAYLOAD } from '../../wire/segment.js';
import type { Binding } from '../bind-table.js';
import type { Stack } from '../stack.js';
import { State, isOpening } from '../states.js';
import { tcp_close, tcp_disconnect, tcp_shutdown } from './closing.js';
import { tcp_v4_connect } from './connect.js';
import type { TcpConnection } from './connection.js';
import type { Failure } from './control-block.js';
import { TFO } from './fast-open-client.js';
import { TcpListener } from './listener.js';
import { TCP_MSS_DEFAULT, type SynOptions } from './negotiation.js';
import { tcp_recvmsg } from './receiving.js';
import { tcp_sendmsg, tcp_write_xmit } from './sending.js';
import {
  DEFAULT_OPTIONS,
  isLegalOption,
  secs_to_retrans,
  type SocketOption,
} from './socket-options.js';

export type Errno =
  | Failure
  | 'EADDRINUSE'
  | 'EADDRNOTAVAIL'
  | 'EAFNOSUPPORT'
  | 'EAGAIN'
  | 'EALREADY'
  | 'EBADF'
  | 'EINPROGRESS'
  | 'EINVAL'
  | 'EISCONN'
  | 'ENETUNREACH'
  | 'ENOPROTOOPT'
  | 'ENOTCONN'
  | 'EOPNOTSUPP';

/** In the order of their numbers. */
export const SHUTDOWN_MODES = ['SHUT_RD', 'SHUT_WR', 'SHUT_RDWR'] as const;
export type ShutdownMode = (typeof SHUTDOWN_MODES)[number];

export class TcpSocket {
  listener: TcpListener | null = null;
  connection: TcpConnection | null = null;
  isClosed = false;
  /** Changes to what its SYN offers. No real socket has this. */
  synOptions: SynOptions = {};
  private options = DEFAULT_OPTIONS;
  private fastOpenKeys: Uint8Array[] | null = null;
  private address: Address | null = null;
  private binding: Binding | null = null;
  private hasReportedFailure = false;
  /** From connect() until a second connect() has said how it went. */
  private isConnecting = false;

  constructor(private readonly stack: Stack) {}

  /** getsockname()'s port. */
  get port(): number {
    return this.connection?.tuple.sport ?? this.binding?.port ?? 0;
  }

  setsockopt(name: SocketOption, value: number): 0 | Errno {
    const { connection } = this;
    if (!isLegalOption(name, value) || (name === 'TCP_FASTOPEN' && connection)) return 'EINVAL';
    this.options = { ...this.options, [name]: value };
    this.configureListener();
    if (connection) connection.synRetries = this.options.TCP_SYNCNT;
    if (connection && name === 'TCP_NODELAY') {
      connection.noDelay = value !== 0;
      if (connection.state !== State.Closed) tcp_write_xmit(connection);
    }
    return 0;
  }

  /** TCP_FASTOPEN_KEY: a key, and perhaps a backup key. */
  tcp_fastopen_reset_cipher(bytes: Uint8Array): 0 | Errno {
    if (!this.stack.profile.fastOpenSocketKey) return 'ENOPROTOOPT';
    if (bytes.length !== 16 && bytes.length !== 32) return 'EINVAL';
    this.fastOpenKeys = [bytes.slice(0, 16), bytes.slice(16)].filter(({ length }) => length > 0);
    this.configureListener();
    return 0;
  }

  getsockopt(name: SocketOption): number {
    const { connection, options } = this;
    if (name === 'TCP_SYNCNT') return options[name] || this.stack.sysctl.tcp_syn_retries;
    if (name !== 'TCP_MAXSEG') return options[name];
    const isConnected = connection && connection.state !== State.Closed;
    return isConnected ? connection.mss : options[name] || TCP_MSS_DEFAULT;
  }

  /** sk_err */
  get pendingFailure(): Failure | null {
    return this.hasReportedFailure ? null : (this.connection?.failure ?? null);
  }

  /** SO_ERROR. Like any call that reports a failure, it clears it. */
  sock_error(): Failure | null {
    const failure = this.pendingFailure;
    if (failure) this.hasReportedFailure = true;
    return failure;
  }

  bind(address: Address, port: number): 0 | Errno {
    const { stack, options } = this;
    if (!isWildcard(address) && !stack.addresses.some((own) => sameAddress(own, address)))
      return 'EADDRNOTAVAIL';
    if (this.binding || this.connection) return 'EINVAL';
    const result =
      port === 0 && options.IP_BIND_ADDRESS_NO_PORT ? 0 : this.inet_csk_get_port(address, port);
    if (result === 0) this.address = address;
    return result;
  }

  /** Binds whoever else has the port, for a scenario that is not about binding. Null leaves it to connect(). */
  claim(address: Address, port: number | null): void {
    const reusesAddress = this.options.SO_REUSEADDR !== 0;
    this.address = address;
    if (port !== null)
      this.binding = this.stack.tables.tcp.binds.claim({
        address,
        port,
        isExplicit: true,
        reusesAddress,
      });
  }

  listen(backlog: number, limit = this.stack.sysctl.somaxconn): 0 | Errno {
    const { stack } = this;
    if (this.connection) return 'EINVAL';
    if (!this.binding && this.inet_csk_get_port(this.address ?? [0, 0, 0, 0], 0) !== 0)
      return 'EADDRINUSE';
    const binding = this.binding as Binding;
    if (!this.listener && stack.tables.tcp.binds.hasListener(binding.address, binding.port))
      return 'EADDRINUSE';
    this.listener ??= new TcpListener(stack, binding);
    this.listener.setBacklog(Math.min(backlog >>> 0, limit));
    if (stack.sysctl.tcp_fastopen & TFO.everyListener && !this.options.TCP_FASTOPEN)
      this.options = { ...this.options, TCP_FASTOPEN: backlog };
    this.configureListener();
    return 0;
  }

  accept(): TcpSocket | Errno {
    if (!this.listener) return 'EINVAL';
    const connection = this.listener.accepts.take();
    if (!connection) return 'EAGAIN';
    const socket = new TcpSocket(this.stack);
    socket.options = this.options;
    socket.connection = connection;
    connection.hasOwner = true;
    return socket;
  }

  /** With `fastOpenData`, it is sendto() with MSG_FASTOPEN, and gives the bytes that fit in the SYN. */
  connect(dst: Address, dport: number, fastOpenData?: Uint8Array): number | Errno {
    const { stack, binding, address, options } = this;
    if (fastOpenData && !(stack.sysctl.tcp_fastopen & TFO.client)) return 'EOPNOTSUPP';
    if (this.listener) return 'EISCONN';
    if (this.connection) {
      const result = this.connectAgain(this.connection);
      return fastOpenData && result === 0 ? this.send(fastOpenData) : result;
    }
    if (address && address.length !== dst.length) return 'EAFNOSUPPORT';
    const src = address && !isWildcard(address) ? address : stack.sourceAddress(familyOf(dst));
    if (!src) return 'ENETUNREACH';

    const tuple: Tuple = { src, sport: binding?.port ?? 0, dst, dport };
    const syn = options.TCP_MAXSEG
      ? { ...this.synOptions, mss: options.TCP_MAXSEG }
      : this.synOptions;
    const connection = tcp_v4_connect(stack, tuple, binding, {
      syn,
      noDelay: options.TCP_NODELAY !== 0,
      fastOpenData,
    });
    if (!connection) return 'EADDRNOTAVAIL';
    connection.synRetries = options.TCP_SYNCNT;
    this.connection = connection;
    this.isConnecting = true;
    this.hasReportedFailure = false;
    return connection.outgoing.length || 'EINPROGRESS';
  }

  send(data: Uint8Array): number | Errno {
    const { connection } = this;
    if (!connection) return 'EPIPE';
    // A Fast Open server may answer before the handshake is over.
    if (isOpening(connection.state) && !connection.handshake) return 'EAGAIN';
    if (connection.isWriteShut) return this.sock_error() ?? 'EPIPE';
    tcp_sendmsg(connection, data);
    return data.length;
  }

  /** No bytes mean the end of the stream. */
  recv(size: number): Uint8Array | Errno {
    const { connection } = this;
    if (!connection) return 'ENOTCONN';
    const data = tcp_recvmsg(connection, size);
    if (data.length > 0 || connection.incoming.hasFin || size === 0) return data;
    return this.sock_error() ?? (connection.isReadShut ? NO_PAYLOAD : 'EAGAIN');
  }

  shutdown(how: ShutdownMode): 0 | Errno {
    const { connection, listener } = this;
    if (listener) {
      if (how !== 'SHUT_WR') this.stopListening();
      return 0;
    }
    if (!connection || connection.state === State.Closed) return 'ENOTCONN';
    if (connection.state === State.SynSent) {
      tcp_disconnect(connection);
      connection.failure = 'ECONNRESET';
      return 0;
    }
    if (how !== 'SHUT_WR') connection.isReadShut = true;
    if (how !== 'SHUT_RD') tcp_shutdown(connection);
    return 0;
  }

  close(): 0 {
    this.isClosed = true;
    this.stopListening();
    if (this.connection) tcp_close(this.connection, this.options.SO_LINGER === 0);
    if (this.binding) this.stack.tables.tcp.binds.release(this.binding);
    this.binding = null;
    return 0;
  }

  /** A socket whose attempt has failed says why, and may then try again. */
  private connectAgain({ state }: TcpConnection): 0 | Errno {
    if (!this.isConnecting) return 'EISCONN';
    if (isOpening(state)) return 'EALREADY';
    this.isConnecting = false;
    if (state !== State.Closed) return 0;
    const failure = this.sock_error() ?? 'ECONNABORTED';
    this.connection = null;
    return failure;
  }

  private inet_csk_get_port(address: Address, wanted: number): 0 | 'EADDRINUSE' {
    const { profile, sysctl, kernel, tables, bindDraw } = this.stack;
    const reuses = this.options.SO_REUSEADDR !== 0;
    const isBusy = (port: number): boolean =>
      kernel.reservedPorts.has(port) ||
      tables.tcp.binds.inet_csk_bind_conflict(address, port, false);
    const port =
      wanted ||
      inet_csk_find_open_port(
        profile.bindSearch,
        sysctl.ip_local_port_range,
        reuses,
        isBusy,
        bindDraw,
      );
    if (port === null || tables.tcp.binds.inet_csk_bind_conflict(address, port, reuses))
      return 'EADDRINUSE';
    this.claim(address, port);
    return 0;
  }

  private configureListener(): void {
    const { listener, options, stack } = this;
    if (!listener) return;
    listener.deferTimeouts = secs_to_retrans(options.TCP_DEFER_ACCEPT);
    listener.fastOpen.limit = Math.min(options.TCP_FASTOPEN, stack.limitIfSet('somaxconn'));
    listener.fastOpen.ownKeys = this.fastOpenKeys;
    listener.maxMss = options.TCP_MAXSEG || Infinity;
    listener.noDelay = options.TCP_NODELAY !== 0;
  }

  private stopListening(): void {
    this.listener?.close();
    this.listener = null;
  }
}
