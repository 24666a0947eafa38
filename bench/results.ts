// Judges each race by its limits, and lays all out as the performance page's table.
import { format } from 'prettier';
import type { Race } from './races.js';
import type { Stopwatch } from './stopwatch.js';

const USUAL_MEGABYTES = 128;
/** Ten times the input may take this many times as long. */
export const MAX_GROWTH = 12;

export interface Result {
  readonly race: Race;
  readonly ours: Stopwatch;
  readonly peer: Stopwatch | null;
  /** Ours, on a tenth of the input. */
  readonly tenth: Stopwatch | null;
}

export function missesOf({ race, ours, peer, tenth }: Result): string[] {
  if ([ours, peer, tenth].some((watch) => watch?.hasFailed)) return ['a command failed'];
  const missed = {
    speed: peer !== null && peer.seconds / ours.seconds < (race.target ?? 0),
    memory: ours.megabytes >= (race.megabytes ?? USUAL_MEGABYTES),
    growth: tenth !== null && ours.seconds / tenth.seconds > MAX_GROWTH,
  };
  return Object.entries(missed).flatMap(([limit, isMissed]) => (isMissed ? [limit] : []));
}

function verdictOf(result: Result): string {
  const misses = missesOf(result);
  if (misses.length > 0) return `**Missed: ${misses.join(', ')}**`;
  return result.race.peer && !result.peer ? 'No peer' : 'Met';
}

/** Blank for a command that did not run. */
function figure(value: number | null, unit = ''): string {
  if (!value || !Number.isFinite(value)) return '';
  return value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0) + unit;
}

const COLUMNS: Record<string, (result: Result) => string> = {
  Work: ({ race }) => race.name,
  secseq: ({ ours }) => figure(ours.seconds, ' s'),
  'Peak memory': ({ ours }) => (ours.hasFailed ? '' : `${Math.round(ours.megabytes)} MB`),
  Peer: ({ race }) => race.peer?.name ?? '',
  "Peer's time": ({ peer }) => figure(peer && peer.seconds, ' s'),
  'Times as fast': ({ ours, peer }) => figure(peer && peer.seconds / ours.seconds),
  Target: ({ race }) => String(race.target ?? ''),
  Growth: ({ ours, tenth }) => figure(tenth && ours.seconds / tenth.seconds),
  Limits: verdictOf,
};

export function markdownTable(results: readonly Result[]): Promise<string> {
  const headings = Object.keys(COLUMNS);
  const rows = results.map((result) => Object.values(COLUMNS).map((cell) => cell(result)));
  const lines = [headings, headings.map(() => '-'), ...rows].map((row) => `| ${row.join(' | ')} |`);
  return format(lines.join('\n'), { parser: 'markdown' });
}
