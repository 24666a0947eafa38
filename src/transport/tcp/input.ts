// What a segment does to a connection, in the order of RFC 9293, 3.10.7 (net/ipv4/tcp_input.c).
import { TCP_SPACE, after, before } from '../../inet/sequence.js';
import { State } from '../states.js';
import type { Arrival } from './arrival.js';
import { awaitFin, tcp_reset, tcp_shutdown, tcp_time_wait, tcp_update_metrics } from './closing.js';
import type { ControlBlock } from './control-block.js';
import { tcp_init_cwnd, tcp_rcv_synsent_state_process } from './opening.js';
import { tcp_send_challenge_ack, tcp_send_dupack } from './output.js';
import { isOlder } from './paws.js';
import { tcp_ack_snd_check, tcp_data_queue } from './receiving.js';
import { tcp_rearm_rto } from './retransmission.js';
import { tcp_ack, tcp_ack_update_rtt, tcp_write_xmit } from './sending.js';

/** TCP_PAWS_WINDOW: two segments of neighbouring counts may swap places on the way. */
const PAWS_SLACK = 1;

/** A duplicate ACK that was only overtaken can do no harm, so PAWS lets it by. */
function tcp_paws_discard(tcb: ControlBlock, arrival: Arrival): boolean {
  const { stack, incoming, outgoing, agreement } = tcb;
  if (!agreement.timestamps) return false;
  const isDuplicateAck =
    arrival.isAck &&
    arrival.isEmpty &&
    arrival.seq === incoming.next &&
    arrival.ack === outgoing.una;
  const slack = isDuplicateAck ? (tcb.rto * 1024) / stack.kernel.config.hz : PAWS_SLACK;
  return isOlder(arrival.options.tsval, tcb.tsRecent, stack.clock.now - tcb.tsRecentAt, slack);
}

/** RFC 5961, 3.2. Some stacks number a RST that follows their FIN as if it were the FIN. */
function isExactReset({ incoming }: ControlBlock, { seq }: Arrival): boolean {
  return seq === incoming.next || (incoming.hasFin && seq === TCP_SPACE.add(incoming.next, -1));
}

/** The peer's answer to our SYN, after its own crossed ours. */
function endsSimultaneousOpen(tcb: ControlBlock, { isAck, ack, seq, end }: Arrival): boolean {
  const isOnlySyn = end === tcb.incoming.next && end === TCP_SPACE.add(seq, 1);
  const isAwaited =
    tcb.state === State.SynRecv && tcb.hasOwner && tcb.stack.profile.simultaneousOpen;
  return isAwaited && isOnlySyn && isAck && ack === tcb.outgoing.next;
}

/** The first four checks: the timestamp, the window, RST and SYN. False if they dealt with it. */
function tcp_validate_incoming(tcb: ControlBlock, arrival: Arrival): boolean {
  const { stack, incoming } = tcb;
  const edge = TCP_SPACE.add(incoming.next, incoming.window);
  const isInWindow = !before(arrival.end, incoming.lastAck) && !after(arrival.seq, edge);
  if (arrival.isRst) {
    if (isExactReset(tcb, arrival)) tcp_reset(tcb);
    else stack.drop(arrival, 'unexpected');
    if (tcb.state !== State.Closed && isInWindow) tcp_send_challenge_ack(tcb);
  } else if (arrival.isSyn) {
    if (endsSimultaneousOpen(tcb, arrival)) return true;
    if (tcb.state === State.Established) stack.mib.TcpInErrs++;
    stack.mib.TcpExtTCPSYNChallenge++;
    stack.drop(arrival, 'synChallenged');
    tcp_send_challenge_ack(tcb);
  } else if (!arrival.isAck) stack.drop(arrival, 'badAckNumber');
  else if (tcp_paws_discard(tcb, arrival)) {
    stack.mib.TcpExtPAWSEstab++;
    stack.drop(arrival, 'oldTimestamp');
    tcp_send_dupack(tcb, arrival, 'TcpExtTCPACKSkippedPAWS');
  } else if (!isInWindow) {
    stack.drop(arrival, 'outOfWindow');
    tcp_send_dupack(tcb, arrival, 'TcpExtTCPACKSkippedSeq');
  } else return true;
  return false;
}

