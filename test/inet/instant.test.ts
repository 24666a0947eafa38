// Clocks are read in two doubles for speed. Each must equal the plain formula in nanoseconds.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { floorDiv } from '../../src/core/integers.js';
import { instantOf, shifted } from '../../src/inet/instant.js';
import { Clock } from '../../src/kernel/clock.js';
import { TickCounter } from '../../src/kernel/tick-counter.js';
import { sequenceClock } from '../../src/net/secure-seq.js';
import { anySize } from '../support/batches.js';

const bits = (count, value) => value & (2n ** BigInt(count) - 1n);

test('the sequence clocks', () =>
  fc.assert(
    fc.property(anySize(77), fc.integer({ min: -1e15, max: 1e15 }), (start, shift) => {
      const [time, ns] = [shifted(instantOf(start), shift), start + BigInt(shift)];
      expect(time).toEqual(instantOf(ns));
      expect(sequenceClock('tcp', time)).toBe(Number(bits(32, ns >> 6n)));
      expect(sequenceClock('dccp', time)).toBe(Number(bits(48, ns)));
    }),
  ));

test('jiffies, the counters made from them, and the uptime', () => {
  const nearWrap = fc
    .tuple(fc.constantFrom(32n, 64n), anySize(18))
    .map(([width, gap]) => 2n ** width - 1n - gap);
  const reading = fc.record({
    realtimeNs: anySize(62),
    monotonicNs: anySize(56),
    jiffies: fc.oneof(anySize(64), nearWrap),
  });
  const offsets = fc.array(fc.oneof(fc.bigInt(-(2n ** 39n), 2n ** 39n), anySize(60)), {
    minLength: 1,
    maxLength: 20,
    size: 'max',
  });
  fc.assert(
    fc.property(
      reading,
      fc.constantFrom(1, 100, 250, 300, 1000, 10_000),
      fc.constantFrom(32, 64),
      offsets,
      (start, hz, width, later) => {
        const [clock, minutes] = [new Clock(start, hz), new TickCounter(60 * hz, width)];
        const jiffiesAt = (ns) =>
          bits(64, start.jiffies + floorDiv((ns - start.realtimeNs) * BigInt(hz), 10n ** 9n));
        const minuteAt = (ns) => Number(bits(32, bits(width, jiffiesAt(ns)) / BigInt(60 * hz)));
        for (const offset of later) {
          const ns = start.realtimeNs + offset;
          expect([
            clock.jiffies(ns),
            clock.jiffies32(ns),
            clock.uptime(ns, 1000),
            minutes.at(clock, ns),
          ]).toEqual([
            jiffiesAt(ns),
            Number(bits(32, jiffiesAt(ns))),
            Number(floorDiv(start.monotonicNs + offset, 1000n)),
            minuteAt(ns),
          ]);
          const change = minutes.nextChange(clock, ns);
          expect(minuteAt(change - 1n)).toBe(minuteAt(ns));
          expect(minutes.at(clock, change)).toBe(minuteAt(change));
          expect(minuteAt(change)).not.toBe(minuteAt(ns));
        }
      },
    ),
  );
});
