// The application's side of a script: its sockets, and the one call that may be blocked at a time.
import { sameTuple } from '../../inet/address.js';
import { SECOND } from '../../inet/time.js';
import type { TcpSocket } from '../../transport/tcp/socket.js';
import { numberOf } from './arguments.js';
import { startCall, type Process } from './calls.js';
import { Descriptor, type Attempt, type Result } from './descriptor.js';
import type { Call } from './syntax.js';
import { checkTime, type Due, type Timing } from './timing.js';
import type { Tun } from './tun.js';
import { Failed, Verdict } from './verdict.js';

/** How long packetdrill waits for a blocked call, before another call and at the end. */
const PATIENCE_NS = SECOND;
const ERRNO_ALIASES = new Map([
  ['EWOULDBLOCK', 'EAGAIN'],
  ['ENOTSUP', 'EOPNOTSUPP'],
]);

interface Blocked {
  readonly call: Call;
  readonly line: number;
  readonly attempt: Attempt;
  readonly returns: Due | null;
}

const expectationOf = ({ head, result, errno }: Call): string =>
  `${head} = ${numberOf(result)}${errno ? ` ${errno}` : ''}`;

function spell(result: Result): string {
  if (result instanceof Descriptor) return 'a new socket';
  return typeof result === 'string' ? `-1 ${result}` : String(result);
}

/** Any number will do for a new socket: it is only the script's name for it. */
function fits({ result: written, errno }: Call, result: Result): boolean {
  const expected = numberOf(written);
  if (typeof result === 'string')
    return expected === -1 && (!errno || (ERRNO_ALIASES.get(errno) ?? errno) === result);
  return !errno && (result instanceof Descriptor ? expected >= 0 : expected === result);
}

export class Program {
  /** The socket whose tcp_info the script sees: the newest, once it has been accepted. */
  socketUnderTest: TcpSocket | null = null;
  private blocked: Blocked | null = null;

  constructor(
    private readonly process: Process,
    private readonly tun: Tun,
    private readonly timing: Timing,
  ) {
    timing.afterTimer = (): void => this.wake();
  }

  /** A call with a time to return runs beside the lines after it. Any other holds them up. */
  call(call: Call, returns: Due | null): void {
    const { line } = this.tun;
    this.tun.trace('call', call.text);
    const started = startCall(this.process, call);
    const attempt = typeof started === 'function' ? started : (): Result => started;
    const pending = { call, line, attempt, returns };
    if (!this.retry(pending)) {
      if (returns) this.blocked = pending;
      else this.sitOut(pending);
    }
    this.wake();
  }

  /** Tries the blocked call again, after something that may have ended it. */
  wake(): void {
    if (!this.blocked || !this.retry(this.blocked)) return;
    this.tun.trace('remark', `${this.blocked.call.name} of line ${this.blocked.line} returns`);
    this.blocked = null;
  }

  /** Gives the blocked call a moment to return. With `mustReturn`, it fails if it does not. */
  awaitBlocked(mustReturn: boolean): void {
    this.timing.wait(this.process.scheduler.now + PATIENCE_NS, () => !this.blocked);
    if (this.blocked && mustReturn) throw this.stillBlocked(this.blocked);
  }

  /** Only a timer can end such a call, which is seldom what its author meant. */
  private sitOut(pending: Blocked): void {
    try {
      if (!this.timing.wait(Infinity, () => this.retry(pending))) throw this.stillBlocked(pending);
    } catch (error) {
      if (!(error instanceof Failed)) throw error;
      const hint = 'it blocks, so give it a time to return, as in +0...0.1, or set O_NONBLOCK';
      throw new Failed(error.expected, `${error.got}; ${hint}`);
    }
  }

  private stillBlocked({ call, line }: Blocked): Failed {
    return new Failed(expectationOf(call), `${call.head} does not return`, line);
  }

  /** True if the call has returned, as the script says that it should. */
  private retry({ call, line, attempt, returns }: Blocked): boolean {
    try {
      const result = attempt();
      if (result === null) return false;
      if (!fits(call, result))
        throw new Failed(expectationOf(call), `${call.head} = ${spell(result)}`);
      if (returns) checkTime(`${call.name} returns`, returns, this.process.scheduler.now);
      this.follow(call, result);
      return true;
    } catch (error) {
      if (error instanceof Verdict) error.line = line;
      throw error;
    }
  }

  /** A new socket, or listen() on it, leaves the last connection behind. */
  private follow({ name, args, result: written }: Call, result: Result): void {
    const { descriptors } = this.process;
    if (name === 'listen' && descriptors.get(numberOf(args[0]))?.socket === this.socketUnderTest)
      this.tun.current = null;
    if (!(result instanceof Descriptor)) return;
    descriptors.set(numberOf(written), result);
    const { connection } = result.socket;
    if (!connection) this.tun.current = null;
    if (!connection || (this.tun.current && sameTuple(connection.tuple, this.tun.current.tuple)))
      this.socketUnderTest = result.socket;
  }
}
