import { statSync } from 'node:fs';
import type { Command } from 'commander';
import { SecseqError } from '../../core/errors.js';
import { listed, oneOf, parseUint32, parseUint64, quote } from '../../core/text.js';
import { parsePrefix } from '../../inet/parse.js';
import { parseTime } from '../../inet/time.js';
import type { ClockReading } from '../../kernel/clock.js';
import { configureHost } from '../../kernel/host-config.js';
import { formatHostFile } from '../../kernel/host-file.js';
import { secretSizes } from '../../kernel/secrets.js';
import { Context } from '../context.js';
import { addHostOptions, bootOne, noteIdleSeed, type HostFlags } from '../host-flags.js';
import { addCommonOptions, collect, limitedFormat } from '../output-flags.js';

type Flags = HostFlags & { clock?: string; portHint?: string; addr?: string[]; force?: boolean };

const CLOCK_PARTS = ['realtime_ns', 'jiffies', 'monotonic_ns'] as const;

/** Three numbers in that order, or each with its name, as in a host file. */
function parseClock(text: string): ClockReading {
  const values: Partial<Record<(typeof CLOCK_PARTS)[number], string>> = {};
  const parts = text
    .replace(/[{}"]/g, '')
    .replace(/([a-z]{2})\s*[:=]\s*/gi, '$1=')
    .trim()
    .split(/[\s,]+/);
  parts.forEach((part, i) => {
    const [value, name = CLOCK_PARTS[i % 3]] = part.split('=').reverse();
    values[oneOf('part of --clock', name, CLOCK_PARTS)] = value;
  });
  const { realtime_ns: realtime, jiffies, monotonic_ns: monotonic } = values;
  if (parts.length !== 3 || !realtime || !jiffies || !monotonic) {
    throw new SecseqError(`--clock takes REALTIME_NS,JIFFIES,MONOTONIC_NS, not ${quote(text)}`);
  }
  return {
    realtimeNs: parseTime(/^(\d+|0x[\da-f]+)$/i.test(realtime) ? BigInt(realtime) : realtime),
    jiffies: parseUint64('jiffies', jiffies),
    monotonicNs: parseUint64('monotonic_ns', monotonic.replace(/ns$/, '')),
  };
}

async function writeHost(flags: Flags, context: Context): Promise<void> {
  if (
    flags.output !== undefined &&
    !flags.force &&
    statSync(flags.output, { throwIfNoEntry: false })?.isFile()
  ) {
    throw new SecseqError(
      `${flags.output} exists, and may hold secrets that cannot be read again; add --force to replace it`,
    );
  }
  const clock = flags.clock === undefined ? undefined : parseClock(flags.clock);
  const portHint =
    flags.portHint === undefined ? undefined : parseUint32('--port-hint', flags.portHint);
  flags.addr?.forEach(parsePrefix);
  const options = await bootOne(flags, context, ['host_file']);
  const host = configureHost({
    ...options,
    clock: clock ?? options.clock,
    state: { ...options.state, portHint: portHint ?? options.state?.portHint },
    addresses: flags.addr ?? options.addresses,
  });
  noteIdleSeed(flags, context);
  const absent = [...secretSizes(host.profile).keys()].filter((name) => !host.secrets.has(name));
  const lacking = [...absent, ...(host.clock ? [] : ['clock'])];
  if (lacking.length > 0)
    context.reporter.note(
      `the file lacks ${listed(lacking)}; whatever needs a missing part will be null or unchecked`,
    );
  const text = formatHostFile(host);
  context.out.writeText(flags.format === 'jsonl' ? `${JSON.stringify(JSON.parse(text))}\n` : text);
}

export function define(command: Command): void {
  command
    .description("write a host file, from a seed or from a real kernel's secrets")
    .option('--clock <reading>', 'REALTIME_NS,JIFFIES,MONOTONIC_NS, all at the start of one tick')
    .option('--port-hint <n>', "the port search's hint, on a kernel that has no table")
    .option(
      '--addr <cidr>',
      'an address of this host, so that verify judges only its packets',
      collect,
    )
    .option('--force', 'replace the file if it exists');
  addCommonOptions(
    addHostOptions(command),
    'secseq host -o host.json --kernel 6.1 --secret net_secret="0x1f0e2d3c4b5a6978 0x8796a5b4c3d2e1f0"',
    limitedFormat('a host file, which is JSON', ['jsonl']),
  );
  command.action((flags: Flags) =>
    Context.run(flags, [], (context) => writeHost(flags, context), { mode: 0o600 }),
  );
}
