// The one connection tracker: for each packet of a batch, what came before it in its connection.
import { secondsAt } from '../inet/instant.js';
import { TCP_SPACE } from '../inet/sequence.js';
import type { PacketBatch } from '../wire/batch.js';
import { KindCode, carriesIsn, isFromClient, isFromServer } from '../wire/kinds.js';
import { TCP_FLAGS } from '../wire/tcp-flags.js';
import type { OptionColumns } from '../wire/tcp-options.js';
import { DID, Openings, Streams } from './connection-ends.js';
import { ConnectionKeys, Direction } from './connection-keys.js';
import { ConnectionTable, NO_SLOT, SLOTS } from './connection-table.js';

/** In each column, NaN means that there is no such packet, or that the input does not say. */
export interface History {
  /** The numbers of the connection's two ends, or NO_SLOT. Later connections get them again. */
  readonly sender: Float64Array;
  readonly receiver: Float64Array;
  /** 1 for the first packet that is remembered of its tuple, and else 0. */
  readonly isFirst: Float64Array;
  /** Of a retransmission: the frame that first had its number, and the seconds since the last. */
  readonly repeatedFrame: Float64Array;
  readonly sinceRepeated: Float64Array;
  /** Of a SYN-ACK in a simultaneous open: the frame of its sender's SYN, which has its number. */
  readonly ownSynFrame: Float64Array;
  /** The latest SYN: its number, its MSS or else 0, and its other options as a cookie has them. */
  readonly synSeq: Float64Array;
  readonly synMss: Float64Array;
  readonly synOptionBits: Float64Array;
  /** The client's ISN as this SYN-ACK acknowledges it, and as the last SYN-ACK did. */
  readonly clientIsn: Float64Array;
  readonly lastClientIsn: Float64Array;
  /** Of the first ACK after a SYN-ACK: that SYN-ACK's number, and the seconds since it. */
  readonly synAckSeq: Float64Array;
  readonly sinceSynAck: Float64Array;
  /** Of a new ISN on a tuple used before: its sender's old next number, last TSval and FIN. */
  readonly oldNext: Float64Array;
  readonly oldTsval: Float64Array;
  readonly oldFinFrame: Float64Array;
  /** Of such a SYN: 1 if the old connection was made and the server has not closed it. */
  readonly oldIsOpen: Float64Array;
}

const PRELOADED = 64;
/** No copy of a SYN is delayed for longer. */
const STRAGGLER_SECONDS = 10;
/** A cookie stays the same for up to this long. */
const COOKIE_SECONDS = 64;
/** A client gives up before a cookie has changed this often. */
const ANSWERS_TO_ONE_SYN = 3;

const isOpening = ({ kind, seq }: PacketBatch, row: number): boolean =>
  carriesIsn(kind[row]) && !Number.isNaN(seq[row]);

function blankHistory(packets: PacketBatch): History {
  const blank = (): Float64Array => packets.blankColumn();
  return {
    sender: packets.newColumn(),
    receiver: packets.newColumn(),
    isFirst: packets.newColumn(),
    repeatedFrame: blank(),
    sinceRepeated: blank(),
    ownSynFrame: blank(),
    synSeq: blank(),
    synMss: blank(),
    synOptionBits: blank(),
    clientIsn: blank(),
    lastClientIsn: blank(),
    synAckSeq: blank(),
    sinceSynAck: blank(),
    oldNext: blank(),
    oldTsval: blank(),
    oldFinFrame: blank(),
    oldIsOpen: blank(),
  };
}

export class ConnectionTracker {
  readonly table = new ConnectionTable();
  private readonly keys = new ConnectionKeys();
  /** The Direction of each connection's first packet. */
  private readonly firstDirection = new Uint8Array(SLOTS);
  private readonly openings = new Openings();
  private readonly streams = new Streams();
  /** The batch in hand, and the time of its row in hand. */
  private packets!: PacketBatch;
  private history!: History;
  private now = NaN;

  /** Batches must come in the order of the input. */
  track(packets: PacketBatch): History {
    this.packets = packets;
    this.history = blankHistory(packets);
    this.findEnds(this.keys.of(packets));
    this.follow(packets.options);
    return this.history;
  }

  /** Makes the connection that has this end one of the last to be forgotten. */
  pin(end: number): void {
    this.table.pin(end & (SLOTS - 1));
  }

  private findEnds(keys: Uint32Array): void {
    const { table, firstDirection, packets, history } = this;
    for (let row = 0; row < packets.length; row++) {
      if (row % PRELOADED === 0)
        table.preload(keys, row, Math.min(packets.length, row + PRELOADED));
      const low = keys[2 * row] | 0;
      const high = keys[2 * row + 1] | 0;
      const direction: Direction = this.keys.directions[row];
      const now = secondsAt(packets, row);
      let slot = table.find(low, high);
      let isFirst = false;
      // A FIN is worth a slot even if the capture began after its connection did.
      if (isOpening(packets, row) || packets.flags[row] & TCP_FLAGS.FIN) {
        isFirst = slot === NO_SLOT || (isFromClient(packets.kind[row]) && !table.isLive(slot, now));
        if (slot === NO_SLOT) firstDirection[(slot = table.add(low, high, now))] = direction;
        else table.renew(slot);
      }
      if (slot !== NO_SLOT) table.touch(slot, now);
      const otherEnd = slot === NO_SLOT || direction === Direction.ToItself ? slot : slot + SLOTS;
      const isLikeFirst = Number(direction) === firstDirection[slot];
      history.sender[row] = isLikeFirst ? slot : otherEnd;
      history.receiver[row] = isLikeFirst ? otherEnd : slot;
      history.isFirst[row] = Number(isFirst);
    }
  }

