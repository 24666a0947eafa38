// The one sentence on an attempt: its likely cause, and what the capture cannot show.
import { SECOND } from '../../inet/time.js';
import { SAW, type Attempts } from './attempts.js';
import { FINDING, Outcome } from './findings.js';
import { CAUSES, CAVEATS, STANDINGS } from './sentences.js';
import type { Responsiveness, Surroundings } from './surroundings.js';

/** Linux repeats a SYN or a SYN-ACK after a second, and its timers run a little late. */
const FIRST_REPEAT_NS = 1.5 * SECOND;
/** A cookie lives at least this long, and a request three seconds more. */
const COOKIE_LIFE_NS = 60 * SECOND;

const WHEN_UNANSWERED: Record<Responsiveness, string> = {
  listens: CAUSES.droppedByListener,
  'replies on other ports': CAUSES.droppedAtPort,
  silent: CAUSES.silentServer,
  'all are silent': CAUSES.silentServers,
  unknown: CAUSES.noAnswer,
};

function ofOldAck(saw: number): string {
  if (saw & SAW.oldConnectionOpen) return CAUSES.challenged;
  return saw & SAW.synOlderThanOld ? CAUSES.timeWaitByTimestamp : CAUSES.timeWait;
}

function ofReset({ saw, synAckNs, settledNs }: Attempts, attempt: number): string {
  if (!(saw[attempt] & SAW.serverReset)) return CAUSES.clientReset;
  if (!(saw[attempt] & SAW.finalAck))
    return saw[attempt] & SAW.wrongAck ? CAUSES.resetAtWrongAck : CAUSES.resetUnasked;
  if (settledNs[attempt] - synAckNs[attempt] > COOKIE_LIFE_NS) return CAUSES.resetAtLateAck;
  if (saw[attempt] & SAW.synAckAfterAck) return CAUSES.resetAtAck;
  if (saw[attempt] & SAW.firstByte) return CAUSES.resetAtData;
  return saw[attempt] & SAW.lateReset ? CAUSES.resetWhenIdle : CAUSES.resetAtAck;
}

function ofHalfOpen(saw: number, findings: number, isWatched: boolean): string {
  if (saw & SAW.rivalSynAcks) return CAUSES.rivalSynAcks;
  if (saw & SAW.wrongAck) return CAUSES.wrongAck;
  if (saw & SAW.synAfterSynAck) return CAUSES.synAckUnheard;
  if (findings & FINDING['syn-ack-repeated']) return CAUSES.neverAcknowledged;
  if (isWatched) return CAUSES.neverRepeated;
  return findings & FINDING['options-lost'] ? CAUSES.optionsLost : CAUSES.notYetAcknowledged;
}

function ofFastOpen(saw: number): string {
  if (saw & SAW.synDataTaken) return CAUSES.fastOpenTaken;
  if (saw & SAW.synData) return CAUSES.fastOpenRefused;
  return saw & SAW.fastOpenCookie ? CAUSES.fastOpenGranted : CAUSES.fastOpenIgnored;
}

/** What cost the connection most comes first. */
function ofEstablished(
  saw: number,
  findings: number,
  syns: number,
  synAcks: number,
): string | null {
  if (synAcks === 0) return saw & SAW.serverSegment ? CAUSES.synAckMissed : CAUSES.oneDirection;
  if (saw & SAW.oldAck) return ofOldAck(saw);
  if (saw & SAW.finalAckOlder) return CAUSES.finalAckOlder;
  if (saw & SAW.rivalSynAcks) return CAUSES.rivalSynAcks;
  if (saw & SAW.synAckAfterAck)
    return synAcks <= syns ? CAUSES.ackIgnoredOrSlow : CAUSES.ackIgnored;
  if (saw & SAW.dataOlder) return CAUSES.dataOlder;
  if (saw & SAW.crossedSyns) return CAUSES.simultaneous;
  if (saw & SAW.synAfterSynAck) return CAUSES.synAckUnheard;
  if (saw & SAW.synAfterAck) return CAUSES.lateSyn;
  if (saw & SAW.refusal) return CAUSES.refusedAtFirst;
  if (saw & SAW.earlierSynAnswered) return CAUSES.slowAnswer;
  if (findings & FINDING['syn-repeated']) return CAUSES.synDropped;
  if (findings & FINDING['syn-ack-repeated']) return CAUSES.synAckRepeated;
  if (saw & SAW.dataRepeated) return CAUSES.dataRepeated;
  if (findings & FINDING['options-lost']) return CAUSES.optionsLost;
  if (saw & SAW.timestampMissing) return CAUSES.timestampMissing;
  if (findings & FINDING['fast-open']) return ofFastOpen(saw);
  return saw & SAW.reuse ? CAUSES.reused : null;
}

