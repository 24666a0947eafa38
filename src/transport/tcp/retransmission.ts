// Sending again what was not acknowledged, and giving up (net/ipv4/tcp_timer.c).
import { TCP_SPACE, after, before } from '../../inet/sequence.js';
import { SECOND } from '../../inet/time.js';
import { sequenceLength, type TcpSegment } from '../../wire/segment.js';
import { TCP_FLAGS } from '../../wire/tcp-flags.js';
import { NEVER } from '../host-clock.js';
import { MAX_TIMEOUT_NS } from '../request-queue.js';
import { State, isOpening } from '../states.js';
import type { ControlBlock, TimerEvent } from './control-block.js';
import { dataSegment, sendNewData, synSegment, tcp_send_ack } from './output.js';
import { MIN_TIMEOUT_NS } from './round-trip.js';

/** tcp_retries2, and what stands for it once the application has closed. */
const RETRIES = 15;
const ORPHAN_RETRIES = 8;
/** The least value of tcp_early_retrans that allows loss probes. */
const LOSS_PROBES_ON = 3;
/** No congestion control leaves a window smaller than this, except after a timeout. */
const MIN_WINDOW = 2;

/** The time that so many doublings of a timeout take: 924.6 s for 15 of the shortest. */
function tcp_model_timeout(retries: number, firstNs = MIN_TIMEOUT_NS): number {
  let total = 0;
  for (let i = 0; i <= retries; i++) total += Math.min(firstNs * 2 ** i, MAX_TIMEOUT_NS);
  return total;
}

export function startTimer(tcb: ControlBlock, event: TimerEvent, ticks: number): void {
  const { clock } = tcb.stack;
  tcb.retransmitTimer.event = event;
  clock.setTimer(tcb.retransmitTimer, Math.min(ticks, clock.ticksIn(MAX_TIMEOUT_NS)));
}

/** After new data has left or been acknowledged. With SACK, a probe comes before the timeout. */
export function tcp_rearm_rto(tcb: ControlBlock, wasProgress = true): void {
  const { outgoing, roundTrip, rto, stack } = tcb;
  if (tcb.handshake) return; // The timer is still the SYN-ACK's.
  if (outgoing.flight.length === 0) return tcb.retransmitTimer.stop();
  const mayProbe = tcb.agreement.sack && tcb.stack.sysctl.tcp_early_retrans >= LOSS_PROBES_ON;
  if (!mayProbe || tcb.recovery) return startTimer(tcb, 'timeout', rto);
  // tcp_schedule_loss_probe(): a lone segment's ACK may have been delayed.
  const probeNs = 2 * roundTrip.smoothedNs + (outgoing.flight.length === 1 ? MIN_TIMEOUT_NS : 2e6);
  const ticks = stack.clock.ticksIn(roundTrip.smoothedNs === 0 ? SECOND : probeNs);
  // tcp_rto_delta_us(): new data does not put off the oldest segment's timeout.
  const left = wasProgress
    ? rto
    : rto + stack.clock.ticksIn(outgoing.flight[0].sentAt - stack.clock.now);
  startTimer(tcb, 'loss probe', left > 0 ? Math.min(ticks, left) : ticks);
}

export function sendAgain(tcb: ControlBlock, segment: TcpSegment): void {
  const { mib, device, clock } = tcb.stack;
  const end = TCP_SPACE.add(segment.seq, sequenceLength(segment));
  const isSyn = (segment.flags & TCP_FLAGS.SYN) !== 0;
  for (const sent of tcb.outgoing.flight)
    if (before(sent.seq, end) && after(sent.end, segment.seq)) sent.wasRepeated = true;
  if (tcb.firstRepeatAt === NEVER) tcb.firstRepeatAt = clock.now;
  if (tcb.recovery) tcb.recovery.repeatedTo = end;
  tcb.repeats++;
  mib.TcpRetransSegs++;
  if (isSyn) mib.TcpExtTCPSynRetrans++;
  device.count('retransmissions', tcb.tuple);
  device.send(segment, isSyn ? 'retransmit' : null);
}

/** Where a repeat from `seq` ends. Short segments that follow one another go as one, if they fit. */
function tcp_retrans_try_collapse(
  { outgoing, mss, stack, tuple }: ControlBlock,
  seq: number,
): number {
  const bytesTo = (end: number): number => outgoing.slice(seq, TCP_SPACE.ahead(end, seq)).length;
  const [first, ...later] = outgoing.flight.filter(({ end }) => after(end, seq));
  const last = bytesTo(first.end) < mss && later.findLast(({ end }) => bytesTo(end) <= mss);
  // A kernel cannot merge a segment while its device still holds a copy.
  if (last) stack.approximate(tuple, 'the merging of repeated segments');
  return (last || first).end;
}

