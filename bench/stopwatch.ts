// Times one command line, run after run.
import { spawnSync } from 'node:child_process';
import type { Command } from './commands.js';

/** A command that has used this much CPU time in all is not run again. */
export const ENOUGH_SECONDS = 20;

/**
 * The same for both sides, and no more than they need. Without TZ, tcpdump checks the zone file for
 * each packet; and a variable such as NODE_EXTRA_CA_CERTS slows Node's start.
 */
const ENVIRONMENT = { PATH: process.env.PATH, TZ: 'UTC', LC_ALL: 'C' };

/** Bash gives CPU time to the millisecond, and GNU time the peak memory. Neither counts `cat`. */
const SCRIPT = 'TIMEFORMAT="%3U %3S"; cat "$0" | { time command time -f %M "$@" >/dev/null; }';

export class Stopwatch {
  /** The best run's user and system time, of all threads. */
  seconds = Infinity;
  /** The worst run's peak. */
  megabytes = 0;
  hasFailed = false;
  private spent = 0;

  constructor(private readonly command: Command) {}

  run(): void {
    if (this.hasFailed || this.spent >= ENOUGH_SECONDS) return;
    const { argv, stdin = '/dev/null', status: expected = 0 } = this.command;
    const { status, stderr } = spawnSync('bash', ['-c', SCRIPT, stdin, ...argv], {
      env: ENVIRONMENT,
      stdio: ['ignore', 'ignore', 'pipe'],
      encoding: 'utf8',
    });
    if (status !== expected) {
      console.error(`${argv.join(' ')} exited with ${status}, not ${expected}:\n${stderr}`);
      this.hasFailed = true;
      return;
    }
    const [kibibytes, user, system] = stderr.trim().split(/\s+/).slice(-3).map(Number);
    this.spent += user + system;
    this.seconds = Math.min(this.seconds, user + system);
    this.megabytes = Math.max(this.megabytes, (kibibytes * 1024) / 1e6);
  }
}
