// What audit prints of a sender.
import { SRC_AT } from '../../inet/record.js';
import {
  address,
  integer,
  orNull,
  text,
  type Field,
  type Fields,
  type RowOf,
} from '../../wire/fields.js';
import type { Finding } from './findings.js';
import type { Sender } from './sender.js';

export interface AuditBatch {
  readonly length: number;
  /** The first row's number among all rows, counted from 1. */
  readonly first: number;
  /** A record of inet/record.ts for each row, with only the source filled in. */
  readonly records: Uint8Array;
  readonly roles: Sender['role'][];
  readonly protos: Sender['proto'][];
  readonly connections: Float64Array;
  readonly findings: Finding[];
  readonly portSteps: Float64Array;
  readonly cookieLike: Float64Array;
}

const ofFinding = <Name extends keyof Finding>(
  help: string,
  name: Name,
): Field<AuditBatch, Finding[Name]> =>
  text(help, ({ findings }) => findings.map((finding) => finding[name]));

export const AUDIT_FIELDS = {
  src: address("the sender's address", SRC_AT, ({ records }) => records),
  role: text('client or server', ({ roles }) => roles),
  proto: text('tcp or dccp', ({ protos }) => protos),
  samples: integer(
    'its connections, without retransmissions or copies',
    ({ connections }) => connections,
  ),
  verdict: ofFinding('predictable, weak, no-weakness-found or too-few-samples', 'verdict'),
  pattern: ofFinding('the weakness that was found, such as fixed-step', 'pattern'),
  predicted: ofFinding('the share of the second half that the first half predicts', 'predicted'),
  guesses: ofFinding('how many guesses each of those predictions takes', 'guesses'),
  port_step: orNull(
    integer("the usual step between a client's source ports", ({ portSteps }) => portSteps),
  ),
  cookie_like: orNull(
    integer(
      "a server's SYN-ACKs that look like cookies, if it shows",
      ({ cookieLike }) => cookieLike,
    ),
  ),
  evidence: ofFinding('what was found, or what was tried', 'evidence'),
} satisfies Fields<AuditBatch>;

export type AuditRow = RowOf<typeof AUDIT_FIELDS>;
