// What came of a simulated connection, and of a whole run of them.
import { counted, grouped, plural } from '../core/text.js';
import { formatDuration } from '../inet/time.js';
import { lostOptions, optionNames } from '../kernel/cookie-exchange.js';
import type { Attempt } from '../sim/attempt.js';
import { clientState } from '../sim/client-state.js';
import type { Handshakes } from '../sim/handshakes.js';
import { TcpConnection } from '../transport/tcp/connection.js';
import { facts, type Block } from './blocks.js';
import { counterSentences } from './counter-sentences.js';

function resultOf({ client, server }: Attempt): string {
  const state = clientState(client);
  if (!server) {
    if (state === 'closed')
      return 'the client connected and closed, but the server never had the connection';
    return state === 'established'
      ? 'the client thinks it is connected, but the server never took its last ACK'
      : state;
  }
  const byCookie = server instanceof TcpConnection && server.agreement.viaCookie;
  return `established${byCookie ? ' by cookie' : ''}${state === 'established' ? '' : `, then ${state}`}`;
}

export function outcomeFacts(attempt: Attempt): Block {
  const { client, server, readAt, startedAt } = attempt;
  const rows: [string, string][] = [[`port ${client.tuple.sport}`, resultOf(attempt)]];
  if (server instanceof TcpConnection && client instanceof TcpConnection && client.offer) {
    const { agreement } = server;
    const { offer } = client;
    const isRounded = agreement.viaCookie && agreement.mss !== offer.mss;
    const rounded = isRounded ? [`MSS ${offer.mss} became ${agreement.mss}`] : [];
    rows.push(
      ['negotiated', [`client MSS ${agreement.mss}`, ...optionNames(agreement)].join(', ')],
      ['lost', [...rounded, ...lostOptions(offer, agreement)].join(', ') || 'nothing'],
    );
  }
  if (readAt !== null)
    rows.push(['data', `read by the server ${formatDuration(readAt - startedAt)} after connect()`]);
  return facts(...rows);
}

/** The figures of a run, gathered as its attempts end. */
export class RunSummary {
  private readonly delaysNs = { shortest: Infinity, longest: 0 };

  constructor(
    private readonly run: Handshakes,
    private readonly count: number,
  ) {}

  add({ readAt, startedAt }: Attempt): void {
    if (readAt === null) return;
    const { delaysNs } = this;
    delaysNs.shortest = Math.min(delaysNs.shortest, readAt - startedAt);
    delaysNs.longest = Math.max(delaysNs.longest, readAt - startedAt);
  }

  /** None for one connection that went well. */
  get lines(): string[] {
    const { accepted, firstShortage, network } = this.run;
    const { shortest, longest } = this.delaysNs;
    if (this.count === 1 && accepted === 1) return [];
    const lines = [
      `the server accepted ${grouped(accepted)} of ${plural(this.count, 'connection')}`,
      ...counterSentences(network.counters),
    ];
    const waiting = network.counters.established - accepted;
    if (waiting > 0)
      lines.push(`${counted(waiting, 'other connection')} established, but never accepted`);
    if (firstShortage) {
      const { after, atNs } = firstShortage;
      lines.push(
        `the client ran out of ports at ${formatDuration(atNs)}, after ${plural(after, 'connection')}; ${grouped(network.counters.noFreePort)} found no free port`,
      );
    }
    if (shortest <= longest) {
      const range = [...new Set([shortest, longest].map(formatDuration))].join(' to ');
      lines.push(`the server had the data ${range} after connect()`);
    }
    return lines;
  }
}
