// Building a connection's segments (net/ipv4/tcp_output.c).
import { TCP_SPACE, before } from '../../inet/sequence.js';
import { NO_BLOCKS, tcp_options_write } from '../../wire/option-list.js';
import {
  ECN_MARKS,
  NO_PAYLOAD,
  sequenceLength,
  tcpSegment,
  type TcpSegment,
} from '../../wire/segment.js';
import { ECN_SETUP, TCP_FLAGS } from '../../wire/tcp-flags.js';
import type { Origin } from '../device.js';
import type { MibName } from '../mib.js';
import { State } from '../states.js';
import type { Arrival } from './arrival.js';
import type { ControlBlock } from './control-block.js';
import type { SynOffer } from './negotiation.js';

const { ACK, ECE, FIN, PSH, RST, SYN } = TCP_FLAGS;

/** Any segment after the SYN. Each acknowledges all that has come, so no ACK is owed after it. */
function tcp_transmit_skb(
  tcb: ControlBlock,
  flags: number,
  seq: number,
  payload = NO_PAYLOAD,
): TcpSegment {
  const { stack, tuple, incoming, outgoing, agreement } = tcb;
  const blocks = agreement.sack ? incoming.takeBlocks(agreement.timestamps ? 3 : 4) : NO_BLOCKS;
  if (blocks.length > 0 && payload.length + 4 + 8 * blocks.length > tcb.mss)
    stack.approximate(tuple, 'smaller segments, to make room for SACK blocks');
  const options = tcp_options_write({
    tsval: agreement.timestamps ? stack.clock.tsval(tuple, tcb.tsOffset) : null,
    tsecr: tcb.tsRecent,
    blocks,
  });
  tcb.acks.tcp_event_ack_sent();
  tcb.ackTimer.stop();
  if (payload.length > 0) tcb.acks.tcp_event_data_sent();
  const window = incoming.tcp_select_window();
  // tcp_ecn_send(): only new data may be marked by a router, for only its loss would be noticed.
  const isMarkable = agreement.ecn && payload.length > 0 && seq === outgoing.next;
  const allFlags = ACK | flags | (tcb.echoesCongestion ? ECE : 0);
  const ecn = isMarkable ? ECN_MARKS.ect0 : ECN_MARKS.noecn;
  return tcpSegment(tuple, allFlags, seq, incoming.next, window, options, payload, ecn);
}

/** Up to `size` bytes from `seq` on, with the FIN if they are the last before `end`. */
export function dataSegment(
  tcb: ControlBlock,
  seq: number,
  size: number,
  end: number,
  isPushed?: boolean,
): TcpSegment {
  const { outgoing } = tcb;
  const payload = outgoing.slice(seq, Math.min(size, TCP_SPACE.ahead(end, seq)));
  const isLast = TCP_SPACE.add(seq, payload.length) === outgoing.dataEnd;
  const push = (isPushed ?? outgoing.hasPush(seq, payload.length)) ? PSH : 0;
  const fin = isLast && before(outgoing.dataEnd, end) ? FIN : 0;
  return tcp_transmit_skb(tcb, push | fin, seq, payload);
}

/** Our SYN or, once the peer's own has crossed it, the same with an ACK. */
export function synSegment(tcb: ControlBlock, isFirst: boolean, payload = NO_PAYLOAD): TcpSegment {
  const { stack, tuple, incoming, outgoing } = tcb;
  const { mss, wscale, sack, timestamps, ecn } = tcb.offer as SynOffer;
  if (timestamps) tcb.lastSynTsval = stack.clock.tsval(tuple, tcb.tsOffset);
  if (isFirst) tcb.firstSynTsval = tcb.lastSynTsval;
  const options = tcp_options_write({
    mss,
    wscale,
    sack,
    tsval: timestamps ? tcb.lastSynTsval : null,
    tsecr: tcb.tsRecent,
    fastOpen: isFirst ? tcb.fastOpen : null,
  });
  // A repeat asks for neither Fast Open nor ECN, in case a middlebox dropped the first for that.
  const asking = SYN | (ecn && isFirst ? ECN_SETUP : 0);
  const answering = SYN | ACK | (tcb.agreement.ecn ? ECE : 0);
  const flags = tcb.state === State.SynSent ? asking : answering;
  return tcpSegment(
    tuple,
    flags,
    outgoing.isn,
    incoming.next,
    incoming.fullWindow,
    options,
    payload,
  );
}

export function sendNew(tcb: ControlBlock, segment: TcpSegment, origin: Origin = null): void {
  tcb.outgoing.launch(sequenceLength(segment), tcb.stack.clock.now);
  tcb.stack.send(segment, origin);
}

export function sendNewData(tcb: ControlBlock, size: number, isPushed?: boolean): void {
  const { outgoing } = tcb;
  sendNew(tcb, dataSegment(tcb, outgoing.next, size, outgoing.end, isPushed));
  if (size < tcb.mss) outgoing.shortEnd = outgoing.next;
  tcb.cwnd.tcp_cwnd_validate(outgoing.flight.length);
}

export function tcp_send_ack(tcb: ControlBlock, seq = tcb.outgoing.next): void {
  tcb.stack.send(tcp_transmit_skb(tcb, 0, seq));
}

export function tcp_send_active_reset(tcb: ControlBlock): void {
  tcb.stack.send(tcp_transmit_skb(tcb, RST, tcb.outgoing.next));
}

/** Tells the peer our numbers, after a segment that did not fit them. */
export function tcp_send_dupack(tcb: ControlBlock, arrival: Arrival, skipped: MibName): void {
  const { stack, incoming } = tcb;
  if (!arrival.carriesData && stack.limits.tcp_oow_rate_limited(tcb))
    return void stack.mib[skipped]++;
  if (!arrival.isEmpty && before(arrival.seq, incoming.next)) reportDuplicate(tcb, arrival);
  tcp_send_ack(tcb);
}

export function reportDuplicate({ incoming, acks }: ControlBlock, { seq, end }: Arrival): void {
  incoming.duplicate = { start: seq, end: before(end, incoming.next) ? end : incoming.next };
  acks.tcp_enter_quickack_mode();
}

/** RFC 5961: the real peer can answer this with an exact RST, and a blind attacker cannot. */
export function tcp_send_challenge_ack(tcb: ControlBlock): void {
  const { limits, mib } = tcb.stack;
  if (limits.tcp_oow_rate_limited(tcb)) return void mib.TcpExtTCPACKSkippedChallenge++;
  if (!limits.takeChallenge()) return;
  mib.TcpExtTCPChallengeACK++;
  tcp_send_ack(tcb);
}
