// A script's run as a ladder: the script plays the left side, and the kernel is on the right.
import { printable } from '../core/text.js';
import { formatAddress } from '../inet/address.js';
import { formatDuration } from '../inet/time.js';
import type { ScriptRow } from '../sim/script/run.js';
import type { Runner } from '../sim/script/runner.js';
import type { Step } from '../sim/script/tun.js';
import type { Block, Remark, Rung } from './blocks.js';

const remotePort = ({ kind, segment }: Step): number | undefined =>
  kind === 'inbound' ? segment?.tuple.sport : segment?.tuple.dport;

function rungOf(step: Step, isMarked: boolean, namesPort: boolean): Rung | Remark {
  const { line, kind, describe } = step;
  const time = formatDuration(step.time);
  const place = line === null ? '' : `line ${line}: `;
  const text = printable(describe());
  if (kind === 'call' || kind === 'remark')
    return { time, atClient: false, text: place + text, isMarked };
  const [header, options = ''] = text.split(/ (?=<)/);
  return {
    time,
    fromClient: kind === 'inbound',
    label: place + header,
    detail: [
      namesPort && `port ${remotePort(step)}`,
      options.replaceAll(',', ', '),
      line === null && '(not checked)',
    ]
      .filter(Boolean)
      .join(' '),
    lost: false,
    isMarked,
  };
}

export function scriptLadder({ tun, settings }: Runner, kernel: string, row: ScriptRow): Block {
  const namesPort = new Set(tun.steps.flatMap((step) => remotePort(step) ?? [])).size > 1;
  const rungs = tun.steps.map((step) =>
    rungOf(step, step.line !== null && step.line === row.line, namesPort),
  );
  // A segment that never came, for one, has left no step to mark.
  if (row.line !== null && !rungs.some(({ isMarked }) => isMarked)) {
    const text = `line ${row.line}: ${printable(row.expected ?? '')}`;
    rungs.push({ time: '', atClient: false, text, isMarked: true });
  }
  return {
    type: 'ladder',
    client: `script ${formatAddress(settings.remote_ip)}`,
    server: `kernel ${printable(kernel)} ${formatAddress(settings.local_ip)}`,
    rungs,
  };
}

export function scriptOutcome({ result, line, expected, got }: ScriptRow): Block {
  if (result === 'passed') return { type: 'text', text: 'The script passed.' };
  const isFailure = result === 'failed';
  const rows = [
    [result, `at line ${line}`],
    [isFailure ? 'expected' : 'it has', expected ?? ''],
    [isFailure ? 'got' : 'and', got ?? ''],
  ];
  return { type: 'facts', rows: rows.map(([label, text]) => [label, printable(text)]) };
}
