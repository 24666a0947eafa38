import type { Reporter } from '../../core/errors.js';
import { oneOf } from '../../core/text.js';
import type { Prefix } from '../../inet/address.js';
import { parsePrefixes } from '../../inet/parse.js';
import { parseDuration, parseSignedDuration } from '../../inet/time.js';
import type { HostConfig } from '../../kernel/host-config.js';

export interface VerifyOptions {
  /** Judge only these addresses or prefixes. Default: the host's `addresses`, or else all. */
  addr?: readonly string[];
  /** Default `10ms`. */
  tolerance?: string;
  /** The capture's clock less the sender's, such as `-1.5s`. Default `auto`. */
  clockOffset?: string;
  /** Also judge the ACK that answers each cookie. */
  acks?: boolean;
  /** Any other SYN-ACK is a mismatch. */
  expect?: 'cookie' | 'isn';
  /** A wrong MSS or TSval is a mismatch too. */
  exact?: boolean;
}

export interface VerifierSettings {
  /** Judge only these senders; all, if there are none. */
  readonly senders: readonly Prefix[];
  readonly toleranceNs: number;
  /** The capture's clock less the sender's. */
  readonly clockOffsetNs: bigint | 'auto';
  readonly judgesAcks: boolean;
  readonly expect: 'cookie' | 'isn' | null;
  readonly isExact: boolean;
}

export function parseClockOffset(text: string): VerifierSettings['clockOffsetNs'] {
  return /^auto$/i.test(text) ? 'auto' : parseSignedDuration('the clock offset', text);
}

export function parseVerifyOptions(
  host: HostConfig,
  options: VerifyOptions,
  reporter: Reporter,
): VerifierSettings {
  const { addr, expect, tolerance = '10ms', clockOffset = 'auto' } = options;
  const senders = parsePrefixes(addr ?? host.addresses);
  if (!addr && senders.length > 0)
    reporter.note(
      `the check judges only ${host.addresses.join(', ')}, which the host file gives as its own`,
    );
  return {
    senders,
    toleranceNs: parseDuration('the tolerance', tolerance),
    clockOffsetNs: parseClockOffset(clockOffset),
    judgesAcks: Boolean(options.acks),
    expect: expect === undefined ? null : oneOf('kind of SYN-ACK', expect, ['cookie', 'isn']),
    isExact: Boolean(options.exact),
  };
}
