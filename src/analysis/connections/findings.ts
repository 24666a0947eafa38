// From what the wire showed of an attempt to its outcome and its findings.
import { keysOf } from '../../core/text.js';
import { SAW, type Attempts } from './attempts.js';
import { OFFERS } from './offers.js';
import type { Surroundings } from './surroundings.js';

export const OUTCOMES = ['established', 'half-open', 'reset', 'refused', 'unanswered'] as const;

/** In the order of OUTCOMES. */
export enum Outcome {
  Established,
  HalfOpen,
  Reset,
  Refused,
  Unanswered,
}

/** Each as a bit, in the order in which a row lists them. */
export const FINDING = {
  'syn-repeated': 1 << 0,
  'syn-ack-repeated': 1 << 1,
  'ack-ignored': 1 << 2,
  'tuple-reused': 1 << 3,
  'time-wait': 1 << 4,
  'timestamp-backwards': 1 << 5,
  'timestamp-missing': 1 << 6,
  'options-lost': 1 << 7,
  'fast-open': 1 << 8,
  'simultaneous-open': 1 << 9,
} as const;

export const FINDINGS = keysOf(FINDING);

export function listFindings(bits: number): string {
  return FINDINGS.filter((name) => bits & FINDING[name]).join(' ');
}

export function outcomeOf({ saw, server }: Attempts, attempt: number): Outcome {
  if (saw[attempt] & SAW.serverReset) return Outcome.Reset;
  if (saw[attempt] & (SAW.finalAck | SAW.madeUnseen)) return Outcome.Established;
  if (saw[attempt] & SAW.clientReset) return Outcome.Reset;
  if (server.openings[attempt] > 0) return Outcome.HalfOpen;
  return saw[attempt] & SAW.refusal ? Outcome.Refused : Outcome.Unanswered;
}

/** With no timestamp to ride in, a cookie's SYN-ACK has only the MSS: tcp_clear_options(). */
function losesOptions(attempts: Attempts, attempt: number, surroundings: Surroundings): boolean {
  const { known, sack, wscale, timestamps } = OFFERS;
  const offer = attempts.client.offers.bits[attempt];
  const answer = attempts.server.offers.bits[attempt];
  if (!(offer & (sack | wscale)) || (answer & (known | sack | wscale | timestamps)) !== known)
    return false;
  // A server that drops timestamps too may simply know none of these options.
  return !(offer & timestamps) || surroundings.knowsOptions(attempts, attempt);
}

export function findingsOf(
  attempts: Attempts,
  attempt: number,
  surroundings: Surroundings,
): number {
  const saw = attempts.saw[attempt];
  const synAcks = attempts.server.openings[attempt];
  let found = 0;
  if (attempts.client.openings[attempt] > 1) found |= FINDING['syn-repeated'];
  if (synAcks > 1) found |= FINDING['syn-ack-repeated'];
  if (saw & SAW.synAckAfterAck) found |= FINDING['ack-ignored'];
  if (saw & SAW.reuse) found |= FINDING['tuple-reused'];
  if (saw & SAW.oldAck && !(saw & SAW.oldConnectionOpen)) found |= FINDING['time-wait'];
  // Only TIME-WAIT holds a SYN to the old connection's timestamps.
  const isSynTooOld = saw & SAW.synOlderThanOld && found & FINDING['time-wait'];
  if (isSynTooOld || saw & (SAW.finalAckOlder | SAW.dataOlder))
    found |= FINDING['timestamp-backwards'];
  if (saw & SAW.timestampMissing) found |= FINDING['timestamp-missing'];
  if (synAcks > 0 && losesOptions(attempts, attempt, surroundings))
    found |= FINDING['options-lost'];
  if (saw & (SAW.fastOpen | SAW.synDataTaken) && !(saw & SAW.dccp)) found |= FINDING['fast-open'];
  if (saw & SAW.crossedSyns) found |= FINDING['simultaneous-open'];
  return found;
}
