// The system calls that a script may make. Each reads its arguments, and drives a socket.
import { keysOf } from '../../core/text.js';
import { MILLISECOND } from '../../inet/time.js';
import type { Stack } from '../../transport/stack.js';
import { POLL, tcp_poll } from '../../transport/tcp/info.js';
import { SHUTDOWN_MODES, TcpSocket } from '../../transport/tcp/socket.js';
import type { Scheduler } from '../scheduler.js';
import { CONSTANTS, fieldsOf, flagsOf, iovecBytes, itemsOf, numberOf } from './arguments.js';
import { requireAny, requireCount, sizeOf } from './arguments.js';
import { Descriptor, type Attempt, type Result } from './descriptor.js';
import type { Settings } from './settings.js';
import { fcntl, getsockopt, ioctl, setsockopt } from './socket-control.js';
import type { Argument, Call } from './syntax.js';
import { Failed, Unsupported } from './verdict.js';

const { AF_INET, AF_INET6, IPPROTO_TCP, SOCK_CLOEXEC, SOCK_NONBLOCK, SOCK_STREAM } = CONSTANTS;
const { MSG_DONTWAIT, MSG_FASTOPEN, MSG_NOSIGNAL } = CONSTANTS;
const NO_FLAGS: Argument = { kind: 'number', value: 0 };

/** What a call can reach. */
export interface Process {
  readonly stack: Stack;
  readonly scheduler: Scheduler;
  readonly settings: Settings;
  /** By the numbers that the script gave them. */
  readonly descriptors: Map<number, Descriptor>;
}

type SocketCall = (fd: Descriptor, args: Argument[], settings: Settings) => Result | Attempt;

function bufferBytes(buffer: Argument, size: Argument): number {
  requireAny(buffer);
  return sizeOf(size);
}

function messageBytes(message: Argument): number {
  const fields = fieldsOf(message, ['msg_name', 'msg_iov', 'msg_flags']);
  flagsOf(fields.msg_flags, 0);
  return iovecBytes(fields.msg_iov);
}

function receive(fd: Descriptor, size: number, flags = NO_FLAGS): Attempt {
  return fd.recv(size, !flagsOf(flags, MSG_DONTWAIT));
}

/** Only a call that has an address, `to`, can open a connection. */
function transmit(fd: Descriptor, size: number, given = NO_FLAGS, to?: Settings): Attempt {
  const flags = flagsOf(given, MSG_DONTWAIT | MSG_NOSIGNAL | (to ? MSG_FASTOPEN : 0));
  const mayBlock = !(flags & MSG_DONTWAIT);
  if (!to || !(flags & MSG_FASTOPEN)) return fd.send(size, mayBlock);
  return fd.tcp_sendmsg_fastopen(size, mayBlock, to.remote_ip, to.connect_port);
}

/** With its last two arguments, an address and its length. */
const addressed =
  (call: SocketCall): SocketCall =>
  (fd, args, settings) => {
    requireAny(...args.slice(-2));
    return call(fd, args, settings);
  };

