// What else is wrong with a packet whose sequence number is right.
import { missingFor, type Reporter } from '../../core/errors.js';
import { plural } from '../../core/text.js';
import { shifted, type Instant } from '../../inet/instant.js';
import { TCP_SPACE } from '../../inet/sequence.js';
import { agreeTo, cookieMss } from '../../kernel/cookie-exchange.js';
import type { Kernel } from '../../kernel/kernel.js';
import { optionBits, optionsFromBits } from '../../net/cookie-timestamp.js';
import { ECN_SETUP } from '../../wire/tcp-flags.js';
import { readAt, type Reading } from './cookie-minutes.js';
import { ISN_PLUS_ONE } from './mistakes.js';
import type { VerifierSettings } from './options.js';
import type { PendingPackets } from './pending.js';
import { RuleSearch } from './rule-search.js';
import { TsvalPace } from './tsval-pace.js';

function mssRemark(
  kernel: Kernel,
  pending: PendingPackets,
  row: number,
  sealedMss: number,
): string | null {
  if (!pending.knowsOffer(row)) return null;
  const expected = cookieMss(
    kernel.profile,
    pending.packets.tuple(row),
    pending.evidence.synMss[row],
  );
  if (expected === sealedMss) return null;
  return `the cookie holds MSS ${sealedMss} where Linux would pick ${expected} for this SYN`;
}

/** The scheduler's clock starts before the monotonic one, which NTP then steers by up to 500 ppm. */
function clockSlackNs(kernel: Kernel, time: Instant): number {
  if (kernel.profile.tsvalClock !== 'scheduler') return 0;
  return 5e9 + Math.abs(kernel.clock.uptime(time, 2000));
}

function tsvalClock(kernel: Kernel, isCookie: boolean, time: Instant): number {
  return isCookie ? kernel.cookieTimestampClock(time) : kernel.timestampClock(time);
}

function followsClock(
  kernel: Kernel,
  isCookie: boolean,
  reading: number,
  time: Instant,
  toleranceNs: number,
): boolean {
  // The clock is read just before the packet is stamped, and a cookie rounds it down by up to 63.
  const [least, most] = [isCookie ? -65 : -2, 1];
  const ahead = TCP_SPACE.ahead(reading, tsvalClock(kernel, isCookie, time));
  if (ahead >= least && ahead <= most) return true;
  const slackNs = toleranceNs + clockSlackNs(kernel, time);
  return (
    TCP_SPACE.ahead(reading, tsvalClock(kernel, isCookie, shifted(time, slackNs))) <= most &&
    TCP_SPACE.ahead(reading, tsvalClock(kernel, isCookie, shifted(time, -slackNs))) >= least
  );
}

/** A cookie's TSval ends in the options that the server agreed to. */
function optionBitsRemark(
  kernel: Kernel,
  pending: PendingPackets,
  row: number,
  offset: number,
): string | null {
  const { flags, options } = pending.packets;
  const offered = pending.evidence.synOptionBits[row];
  if (!pending.knowsOffer(row) || Number.isNaN(offered + flags[row])) return null;
  const { wscale, sack } = optionsFromBits(offered);
  // A SYN-ACK agrees to ECN with ECE, and to Accurate ECN with CWR.
  const ecn = (flags[row] & ECN_SETUP) !== 0;
  const expected = optionBits(
    agreeTo({ wscale, sack, ecn, timestamps: true }, kernel.config.sysctl),
  );
  const found = (options.tsval[row] - offset) & 63;
  if (found === expected) return null;
  return `TSval ${options.tsval[row]} carries option bits ${found} where this SYN calls for ${expected}`;
}

function tsvalRemark(
  kernel: Kernel,
  pending: PendingPackets,
  row: number,
  isCookie: boolean,
  offset: number,
  toleranceNs: number,
): string | null {
  const tsval = pending.packets.options.tsval[row];
  const time = pending.time(row);
  if (followsClock(kernel, isCookie, tsval - offset, time, toleranceNs))
    return isCookie ? optionBitsRemark(kernel, pending, row, offset) : null;
  const expected = TCP_SPACE.add(offset, tsvalClock(kernel, isCookie, time));
  return `TSval ${tsval} does not follow from the TS offset: expected about ${expected}`;
}

