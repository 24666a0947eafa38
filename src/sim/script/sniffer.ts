// Checks what the kernel sent against a script's outbound lines.
import { TCP_SPACE } from '../../inet/sequence.js';
import { SECOND } from '../../inet/time.js';
import type { TcpOption } from '../../wire/option-list.js';
import type { TcpSegment } from '../../wire/segment.js';
import { TCP_FLAGS } from '../../wire/tcp-flags.js';
import { spell } from './notation.js';
import { ZEROS } from './packets.js';
import type { Settings } from './settings.js';
import type { Packet } from './syntax.js';
import { checkTime, describeDue, type Due, type Timing } from './timing.js';
import type { Remote, Sent, Tun } from './tun.js';
import { Failed, Unsupported } from './verdict.js';

const { CWR, FIN, PSH } = TCP_FLAGS;
/** How long packetdrill waits for a segment that is late. */
const PATIENCE_NS = 2 * SECOND;

export const noSegment = ({ text }: Packet, due: Due): Failed =>
  new Failed(`${text} ${describeDue(due)}`, 'no segment');

/**
 * Two segments as the one that a device with TSO would have been given, which is how scripts write
 * them. Null if the second does not go on from the first.
 */
function joined({ segment: first }: Sent, later: Sent): Sent | null {
  const { seq, ack, flags, payload } = later.segment;
  const follows =
    first.payload.length > 0 && seq === TCP_SPACE.add(first.seq, first.payload.length);
  if (!follows || ack !== first.ack || (flags ^ first.flags) & ~(CWR | FIN | PSH)) return null;
  const whole = ZEROS.subarray(0, first.payload.length + payload.length);
  return { ...later, segment: { ...later.segment, seq: first.seq, payload: whole } };
}

export class Sniffer {
  constructor(
    private readonly tun: Tun,
    private readonly timing: Timing,
    private readonly settings: Settings,
  ) {}

  /** `written` is the line's own segment. */
  expect(remote: Remote, line: Packet, written: TcpSegment, due: Due): void {
    const sent = this.sniff(remote, line.length, due);
    if (!sent) throw noSegment(line, due);
    remote.numbering.learn(written, sent.segment);
    const actual = this.withTsvalOf(written, remote.numbering.toScript(sent.segment));
    const detail = sent.isWindowKnown ? line : { ...line, window: null };
    const [expected, got] = [written, actual].map((segment) => `> ${spell(segment, detail)}`);
    if (expected !== got) throw new Failed(expected, got);
    checkTime(expected, due, sent.time);
    if (detail.window !== line.window)
      throw new Unsupported('the tuning of the receive window; leave out win');
  }

  /** The next segments, joined until they have `length` bytes. */
  private sniff({ unread }: Remote, length: number, due: Due): Sent | null {
    const { timing, tun } = this;
    const deadline = Math.max(due.latest + due.tolerance, timing.now) + PATIENCE_NS;
    let whole: Sent | null = null;
    while (timing.wait(deadline, () => unread.length > 0)) {
      const longer: Sent | null = whole ? joined(whole, unread[0]) : unread[0];
      if (!longer) break;
      (unread.shift() as Sent).line = tun.line;
      whole = longer;
      if (whole.segment.payload.length >= length) break;
    }
    return whole;
  }

  /** A TS val only has to be near the script's, and only if the script says how fast it counts. */
  private withTsvalOf(written: TcpSegment, actual: TcpSegment): TcpSegment {
    const stamp = written.options.find((option) => option.kind === 'timestamps');
    const tolerance = this.timing.toleranceAfter(this.timing.now);
    const options = actual.options.map((option): TcpOption => {
      if (option.kind !== 'timestamps' || !stamp) return option;
      const counts = Math.abs(TCP_SPACE.ahead(option.tsval, stamp.tsval));
      const isNear = counts * 1000 * this.settings.tcp_ts_tick_usecs <= tolerance;
      return isNear ? { ...option, tsval: stamp.tsval } : option;
    });
    return { ...actual, options };
  }
}
