// How connect() picks a source port: __inet_hash_connect(), after RFC 6056, 3.3.3 and 3.3.4.
import { high32, low32 } from '../core/integers.js';

/** What moves the search on between calls, so that one destination does not get one port. */
export interface PortMemory {
  /** The sum that picks the first candidate. */
  start(hash: bigint): number;
  /** Notes that the search ended `distance` past its first candidate. */
  advance(hash: bigint, distance: number, step: number): void;
}

/** Up to 4.11: one counter for the whole machine. */
export class GlobalHint implements PortMemory {
  constructor(private hint: number) {}

  start(hash: bigint): number {
    return (this.hint + low32(hash)) >>> 0;
  }

  advance(_hash: bigint, distance: number): void {
    this.hint = (this.hint + distance + 2) >>> 0;
  }
}

export const PERTURB_ENTRIES = 65536;

export function perturbIndex(hash: bigint): number {
  return low32(hash) % PERTURB_ENTRIES;
}

/** From 6.1: table_perturb, one counter for each bucket of destinations, with random strides. */
export class PerturbTable implements PortMemory {
  private readonly changed = new Map<number, number>();

  constructor(
    private readonly initial: (index: number) => number,
    private readonly randomBelow8: () => number,
  ) {}

  start(hash: bigint): number {
    return (this.entry(hash) + high32(hash)) >>> 0;
  }

  advance(hash: bigint, distance: number, step: number): void {
    const stride = Math.max(distance, step * this.randomBelow8()) + step;
    this.changed.set(perturbIndex(hash), (this.entry(hash) + stride) >>> 0);
  }

  private entry(hash: bigint): number {
    const index = perturbIndex(hash);
    return this.changed.get(index) ?? this.initial(index);
  }
}

export interface PortRange {
  readonly low: number;
  readonly high: number;
  /** 2 leaves the other parity to bind(). It is 1 only for a socket with a range of its own. */
  readonly step: 1 | 2;
}

/** How many ports the search spreads over. */
export function searchSize({ low, high, step }: PortRange): number {
  const size = high - low + 1;
  return size > 1 ? size - (size % step) : size;
}

/** The first free port, or null for EADDRNOTAVAIL. */
export function searchPort(
  range: PortRange,
  hash: bigint,
  memory: PortMemory,
  isBusy: (port: number) => boolean,
): number | null {
  const { low, high, step } = range;
  const size = searchSize(range);
  const position = memory.start(hash) % size;
  const first = low + position - (position % step);
  for (let parity = 0; parity < Math.min(step, size); parity++) {
    for (let distance = 0; distance < size; distance += step) {
      const unwrapped = first + parity + distance;
      const port = unwrapped > high ? unwrapped - size : unwrapped;
      if (isBusy(port)) continue;
      memory.advance(hash, distance, step);
      return port;
    }
  }
  return null;
}
