// The client and the server of `handshake` and `flood`, as programs that call sockets.
import { SecseqError } from '../core/errors.js';
import { grouped } from '../core/text.js';
import type { Address, Tuple } from '../inet/address.js';
import { INT_MAX } from '../kernel/sysctl.js';
import type { Stack } from '../transport/stack.js';
import { State, isOpen } from '../transport/states.js';
import { INITIAL_WINDOW } from '../transport/tcp/congestion-window.js';
import type { TcpConnection } from '../transport/tcp/connection.js';
import type { TcpListener } from '../transport/tcp/listener.js';
import { TcpSocket, type Errno } from '../transport/tcp/socket.js';
import { NO_PAYLOAD } from '../wire/segment.js';
import type { Scheduler } from './scheduler.js';
import type { Applications, Setup } from './setup.js';

/** Listens with the backlog as given, unless the host was told a somaxconn. */
export function listenAt(stack: Stack, address: Address, port: number, backlog: number): TcpSocket {
  const socket = new TcpSocket(stack);
  socket.claim(address, port);
  socket.listen(backlog, stack.limitIfSet('somaxconn'));
  return socket;
}

/** With `isBound`, the tuple's source port stands. Null if no tuple is free. */
export function connectFrom(
  stack: Stack,
  tuple: Tuple,
  isBound: boolean,
  syn: Setup['syn'],
  fastOpenData?: Uint8Array,
): TcpSocket | null {
  const socket = new TcpSocket(stack);
  socket.synOptions = syn;
  socket.claim(tuple.src, isBound ? tuple.sport : null);
  socket.connect(tuple.dst, tuple.dport, fastOpenData);
  if (socket.connection) return socket;
  socket.close();
  return null;
}

/** Up to the initial window congestion control has no say, and so all that is sent is exact. */
export function writableBytes({ mss, outgoing }: TcpConnection): number {
  return INITIAL_WINDOW * mss - outgoing.length;
}

export function sendWithinWindow(socket: TcpSocket, data: Uint8Array): number | Errno {
  const { connection } = socket;
  const refusal = socket.send(NO_PAYLOAD);
  if (refusal !== 0 || !connection) return refusal;
  if (data.length <= writableBytes(connection)) return socket.send(data);
  throw new SecseqError(
    `${grouped(connection.outgoing.length + data.length)} unacknowledged bytes need congestion control, which is not simulated; the most is the initial window, ${INITIAL_WINDOW} segments of ${connection.mss} bytes`,
  );
}

/** Reads all there is. True at the end of the stream, or after an error. */
function drain(socket: TcpSocket, onData?: (bytes: number) => void): boolean {
  for (;;) {
    const result = socket.recv(INT_MAX);
    if (typeof result === 'string' || result.length === 0) return result !== 'EAGAIN';
    onData?.(result.length);
  }
}

/** Gives the step that a client takes whenever its socket wakes it. */
export function clientProgram(
  socket: TcpSocket,
  { close, data = NO_PAYLOAD }: Applications,
): () => void {
  const connection = socket.connection as TcpConnection;
  let unsent = data.subarray(connection.outgoing.length); // Some may have gone in the SYN.
  return () => {
    if (socket.isClosed || connection.state === State.SynSent) return;
    if (unsent.length > 0 && isOpen(connection.state)) sendWithinWindow(socket, unsent);
    unsent = NO_PAYLOAD;
    const isDone = close === 'client' ? connection.outgoing.length === 0 : drain(socket);
    if (close && isDone) socket.close();
  };
}

/** The same for the server's end of one connection. `onRead` hears when all the data has come. */
export function serverProgram(
  socket: TcpSocket,
  { close, data = NO_PAYLOAD }: Applications,
  onRead: () => void,
): () => void {
  let missing = data.length;
  const count = (bytes: number): void => {
    if ((missing -= bytes) === 0) onRead();
  };
  return () => {
    if (socket.isClosed) return;
    const hasEnded = drain(socket, count);
    if (close && (hasEnded || (close === 'server' && missing <= 0))) socket.close();
  };
}

/** Accepts at once, or one connection at each multiple of `everyNs`. */
export function acceptLoop(
  listening: TcpSocket,
  scheduler: Scheduler,
  everyNs: number | undefined,
  onAccept: (socket: TcpSocket) => void,
): void {
  const listener = listening.listener as TcpListener;
  let isDue = false;
  const acceptOne = (): void => onAccept(listening.accept() as TcpSocket);
  const acceptLater = (): void => {
    if (isDue || !everyNs || listener.accepts.size === 0) return;
    isDue = true;
    scheduler.at((Math.floor(scheduler.now / everyNs) + 1) * everyNs, () => {
      isDue = false;
      acceptOne();
      acceptLater();
    });
  };
  listener.onChange = everyNs ? acceptLater : acceptOne;
}
