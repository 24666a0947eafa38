// A map keyed by tuple. A flood looks one up for every SYN, so no string is made for the key.
import { fingerprint, sameTuple, type Tuple } from '../inet/address.js';

const bucketOf = (tuple: Tuple): number => fingerprint(tuple) >> 2;

export class TupleMap<Value> {
  size = 0;
  private readonly buckets = new Map<number, { tuple: Tuple; value: Value }[]>();

  get(tuple: Tuple): Value | undefined {
    if (this.size === 0) return undefined;
    return this.buckets.get(bucketOf(tuple))?.find((entry) => sameTuple(entry.tuple, tuple))?.value;
  }

  set(tuple: Tuple, value: Value): void {
    this.delete(tuple);
    const bucket = bucketOf(tuple);
    this.buckets.set(bucket, [...(this.buckets.get(bucket) ?? []), { tuple, value }]);
    this.size++;
  }

  delete(tuple: Tuple): void {
    const bucket = bucketOf(tuple);
    const entries = this.buckets.get(bucket) ?? [];
    const others = entries.filter((entry) => !sameTuple(entry.tuple, tuple));
    this.size -= entries.length - others.length;
    if (others.length > 0) this.buckets.set(bucket, others);
    else this.buckets.delete(bucket);
  }
}
