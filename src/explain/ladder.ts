// A simulated handshake as a ladder diagram, and what came of it.
import { formatAddress, type Tuple } from '../inet/address.js';
import { formatDuration } from '../inet/time.js';
import { lostOptions, optionNames } from '../kernel/cookie-exchange.js';
import { Handshakes, type Outcome } from '../sim/handshakes.js';
import { viewSegment, type SegmentView } from '../sim/segment-view.js';
import type { Setup } from '../sim/two-hosts.js';
import { TcpClient } from '../transport/tcp-client.js';
import { facts, type Block, type Rung } from './blocks.js';

const ORIGINS = {
  isn: 'hash + clock',
  cookie: 'cookie',
  retransmit: 'sent again',
  crafted: 'forged',
};

export function rungOf(segment: SegmentView, lost: boolean, { src: client }: Tuple): Rung {
  const { kind, flags, seq, ack, origin, mss, sack, tsval, wscale, window } = segment;
  const fromClient = segment.src === formatAddress(client);
  const name = flags?.replaceAll('|', '-') ?? kind[0].toUpperCase() + kind.slice(1);
  const details = [
    ack !== null && `ack ${ack}`,
    kind === 'syn' || kind === 'request'
      ? `port ${segment.sport}`
      : window !== null && mss === null && `win ${window}`,
    mss !== null && `mss ${mss}`,
    sack && 'sack',
    tsval !== null && `ts ${tsval}`,
    wscale !== null && `wscale ${wscale}`,
  ];
  return {
    time: formatDuration(segment.elapsedNs),
    fromClient,
    label: `${name} seq ${seq}${origin ? ` (${ORIGINS[origin]})` : ''}`,
    detail: details.filter(Boolean).join(', '),
    lost,
  };
}

export function ladderEnds({ client, server, ends }: Setup): { client: string; server: string } {
  return {
    client: `client ${client.profile.name} ${formatAddress(ends.tuple.src)}`,
    server: `server ${server.profile.name} ${formatAddress(ends.tuple.dst)}`,
  };
}

export function outcomeFacts({ client, serverAccepted, agreement }: Outcome): Block {
  const halfOpen = 'the client thinks it is connected, but the server never heard its last ACK';
  const result = serverAccepted
    ? `established${agreement?.viaCookie ? ' by cookie' : ''}`
    : client.state === 'established'
      ? halfOpen
      : client.state;
  if (!agreement || !(client instanceof TcpClient))
    return facts([`port ${client.tuple.sport}`, result]);
  const { offer, tuple } = client;
  const rounded =
    agreement.viaCookie && agreement.mss !== offer.mss
      ? [`MSS ${offer.mss} became ${agreement.mss}`]
      : [];
  return facts(
    [`port ${tuple.sport}`, result],
    ['negotiated', [`client MSS ${agreement.mss}`, ...optionNames(agreement)].join(', ')],
    ['lost', [...rounded, ...lostOptions(offer, agreement)].join(', ') || 'nothing'],
  );
}

/** Runs one connection. */
export function simulateLadder(setup: Setup): {
  rungs: Rung[];
  segments: SegmentView[];
  outcome: Block[];
} {
  const run = new Handshakes(setup, 1);
  const result: ReturnType<typeof simulateLadder> = { rungs: [], segments: [], outcome: [] };
  run.network.onSend = (segment, origin, lost): void => {
    const view = viewSegment(segment, origin, run.network.scheduler.now);
    result.segments.push(view);
    result.rungs.push(rungOf(view, lost, setup.ends.tuple));
  };
  run.onOutcome = (outcome): void => void result.outcome.push(outcomeFacts(outcome));
  run.network.scheduler.runUntil(Infinity);
  return result;
}
