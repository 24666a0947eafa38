// How many segments may be in flight (RFC 5681), as far as that is the same under every congestion
// control: the initial window, and the first of slow start. Past that we know only a lower bound.

/** TCP_INIT_CWND */
export const INITIAL_WINDOW = 10;
/** From this size on, CUBIC's HyStart may end slow start at any ACK. */
const HYSTART_LOW_WINDOW = 16;

export class CongestionWindow {
  /** snd_cwnd, or our guess at it. */
  segments = INITIAL_WINDOW;
  /** Null while `segments` is exact, and then the least that a real kernel's can be. */
  atLeast: number | null = null;
  /** max_packets_out: the most in flight since the window was last empty. */
  private mostInFlight = 0;

  tcp_cwnd_validate(inFlight: number): void {
    this.mostInFlight = inFlight === 1 ? 1 : Math.max(this.mostInFlight, inFlight);
  }

  /** Only a sender that uses half of its window gets a larger one (tcp_is_cwnd_limited). */
  tcp_slow_start(acknowledged: number): void {
    if (acknowledged === 0 || this.segments >= 2 * this.mostInFlight) return;
    if (this.segments >= HYSTART_LOW_WINDOW) this.atLeast ??= this.segments;
    this.segments += acknowledged;
  }

  /** After a timeout or a pause, a real window depends on the algorithm and its sysctls. */
  restart(atLeast: number): void {
    this.segments = INITIAL_WINDOW;
    this.atLeast = Math.min(atLeast, this.atLeast ?? atLeast);
  }
}
