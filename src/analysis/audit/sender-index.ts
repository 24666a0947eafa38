// Numbers the senders in order of first appearance. A sender is an address and a kind of packet.
import { stir } from '../../inet/address.js';
import { FAMILY_AT, RECORD_BYTES, SRC_AT, addressWord } from '../../inet/record.js';
import type { KindCode } from '../../wire/kinds.js';

export const NO_SENDER = 0;

const WORDS = 4;

export class SenderIndex {
  size = 0;
  readonly kind: Uint8Array;
  private readonly family: Uint8Array;
  private readonly addresses: Int32Array;
  /** Senders whose hashes share their low bits form a chain. */
  private chains = new Int32Array(2 ** 12);
  private readonly next: Int32Array;

  constructor(capacity: number) {
    this.kind = new Uint8Array(capacity + 1);
    this.family = new Uint8Array(capacity + 1);
    this.addresses = new Int32Array(WORDS * (capacity + 1));
    this.next = new Int32Array(capacity + 1);
  }

  /** Looks up a packet's sender. If it is new, it waits in the place of NO_SENDER to be added. */
  find(kind: KindCode, records: DataView, row: number): number {
    const at = row * RECORD_BYTES;
    this.kind[NO_SENDER] = kind;
    this.family[NO_SENDER] = records.getUint8(at + FAMILY_AT);
    for (let i = 0; i < WORDS; i++) this.addresses[i] = addressWord(records, at, SRC_AT, i);
    let sender = this.chains[this.hash(NO_SENDER) & (this.chains.length - 1)];
    while (sender !== NO_SENDER && !this.isSought(sender)) sender = this.next[sender];
    return sender;
  }

  /** Gives the next number to the sender that was just sought, or to one from before `clear`. */
  add(from = NO_SENDER): number {
    const { addresses } = this;
    if (this.size === this.chains.length) this.grow();
    const sender = ++this.size;
    this.kind[sender] = this.kind[from];
    this.family[sender] = this.family[from];
    for (let i = 0; i < WORDS; i++) addresses[WORDS * sender + i] = addresses[WORDS * from + i];
    this.link(sender);
    return sender;
  }

  clear(): void {
    this.size = 0;
    this.chains.fill(NO_SENDER);
  }

  hash(sender: number): number {
    let hash = (this.kind[sender] << 8) | this.family[sender];
    for (let i = 0; i < WORDS; i++) hash = stir(hash, this.addresses[WORDS * sender + i]);
    return stir(hash, 0);
  }

  writeAddress(sender: number, records: DataView, row: number): void {
    const at = row * RECORD_BYTES;
    records.setUint8(at + FAMILY_AT, this.family[sender]);
    for (let i = 0; i < WORDS; i++)
      records.setInt32(at + SRC_AT + 4 * i, this.addresses[WORDS * sender + i]);
  }

  private link(sender: number): void {
    const chain = this.hash(sender) & (this.chains.length - 1);
    this.next[sender] = this.chains[chain];
    this.chains[chain] = sender;
  }

  private grow(): void {
    this.chains = new Int32Array(8 * this.chains.length);
    for (let sender = 1; sender <= this.size; sender++) this.link(sender);
  }

  private isSought(sender: number): boolean {
    const { addresses, kind, family } = this;
    for (let i = 0; i < WORDS; i++)
      if (addresses[WORDS * sender + i] !== addresses[i]) return false;
    return kind[sender] === kind[NO_SENDER] && family[sender] === family[NO_SENDER];
  }
}