const originOf = (isCookie: boolean): 'cookie' | 'isn' => (isCookie ? 'cookie' : 'isn');

function withFix(remark: string, rules: string | null): string {
  return rules === null ? remark : `${remark}; would match with ${rules}`;
}

export class Remarks {
  private count = 0;
  private hasWrongTsval = false;
  /** SYN-ACKs that do not acknowledge the last SYN of their tuple. */
  private strays = 0;
  /** The secret for want of which TSvals went unchecked. */
  private missing: string | null = null;
  private readonly mssRules: RuleSearch;
  private readonly tsvalRules: RuleSearch;
  private readonly toleranceNs: number;
  /** Only for `--exact`. */
  private readonly paces: Record<'isn' | 'cookie', TsvalPace> | null;
  private hasIsnPlusOne = false;

  constructor(
    private readonly kernel: Kernel,
    { toleranceNs, isExact }: VerifierSettings,
    private readonly reporter: Reporter,
  ) {
    const paceOf = (isCookie: boolean): TsvalPace =>
      new TsvalPace(kernel.tsvalsPerSecond(isCookie), isCookie ? 66 : 2, toleranceNs);
    this.toleranceNs = toleranceNs;
    this.paces = isExact ? { isn: paceOf(false), cookie: paceOf(true) } : null;
    this.mssRules = new RuleSearch(kernel.config, ['cookieMssTable']);
    this.tsvalRules = new RuleSearch(kernel.config, [
      'timestampOffset',
      'tsvalClock',
      'tsvalMicroseconds',
      'cookieTimestamp',
    ]);
  }

  cookieFollowsClock(pending: PendingPackets, row: number): boolean {
    const reading = pending.packets.options.tsval[row] - this.offsetOf(pending, row, true);
    return followsClock(this.kernel, true, reading, pending.time(row), this.toleranceNs);
  }

  /** `cookie` is null for an ISN. Without the sender's clock, only `--exact` checks a TSval. */
  on(
    pending: PendingPackets,
    row: number,
    cookie: Reading | null,
    knowsClock: boolean,
  ): string | null {
    if (pending.isStray(row)) this.strays++;
    if (this.paces && cookie && Number.isNaN(pending.packets.ack[row]))
      this.reporter.note(
        'some acknowledgement numbers are missing or look relative, so they went unchecked; if they are raw, name their column ack_raw',
      );
    const mss = cookie && this.onMss(pending, row, cookie);
    const tsval = knowsClock
      ? this.onTsval(pending, row, cookie !== null)
      : this.onPace(pending, row, cookie !== null);
    if (mss === null && tsval === null) return null;
    this.count++;
    return mss !== null && tsval !== null ? `${mss}; ${tsval}` : (mss ?? tsval);
  }

  summary(): string[] {
    const [mss, tsval] = [this.mssRules.summary(), this.tsvalRules.summary()];
    const unchecked =
      this.missing === null ? '' : `, which went unchecked with no ${this.missing},`;
    return [
      this.count > 0 &&
        `${plural(this.count, 'packet')} with a good sequence number ${this.paces ? 'had a wrong MSS or TSval' : 'got a remark in the field "reason"'}`,
      this.strays > 0 &&
        `${plural(this.strays, 'SYN-ACK')} with a good sequence number did not acknowledge the last SYN of the tuple: either the acknowledgement number is wrong, or it answers another SYN`,
      this.hasIsnPlusOne &&
        mss === null &&
        `the cookies' MSS would match with ${ISN_PLUS_ONE.name}`,
      mss !== null && `the cookies' MSS would match with ${mss}`,
      tsval !== null && `the TSvals${unchecked} would match with ${tsval}`,
      this.hasWrongTsval &&
        tsval === null &&
        'no other rule fits the TSvals with these secrets: the clock may be wrong (see --clock-offset), the secret of their offset wrong or missing, or their low bits wrong; the field "reason" says more',
    ].filter((line) => line !== false);
  }

