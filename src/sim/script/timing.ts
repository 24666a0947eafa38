// A script's clock: when each line is due, how far off it may be, and letting time pass.
import { SecseqError } from '../../core/errors.js';
import { formatDuration } from '../../inet/time.js';
import type { Scheduler } from '../scheduler.js';
import { MAX_DAYS, MAX_TIME_NS } from './limits.js';
import type { Settings } from './settings.js';
import type { Time } from './syntax.js';
import { Failed } from './verdict.js';

/** When something should happen, in nanoseconds since the script began. */
export interface Due {
  readonly earliest: number;
  readonly latest: number;
  readonly tolerance: number;
}

export function describeDue({ earliest, latest, tolerance }: Due): string {
  if (latest === Infinity) return 'at any time';
  const times = [...new Set([earliest, latest])].map(formatDuration).join(' to ');
  return `at ${times}, give or take ${formatDuration(tolerance)}`;
}

export function checkTime(what: string, due: Due, time: number): void {
  if (time >= due.earliest - due.tolerance && time <= due.latest + due.tolerance) return;
  throw new Failed(`${what} ${describeDue(due)}`, `${what} at ${formatDuration(time)}`);
}

export class Timing {
  /** Runs after each timer, since one may end a blocking call. */
  afterTimer: (() => void) | null = null;
  private lastDue = 0;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly settings: Settings,
  ) {}

  get now(): number {
    return this.scheduler.now;
  }

  /** Timers are coarser the longer they run, so the tolerance grows with the wait. */
  toleranceAfter(waitNs: number): number {
    const { tolerance_usecs, tolerance_percent } = this.settings;
    return Math.max(1000 * tolerance_usecs, (waitNs * tolerance_percent) / 100);
  }

  /** The time of the next line and, for a blocking call, of its return. */
  next({ isAny, isRelative, us, latestUs }: Time, endUs: number | null): [Due, Due | null] {
    const origin = isRelative ? this.scheduler.now : 0;
    const [earliest, latest, end] = [us, latestUs, endUs ?? 0].map((each) => origin + 1000 * each);
    if (Math.max(latest, end) > MAX_TIME_NS)
      throw new SecseqError(`over the limit of ${MAX_DAYS} days of simulated time`);
    const tolerance = this.toleranceAfter(earliest - this.lastDue);
    this.lastDue = earliest;
    return [
      isAny ? { earliest: 0, latest: Infinity, tolerance } : { earliest, latest, tolerance },
      endUs === null
        ? null
        : { earliest: end, latest: end, tolerance: this.toleranceAfter(end - earliest) },
    ];
  }

  /** Lets time pass until `isOver`, but not beyond `deadline`. False if that came first. */
  wait(deadline: number, isOver = (): boolean => false): boolean {
    const { scheduler } = this;
    while (!isOver()) {
      if (scheduler.nextDue > Math.min(deadline, MAX_TIME_NS)) {
        scheduler.runUntil(deadline);
        return false;
      }
      scheduler.runUntil(scheduler.nextDue);
      this.afterTimer?.();
    }
    return true;
  }
}
