// What verify prints.
import { integer, oneName, orNull, text, type Fields, type RowOf } from '../../wire/fields.js';
import { PACKET_FIELDS, type WithPackets } from '../../wire/packet-fields.js';

export const VERDICTS = [
  'isn',
  'cookie',
  'retransmit',
  'mismatch',
  'unchecked',
  'accepted',
  'refused',
  'time-wait',
  'simultaneous',
] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface Verified extends WithPackets {
  /** An index into VERDICTS. */
  readonly verdict: Float64Array;
  readonly reason: readonly (string | null)[];
  readonly lagNs: Float64Array;
  readonly expected: Float64Array;
}

export const VERIFY_FIELDS = {
  ...PACKET_FIELDS,
  verdict: oneName(
    'what the number is, such as isn, cookie or mismatch',
    VERDICTS,
    ({ verdict }: Verified) => verdict,
  ),
  reason: text('why, or what else is wrong with the packet', ({ reason }: Verified) => reason),
  lag_ns: orNull(
    integer('how long before its capture an ISN was made', ({ lagNs }: Verified) => lagNs),
  ),
  expected: orNull(
    integer("for a mismatch, the host's own number", ({ expected }: Verified) => expected),
  ),
} satisfies Fields<Verified>;

export type VerifyRow = RowOf<typeof VERIFY_FIELDS>;
