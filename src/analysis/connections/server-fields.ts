// What connections --summary prints of a server.
import { PROTOS } from '../../inet/address.js';
import { DPORT_AT, DST_AT } from '../../inet/record.js';
import { address, integer, oneName, orNull, port } from '../../wire/fields.js';
import type { Field, Fields, RowOf } from '../../wire/fields.js';
import { FINDINGS, OUTCOMES, Outcome } from './findings.js';
import type { ServerRows, Servers, ValueOf } from './servers.js';
import { isDccpTag } from './surroundings.js';

const count = (help: string, valueOf: ValueOf): Field<ServerRows, number> =>
  integer(help, (rows) => rows.map(valueOf));

const ofOutcome = (outcome: Outcome): Field<ServerRows, number> =>
  count(
    `those that were ${OUTCOMES[outcome]}`,
    ({ outcomes }, server) => outcomes[outcome][server],
  );

const duration = (help: string, valueOf: ValueOf): Field<ServerRows, number | null> =>
  count(help, (servers, server) =>
    servers.handshakes.count[server] > 0 ? Math.round(valueOf(servers, server)) : NaN,
  );

/** Of those that are equally common, the last, since a repeat is only a symptom of the others. */
function commonestFinding({ findings }: Servers, server: number): number {
  const counts = findings.map((each) => each[server]);
  const most = Math.max(...counts);
  return most > 0 ? counts.lastIndexOf(most) : NaN;
}

export const SERVER_FIELDS = {
  proto: oneName('tcp or dccp', PROTOS, (rows: ServerRows) =>
    rows.map(({ index }, server) => Number(isDccpTag(index.tag(server)))),
  ),
  dst: address("the server's address", DST_AT, ({ records }: ServerRows) => records),
  dport: port("the server's port", DPORT_AT, ({ records }: ServerRows) => records),
  attempts: count('how many attempts it got', ({ attempts }, server) => attempts[server]),
  established: ofOutcome(Outcome.Established),
  half_open: ofOutcome(Outcome.HalfOpen),
  reset: ofOutcome(Outcome.Reset),
  refused: ofOutcome(Outcome.Refused),
  unanswered: ofOutcome(Outcome.Unanswered),
  most_half_open: orNull(
    count('the most SYN-ACKs that awaited an ACK at once', ({ hasTimes, halfOpen }, server) =>
      hasTimes ? halfOpen.peaks[server] : NaN,
    ),
  ),
  handshake_min_ns: duration(
    'the shortest handshake',
    ({ handshakes }, server) => handshakes.leastNs[server],
  ),
  handshake_mean_ns: duration(
    'the mean of its handshakes',
    ({ handshakes }, server) => handshakes.totalNs[server] / handshakes.count[server],
  ),
  handshake_max_ns: duration(
    'the longest handshake',
    ({ handshakes }, server) => handshakes.mostNs[server],
  ),
  commonest_finding: orNull(
    oneName('the finding that most attempts have', FINDINGS, (rows: ServerRows) =>
      rows.map(commonestFinding),
    ),
  ),
} satisfies Fields<ServerRows>;

export type ServerRow = RowOf<typeof SERVER_FIELDS>;
