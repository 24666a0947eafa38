// A script cannot know the kernel's ISN or its timestamps, so it writes numbers of its own. This
// translates between the two for one connection, as packetdrill does: a SYN's numbers stand as they
// are written, and all later ones count from the SYNs.
import { TCP_SPACE } from '../../inet/sequence.js';
import { tcp_parse_options, type TcpOption } from '../../wire/option-list.js';
import type { TcpSegment } from '../../wire/segment.js';
import { TCP_FLAGS } from '../../wire/tcp-flags.js';
import { Failed } from './verdict.js';

const { ACK, SYN } = TCP_FLAGS;

type Timestamps = Extract<TcpOption, { kind: 'timestamps' }>;

function renumbered(
  segment: TcpSegment,
  seqShift: number,
  ackShift: number,
  restamp: (option: Timestamps) => Timestamps,
): TcpSegment {
  const acked = (number: number): number => TCP_SPACE.add(number, ackShift);
  const options = segment.options.map((option): TcpOption => {
    if (option.kind === 'timestamps') return restamp(option);
    if (option.kind !== 'sack') return option;
    const blocks = option.blocks.map(({ start, end }) => ({
      start: acked(start),
      end: acked(end),
    }));
    return { kind: 'sack', blocks };
  });
  const ack = segment.flags & ACK ? acked(segment.ack) : segment.ack;
  return { ...segment, seq: TCP_SPACE.add(segment.seq, seqShift), ack, options };
}

export class Numbering {
  private kernelIsn: { readonly real: number; readonly written: number } | null = null;
  private remoteIsn: number | null = null;
  /** The kernel's timestamps by the values that the script gave them, and the first one's lead. */
  private readonly tsvals = new Map<number, number>();
  private tsvalLead: number | null = null;

  /** With `scalesEchoes`, an echo need not be a value that the script has seen. */
  constructor(
    private readonly isPassive: boolean,
    private readonly scalesEchoes: boolean,
  ) {}

  /** The kernel sent `real` where the script has `written`. */
  learn(written: TcpSegment, real: TcpSegment): void {
    if (written.flags & real.flags & SYN)
      this.kernelIsn ??= { real: real.seq, written: written.seq };
    const [writtenTsval, realTsval] = [written, real].map(
      ({ options }) => tcp_parse_options(options).tsval,
    );
    if (writtenTsval === null || realTsval === null) return;
    this.tsvals.set(writtenTsval, realTsval);
    this.tsvalLead ??= realTsval - writtenTsval;
  }

  toKernel(written: TcpSegment): TcpSegment {
    const { flags, seq } = written;
    if (flags & SYN && (this.isPassive || flags & ACK)) this.remoteIsn ??= seq;
    return renumbered(written, this.remoteShift(flags), this.kernelShift(flags), (option) =>
      flags & ACK ? { ...option, tsecr: this.realEcho(option.tsecr) } : option,
    );
  }

  toScript(real: TcpSegment): TcpSegment {
    const { flags } = real;
    return renumbered(real, -this.kernelShift(flags), -this.remoteShift(flags), (option) => ({
      ...option,
      tsval: TCP_SPACE.add(option.tsval, -(this.tsvalLead ?? 0)),
    }));
  }

  private kernelShift(flags: number): number {
    const { real = 0, written = 0 } = this.kernelIsn ?? {};
    return flags & SYN ? real - written : real;
  }

  private remoteShift(flags: number): number {
    return flags & SYN ? 0 : (this.remoteIsn ?? 0);
  }

  private realEcho(written: number): number {
    const real = this.tsvals.get(written);
    if (real !== undefined || written === 0) return real ?? 0;
    if (this.scalesEchoes && this.tsvalLead !== null) return TCP_SPACE.add(written, this.tsvalLead);
    throw new Failed(`an earlier outbound line with TS val ${written}, for ecr to echo`, 'none');
  }
}
