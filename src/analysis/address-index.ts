// Numbers addresses in order of first appearance. An address counts once with each tag, such as a
// kind of packet or a port.
import { stir } from '../inet/address.js';
import { FAMILY_AT, RECORD_BYTES, addressWord } from '../inet/record.js';

export const NO_ENTRY = 0;

const WORDS = 4;

export class AddressIndex {
  size = 0;
  /** Each entry's tag, and under it a bit for IPv6. */
  private readonly labels: Int32Array;
  private readonly addresses: Int32Array;
  /** Entries whose hashes share their low bits form a chain. */
  private chains = new Int32Array(2 ** 12);
  private readonly next: Int32Array;

  /** `part` is SRC_AT or DST_AT: where the address stands in a record. */
  constructor(
    readonly capacity: number,
    private readonly part: number,
  ) {
    this.labels = new Int32Array(capacity + 1);
    this.addresses = new Int32Array(WORDS * (capacity + 1));
    this.next = new Int32Array(capacity + 1);
  }

  /** Looks up a record's address. If it is new, it waits in the place of NO_ENTRY to be added. */
  find(tag: number, records: DataView, row: number): number {
    const at = row * RECORD_BYTES;
    this.labels[NO_ENTRY] = 2 * tag + Number(records.getUint8(at + FAMILY_AT) === 6);
    for (let i = 0; i < WORDS; i++) this.addresses[i] = addressWord(records, at, this.part, i);
    let entry = this.chains[this.hash(NO_ENTRY) & (this.chains.length - 1)];
    while (entry !== NO_ENTRY && !this.isSought(entry)) entry = this.next[entry];
    return entry;
  }

  /** Gives NO_ENTRY only if there is no room. */
  findOrAdd(tag: number, records: DataView, row: number): number {
    const entry = this.find(tag, records, row);
    return entry === NO_ENTRY && this.size < this.capacity ? this.add() : entry;
  }

  /** Gives the next number to the address that was just sought, or to one from before `clear`. */
  add(from = NO_ENTRY): number {
    const { addresses } = this;
    if (this.size === this.chains.length) this.grow();
    const entry = ++this.size;
    this.labels[entry] = this.labels[from];
    for (let i = 0; i < WORDS; i++) addresses[WORDS * entry + i] = addresses[WORDS * from + i];
    this.link(entry);
    return entry;
  }

  clear(): void {
    this.size = 0;
    this.chains.fill(NO_ENTRY);
  }

  tag(entry: number): number {
    return this.labels[entry] >> 1;
  }

  hash(entry: number): number {
    let hash = stir(0, this.labels[entry]);
    for (let i = 0; i < WORDS; i++) hash = stir(hash, this.addresses[WORDS * entry + i]);
    return stir(hash, 0);
  }

  writeAddress(entry: number, records: DataView, row: number): void {
    const at = row * RECORD_BYTES;
    records.setUint8(at + FAMILY_AT, this.labels[entry] & 1 ? 6 : 4);
    for (let i = 0; i < WORDS; i++)
      records.setInt32(at + this.part + 4 * i, this.addresses[WORDS * entry + i]);
  }

  private link(entry: number): void {
    const chain = this.hash(entry) & (this.chains.length - 1);
    this.next[entry] = this.chains[chain];
    this.chains[chain] = entry;
  }

  private grow(): void {
    this.chains = new Int32Array(8 * this.chains.length);
    for (let entry = 1; entry <= this.size; entry++) this.link(entry);
  }

  private isSought(entry: number): boolean {
    const { addresses, labels } = this;
    for (let i = 0; i < WORDS; i++) if (addresses[WORDS * entry + i] !== addresses[i]) return false;
    return labels[entry] === labels[NO_ENTRY];
  }
}
