// The calls that set or ask something of a socket, and never block.
import { keysOf } from '../../core/text.js';
import { isOpening } from '../../transport/states.js';
import type { Errno, TcpSocket } from '../../transport/tcp/socket.js';
import { CONSTANTS, bytesOf, fieldsOf, flagsOf, numberOf, pointee, sizeOf } from './arguments.js';
import type { Descriptor } from './descriptor.js';
import type { Argument } from './syntax.js';
import { Failed, Unsupported } from './verdict.js';

const { F_GETFL, F_SETFL, O_NONBLOCK, O_RDWR, SIOCINQ } = CONSTANTS;
const { SOL_IP, SOL_SOCKET, SOL_TCP } = CONSTANTS;
const INT_BYTES = 4;

const LEVELS = {
  SO_REUSEADDR: SOL_SOCKET,
  SO_ERROR: SOL_SOCKET,
  SO_SNDBUF: SOL_SOCKET,
  SO_LINGER: SOL_SOCKET,
  IP_BIND_ADDRESS_NO_PORT: SOL_IP,
  TCP_NODELAY: SOL_TCP,
  TCP_MAXSEG: SOL_TCP,
  TCP_SYNCNT: SOL_TCP,
  TCP_DEFER_ACCEPT: SOL_TCP,
  TCP_FASTOPEN: SOL_TCP,
  TCP_FASTOPEN_KEY: SOL_TCP,
};

type Arguments = readonly Argument[];

function optionNamed(level: Argument, name: Argument): keyof typeof LEVELS {
  const [nameNumber, levelNumber] = [numberOf(name), numberOf(level)];
  const option = keysOf(LEVELS).find(
    (each) => CONSTANTS[each] === nameNumber && LEVELS[each] === levelNumber,
  );
  if (option) return option;
  throw new Unsupported(`socket option ${nameNumber} of level ${levelNumber}`);
}

/** For a number that the call writes back. */
function compare(what: string, expected: Argument, got: number): void {
  if (pointee(expected) !== got)
    throw new Failed(`${what} [${pointee(expected)}]`, `${what} [${got}]`);
}

export function setsockopt(fd: Descriptor, [level, name, value, size]: Arguments): 0 | Errno {
  const { socket } = fd;
  const option = optionNamed(level, name);
  if (option === 'SO_ERROR') return 'ENOPROTOOPT';
  if (option === 'SO_SNDBUF') return fd.enlargeSendBuffer(pointee(value));
  if (option === 'TCP_FASTOPEN_KEY') {
    const key = new Uint8Array(Math.min(sizeOf(size), 64));
    key.set(bytesOf(value).subarray(0, key.length));
    return socket.tcp_fastopen_reset_cipher(key);
  }
  if (option !== 'SO_LINGER')
    return sizeOf(size) < INT_BYTES ? 'EINVAL' : socket.setsockopt(option, pointee(value));
  const { onoff, linger } = fieldsOf(value, ['onoff', 'linger']);
  if (numberOf(onoff) && numberOf(linger)) throw new Unsupported('a close() that lingers');
  return sizeOf(size) < 2 * INT_BYTES
    ? 'EINVAL'
    : socket.setsockopt(option, numberOf(onoff) ? 0 : -1);
}

function readOption(socket: TcpSocket, option: keyof typeof LEVELS): number {
  if (option === 'TCP_MAXSEG' || option === 'TCP_SYNCNT') return socket.getsockopt(option);
  if (option === 'SO_REUSEADDR' || option === 'TCP_NODELAY')
    return Number(socket.getsockopt(option) !== 0);
  if (option !== 'SO_ERROR') throw new Unsupported(`the reading of ${option}`);
  const failure = socket.sock_error();
  return failure ? CONSTANTS[failure] : 0;
}

export function getsockopt(socket: TcpSocket, [level, name, value, size]: Arguments): 0 {
  const option = optionNamed(level, name);
  compare(option, value, readOption(socket, option));
  compare('the length', size, INT_BYTES);
  return 0;
}

export function ioctl({ listener, connection }: TcpSocket, [request, value]: Arguments): 0 | Errno {
  const code = numberOf(request);
  if (code !== SIOCINQ) throw new Unsupported(`the ioctl ${code}`);
  if (listener) return 'EINVAL';
  const isOpen = connection && !isOpening(connection.state);
  compare('SIOCINQ', value, isOpen ? connection.incoming.unreadBytes : 0);
  return 0;
}

export function fcntl(descriptor: Descriptor, [command, flags]: Arguments): number {
  if (numberOf(command) === F_GETFL) return O_RDWR | (descriptor.isBlocking ? 0 : O_NONBLOCK);
  if (numberOf(command) !== F_SETFL || !flags) throw new Unsupported('this command of fcntl');
  descriptor.isBlocking = !(flagsOf(flags, O_RDWR | O_NONBLOCK) & O_NONBLOCK);
  return 0;
}
