// The last packet of each flow, for as long as it could be retransmitted or answered.
//
// The table has a fixed size, so memory does not grow with the input. Each flow may live in one
// of eight slots; when all are in use, the oldest entry that is not `precious` gives way.
import { fingerprint, type Tuple } from '../inet/address.js';
import { DCCP_SPACE } from '../inet/sequence.js';
import { optionBits } from '../net/cookie-timestamp.js';
import { KINDS, protoOf, type Kind, type Packet } from '../wire/packet.js';

/** Linux backs off to at most 120 s between tries, and a cookie dies within as long. */
const MEMORY_SECONDS = 300;

const SETS = 2 ** 16;
const WAYS = 8;
const [KEY, SECONDS, SEQ, FRAME, DETAIL, PRECIOUS, STRIDE] = [0, 1, 2, 3, 4, 5, 6];

interface Flow {
  readonly seconds: number;
  readonly seq: number;
  readonly frame: number;
  /** One more number, for the caller's own use. */
  readonly detail: number;
}

export function secondsOf({ timeNs }: Packet): number {
  return timeNs === null ? 0 : Number(timeNs) / 1e9;
}

/** What a SYN offered, in the one number that a flow has room for. NaN if that is unknown. */
export function packOffer({ options }: Packet): number {
  if (!options) return NaN;
  const wscale = options.wscale === null ? null : Math.min(options.wscale, 14);
  return (options.mss ?? 0) * 64 + optionBits({ wscale, sack: options.sack, ecn: false });
}

/** DCCP gives even a retransmission a new number (RFC 4340, 7.1). */
export function repeats(packet: Packet, earlier: Flow): boolean {
  if (packet.seq === null || protoOf(packet.kind) === 'tcp') return packet.seq === earlier.seq;
  const ahead = DCCP_SPACE.ahead(packet.seq, earlier.seq);
  return ahead >= 0 && ahead <= 16;
}

export class FlowTable {
  /** Flows dropped for lack of room, while they could still have been retransmitted. */
  crowdedOut = 0;
  private readonly slots = new Float64Array(SETS * WAYS * STRIDE);

  find(kind: Kind, tuple: Tuple, now: number): Flow | null {
    const { slots } = this;
    const [first, key] = this.locate(kind, tuple);
    for (let at = first; at < first + WAYS * STRIDE; at += STRIDE) {
      if (slots[at + KEY] !== key || this.isStale(at, now)) continue;
      return {
        seconds: slots[at + SECONDS],
        seq: slots[at + SEQ],
        frame: slots[at + FRAME],
        detail: slots[at + DETAIL],
      };
    }
    return null;
  }

  keep(kind: Kind, tuple: Tuple, flow: Flow, precious = false): void {
    const { slots } = this;
    const [first, key] = this.locate(kind, tuple);
    let [chosen, lowestWorth] = [first, Infinity];
    for (let at = first; at < first + WAYS * STRIDE; at += STRIDE) {
      const isFree = slots[at + KEY] === 0 || this.isStale(at, flow.seconds);
      const worth =
        slots[at + KEY] === key
          ? -2
          : isFree
            ? -1
            : slots[at + SECONDS] + slots[at + PRECIOUS] * MEMORY_SECONDS;
      if (worth < lowestWorth) [chosen, lowestWorth] = [at, worth];
    }
    if (lowestWorth >= 0) this.crowdedOut++;
    if (precious || slots[chosen + KEY] !== key) slots[chosen + PRECIOUS] = Number(precious);
    slots[chosen + KEY] = key;
    slots[chosen + SECONDS] = flow.seconds;
    slots[chosen + SEQ] = flow.seq;
    slots[chosen + FRAME] = flow.frame;
    slots[chosen + DETAIL] = flow.detail;
  }

  private isStale(at: number, now: number): boolean {
    return Math.abs(now - this.slots[at + SECONDS]) > MEMORY_SECONDS;
  }

  /** The flow's first slot, and a 48-bit key that is never zero. */
  private locate(kind: Kind, tuple: Tuple): [number, number] {
    const salt = KINDS.indexOf(kind) << 20;
    const [a, b] = [fingerprint(tuple, salt) >>> 0, fingerprint(tuple, ~salt) >>> 0];
    return [(a % SETS) * WAYS * STRIDE, b * 2 ** 16 + (a >>> 16) + 1];
  }
}
