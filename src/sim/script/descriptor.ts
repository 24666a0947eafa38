// A socket as a script's program has it: one whose calls may block.
import type { Address } from '../../inet/address.js';
import { isOpening } from '../../transport/states.js';
import { INITIAL_WINDOW } from '../../transport/tcp/congestion-window.js';
import type { Errno, TcpSocket } from '../../transport/tcp/socket.js';
import { ZEROS } from './packets.js';
import { Unsupported } from './verdict.js';

export type Result = number | Errno | Descriptor;

/** Gives a call's result, or null while it blocks. It is then tried again whenever anything happens. */
export type Attempt = () => Result | null;

/** What a send buffer holds however it is tuned: twice the window (tcp_sndbuf_expand), or this. */
const SURELY_BUFFERED_BYTES = 8192;
/** The values of SO_SNDBUF that surely hold as many bytes. The larger is wmem_max's default. */
const ROOMY_BUFFER = { least: 65536, most: 212992 };

export class Descriptor {
  constructor(
    readonly socket: TcpSocket,
    public isBlocking = true,
    private bufferBytes = SURELY_BUFFERED_BYTES,
  ) {}

  /** How much a small buffer holds depends on the kernel's accounting of memory. */
  enlargeSendBuffer(bytes: number): 0 {
    if (bytes < ROOMY_BUFFER.least) throw new Unsupported('a send buffer that fills up');
    this.bufferBytes = Math.min(bytes, ROOMY_BUFFER.most);
    return 0;
  }

  accept(): Attempt {
    return this.untilReady(this.isBlocking, () => {
      const accepted = this.socket.accept();
      return typeof accepted === 'string'
        ? accepted
        : new Descriptor(accepted, true, this.bufferBytes);
    });
  }

  connect(dst: Address, dport: number): Attempt {
    const { socket, isBlocking } = this;
    if (socket.getsockopt('TCP_DEFER_ACCEPT') !== 0)
      throw new Unsupported('TCP_DEFER_ACCEPT on a client');
    return () => {
      const result = socket.connect(dst, dport);
      return isBlocking && (result === 'EINPROGRESS' || result === 'EALREADY') ? null : result;
    };
  }

  recv(size: number, mayBlock: boolean): Attempt {
    return this.untilReady(mayBlock && this.isBlocking, () => {
      const data = this.socket.recv(size);
      return typeof data === 'string' ? data : data.length;
    });
  }

  send(size: number, mayBlock: boolean): Attempt {
    const isBlocking = mayBlock && this.isBlocking;
    return this.untilReady(isBlocking, () => {
      const result = this.socket.send(this.data(size));
      if (this.socket.connection && isBlocking && result === 'EAGAIN')
        this.socket.connection.hasWaitingWriter = true;
      return result;
    });
  }

  /** MSG_FASTOPEN. A blocking call waits for the handshake, and sends what the SYN had no room for. */
  tcp_sendmsg_fastopen(size: number, mayBlock: boolean, dst: Address, dport: number): Attempt {
    const { socket } = this;
    const first = socket.connect(dst, dport, this.data(size));
    const { connection } = socket;
    if (!mayBlock || !this.isBlocking || !connection || !isOpening(connection.state))
      return () => first;
    const sent = typeof first === 'number' ? first : 0;
    connection.hasWaitingWriter = sent < size;
    return () => {
      if (isOpening(connection.state)) return null;
      const rest = socket.connect(dst, dport) || socket.send(this.data(size - sent));
      return typeof rest === 'string' ? rest : size;
    };
  }

  private data(size: number): Uint8Array {
    const tcb = this.socket.connection;
    const isQueued = tcb && !tcb.isWriteShut && (tcb.handshake || !isOpening(tcb.state));
    const room = isQueued
      ? Math.max(2 * INITIAL_WINDOW * tcb.mss, this.bufferBytes) - tcb.outgoing.length
      : Infinity;
    if (size <= Math.min(room, ZEROS.length)) return ZEROS.subarray(0, size);
    throw new Unsupported('a send buffer that may fill up; a large SO_SNDBUF makes room');
  }

  private untilReady(isBlocking: boolean, call: () => Result): Attempt {
    return () => {
      const result = call();
      return isBlocking && result === 'EAGAIN' ? null : result;
    };
  }
}
