// `npm run bench`: times every command, and exits 1 if one misses a limit. It needs GNU time,
// tcpdump, tshark with its editcap, Miller, gzip and zstd, and 3 GB for temporary files.
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { program } from 'commander';
import { grouped, parseInteger, plural } from '../src/core/text.js';
import type { Command } from './commands.js';
import { FULL_SIZE, Inputs } from './inputs.js';
import { allRaces } from './races.js';
import { MAX_GROWTH, markdownTable, missesOf, type Result } from './results.js';
import { ENOUGH_SECONDS, Stopwatch } from './stopwatch.js';
import { SYNS_PER_CLIENT } from './traffic.js';

/** Rows that share a command line share its stopwatch, so it runs once in each round. */
const stopwatches = new Map<string, Stopwatch>();

function stopwatchFor(command: Command): Stopwatch {
  const key = JSON.stringify(command);
  const stopwatch = stopwatches.get(key) ?? new Stopwatch(command);
  stopwatches.set(key, stopwatch);
  return stopwatch;
}

function caption(size: number, runs: number): string {
  const clients = grouped(Math.ceil(size / SYNS_PER_CLIENT));
  return [
    `${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}.`,
    `Unless a row says otherwise, a file has ${grouped(size)} SYNs from ${clients} clients.`,
    `A time is the best CPU time in ${plural(runs, 'run')}; a command that has used ${ENOUGH_SECONDS} s is not run again.`,
    `Growth is that time over the time for a tenth of the input, and may be up to ${MAX_GROWTH}.`,
    ...(size === FULL_SIZE ? [] : [`The targets are meant for ${grouped(FULL_SIZE)} SYNs.`]),
  ].join(' ');
}

async function bench(word: string, flags: { runs: string; rows: string }): Promise<void> {
  const runs = parseInteger('--runs', flags.runs, 1, 100);
  const size = parseInteger('--rows', flags.rows, 1000, 10 * FULL_SIZE);
  const inputs = new Inputs(mkdtempSync(join(tmpdir(), 'secseq-bench-')), size);
  process.on('exit', () => rmSync(inputs.folder, { recursive: true }));
  process.on('SIGINT', () => process.exit(130)); // It is heard at each setImmediate().

  const races = allRaces(inputs).filter(({ name, peer }) =>
    `${name} ${peer?.name ?? ''}`.toLowerCase().includes(word.toLowerCase()),
  );
  if (races.length === 0) throw new Error(`no row has "${word}" in its work or its peer`);
  const results: Result[] = [];
  for (const race of races) {
    const peer = race.peer?.command(inputs);
    results.push({
      race,
      ours: stopwatchFor(race.ours(inputs)),
      peer: peer ? stopwatchFor(peer) : null,
      tenth: race.checksGrowth ? stopwatchFor(race.ours(inputs.times(0.1))) : null,
    });
    await setImmediate();
  }

  // All take turns, so that a busy spell on the machine does not fall on one side alone.
  for (let round = 1; round <= runs; round++) {
    console.error(`round ${round} of ${runs}`);
    for (const stopwatch of stopwatches.values()) {
      stopwatch.run();
      await setImmediate();
    }
  }
  console.log(`${caption(size, runs)}\n\n${await markdownTable(results)}`);
  if (results.some((result) => missesOf(result).length > 0)) process.exitCode = 1;
}

await program
  .name('npm run bench --')
  .argument('[word]', 'run only the rows with this in their work or their peer', '')
  .option('--runs <n>', 'times to run each command', '5')
  .option('--rows <n>', 'SYNs in a capture; other amounts keep in proportion', String(FULL_SIZE))
  .action(bench)
  .parseAsync()
  .catch((error: Error) => program.error(`error: ${error.message}`, { exitCode: 2 }));
