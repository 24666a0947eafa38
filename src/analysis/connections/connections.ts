// Takes a capture's packets in order, and gives a row for each attempt in the order of their SYNs.
//
// An attempt is followed until nothing more can come of its handshake, or its room is needed.
import { SecseqError, type Reporter } from '../../core/errors.js';
import { counted, grouped, listed, plural } from '../../core/text.js';
import { SECOND, formatDuration } from '../../inet/time.js';
import type { PacketBatch } from '../../wire/batch.js';
import { Attempts, FOLLOWED_NS, MAX_ATTEMPTS } from './attempts.js';
import { OUTCOMES, findingsOf, outcomeOf } from './findings.js';
import { Follower } from './follower.js';
import { Reasons } from './reasons.js';
import { AttemptRows } from './rows.js';
import { CAVEATS } from './sentences.js';
import { Surroundings } from './surroundings.js';

export const CONNECTIONS_READING = { segments: 'all', keepsRelativeTimes: true } as const;

/** By then a server has sent its last SYN-ACK, and nearly every client has given up. */
const REPEATS_END_NS = 31 * SECOND;

const OVERLAP =
  "a file does not go on from the one before, so it is read as another view; give a rotation's files in the order of time, and join the two directions of a tap with mergecap";

/** A shell lists the files of `tcpdump -C` as cap, cap1, cap10, cap2. */
function inRotationOrder(files: readonly string[]): readonly string[] {
  const isRotation = new Set(files.map((file) => file.replace(/\d+/g, ''))).size === 1;
  if (!isRotation || files.some((file, i) => file < files[i - 1])) return files;
  return files.toSorted((a, b) => a.length - b.length);
}

export class Connections {
  private readonly files: readonly string[];
  readonly attempts = new Attempts();
  readonly follower: Follower;
  private readonly surroundings = new Surroundings();
  private readonly reasons = new Reasons(this.attempts, this.surroundings);
  private readonly rows: AttemptRows;
  private readonly counts = OUTCOMES.map(() => 0);
  /** The time of the latest packet. */
  private seconds = NaN;
  private nanoseconds = NaN;
  /** The shortest time for which an attempt was followed before its room was needed. */
  private shortestNs = Infinity;

  constructor(
    files: readonly string[],
    private readonly reporter: Reporter,
  ) {
    this.follower = new Follower(this.attempts, this.surroundings);
    this.files = inRotationOrder(files);
    this.rows = new AttemptRows(this.files);
  }

  /** Reads the files in turn. Each batch of rows lasts until the next. */
  async *read(open: (file: string) => AsyncIterable<PacketBatch>): AsyncGenerator<AttemptRows> {
    for (const [index, file] of this.files.entries()) {
      let isAtStart = true;
      for await (const packets of open(file)) {
        if (isAtStart && index > 0 && !this.isContinuedBy(packets)) {
          this.reporter.note(OVERLAP);
          yield* this.finishAll();
          this.follower.tracker.table.clear();
        }
        isAtStart = false;
        this.follower.file = index;
        this.follower.begin(packets);
        for (let row = 0; row < packets.length; yield* this.takeRows())
          row = this.followFrom(packets, row);
      }
    }
    yield* this.finishAll();
    this.reportLimits();
  }

  summary(): string {
    const { counts, total } = this;
    const parts = OUTCOMES.flatMap((name, i) =>
      counts[i] > 0
        ? [`${counted(counts[i])} ${name === 'half-open' ? 'left half-open' : name}`]
        : [],
    );
    if (total === 0) return 'there was no attempt to connect';
    return `of ${plural(total, 'attempt')} to connect, ${listed(parts)}`;
  }

  /** For a summary, which has no reasons to say so. */
  noteDoubts(): void {
    const { oneDirection, filtered, tooSoon, dataRepeated } = this.reasons.doubts;
    const doubts: [number, string][] = [
      [oneDirection, 'may hold one direction only'],
      [
        filtered,
        'has only the packets that open connections, so a filter may have left the ACK out',
      ],
      [tooSoon, 'ends too soon, or is too crowded, to show whether an answer came'],
      [
        dataRepeated,
        'shows the client repeating its first data, so the server may have dropped the handshake; leave out --summary for the reason',
      ],
    ];
    for (const [count, doubt] of doubts)
      if (count > 0) this.reporter.note(`for ${plural(count, 'attempt')}, the capture ${doubt}`);
  }

