// The ISN of a connection that takes over a tuple in TIME-WAIT, checked against its sender's old FIN.
import { grouped } from '../../core/text.js';
import { familyOf } from '../../inet/address.js';
import { TCP_SPACE } from '../../inet/sequence.js';
import type { Kernel } from '../../kernel/kernel.js';
import { isnAfterTimeWait } from '../../net/time-wait-isn.js';
import { KindCode } from '../../wire/kinds.js';
import { judgement, mismatch, type Judgement } from './judgement.js';
import type { PendingPackets } from './pending.js';

/** A table may not say how much data came with the FIN. */
const SEGMENT_BYTES = 1500;
/** How much the old connection may have sent unseen. A random number is this near once in 256. */
const UNSEEN_BYTES = 2 ** 24;

/** How far a packet's number is past that of a takeover. NaN if its tuple is new. */
export function pastTakeover({ packets, evidence }: PendingPackets, row: number): number {
  if (Number.isNaN(evidence.oldNext[row]) || packets.proto(row) !== 'tcp') return NaN;
  return TCP_SPACE.ahead(packets.seq[row], isnAfterTimeWait(evidence.oldNext[row]));
}

/** Every kernel's connect() goes on from the old numbers, but not every kernel's listener. */
export function takesOver({ profile }: Kernel, pending: PendingPackets, row: number): boolean {
  const family = familyOf(pending.packets.tuple(row).src);
  return pending.kind(row) === KindCode.Syn || profile.timeWaitIsn.includes(family);
}

/** For a number that is neither an ISN, a cookie nor a takeover. Null unless it is near a takeover. */
export function judgeNearTakeover(
  kernel: Kernel,
  pending: PendingPackets,
  row: number,
): Judgement | null {
  const past = pastTakeover(pending, row);
  if (Number.isNaN(past) || !takesOver(kernel, pending, row)) return null;
  const finFrame = pending.evidence.oldFinFrame[row];
  if (Number.isNaN(finFrame)) {
    const reason = 'may take over a tuple in TIME-WAIT; to check that needs the old FIN';
    return past >= 0 && past < UNSEEN_BYTES ? judgement('unchecked', reason) : null;
  }
  if (Math.abs(past) > SEGMENT_BYTES) return null;
  return mismatch(
    `${grouped(Math.abs(past))} too ${past > 0 ? 'high' : 'low'} to go on from the FIN in frame ${finFrame}`,
    TCP_SPACE.add(pending.packets.seq[row], -past),
  );
}
