// Sending what the application wrote, and taking its acknowledgements.
import { TCP_SPACE, after, before } from '../../inet/sequence.js';
import { MILLISECOND } from '../../inet/time.js';
import { TCP_FLAGS } from '../../wire/tcp-flags.js';
import { NEVER } from '../host-clock.js';
import type { Arrival } from './arrival.js';
import { tcp_cwnd_test, tcp_mss_split_point, tcp_xmit_size_goal } from './bursts.js';
import { INITIAL_WINDOW } from './congestion-window.js';
import type { ControlBlock } from './control-block.js';
import { sendNewData } from './output.js';
import { isOlder } from './paws.js';
import { repeatFrom, startTimer, tcp_rearm_rto } from './retransmission.js';

export function tcp_sendmsg(tcb: ControlBlock, data: Uint8Array): void {
  const { cwnd, outgoing, stack } = tcb;
  // tcp_slow_start_after_idle_check()
  const isIdle = stack.clock.ticksIn(stack.clock.now - outgoing.lastSentAt) > tcb.rto;
  if (cwnd.segments > INITIAL_WINDOW && isIdle) cwnd.restart(INITIAL_WINDOW);
  const sizeGoal = tcp_xmit_size_goal(tcb);
  for (let copied = 0; copied < data.length;) {
    copied += outgoing.write(data.subarray(copied), sizeGoal);
    if (copied === data.length || outgoing.forced_push()) {
      outgoing.tcp_mark_push();
      tcp_write_xmit(tcb);
    } else if (outgoing.restOfBuffer === outgoing.unsent) tcp_write_xmit(tcb, 1); // tcp_push_one()
  }
}

function sendBurst(tcb: ControlBlock, bytes: number): void {
  const { mss, outgoing, stack } = tcb;
  const isPushed =
    outgoing.hasPush(outgoing.next, bytes) || (bytes > mss && stack.profile.tsoBursts.isPushed);
  for (let left = bytes; left > 0; left -= mss)
    sendNewData(tcb, Math.min(left, mss), isPushed && left <= mss);
}

export function tcp_write_xmit(tcb: ControlBlock, mostBursts = Infinity): void {
  const { outgoing, retransmitTimer } = tcb;
  const first = outgoing.next;
  for (let i = 0; i < mostBursts && outgoing.next !== outgoing.end && outgoing.room > 0; i++) {
    const quota = tcp_cwnd_test(tcb);
    if (quota === 0) break;
    if (outgoing.unsent === 0)
      sendNewData(tcb, 0); // The FIN.
    else {
      const bytes = tcp_mss_split_point(tcb, quota);
      if (bytes === 0) break;
      sendBurst(tcb, bytes);
    }
  }
  const isTiming = retransmitTimer.isPending;
  if (outgoing.next !== first) {
    if (!isTiming || retransmitTimer.event !== 'timeout') tcp_rearm_rto(tcb, false);
  } else if (outgoing.next !== outgoing.end && !isTiming) startTimer(tcb, 'window probe', tcb.rto);
}

/** Times the round trip by `sentAt` or, if what was acknowledged went twice, by the echoed timestamp. */
export function tcp_ack_update_rtt(
  tcb: ControlBlock,
  sentAt: number | null,
  arrival: Arrival,
): void {
  const { clock, kernel, profile } = tcb.stack;
  const { tsecr } = arrival.options;
  if (sentAt !== null) tcb.roundTrip.tcp_rtt_estimator(clock.now - sentAt);
  else if (tcb.agreement.timestamps && tsecr) {
    const counts = TCP_SPACE.ahead(kernel.timestampClock(clock.instant) + tcb.tsOffset, tsecr);
    const unitNs = profile.tsvalClock === 'jiffies' ? 1e9 / kernel.config.hz : MILLISECOND;
    if (counts >= 0) tcb.roundTrip.tcp_rtt_estimator(counts * unitNs);
  } else if (tcb.roundTrip.smoothedNs > 0) return; // The timeout stays backed off.
  tcb.rto = clock.ticksIn(tcb.roundTrip.timeoutNs);
}

