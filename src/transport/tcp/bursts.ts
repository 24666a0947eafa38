// How much data leaves at a time. A kernel hands its device bursts of several segments (TSO), and
// those decide where PSH is set (net/ipv4/tcp_output.c).
import { after } from '../../inet/sequence.js';
import { MILLISECOND, SECOND } from '../../inet/time.js';
import type { ControlBlock } from './control-block.js';

const GSO_MAX_BYTES = 65536;
/** The defaults of tcp_tso_rtt_log and tcp_tso_win_divisor. */
const RTT_STEP_NS = 512_000;
const WINDOW_DIVISOR = 3;

/** In segments: what slow start, paced at two windows a round trip, sends in 1/1024 s. */
function tcp_tso_autosize({ mss, cwnd, roundTrip, stack }: ControlBlock): number {
  const paced = (2 * cwnd.segments * mss * SECOND) / 1024 / roundTrip.smoothedNs;
  const near = GSO_MAX_BYTES / 2 ** Math.floor(roundTrip.shortestNs / RTT_STEP_NS);
  const bytes = paced + (stack.profile.tsoBursts.growsWhenNear ? near : 0);
  return Math.max(stack.sysctl.tcp_min_tso_segs, Math.floor(Math.min(bytes, GSO_MAX_BYTES) / mss));
}

/** A write is cut into buffers of this size. */
export function tcp_xmit_size_goal({ mss, outgoing }: ControlBlock): number {
  const bytes = outgoing.tcp_bound_to_half_wnd(GSO_MAX_BYTES);
  return Math.max(mss, bytes - (bytes % mss));
}

/** Nagle's rule as Minshall amended it: a short segment waits while another is in flight. */
function tcp_nagle_check({ outgoing, noDelay }: ControlBlock): boolean {
  return !noDelay && !outgoing.hasFin && after(outgoing.shortEnd, outgoing.una);
}

/** Whether a kernel may wait for the next ACK, so as to send a longer burst. */
function tcp_tso_should_defer(tcb: ControlBlock): boolean {
  const { outgoing, mss, cwnd, roundTrip, stack } = tcb;
  const { flight, window, room } = outgoing;
  const roomBytes = Math.min(room, (cwnd.segments - flight.length) * mss);
  const worthSending = Math.min(window, cwnd.segments * mss) / WINDOW_DIVISOR;
  return (
    flight.length > 0 &&
    roomBytes < Math.min(worthSending, tcp_tso_autosize(tcb) * mss) &&
    stack.clock.now - outgoing.lastSentAt < MILLISECOND &&
    stack.clock.now - flight[0].sentAt >= roundTrip.smoothedNs / 2
  );
}

/** The segments that the congestion window allows the next burst: never more than half of it. */
export function tcp_cwnd_test({ outgoing, mss, cwnd, stack, tuple }: ControlBlock): number {
  const { unsent, room, flight, hasFin } = outgoing;
  if (hasFin && unsent <= mss && stack.profile.finAtFullWindow) return 1;
  const needed = flight.length + Math.max(1, Math.ceil(Math.min(unsent, room) / mss));
  if (needed > (cwnd.atLeast ?? Infinity)) stack.approximate(tuple, 'congestion control');
  return Math.max(0, Math.min(cwnd.segments - flight.length, cwnd.segments >> 1));
}

/** The bytes that leave next as one burst, of at most `quota` segments. */
export function tcp_mss_split_point(tcb: ControlBlock, quota: number): number {
  const { outgoing, mss, stack, tuple } = tcb;
  const { unsent, room } = outgoing;
  if (room < Math.min(unsent, mss)) stack.approximate(tuple, 'silly window avoidance');
  else if (unsent > mss && tcp_tso_should_defer(tcb))
    stack.approximate(tuple, 'the deferring of TSO bursts');
  const ready = stack.profile.tsoBursts.spansBuffers ? unsent : outgoing.restOfBuffer;
  const bytes = Math.min(ready, room, Math.min(quota, tcp_tso_autosize(tcb)) * mss);
  return bytes % mss !== 0 && tcp_nagle_check(tcb) ? bytes - (bytes % mss) : bytes;
}
