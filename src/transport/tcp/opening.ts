// The active open: a SYN, and what may answer it (RFC 9293, 3.5 and 3.10.7.3).
import { TCP_MAX_WSCALE, TCP_SPACE, after, before } from '../../inet/sequence.js';
import { NO_PAYLOAD } from '../../wire/segment.js';
import { ECN_SETUP, TCP_FLAGS } from '../../wire/tcp-flags.js';
import type { Origin } from '../device.js';
import { State } from '../states.js';
import type { Arrival } from './arrival.js';
import { tcp_fin, tcp_reset } from './closing.js';
import { CongestionWindow } from './congestion-window.js';
import type { ControlBlock } from './control-block.js';
import { tcp_fastopen_cache_set } from './fast-open-client.js';
import { defaultMss, type SynOffer } from './negotiation.js';
import { sendNew, synSegment, tcp_send_ack } from './output.js';
import { tcp_paws_reject } from './paws.js';
import { repeatFrom, startTimer } from './retransmission.js';
import { acknowledgeNew } from './sending.js';

/** TCP_TIMEOUT_MIN, in ticks. */
const SHORTEST_TIMEOUT = 2;

/** Only a Fast Open SYN has `data`. */
export function tcp_connect(tcb: ControlBlock, origin: Origin, data = NO_PAYLOAD): void {
  tcb.stack.mib.TcpActiveOpens++;
  tcb.open(State.Closed, State.SynSent);
  if (data.length > 0) {
    tcb.outgoing.write(data);
    tcb.outgoing.tcp_mark_push();
  }
  sendNew(tcb, synSegment(tcb, true, data), origin);
  startTimer(tcb, 'timeout', tcb.rto);
}

/** Takes the peer's numbers and options from its SYN or SYN-ACK. */
function synchronize(tcb: ControlBlock, arrival: Arrival): void {
  const offer = tcb.offer as SynOffer;
  const { mss, wscale, sack, tsval } = arrival.options;
  const wantsEcn = arrival.ecnFlags === (arrival.isAck ? TCP_FLAGS.ECE : ECN_SETUP);
  tcb.agreement = {
    mss: mss || defaultMss(tcb.tuple),
    viaCookie: false, // A client cannot tell.
    timestamps: offer.timestamps && tsval !== null,
    wscale: offer.wscale === null || wscale === null ? null : Math.min(wscale, TCP_MAX_WSCALE),
    sack: offer.sack && sack,
    ecn: offer.ecn && tcb.timeouts === 0 && wantsEcn,
  };
  if (tcb.agreement.timestamps) tcb.storeTimestamp(tsval as number);
  if (tcb.agreement.wscale !== null) tcb.incoming.shift = offer.wscale as number;
  tcb.incoming.startAt(TCP_SPACE.add(arrival.seq, 1));
  tcb.outgoing.setWindow(arrival.segment.window, arrival.seq);
}

/** False if the server took the SYN without all of its data, which then goes again with the ACK. */
function tcp_rcv_fastopen_synack(tcb: ControlBlock, synAck: Arrival, hadData: boolean): boolean {
  const { outgoing, stack } = tcb;
  if (outgoing.una !== outgoing.next) {
    stack.mib.TcpExtTCPFastOpenActiveFail++;
    for (let sent = 0; sent < outgoing.length; sent += tcb.mss)
      repeatFrom(tcb, TCP_SPACE.add(outgoing.una, sent));
    return false;
  }
  if (hadData) stack.mib.TcpExtTCPFastOpenActive++;
  tcb.wasSynDataTaken = hadData;
  // tcp_fastopen_add_skb(): such a SYN-ACK may bring data, and even a FIN.
  if (hadData || tcb.fastOpen) tcb.incoming.append(synAck);
  if (tcb.incoming.hasFin) tcp_fin(tcb);
  return true;
}

function tcp_finish_connect(tcb: ControlBlock, synAck: Arrival): void {
  const hadData = tcb.outgoing.length > 0;
  synchronize(tcb, synAck);
  if (hadData || tcb.fastOpen) tcp_fastopen_cache_set(tcb, synAck, hadData);
  tcb.recovery = null;
  acknowledgeNew(tcb, synAck);
  tcb.delivered = 1;
  tcp_init_cwnd(tcb);
  tcb.tcp_set_state(State.Established);
  if (!tcp_rcv_fastopen_synack(tcb, synAck, hadData)) return;
  if (tcb.hasWaitingWriter) tcb.stack.clock.setTimer(tcb.ackTimer, tcb.acks.awaitWriter());
  else tcp_send_ack(tcb);
}

/** RFC 5681, 3.1 starts small after a lost SYN. Linux forgives one, which may only have been slow. */
export function tcp_init_cwnd(tcb: ControlBlock): void {
  if (tcb.repeats > 1) tcb.cwnd.restart(1);
  else if (tcb.cwnd.atLeast !== null) tcb.cwnd = new CongestionWindow();
}

/** Whether an echoed timestamp can be that of one of our SYNs. */
function echoesOurSyn(
  { offer, firstSynTsval, lastSynTsval }: ControlBlock,
  tsecr: number | null,
): boolean {
  if (!tsecr || !offer?.timestamps) return true;
  return !before(tsecr, firstSynTsval) && !after(tsecr, lastSynTsval);
}

export function tcp_rcv_synsent_state_process(tcb: ControlBlock, arrival: Arrival): void {
  const { stack, outgoing } = tcb;
  if (arrival.isAck) {
    if (!after(arrival.ack, outgoing.una) || after(arrival.ack, outgoing.next)) {
      // It may be an old connection's ACK from TIME-WAIT, which our RST will end.
      if (stack.profile.synAfterStrayAck && tcb.timeouts === 0)
        startTimer(tcb, 'timeout', SHORTEST_TIMEOUT);
      return stack.refuse(arrival.segment, 'badAckNumber');
    }
    if (!echoesOurSyn(tcb, arrival.options.tsecr)) {
      stack.mib.TcpExtPAWSActive++;
      return stack.refuse(arrival.segment, 'oldTimestamp');
    }
    if (arrival.isRst) return tcp_reset(tcb);
    return arrival.isSyn ? tcp_finish_connect(tcb, arrival) : stack.drop(arrival, 'unexpected');
  }
  if (!arrival.isBareSyn) return stack.drop(arrival, 'unexpected');
  if (tcp_paws_reject(arrival, tcb.tsRecent, stack.clock.now - tcb.tsRecentAt))
    return stack.drop(arrival, 'oldTimestamp');
  // A simultaneous open: the two SYNs have crossed.
  synchronize(tcb, arrival);
  tcb.tcp_set_state(State.SynRecv);
  stack.device.send(synSegment(tcb, false), 'retransmit');
}