function ofDccp(outcome: Outcome, findings: number, synAcks: number): string | null {
  if (outcome !== Outcome.Established)
    return [CAUSES.dccpHalfOpen, CAUSES.dccpReset, CAUSES.dccpRefused, CAUSES.dccpUnanswered][
      outcome - 1
    ];
  if (synAcks === 0) return CAUSES.oneDirection;
  if (findings === 0) return null;
  return findings === FINDING['tuple-reused'] ? CAUSES.reused : CAUSES.dccpRepeated;
}

export class Reasons {
  /** How many reasons have said that the capture cannot tell, for each such cause. */
  readonly doubts = { oneDirection: 0, filtered: 0, tooSoon: 0, dataRepeated: 0 };
  /** A million rows share a few sentences, so each is put together once. */
  private readonly sentences = new Map<string, Map<string, string>[]>();

  constructor(
    private readonly attempts: Attempts,
    private readonly surroundings: Surroundings,
  ) {}

  /** `watchedNs` is how long the attempt was followed, and `cutShort` says why not for longer. */
  of(
    attempt: number,
    outcome: Outcome,
    findings: number,
    watchedNs: number,
    cutShort: string,
  ): string | null {
    const { attempts, surroundings } = this;
    const isHalfOpen = outcome === Outcome.HalfOpen;
    const waitedNs = isHalfOpen ? watchedNs - attempts.synAckNs[attempt] : watchedNs;
    const isWatched = waitedNs >= FIRST_REPEAT_NS;
    const cause = this.causeOf(attempt, outcome, findings, isWatched);
    if (cause === null) return null;

    const isWaiting = isHalfOpen || outcome === Outcome.Unanswered;
    const hasAnswer = attempts.has(attempt, SAW.oldAck | SAW.wrongAck | SAW.synAckForAnother);
    const hasRepeat =
      findings & (isHalfOpen ? FINDING['syn-ack-repeated'] : FINDING['syn-repeated']);
    const hasAcks = surroundings.hasLaterPackets[attempts.has(attempt, SAW.dccp) ? 'dccp' : 'tcp'];
    let caveat: string = CAVEATS.none;
    if (isWaiting && !hasAnswer && !hasRepeat) {
      if (waitedNs < FIRST_REPEAT_NS) {
        caveat = cutShort;
        this.doubts.tooSoon++;
      }
      if (isHalfOpen && !hasAcks) {
        caveat = caveat === CAVEATS.endsTooSoon ? CAVEATS.filteredOrTooSoon : CAVEATS.filtered;
        this.doubts.filtered++;
      }
    }
    if (cause === CAUSES.silentServers || cause === CAUSES.oneDirection) this.doubts.oneDirection++;
    if (cause === CAUSES.dataRepeated) this.doubts.dataRepeated++;
    const gap = attempts.has(attempt, SAW.reuse) ? attempts.isnGap[attempt] : NaN;
    return this.sentence(cause, 2 - Math.sign(gap) || 0, caveat);
  }

  private causeOf(
    attempt: number,
    outcome: Outcome,
    findings: number,
    isWatched: boolean,
  ): string | null {
    const { attempts } = this;
    const saw = attempts.saw[attempt];
    const synAcks = attempts.server.openings[attempt];
    if (saw & SAW.dccp) return ofDccp(outcome, findings, synAcks);
    switch (outcome) {
      case Outcome.Established:
        return ofEstablished(saw, findings, attempts.client.openings[attempt], synAcks);
      case Outcome.HalfOpen:
        return ofHalfOpen(saw, findings, isWatched);
      case Outcome.Reset:
        return ofReset(attempts, attempt);
      case Outcome.Refused:
        return saw & SAW.strayReset ? CAUSES.strayReset : CAUSES.refused;
      case Outcome.Unanswered:
        if (saw & SAW.oldAck) return ofOldAck(saw);
        if (saw & SAW.synAckForAnother) return CAUSES.answerForAnother;
        return WHEN_UNANSWERED[this.surroundings.responsiveness(attempts, attempt)];
    }
  }

  private sentence(cause: string, standing: number, caveat: string): string {
    let byStanding = this.sentences.get(cause);
    if (!byStanding)
      this.sentences.set(cause, (byStanding = STANDINGS.map(() => new Map<string, string>())));
    let sentence = byStanding[standing].get(caveat);
    if (!sentence)
      byStanding[standing].set(caveat, (sentence = `${cause}${caveat}${STANDINGS[standing]}.`));
    return sentence;
  }
}
