// Explicit Congestion Notification on a connection that agreed to it (RFC 3168, 6.1).
import { ECN_MARKS } from '../../wire/segment.js';
import { TCP_FLAGS } from '../../wire/tcp-flags.js';
import type { Arrival } from './arrival.js';
import type { ControlBlock } from './control-block.js';

/** The receiver echoes a router's mark in every ACK, until the sender says that it has slowed. */
export function tcp_ecn_check_ce(tcb: ControlBlock, { segment, ecnFlags }: Arrival): void {
  if (!tcb.agreement.ecn) return;
  if (ecnFlags & TCP_FLAGS.CWR) {
    tcb.echoesCongestion = false;
    tcb.acks.oweAtOnce();
  }
  if (segment.ecn === ECN_MARKS.ce && !tcb.echoesCongestion) {
    tcb.echoesCongestion = true;
    tcb.acks.oweAtOnce();
  }
  tcb.hasSeenEcn ||= segment.ecn !== ECN_MARKS.noecn;
}