export function repeatFrom(tcb: ControlBlock, seq: number): void {
  if (tcb.outgoing.acknowledged === 0 && seq === tcb.outgoing.isn)
    sendAgain(tcb, synSegment(tcb, false));
  else sendAgain(tcb, dataSegment(tcb, seq, tcb.mss, tcp_retrans_try_collapse(tcb, seq)));
}

/** What a timer does after an earlier loss depends on how the congestion control recovered. */
function checkFirstLoss({ recovery, cwnd, stack, tuple }: ControlBlock): void {
  if (!recovery && (cwnd.atLeast ?? Infinity) <= MIN_WINDOW)
    stack.approximate(tuple, 'congestion control');
}

/** RFC 8985, 7.3: a new segment, or else the last again, so that the peer says what it has. */
export function tcp_send_loss_probe(tcb: ControlBlock): void {
  const { una, next, end, flight, unsent, room } = tcb.outgoing;
  const { seq } = flight[flight.length - 1];
  const size = Math.min(unsent, tcb.mss);
  tcb.stack.mib.TcpExtTCPLossProbes++;
  checkFirstLoss(tcb);
  if (next !== end && Math.max(size, 1) <= room) sendNewData(tcb, size);
  else {
    tcb.recovery = { end: next, isProbe: true, repeatedTo: una };
    repeatFrom(tcb, after(seq, una) ? seq : una);
    tcb.cwnd.restart(MIN_WINDOW);
  }
  startTimer(tcb, 'timeout', tcb.rto);
}

/** Linear timeouts add to the count of a SYN's repeats, but not to the time that they may take. */
function hasSynTimedOut({ state, timeouts, synRetries, outgoing, stack }: ControlBlock): boolean {
  const { sysctl, clock } = stack;
  const retries = synRetries || sysctl.tcp_syn_retries;
  if (timeouts >= retries + (state === State.SynSent ? sysctl.tcp_syn_linear_timeouts : 0))
    return true;
  return clock.now - outgoing.flight[0].sentAt >= tcp_model_timeout(retries, SECOND);
}

function tcp_write_timeout(tcb: ControlBlock): boolean {
  const { sysctl, clock } = tcb.stack;
  if (tcb.handshake) return tcb.timeouts > sysctl.tcp_synack_retries;
  if (isOpening(tcb.state)) return hasSynTimedOut(tcb);
  const allowedNs = tcp_model_timeout(tcb.isOrphan ? ORPHAN_RETRIES : RETRIES);
  return tcb.timeouts > 0 && clock.now - tcb.firstRepeatAt >= allowedNs;
}

function tcp_write_err(tcb: ControlBlock): void {
  const { mib, device } = tcb.stack;
  mib.TcpExtTCPAbortOnTimeout++;
  device.count(isOpening(tcb.state) ? 'connectTimedOut' : 'writeTimedOut', tcb.tuple);
  tcb.tcp_done('ETIMEDOUT');
}

export function tcp_retransmit_timer(tcb: ControlBlock): void {
  const { stack, outgoing } = tcb;
  stack.mib.TcpExtTCPTimeouts++;
  if (tcp_write_timeout(tcb)) return tcp_write_err(tcb);
  if (tcb.handshake) tcb.handshake.repeatSynAck();
  else {
    checkFirstLoss(tcb);
    tcb.recovery = { end: outgoing.next, isProbe: false, repeatedTo: outgoing.una };
    repeatFrom(tcb, outgoing.una);
  }
  tcb.cwnd.restart(1);
  tcb.timeouts++;
  const isLinear =
    tcb.state === State.SynSent && tcb.timeouts <= stack.sysctl.tcp_syn_linear_timeouts;
  if (!isLinear) tcb.rto = Math.min(2 * tcb.rto, stack.clock.ticksIn(MAX_TIMEOUT_NS));
  startTimer(tcb, 'timeout', tcb.rto);
}

/** A closed window may open with an ACK that is lost, so an old number asks for another. */
export function tcp_probe_timer(tcb: ControlBlock): void {
  const { clock } = tcb.stack;
  const longest = clock.ticksIn(MAX_TIMEOUT_NS);
  const hasWaitedEnough = tcb.isOrphan && tcb.rto >= longest;
  if (tcb.timeouts >= RETRIES || hasWaitedEnough) return tcp_write_err(tcb);
  tcp_send_ack(tcb, TCP_SPACE.add(tcb.outgoing.una, -1));
  tcb.timeouts++;
  tcb.rto = Math.min(2 * tcb.rto, longest);
  startTimer(tcb, 'window probe', tcb.rto);
}