/** The fifth check. False if the acknowledgement number rules the segment out. */
function takeAck(tcb: ControlBlock, arrival: Arrival): boolean {
  const { stack, state } = tcb;
  const verdict = tcp_ack(tcb, arrival);
  if (verdict === 'current' || (verdict === 'old' && state !== State.SynRecv)) return true;
  const isSilent =
    verdict === 'never sent' && state === State.Established && !stack.profile.unsentAck;
  if (state === State.SynRecv) stack.refuse(arrival.segment, 'badAckNumber');
  else stack.drop(arrival, 'badAckNumber');
  if (state !== State.SynRecv && !isSilent) tcp_send_challenge_ack(tcb);
  return false;
}

/** tcp_rcv_synrecv_state_fastopen() */
function endFastOpen(tcb: ControlBlock, arrival: Arrival): void {
  const { handshake } = tcb;
  if (!handshake) return;
  handshake.finish(false);
  tcb.handshake = null;
  tcb.timeouts = 0;
  if (tcb.roundTrip.smoothedNs === 0) tcp_ack_update_rtt(tcb, handshake.answeredAt, arrival);
  tcp_rearm_rto(tcb);
}

/** Moves on if the ACK covers our SYN or our FIN. */
function advance(tcb: ControlBlock, arrival: Arrival): void {
  const isAllAcknowledged = tcb.outgoing.una === tcb.outgoing.end;
  switch (tcb.state) {
    case State.SynRecv:
      if (tcb.outgoing.acknowledged === 0 && tcb.offer) return; // Our own SYN is still unanswered.
      if (!tcb.offer) tcb.delivered++; // The SYN-ACK, which was its request's.
      tcp_init_cwnd(tcb);
      tcb.tcp_set_state(State.Established);
      if (tcb.isWriteShut) tcp_shutdown(tcb);
      return;
    case State.FinWait1:
      if (!isAllAcknowledged) return;
      tcb.tcp_set_state(State.FinWait2);
      if (tcb.isOrphan && !bringsNewData(tcb, arrival)) awaitFin(tcb, arrival.isFin);
      return;
    case State.Closing:
      if (isAllAcknowledged) tcp_time_wait(tcb, State.TimeWait);
      return;
    case State.LastAck:
      if (!isAllAcknowledged) return;
      tcp_update_metrics(tcb);
      tcb.tcp_done();
  }
}

function bringsNewData({ incoming }: ControlBlock, { seq, payload, isEmpty }: Arrival): boolean {
  return !isEmpty && after(TCP_SPACE.add(seq, payload.length), incoming.next);
}

/** The last checks: data, and the FIN. */
function takeData(tcb: ControlBlock, arrival: Arrival): void {
  const { stack, incoming } = tcb;
  if (incoming.hasFin && !before(arrival.seq, incoming.next)) return;
  if (tcb.state !== State.Established && tcb.isReadShut && bringsNewData(tcb, arrival)) {
    // RFC 1122, 4.2.2.13: nobody will read this, and the peer should know.
    stack.mib.TcpExtTCPAbortOnData++;
    stack.refuse(arrival.segment, 'dataAfterClose');
    tcp_reset(tcb);
  } else if (tcb.state !== State.SynRecv) tcp_data_queue(tcb, arrival);
}

export function tcp_rcv_state_process(tcb: ControlBlock, arrival: Arrival): void {
  const isOver = (): boolean => tcb.state === State.Closed;
  if (tcb.state === State.SynSent) return tcp_rcv_synsent_state_process(tcb, arrival);
  if (tcb.handshake && !tcb.handshake.admits(arrival)) return;
  if (!tcp_validate_incoming(tcb, arrival) || !takeAck(tcb, arrival)) return;
  endFastOpen(tcb, arrival);
  advance(tcb, arrival);
  if (!isOver()) takeData(tcb, arrival);
  if (isOver()) return;
  tcp_write_xmit(tcb);
  tcp_ack_snd_check(tcb);
}
