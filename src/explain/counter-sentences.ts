// The simulator's counters in words.
import { counted, keysOf, plural } from '../core/text.js';
import type { CounterName, Counters } from '../transport/counters.js';

type Sentence = (count: number) => string;

const dropped =
  (noun: string, why: string): Sentence =>
  (count) =>
    `${counted(count, noun)} dropped because ${why}`;

const refused =
  (why: string): Sentence =>
  (count) =>
    `the server refused ${plural(count, 'cookie')} ${why}`;

/** Null for those that a run's summary gives in sentences of its own. */
const SENTENCES: Record<CounterName, Sentence | null> = {
  synsReceived: null,
  established: null,
  noFreePort: null,
  cookiesSent: (count) => `the server sent ${plural(count, 'SYN cookie')}`,
  retransmissions: (count) => `${counted(count, 'segment')} sent again`,
  lostOnLink: (count) => `the link lost ${plural(count, 'segment')}`,
  droppedByScenario: dropped('segment', 'the scenario said so'),
  noSuchHost: dropped('segment', 'no host had the address'),
  closedPort: dropped('segment', 'no socket had the port'),
  queueFull: dropped('SYN', 'the request queue was full'),
  requestExpired: (count) => `${plural(count, 'half-open request')} timed out`,
  requestReset: (count) => `${counted(count, 'half-open request')} reset`,
  strayAck: dropped('ACK', 'no request was waiting'),
  badAckNumber: dropped('segment', 'the acknowledgement number was wrong'),
  cookieExpired: refused('that had expired'),
  cookieForged: refused('that it had not made'),
  cookieOptionsRefused: refused('with options that were turned off'),
  outOfOrder: (count) => `${plural(count, 'segment')} came early and had to wait`,
  unexpected: (count) => `${plural(count, 'segment')} made no sense in the connection's state`,
  connectRefused: (count) => `${counted(count, 'connection')} refused`,
  connectTimedOut: (count) => `${plural(count, 'connection')} timed out while opening`,
  connectionReset: (count) => `${counted(count, 'connection')} reset`,
  writeTimedOut: (count) => `${plural(count, 'connection')} timed out after opening`,
  synAtFullAcceptQueue: dropped('SYN', 'the accept queue was full'),
  ackAtFullAcceptQueue: dropped('ACK', 'the accept queue was full'),
  acceptDeferred: dropped('ACK', 'the listener was waiting for data'),
  oldTimestamp: dropped('segment', 'the timestamp was too old (PAWS)'),
  outOfWindow: (count) => `${plural(count, 'segment')} fell outside the window`,
  synChallenged: dropped('SYN', 'the connection was already open'),
  tupleInTimeWait: dropped('segment', 'the old connection was in TIME-WAIT'),
  dataAfterClose: (count) => `${plural(count, 'segment')} brought data to a closed socket`,
};

/** A sentence for each counter that is not zero. */
export function counterSentences(counters: Counters): string[] {
  return keysOf(SENTENCES).flatMap((name) =>
    counters[name] > 0 ? (SENTENCES[name]?.(counters[name]) ?? []) : [],
  );
}
