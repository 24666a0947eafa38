import type { Reporter } from '../../core/errors.js';
import { parsePrefix } from '../../inet/parse.js';
import { parseDuration, parseSignedDuration } from '../../inet/time.js';
import type { HostConfig } from '../../kernel/host-config.js';
import type { VerifierSettings } from './verifier.js';

export interface VerifyOptions {
  /** Judge only these addresses or prefixes. Default: the host's `addresses`, or else all. */
  addr?: readonly string[];
  /** Default `10ms`. */
  tolerance?: string;
  /** The capture's clock less the sender's, such as `-1.5s`. Default `auto`. */
  clockOffset?: string;
}

export function parseVerifyOptions(
  host: HostConfig,
  options: VerifyOptions,
  reporter: Reporter,
): VerifierSettings {
  const { addr, tolerance = '10ms', clockOffset = 'auto' } = options;
  const senders = [addr ?? host.addresses].flat().map(parsePrefix);
  if (!addr && senders.length > 0)
    reporter.note(
      `judging only ${host.addresses.join(', ')}, which the host file gives as its own`,
    );
  return {
    senders,
    toleranceNs: parseDuration('the tolerance', tolerance),
    clockOffsetNs: /^auto$/i.test(clockOffset)
      ? 'auto'
      : parseSignedDuration('the clock offset', clockOffset),
  };
}
