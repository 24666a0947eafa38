// One attempt of a capture as a ladder, with its verdict beneath.
import type { Connections } from '../analysis/connections/connections.js';
import { ATTEMPT_FIELDS, type ConnectionRow } from '../analysis/connections/fields.js';
import type { AttemptRows } from '../analysis/connections/rows.js';
import { SecseqError } from '../core/errors.js';
import { grouped, plural } from '../core/text.js';
import { formatEndpoint, type Tuple } from '../inet/address.js';
import { formatDuration } from '../inet/time.js';
import type { PacketBatch } from '../wire/batch.js';
import { rowsOf } from '../wire/fields.js';
import { KindCode } from '../wire/kinds.js';
import { TCP_FLAGS, formatFlags } from '../wire/tcp-flags.js';
import { facts, type Block, type Remark, type Rung } from './blocks.js';

/** The handshake is what matters, and data may go on for ever. */
const MAX_RUNGS = 40;

function nameOf({ kind, flags }: PacketBatch, row: number): string {
  const code: KindCode = kind[row];
  if (code === KindCode.Request || code === KindCode.Response) return KindCode[code];
  if (code === KindCode.OtherDccp)
    return flags[row] & TCP_FLAGS.RST ? 'Reset' : flags[row] & TCP_FLAGS.FIN ? 'Close' : 'Ack';
  if (!Number.isNaN(flags[row])) return formatFlags(flags[row]).replaceAll('|', '-');
  return code === KindCode.SynAck ? 'SYN-ACK' : KindCode[code].toUpperCase();
}

function rungOf(packets: PacketBatch, row: number, elapsedNs: number, fromClient: boolean): Rung {
  const { frame, seq, ack, flags, payloadLength, options } = packets;
  const known = (name: string, values: Float64Array): string | false =>
    !Number.isNaN(values[row]) && `${name} ${values[row]}`;
  const cookieBytes = options.fastOpenLength[row];
  const details = [
    known('frame', frame),
    flags[row] & TCP_FLAGS.ACK && known('ack', ack),
    known('mss', options.mss),
    options.sack[row] && 'sack',
    known('ts', options.tsval),
    known('wscale', options.wscale),
    cookieBytes >= 0 && (cookieBytes > 0 ? 'Fast Open cookie' : 'asks for a Fast Open cookie'),
    payloadLength[row] > 0 && `${plural(payloadLength[row], 'byte')} of data`,
  ];
  return {
    time: Number.isNaN(elapsedNs) ? '' : formatDuration(elapsedNs),
    fromClient,
    label: [nameOf(packets, row), known('seq', seq)].filter(Boolean).join(' '),
    detail: details.filter(Boolean).join(', '),
    lost: false,
  };
}

function verdictFacts({ outcome, handshake_ns, findings, isn_gap, reason }: ConnectionRow): Block {
  const rows: [string, string | null][] = [
    ['outcome', outcome + (handshake_ns === null ? '' : ` after ${formatDuration(handshake_ns)}`)],
    ['findings', findings || 'none'],
    ['ISN gap', isn_gap === null ? null : grouped(isn_gap)],
    ['reason', reason],
  ];
  return facts(...rows.filter((row): row is [string, string] => row[1] !== null));
}

/** `frame` is that of the attempt's first SYN, in the first file. `rows` are those of `connections`. */
export async function attemptLadder(
  { attempts, follower }: Connections,
  rows: AsyncIterable<AttemptRows>,
  frame: number,
): Promise<Block[]> {
  const rungs: (Rung | Remark)[] = [];
  let [more, ownerFrame] = [0, NaN];
  let tuple: Tuple | undefined;
  follower.onSegment = (attempt, fromClient, packets, row): void => {
    if (follower.file === 0 && packets.frame[row] === frame) ownerFrame = attempts.frame[attempt];
    if (attempts.frame[attempt] !== frame || attempts.file[attempt] !== 0) return;
    tuple ??= packets.tuple(row);
    const elapsedNs = attempts.ageAt(attempt, packets.seconds[row], packets.nanoseconds[row]);
    if (rungs.length < MAX_RUNGS) rungs.push(rungOf(packets, row, elapsedNs, fromClient));
    else more++;
  };
  for await (const batch of rows) {
    const index = batch.packets.frame.subarray(0, batch.length).indexOf(frame);
    if (!tuple || index < 0) continue;
    if (more > 0)
      rungs.push({ time: '', atClient: true, text: `and ${plural(more, 'more segment')}` });
    const client = `client ${formatEndpoint(tuple.src, tuple.sport)}`;
    const server = `server ${formatEndpoint(tuple.dst, tuple.dport)}`;
    return [
      { type: 'ladder', client, server, rungs },
      verdictFacts(rowsOf(ATTEMPT_FIELDS, batch)[index]),
    ];
  }
  throw new SecseqError(
    Number.isNaN(ownerFrame)
      ? `no attempt begins at frame ${frame}; give a number from the frame column of secseq connections`
      : `frame ${frame} is part of the attempt that begins at frame ${ownerFrame}; give --ladder ${ownerFrame}`,
  );
}
