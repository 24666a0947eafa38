// What a program can ask of a socket without changing it: tcp_info, and poll().
import { TCP_SPACE } from '../../inet/sequence.js';
import { SECOND } from '../../inet/time.js';
import { State } from '../states.js';
import type { ControlBlock } from './control-block.js';
import { TIMESTAMP_OPTION_BYTES, linkMss } from './negotiation.js';
import type { TcpSocket } from './socket.js';

/** In the order of their numbers, which start at 1. */
export const KERNEL_STATES = {
  TCP_ESTABLISHED: State.Established,
  TCP_SYN_SENT: State.SynSent,
  TCP_SYN_RECV: State.SynRecv,
  TCP_FIN_WAIT1: State.FinWait1,
  TCP_FIN_WAIT2: State.FinWait2,
  TCP_TIME_WAIT: State.TimeWait,
  TCP_CLOSE: State.Closed,
  TCP_CLOSE_WAIT: State.CloseWait,
  TCP_LAST_ACK: State.LastAck,
  TCP_LISTEN: State.Listen,
  TCP_CLOSING: State.Closing,
};

export const INFO_OPTIONS = {
  TCPI_OPT_TIMESTAMPS: 1,
  TCPI_OPT_SACK: 2,
  TCPI_OPT_WSCALE: 4,
  TCPI_OPT_ECN: 8,
  TCPI_OPT_ECN_SEEN: 16,
  TCPI_OPT_SYN_DATA: 32,
  TCPI_OPT_TFO_CHILD: 128,
};

export const POLL = { POLLIN: 1, POLLOUT: 4, POLLERR: 8, POLLHUP: 0x10, POLLRDHUP: 0x2000 };

/** A field that we cannot vouch for, on this kernel or at this point, is undefined. */
export type TcpInfo = Readonly<Record<string, number | undefined>>;

const bit = (isSet: unknown, value: number): number => (isSet ? value : 0);

function optionsOf(tcb: ControlBlock): number {
  const { timestamps, sack, wscale, ecn } = tcb.agreement;
  const isMarkedChild = tcb.isFastOpenChild && tcb.stack.profile.tcpInfo.marksFastOpenChild;
  return (
    bit(timestamps, INFO_OPTIONS.TCPI_OPT_TIMESTAMPS) |
    bit(sack, INFO_OPTIONS.TCPI_OPT_SACK) |
    bit(wscale !== null, INFO_OPTIONS.TCPI_OPT_WSCALE) |
    bit(ecn, INFO_OPTIONS.TCPI_OPT_ECN) |
    bit(tcb.hasSeenEcn, INFO_OPTIONS.TCPI_OPT_ECN_SEEN) |
    bit(tcb.wasSynDataTaken, INFO_OPTIONS.TCPI_OPT_SYN_DATA) |
    bit(isMarkedChild, INFO_OPTIONS.TCPI_OPT_TFO_CHILD)
  );
}

function infoOfConnection(tcb: ControlBlock): TcpInfo {
  const { agreement, outgoing, cwnd, stack, mss } = tcb;
  const always = { tcpi_options: optionsOf(tcb), tcpi_total_retrans: tcb.repeats };
  if (tcb.state === State.Closed || tcb.state === State.SynSent) return always;
  const ownMss = Math.min(tcb.maxMss, linkMss(tcb.tuple, stack.mtu));
  return {
    ...always,
    tcpi_snd_wscale: agreement.wscale ?? 0,
    tcpi_rcv_wscale: tcb.incoming.shift,
    tcpi_snd_mss: mss,
    tcpi_advmss: ownMss - bit(agreement.timestamps, TIMESTAMP_OPTION_BYTES),
    tcpi_rtt: Math.floor(tcb.roundTrip.smoothedNs / 1000),
    tcpi_rto: Math.floor((tcb.rto * SECOND) / stack.kernel.config.hz / 1000),
    tcpi_unacked: outgoing.flight.reduce(
      (sum, { seq, end }) => sum + Math.max(1, Math.ceil((TCP_SPACE.ahead(end, seq) - 1) / mss)),
      0,
    ),
    tcpi_snd_cwnd: cwnd.atLeast === null ? cwnd.segments : undefined,
    tcpi_delivered: stack.profile.tcpInfo.hasDelivered ? tcb.delivered : undefined,
  };
}

/** A listener's two fields are the length of its accept queue, and the backlog. */
export function tcp_get_info({ listener, connection }: TcpSocket): TcpInfo {
  const state = (listener ?? connection)?.state ?? State.Closed;
  return {
    tcpi_state: Object.values(KERNEL_STATES).indexOf(state) + 1,
    tcpi_options: 0,
    ...(listener && { tcpi_unacked: listener.accepts.size, tcpi_sacked: listener.accepts.backlog }),
    ...(connection && infoOfConnection(connection)),
  };
}

export function tcp_poll(socket: TcpSocket): number {
  const { listener, connection: tcb } = socket;
  if (listener) return bit(listener.accepts.size > 0, POLL.POLLIN);
  if (!tcb) return POLL.POLLOUT | POLL.POLLHUP;
  const isOpening = tcb.state === State.SynSent || (tcb.state === State.SynRecv && !tcb.handshake);
  return (
    bit(tcb.isReadShut || tcb.incoming.unreadBytes > 0, POLL.POLLIN) |
    bit(!isOpening, POLL.POLLOUT) |
    bit(socket.pendingFailure, POLL.POLLERR) |
    bit(tcb.isReadShut && tcb.isWriteShut, POLL.POLLHUP) |
    bit(tcb.isReadShut, POLL.POLLRDHUP)
  );
}
