// Taking in data, acknowledging it, and handing it to the application.
import { TCP_SPACE, after, before } from '../../inet/sequence.js';
import type { Arrival } from './arrival.js';
import { tcp_fin } from './closing.js';
import type { ControlBlock } from './control-block.js';
import { tcp_ecn_check_ce } from './ecn.js';
import { reportDuplicate, tcp_send_ack } from './output.js';

export function tcp_data_queue(tcb: ControlBlock, arrival: Arrival): void {
  const { incoming, acks, stack } = tcb;
  const { seq, end, payload } = arrival;
  if (arrival.isEmpty) return;
  tcp_ecn_check_ce(tcb, arrival);
  if (payload.length > incoming.freeSpace - incoming.fullWindow / 2)
    stack.approximate(tcb.tuple, 'the tuning of the receive window');
  if (incoming.hasFin || !after(end, incoming.next)) return reportDuplicate(tcb, arrival);
  const isNextFin = seq === incoming.next && payload.length === 0;
  if (!isNextFin && TCP_SPACE.ahead(seq, incoming.next) >= incoming.window) {
    stack.drop(arrival, 'outOfWindow');
    return acks.tcp_enter_quickack_mode();
  }
  if (after(seq, incoming.next)) {
    stack.device.count('outOfOrder', arrival.tuple);
    incoming.keepForLater(arrival);
    return acks.oweAtOnce();
  }
  if (before(seq, incoming.next)) incoming.duplicate = { start: seq, end: incoming.next };
  if (incoming.hasGap && !arrival.isFin) acks.oweAtOnce(); // RFC 5681, 4.2
  if (payload.length > 0) acks.tcp_event_data_recv(payload.length, tcb.rto);
  incoming.append(arrival);
  if (!incoming.hasFin) return;
  tcp_fin(tcb);
  incoming.duplicate = null; // tcp_sack_reset()
}

export function tcp_ack_snd_check(tcb: ControlBlock): void {
  const { acks, incoming, ackTimer, stack } = tcb;
  if (!acks.isOwed) return;
  const owesTwoSegments = TCP_SPACE.ahead(incoming.next, incoming.lastAck) > acks.peerSegmentBytes;
  if (owesTwoSegments || !acks.mayWait) tcp_send_ack(tcb);
  else if (!ackTimer.isPending)
    stack.clock.setTimer(ackTimer, acks.ticksToWait(tcb.roundTrip.smoothedNs));
}

export function tcp_delack_timer(tcb: ControlBlock): void {
  tcb.acks.tcp_delack_timer_handler(tcb.rto);
  tcb.stack.mib.TcpExtDelayedACKs++;
  tcp_send_ack(tcb);
}

export function tcp_recvmsg(tcb: ControlBlock, size: number): Uint8Array {
  const { incoming } = tcb;
  const data = incoming.read(size);
  // tcp_cleanup_rbuf(): a window that has at least doubled is worth a segment of its own.
  const hasOpened = incoming.freeSpace >= Math.max(2 * incoming.window, 1);
  if (data.length > 0 && !tcb.isReadShut && hasOpened) tcp_send_ack(tcb);
  return data;
}