  private onMss(pending: PendingPackets, row: number, { mss, counter }: Reading): string | null {
    if (this.paces && !pending.knowsOffer(row))
      this.reporter.warn(
        "some cookies' SYNs are missing or cut short, or those cookies acknowledge the wrong number, so --exact cannot check their MSS or option bits",
      );
    const remark = mssRemark(this.kernel, pending, row, mss);
    if (remark === null) return null;
    const candidate = pending.candidate(row);
    const fits = (kernel: Kernel): boolean => {
      const reading = candidate && readAt(kernel, candidate, counter);
      return reading !== null && mssRemark(kernel, pending, row, reading.mss) === null;
    };
    // One more in the cookie is the next entry of the table of sizes.
    const ifPlusOne =
      candidate &&
      readAt(this.kernel, { ...candidate, clientIsn: candidate.clientIsn + 1 }, counter);
    const isPlusOne =
      ifPlusOne !== null && mssRemark(this.kernel, pending, row, ifPlusOne.mss) === null;
    this.hasIsnPlusOne ||= isPlusOne;
    return withFix(
      remark,
      this.mssRules.explain('cookie', fits) ?? (isPlusOne ? ISN_PLUS_ONE.name : null),
    );
  }

  /** NaN if the host lacks its secret. */
  private offsetOf({ evidence }: PendingPackets, row: number, isCookie: boolean): number {
    return !isCookie || this.kernel.profile.cookieTimestamp.hasOffset ? evidence.tsOffset[row] : 0;
  }

  private noteMissingOffset(): void {
    if (this.missing !== null) return;
    this.missing = missingFor(() => this.kernel.hashSetup('tsOffset'));
    if (this.paces)
      this.reporter.warn(
        `the host has no ${this.missing}, so --exact cannot check TSvals; if the sender adds no offset to them, give --sysctl tcp_timestamps=2`,
      );
  }

  private onPace(pending: PendingPackets, row: number, isCookie: boolean): string | null {
    const tsval = pending.packets.options.tsval[row];
    if (!this.paces || Number.isNaN(tsval) || !pending.hasTime(row)) return null;
    const offset = this.offsetOf(pending, row, isCookie);
    if (Number.isNaN(offset)) {
      this.noteMissingOffset();
      return null;
    }
    const error = this.paces[originOf(isCookie)].errorOf({
      ticks: tsval - offset,
      time: pending.time(row),
    });
    if (error === 0) return isCookie ? optionBitsRemark(this.kernel, pending, row, offset) : null;
    return `TSval ${tsval} does not follow from the earlier ones: expected about ${TCP_SPACE.add(tsval, -error)}`;
  }

  private onTsval(pending: PendingPackets, row: number, isCookie: boolean): string | null {
    const { kernel } = this;
    if (Number.isNaN(pending.packets.options.tsval[row]) || !pending.hasTime(row)) return null;
    const offset = this.offsetOf(pending, row, isCookie);
    if (Number.isNaN(offset)) {
      // A host may lack ts_secret because its kernel has none, and was given the wrong name.
      this.noteMissingOffset();
      if (this.tsvalRules.wantsSample(originOf(isCookie)))
        this.explainTsval(pending, row, isCookie);
      return null;
    }
    const remark = tsvalRemark(kernel, pending, row, isCookie, offset, this.toleranceNs);
    if (remark === null) return null;
    this.hasWrongTsval = true;
    return withFix(remark, this.explainTsval(pending, row, isCookie));
  }

  private explainTsval(pending: PendingPackets, row: number, isCookie: boolean): string | null {
    return this.tsvalRules.explain(originOf(isCookie), (kernel) => {
      const tuple = pending.packets.tuple(row);
      const offset = isCookie ? kernel.cookieTsOffset(tuple) : kernel.tsOffset(tuple);
      return tsvalRemark(kernel, pending, row, isCookie, offset, this.toleranceNs) === null;
    });
  }
}