  private get total(): number {
    return this.counts.reduce((sum, count) => sum + count);
  }

  /** The files of a rotated capture follow each other in time. One that does not is another view. */
  private isContinuedBy({ seconds, nanoseconds }: PacketBatch): boolean {
    return (seconds[0] - this.seconds) * SECOND + (nanoseconds[0] - this.nanoseconds) >= 0;
  }

  /** Gives the row at which it had to stop, since the batch of rows is full. */
  private followFrom(packets: PacketBatch, first: number): number {
    const { attempts, follower, rows } = this;
    for (let row = first; row < packets.length; row++) {
      while (attempts.size === MAX_ATTEMPTS || this.hasExpired(packets, row)) {
        if (rows.isFull) return row;
        if (attempts.size === MAX_ATTEMPTS && this.oldestAge < this.shortestNs)
          this.shortestNs = this.oldestAge;
        this.finishOldest(CAVEATS.crowded);
      }
      this.seconds = packets.seconds[row];
      this.nanoseconds = packets.nanoseconds[row];
      follower.follow(row);
    }
    return packets.length;
  }

  /** It takes two packets in a row to say so, since one may have a wild time. */
  private hasExpired({ seconds, nanoseconds }: PacketBatch, row: number): boolean {
    const { attempts } = this;
    if (attempts.size === 0 || !(this.oldestAge > FOLLOWED_NS)) return false;
    return attempts.ageAt(attempts.oldest, seconds[row], nanoseconds[row]) > FOLLOWED_NS;
  }

  private get oldestAge(): number {
    return this.attempts.ageAt(this.attempts.oldest, this.seconds, this.nanoseconds);
  }

  private finishOldest(cutShort: string): void {
    const { attempts } = this;
    const { oldest } = attempts;
    const outcome = outcomeOf(attempts, oldest);
    const findings = findingsOf(attempts, oldest, this.surroundings);
    const reason = this.reasons.of(oldest, outcome, findings, this.oldestAge, cutShort);
    this.rows.add(attempts, oldest, outcome, findings, reason);
    this.counts[outcome]++;
    attempts.dropOldest();
  }

  private fillRows(): void {
    while (this.attempts.size > 0 && !this.rows.isFull) this.finishOldest(CAVEATS.endsTooSoon);
  }

  private *finishAll(): Generator<AttemptRows> {
    for (; this.attempts.size > 0; yield* this.takeRows()) this.fillRows();
  }

  private *takeRows(): Generator<AttemptRows> {
    if (this.rows.length > 0) yield this.rows;
    this.rows.length = 0;
  }

  private reportLimits(): void {
    const { reporter, shortestNs } = this;
    const { unnumbered, orphans, copies } = this.follower;
    const advice =
      'give the capture itself, or a table with tcp.flags, tcp.seq_raw and tcp.ack_raw';
    if (unnumbered > 0 && this.total === 0)
      throw new SecseqError(`no SYN in the input has a raw sequence number; ${advice}`);
    if (unnumbered > 0)
      reporter.warn(`${counted(unnumbered, 'packet')} left out for lack of a raw sequence number`);
    if (orphans > 0) {
      const message = `${counted(orphans, 'SYN-ACK')} left out for lack of a SYN: the capture began later than the SYN, or holds one direction only`;
      if (orphans > this.total) reporter.warn(message);
      else reporter.note(message);
    }
    if (copies > 0)
      reporter.note(
        `${plural(copies, 'handshake packet')} came twice at once, as on a mirror port; a copy is not counted as a repeat`,
      );
    if (shortestNs < REPEATS_END_NS)
      reporter.warn(
        `with over ${grouped(MAX_ATTEMPTS)} attempts at once, some were followed for only ${formatDuration(shortestNs)}: a later answer is missed, and a later repeat gets a row of its own; split the input by server to follow them all`,
      );
  }
}
