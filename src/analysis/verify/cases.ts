// The first look at each packet: what came before it in its flow. No verdict is reached here.
import { inPrefix, reversed, type Address, type Prefix } from '../../inet/address.js';
import { TCP_SPACE } from '../../inet/sequence.js';
import { NS_PER_SECOND } from '../../inet/time.js';
import type { Packet } from '../../wire/packet.js';
import { FlowTable, packOffer, repeats, secondsOf } from '../flow-table.js';
import type { Candidate } from './cookie-minutes.js';

export interface Case {
  readonly packet: Packet;
  /** On the sender's clock, as far as the user has told us the offset. */
  readonly timeNs: bigint | null;
  /** The frame that this one repeats. */
  readonly repeats: number | null;
  /** A SYN-ACK as a cookie; for an ACK, the SYN-ACK that it answers. */
  readonly candidate: Candidate | null;
  /** What that SYN-ACK's SYN offered. */
  readonly offer: number;
}

/** In a SYN-ACK's flow, where the client's ISN was. */
const ANSWERED = -1;

export class CaseBuilder {
  readonly flows = new FlowTable();

  constructor(
    private readonly senders: readonly Prefix[],
    private readonly clockOffsetNs: bigint,
  ) {}

  isJudged(sender: Address): boolean {
    return this.senders.length === 0 || this.senders.some((prefix) => inPrefix(sender, prefix));
  }

  senderTime({ timeNs }: Packet): bigint | null {
    return timeNs === null ? null : timeNs - this.clockOffsetNs;
  }

  /** `isOwnIsn` packets are the last to be forgotten, since their retransmissions must pass. */
  handshake(packet: Packet, isOwnIsn: boolean): Case {
    const { kind, tuple, seq, frame } = packet;
    const [seconds, timeNs] = [secondsOf(packet), this.senderTime(packet)];
    const earlier = this.flows.find(kind, tuple, seconds);
    const isRepeat = earlier !== null && repeats(packet, earlier);

    const client = reversed(tuple);
    const syn = kind === 'syn-ack' ? this.flows.find('syn', client, seconds) : null;
    const clientIsn =
      kind !== 'syn-ack'
        ? null
        : packet.ack === null
          ? (syn?.seq ?? null)
          : TCP_SPACE.add(packet.ack, -1);
    if (seq !== null) {
      const detail =
        kind === 'syn' ? packOffer(packet) : isRepeat ? earlier.detail : (clientIsn ?? ANSWERED);
      this.flows.keep(
        kind,
        tuple,
        { seconds, seq, frame: isRepeat ? earlier.frame : frame, detail },
        isOwnIsn,
      );
    }
    return {
      packet,
      timeNs,
      repeats: isRepeat ? earlier.frame : null,
      candidate:
        seq === null || clientIsn === null || timeNs === null
          ? null
          : { tuple: client, cookie: seq, clientIsn, timeNs },
      offer: syn?.seq === clientIsn ? syn.detail : NaN,
    };
  }

  /** Null unless this is the first ACK to answer a SYN-ACK. */
  ack(packet: Packet): Case | null {
    const server = reversed(packet.tuple);
    const timeNs = this.senderTime(packet);
    const synAck = this.flows.find('syn-ack', server, secondsOf(packet));
    if (!synAck || synAck.detail === ANSWERED || timeNs === null) return null;
    this.flows.keep('syn-ack', server, { ...synAck, detail: ANSWERED });
    const sentNs =
      timeNs - BigInt(Math.round((secondsOf(packet) - synAck.seconds) * Number(NS_PER_SECOND)));
    const candidate = {
      tuple: packet.tuple,
      cookie: synAck.seq,
      clientIsn: synAck.detail,
      timeNs: sentNs,
    };
    return { packet, timeNs, repeats: null, candidate, offer: NaN };
  }
}