/** Each with the number of its arguments after the first, which is a socket. */
const SOCKET_CALLS: Record<string, [count: number | null, call: SocketCall]> = {
  bind: [2, addressed((fd, _, { local_ip, bind_port }) => fd.socket.bind(local_ip, bind_port))],
  listen: [1, (fd, [backlog]) => fd.socket.listen(numberOf(backlog))],
  accept: [2, addressed((fd) => fd.accept())],
  connect: [2, addressed((fd, _, to) => fd.connect(to.remote_ip, to.connect_port))],
  read: [2, (fd, [buffer, size]) => receive(fd, bufferBytes(buffer, size))],
  readv: [2, (fd, [iovecs]) => receive(fd, iovecBytes(iovecs))],
  recv: [3, (fd, [buffer, size, flags]) => receive(fd, bufferBytes(buffer, size), flags)],
  recvfrom: [
    5,
    addressed((fd, [buffer, size, flags]) => receive(fd, bufferBytes(buffer, size), flags)),
  ],
  recvmsg: [2, (fd, [message, flags]) => receive(fd, messageBytes(message), flags)],
  write: [2, (fd, [buffer, size]) => transmit(fd, bufferBytes(buffer, size))],
  writev: [2, (fd, [iovecs]) => transmit(fd, iovecBytes(iovecs))],
  send: [3, (fd, [buffer, size, flags]) => transmit(fd, bufferBytes(buffer, size), flags)],
  sendto: [
    5,
    addressed((fd, [buffer, size, flags], to) =>
      transmit(fd, bufferBytes(buffer, size), flags, to),
    ),
  ],
  sendmsg: [2, (fd, [message, flags], to) => transmit(fd, messageBytes(message), flags, to)],
  shutdown: [
    1,
    (fd, [how]) =>
      numberOf(how) in SHUTDOWN_MODES
        ? fd.socket.shutdown(SHUTDOWN_MODES[numberOf(how)])
        : 'EINVAL',
  ],
  close: [0, (fd) => fd.socket.close()],
  setsockopt: [4, setsockopt],
  getsockopt: [4, (fd, args) => getsockopt(fd.socket, args)],
  ioctl: [2, (fd, args) => ioctl(fd.socket, args)],
  fcntl: [null, fcntl],
};

function socket({ stack, settings }: Process, [domain, type, protocol]: Call['args']): Descriptor {
  const family = settings.ip_version === 'ipv4' ? AF_INET : AF_INET6;
  const kind = flagsOf(type, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC);
  const isTcp = kind & SOCK_STREAM && [0, IPPROTO_TCP].includes(numberOf(protocol));
  if (isTcp && (domain.kind === 'any' || numberOf(domain) === family))
    return new Descriptor(new TcpSocket(stack), !(kind & SOCK_NONBLOCK));
  throw new Unsupported(`a socket that is not TCP over ${settings.ip_version}`);
}

const spellEvents = (events: number): string =>
  keysOf(POLL)
    .filter((name) => events & POLL[name])
    .join('|') || '0';

function poll({ scheduler, descriptors }: Process, [list, count, timeout]: Call['args']): Attempt {
  const watched = itemsOf(list).map((item) => {
    const { fd, events, revents } = fieldsOf(item, ['fd', 'events', 'revents']);
    const socket = descriptors.get(numberOf(fd))?.socket;
    if (!socket || socket.isClosed) throw new Unsupported('a poll of what is not an open socket');
    const asked = numberOf(events) | POLL.POLLERR | POLL.POLLHUP;
    return { socket, asked, expected: numberOf(revents) };
  });
  if (numberOf(count) !== watched.length) throw new Unsupported('a poll of part of its list');
  const deadline =
    numberOf(timeout) < 0 ? Infinity : scheduler.now + numberOf(timeout) * MILLISECOND;
  if (deadline < Infinity) scheduler.at(deadline, () => undefined); // Time must stop there.
  return () => {
    const ready = watched.map(({ socket, asked }) => tcp_poll(socket) & asked);
    if (!ready.some(Boolean) && scheduler.now < deadline) return null;
    const [expected, got] = [watched.map(({ expected }) => expected), ready].map((all) =>
      all.map((events) => `revents=${spellEvents(events)}`).join(', '),
    );
    if (expected !== got) throw new Failed(expected, got);
    return ready.filter(Boolean).length;
  };
}

export function startCall(process: Process, call: Call): Result | Attempt {
  if (call.name === 'socket' || call.name === 'poll') {
    requireCount(call, 3);
    return { socket, poll }[call.name](process, call.args);
  }
  if (!Object.hasOwn(SOCKET_CALLS, call.name)) throw new Unsupported(`the call ${call.name}`);
  const [count, start] = SOCKET_CALLS[call.name];
  const [first, ...args] = call.args;
  requireCount(call, 1 + (count ?? (args.length > 1 ? 2 : 1)));
  const fd = process.descriptors.get(numberOf(first));
  return !fd || fd.socket.isClosed ? 'EBADF' : start(fd, args, process.settings);
}