  private follow(options: OptionColumns): void {
    const { packets, history } = this;
    for (let row = 0; row < packets.length; row++) {
      const sender = history.sender[row] | 0;
      const receiver = history.receiver[row] | 0;
      if (sender === NO_SLOT) continue;
      const kind: KindCode = packets.kind[row];
      this.now = secondsAt(packets, row);
      if (history.isFirst[row]) {
        this.forget(sender);
        this.forget(receiver);
      }
      if (isFromServer(kind)) {
        this.describeHandshake(receiver, sender, row);
        if (isOpening(packets, row)) this.recordSynAck(sender, receiver, row);
        continue;
      }
      if (isOpening(packets, row)) {
        this.recordSyn(sender, receiver, row);
        this.openings.recordOffer(sender, options, row);
      }
      this.describeHandshake(sender, receiver, row);
      if (!carriesIsn(kind)) this.recordLater(sender, receiver, row);
    }
  }

  private forget(end: number): void {
    this.openings.did[end] = 0;
    this.streams.forget(end);
  }

  private describeHandshake(client: number, server: number, row: number): void {
    const { openings, history, now } = this;
    if (openings.remembers(server, DID.sendSynAck, now))
      history.lastClientIsn[row] = openings.clientIsn[server];
    if (!openings.remembers(client, DID.sendSyn, now)) return;
    history.synSeq[row] = openings.seq[client];
    history.synMss[row] = openings.offeredMss(client);
    history.synOptionBits[row] = openings.offeredOptionBits(client);
  }

  /** A host that picks one ISN after every boot makes new connections with the same number. */
  private isDoneWithSyn(client: number): boolean {
    const { openings, now } = this;
    const isLate = now - openings.seconds[client] > STRAGGLER_SECONDS;
    if (openings.has(client, DID.acknowledge)) return isLate || openings.has(client, DID.close);
    return isLate && openings.answers[client] >= ANSWERS_TO_ONE_SYN;
  }

  private recordSyn(client: number, server: number, row: number): void {
    const { openings, streams, packets, history, now } = this;
    const isSameNumber =
      openings.remembers(client, DID.sendSyn, now) && openings.hasNumberOf(client, packets, row);
    if (isSameNumber && !this.isDoneWithSyn(client)) return this.recordRepeat(client, row);
    // Memory that is only read costs nothing.
    if (!isSameNumber && openings.answers[client] > 0) openings.answers[client] = 0;
    if (streams.exists(client) && openings.has(server, DID.sendSyn | DID.sendSynAck))
      history.oldIsOpen[row] = Number(!openings.has(server, DID.close));
    this.recordIsn(client, DID.sendSyn, row);
  }

  private recordSynAck(server: number, client: number, row: number): void {
    const { openings, packets, history, now } = this;
    const isSameNumber =
      openings.remembers(server, DID.sendSyn | DID.sendSynAck, now) &&
      openings.hasNumberOf(server, packets, row) &&
      !(openings.has(server, DID.close) && now - openings.seconds[server] > COOKIE_SECONDS);
    if (!isSameNumber) {
      this.recordIsn(server, DID.sendSynAck, row);
      this.streams.supersede(client);
      if (openings.answers[client] < ANSWERS_TO_ONE_SYN) openings.answers[client]++;
    } else if (openings.has(server, DID.sendSynAck)) this.recordRepeat(server, row);
    else {
      history.ownSynFrame[row] = openings.frame[server];
      openings.did[server] |= DID.sendSynAck;
    }
    if (packets.proto(row) === 'tcp') {
      const ack = packets.ack[row];
      history.clientIsn[row] = Number.isNaN(ack) ? history.synSeq[row] : TCP_SPACE.add(ack, -1);
    }
    openings.clientIsn[server] = history.clientIsn[row];
  }

  private recordRepeat(end: number, row: number): void {
    const { openings, packets, history, now } = this;
    history.repeatedFrame[row] = openings.frame[end];
    history.sinceRepeated[row] = now - openings.seconds[end];
    openings.seconds[end] = now;
    openings.seq[end] = packets.seq[row];
  }

  private recordIsn(end: number, deed: number, row: number): void {
    const { openings, streams, packets, history, now } = this;
    if (streams.exists(end)) {
      history.oldNext[row] = streams.next(end);
      history.oldTsval[row] = streams.tsval(end);
      history.oldFinFrame[row] = streams.finFrame(end);
      streams.supersede(end);
    } else if (openings.has(end, DID.sendSyn | DID.sendSynAck))
      history.oldNext[row] = openings.seq[end] + 1;
    openings.did[end] = deed;
    openings.frame[end] = packets.frame[row];
    openings.seconds[end] = now;
    openings.seq[end] = packets.seq[row];
  }

  private recordLater(sender: number, receiver: number, row: number): void {
    const { openings, packets, history, now } = this;
    const kind: KindCode = packets.kind[row];
    const flags = packets.flags[row];
    if (flags & TCP_FLAGS.RST) {
      openings.did[sender] |= DID.close;
      openings.did[receiver] |= DID.close;
      return;
    }
    if (kind === KindCode.Other) return;
    openings.did[sender] |= DID.acknowledge | (flags & TCP_FLAGS.FIN ? DID.close : 0);
    if (kind !== KindCode.Ack) return;
    this.streams.record(sender, packets, row);
    if (openings.has(receiver, DID.getAck) || !openings.remembers(receiver, DID.sendSynAck, now))
      return;
    openings.did[receiver] |= DID.getAck;
    history.synAckSeq[row] = openings.seq[receiver];
    history.sinceSynAck[row] = now - openings.seconds[receiver];
  }
}
