// A name for every reason to drop or refuse, and for the few successes worth counting.

export class Counters {
  synsReceived = 0;
  cookiesSent = 0;
  /** Connections that a listener accepted. */
  established = 0;
  retransmissions = 0;

  /** The link lost it by chance. */
  lostOnLink = 0;
  droppedByScenario = 0;
  /** Nobody has its destination address, as with the answer to a spoofed SYN. */
  noSuchHost = 0;
  closedPort = 0;
  /** A SYN or Request found the queue full, and cookies were not to be had. */
  queueFull = 0;
  requestExpired = 0;
  requestReset = 0;
  /** An ACK matched no request, and the listener had sent no cookie in the last two minutes. */
  strayAck = 0;
  badAckNumber = 0;
  cookieExpired = 0;
  cookieForged = 0;
  cookieOptionsRefused = 0;
  outOfOrder = 0;
  /** It made no sense in the state that its connection was in. */
  unexpected = 0;
  connectRefused = 0;
  connectTimedOut = 0;
  connectionReset = 0;
  writeTimedOut = 0;
  noFreePort = 0;

  synAtFullAcceptQueue = 0;
  ackAtFullAcceptQueue = 0;
  acceptDeferred = 0;
  oldTimestamp = 0;
  outOfWindow = 0;
  synChallenged = 0;
  tupleInTimeWait = 0;
  dataAfterClose = 0;
}

export type CounterName = keyof Counters;

/** Why a host drops a segment, for the counters that mean that it did. */
export const DROP_REASONS: Partial<Record<CounterName, string>> = {
  closedPort: 'no socket has this port',
  queueFull: 'the request queue is full',
  strayAck: 'no request waits for this ACK',
  badAckNumber: 'it acknowledges the wrong number',
  cookieExpired: 'its cookie has expired',
  cookieForged: 'its cookie is wrong',
  cookieOptionsRefused: "its cookie's options are turned off",
  unexpected: 'it makes no sense in this state',
  synAtFullAcceptQueue: 'the accept queue is full',
  ackAtFullAcceptQueue: 'the accept queue is full',
  acceptDeferred: 'the listener waits for data',
  oldTimestamp: 'its timestamp is too old (PAWS)',
  outOfWindow: 'it is outside the window',
  synChallenged: 'a SYN on an open connection',
  tupleInTimeWait: 'the old connection is in TIME-WAIT',
  dataAfterClose: 'data for a closed socket',
};