/** After a timeout all that was in flight counts as lost, and each ACK lets two more segments go. */
function continueRecovery(tcb: ControlBlock): void {
  const { recovery, outgoing } = tcb;
  if (!recovery || !before(outgoing.una, recovery.end)) return void (tcb.recovery = null);
  if (before(recovery.repeatedTo, outgoing.una)) recovery.repeatedTo = outgoing.una;
  for (let i = 0; i < 2 && !recovery.isProbe && before(recovery.repeatedTo, recovery.end); i++) {
    tcb.stack.approximate(tcb.tuple, 'congestion control');
    repeatFrom(tcb, recovery.repeatedTo);
  }
}

export function acknowledgeNew(tcb: ControlBlock, arrival: Arrival): void {
  const { flight } = tcb.outgoing;
  const wereInFlight = flight.length;
  // An ACK of only part of a segment neither times the round trip nor puts the timeout off.
  const isPartial = after(flight[0].end, arrival.ack) && !arrival.isSyn;
  if (!isPartial) tcp_ack_update_rtt(tcb, flight[0].wasRepeated ? null : flight[0].sentAt, arrival);
  tcb.outgoing.acknowledge(arrival.ack);
  tcb.delivered += wereInFlight - flight.length;
  tcb.cwnd.tcp_slow_start(wereInFlight - flight.length);
  tcb.timeouts = 0;
  tcb.firstRepeatAt = NEVER;
  continueRecovery(tcb);
  if (!isPartial) tcp_rearm_rto(tcb);
}

/** Whether an ACK tells of loss or congestion, on which a real kernel would now act. */
function tcp_ack_is_dubious({ outgoing, agreement }: ControlBlock, arrival: Arrival): boolean {
  const { ack, ecnFlags, options } = arrival;
  if (agreement.ecn && ecnFlags & TCP_FLAGS.ECE && !arrival.isSyn) return true;
  if (agreement.sack) return options.blocks.some(({ end }) => after(end, ack));
  return ack === outgoing.una && arrival.isEmpty && outgoing.flight.length > 1;
}

/** What an acknowledgement number is worth. `current` covers all from SND.UNA to SND.NXT. */
type AckVerdict = 'current' | 'old' | 'too old' | 'never sent';

export function tcp_ack(tcb: ControlBlock, arrival: Arrival): AckVerdict {
  const { outgoing, incoming, agreement, stack } = tcb;
  const { ack, seq, segment } = arrival;
  if (after(ack, outgoing.next)) return 'never sent';
  if (before(ack, outgoing.una)) {
    // RFC 5961, 5.2
    const reach = Math.min(
      outgoing.maxWindow,
      stack.profile.oldAck ? outgoing.acknowledged : Infinity,
    );
    return TCP_SPACE.ahead(outgoing.una, ack) > reach ? 'too old' : 'old';
  }

  // tcp_replace_ts_recent(): echo the oldest segment that we have not acknowledged (RFC 7323, 4.3).
  const tsval = agreement.timestamps ? arrival.options.tsval : null;
  const isNewer = !isOlder(tsval, tcb.tsRecent, stack.clock.now - tcb.tsRecentAt);
  if (tsval !== null && isNewer && !after(seq, incoming.lastAck)) tcb.storeTimestamp(tsval);

  if (tcp_ack_is_dubious(tcb, arrival)) stack.approximate(tcb.tuple, 'congestion control');

  // tcp_may_update_window()
  const window = segment.window << (arrival.isSyn ? 0 : (agreement.wscale ?? 0));
  const isProgress = ack !== outgoing.una;
  const isNews = window > outgoing.window || (window === 0 && stack.profile.zeroWindow);
  if (isProgress || after(seq, outgoing.windowSeq) || (seq === outgoing.windowSeq && isNews))
    outgoing.setWindow(window, seq);

  if (isProgress) acknowledgeNew(tcb, arrival);
  else if (outgoing.flight.length === 0 && !tcb.handshake) tcb.timeouts = 0; // A probe's answer.
  return 'current';
}
