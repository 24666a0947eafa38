// Runs a script on one kernel, line by line. It only drives that kernel's sockets and its device.
import { SecseqError, placed, type Reporter } from '../../core/errors.js';
import { reversed } from '../../inet/address.js';
import type { HostConfig } from '../../kernel/host-config.js';
import { Stack } from '../../transport/stack.js';
import { tcp_get_info } from '../../transport/tcp/info.js';
import { Scheduler } from '../scheduler.js';
import { spell } from './notation.js';
import { segmentOf } from './packets.js';
import { Program } from './program.js';
import { checkAssertions } from './python.js';
import type { Settings } from './settings.js';
import { Shell, type FileReader } from './shell.js';
import { Sniffer, noSegment } from './sniffer.js';
import type { Embedded, Packet, ScriptEvent } from './syntax.js';
import { Timing, checkTime, type Due } from './timing.js';
import { Tun, type Remote } from './tun.js';
import { Failed, Unsupported, Verdict } from './verdict.js';

/** packetdrill starts this far into a tick. */
const START_OFFSET_NS = 250_000n;

export class Runner {
  readonly tun: Tun;
  readonly shell: Shell;
  readonly scheduler: Scheduler;
  private readonly timing: Timing;
  private readonly stack: Stack;
  private readonly program: Program;
  private readonly sniffer: Sniffer;
  /** The connection of the line that is running. */
  private subject: Remote | null = null;

  constructor(
    host: HostConfig,
    readonly settings: Settings,
    private readonly reporter: Reporter,
    readFile?: FileReader,
  ) {
    if (!host.clock)
      throw new SecseqError(
        'the host has no clock, which timers and timestamps need; add one with secseq host --clock',
      );
    const scheduler = (this.scheduler = new Scheduler(host.clock.realtimeNs + START_OFFSET_NS));
    this.timing = new Timing(scheduler, settings);
    this.tun = new Tun(scheduler, settings);
    const stack = (this.stack = new Stack(scheduler, this.tun, host));
    stack.addresses.push(settings.local_ip);
    stack.mtu = settings.mtu;
    this.sniffer = new Sniffer(this.tun, this.timing, settings);
    this.shell = new Shell(stack, readFile);
    const process = { stack, scheduler, settings, descriptors: new Map() };
    this.program = new Program(process, this.tun, this.timing);
  }

  /** Throws a Verdict unless the script passes. */
  run(events: readonly ScriptEvent[]): void {
    for (const event of events) {
      try {
        this.tun.line = event.line;
        this.runChecked(event);
      } catch (error) {
        if (!(error instanceof Verdict))
          throw placed(`line ${event.line}, column ${event.column}`, error);
        error.line ??= event.line;
        error.expected ??= event.action.text;
        throw error;
      }
    }
    this.program.awaitBlocked(true);
  }

  /** Once the model has had to approximate a connection, no check on it counts either way. */
  private runChecked(event: ScriptEvent): void {
    const { action } = event;
    const isCheck =
      action.kind === 'call'
        ? action.name !== 'socket' && action.name !== 'close'
        : action.kind === 'outbound' || action.kind === 'code';
    const refuseGuess = (): void => {
      const guess = this.subject?.approximation;
      if (guess) throw new Unsupported(`${guess.what}, from line ${guess.line} on`);
    };
    this.subject = this.tun.current;
    try {
      this.runEvent(event);
    } catch (error) {
      if (error instanceof Failed) refuseGuess();
      throw error;
    }
    if (isCheck) refuseGuess();
  }

  private runEvent({ time, action }: ScriptEvent): void {
    if (action.kind === 'unsupported') throw new Unsupported(action.needs);
    if (!time) return this.shell.interpret(action as Embedded);
    const [due, returns] = this.timing.next(time, action.kind === 'call' ? action.endUs : null);
    if (action.kind === 'outbound') return this.expect(action, due);

    if (action.kind === 'call') this.program.awaitBlocked(returns !== null);
    this.timing.wait(due.earliest);
    checkTime('this line runs', due, this.scheduler.now);
    if (action.kind === 'call') this.program.call(action, returns);
    else if (action.kind === 'inbound') this.inject(action);
    else {
      this.tun.trace('call', action.text);
      if (action.kind === 'command') this.shell.interpret(action);
      else this.assert(action as Embedded);
    }
  }

  private assert(code: Embedded): void {
    const socket = this.program.socketUnderTest;
    if (socket && !socket.isClosed) return checkAssertions(code, tcp_get_info(socket));
    throw new Failed('an open socket, for its tcp_info', 'none, or none accepted yet');
  }

  private inject(packet: Packet): void {
    const wasListening = !this.tun.current;
    const remote = (this.subject = this.tun.remoteFor(packet) as Remote);
    if (wasListening) this.program.socketUnderTest = null;
    const written = segmentOf(packet, remote.tuple, this.stack, this.reporter);
    const { options, ...header } = remote.numbering.toKernel(written);
    const endOfList = options.findIndex(({ kind }) => kind === 'other');
    const segment = {
      ...header,
      tuple: reversed(remote.tuple),
      options: endOfList < 0 ? options : options.slice(0, endOfList),
    };
    if (packet.length > 0) remote.isWindowKnown = false;
    this.tun.trace('inbound', spell(written), segment);
    this.stack.receive(segment);
    this.program.wake();
  }

  private expect(packet: Packet, due: Due): void {
    const remote = (this.subject = this.tun.remoteFor(packet));
    if (!remote) throw noSegment(packet, due);
    const written = segmentOf(packet, remote.tuple, this.stack, this.reporter);
    this.sniffer.expect(remote, packet, written, due);
  }
}
