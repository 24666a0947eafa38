// In Wireshark's export the flags, and often the ports, are only in the Info column.
import type { Cells } from './cells.js';
import type { Header } from './header.js';

/** The summary of a TCP segment, or of a DCCP Request or Response. The arrow varies. */
const INFO =
  /(?:^|\s)([\w-]+)(?:\(\d+\)|\s\(\d+\))?\s*(?:→|->|>|\\[\dx]\S+|[^\s\w]{2,3})\s*([\w-]+)(?:\(\d+\)|\s\(\d+\))? \[([\w, ]+)\](?: Seq=(\d+))?/;

export type Summary = Partial<Record<'sport' | 'dport' | 'flags' | 'seq', string>>;

const NOT_NEEDED: Summary = {};

/** Gives null for a row that needs a summary and has none of TCP or DCCP. */
export function summaryConverter(header: Header): (cells: Cells) => Summary | null {
  const { info, flags, sport, proto, frame } = header.columns;
  const isWireshark =
    info?.some((i) => header.plainNames[i] !== 'info') || (proto && (frame || !sport));
  if (!info || flags || (sport && !isWireshark)) return () => NOT_NEEDED;
  const [infos, sources] = [header.candidates('info'), header.candidates('src')];
  return (cells) => {
    if (!isWireshark && /:\d+$/.test(sources.text(cells) ?? '')) return NOT_NEEDED;
    const parts = INFO.exec((infos.text(cells) ?? '').slice(0, 300));
    return parts && { sport: parts[1], dport: parts[2], flags: parts[3], seq: parts[4] };
  };
}
