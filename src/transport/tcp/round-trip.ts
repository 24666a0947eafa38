// How long to wait for an acknowledgement (RFC 6298), with Linux's floor under the variance.
import { MILLISECOND, SECOND } from '../../inet/time.js';

/** TCP_RTO_MIN */
export const MIN_TIMEOUT_NS = 200 * MILLISECOND;
/** TCP_TIMEOUT_FALLBACK: for a connection whose handshake gave no measurement. */
const FALLBACK_NS = 3 * SECOND;

export class RoundTrip {
  /** Zero until the first measurement. */
  smoothedNs = 0;
  shortestNs = Infinity;
  private deviationNs = 0;

  tcp_rtt_estimator(measuredNs: number): void {
    const sample = Math.max(1000, measuredNs); // The kernel counts microseconds, from 1.
    this.shortestNs = Math.min(this.shortestNs, sample);
    if (this.smoothedNs === 0) {
      this.smoothedNs = sample;
      this.deviationNs = sample / 2;
      return;
    }
    const error = sample - this.smoothedNs;
    const surprise = Math.abs(error) - this.deviationNs;
    this.smoothedNs += error / 8;
    // A path that gets quicker should not make the timeout longer.
    this.deviationNs += surprise / (error < 0 && surprise > 0 ? 32 : 4);
  }

  get timeoutNs(): number {
    if (this.smoothedNs === 0) return FALLBACK_NS;
    return this.smoothedNs + Math.max(4 * this.deviationNs, MIN_TIMEOUT_NS);
  }
}
