import { machineFor } from '../arch/machine.js';
import { countOperations, totalOperations, type CountedHash } from '../arch/operation-counts.js';
import { range } from '../core/integers.js';
import { SeededStream } from '../core/seeded.js';
import type { Tuple } from '../inet/address.js';
import { TCP_SPACE } from '../inet/sequence.js';
import type { Kernel } from '../kernel/kernel.js';
import { heading, prose, table, type Lesson } from './blocks.js';

/** A server's way of choosing ISNs. The tuple has the server first. */
type IsnSource = (tuple: Tuple, timeNs: bigint) => number;

export function counterSource(start: number, step: number): IsnSource {
  let isn = start;
  return () => (isn = TCP_SPACE.add(isn, step));
}

const CLOCK_TICK_NS = 4000;
const [ATTEMPTS, GUESSES] = [100, 1001];
const [GAP_NS, JITTER_NS] = [1_000_000, 20_000];

const SERVER = { src: [198, 51, 100, 7], sport: 513 };
const [ATTACKER, TRUSTED] = [
  [203, 0, 113, 66],
  [192, 0, 2, 1],
];

/** Connects honestly to read an ISN, then forges a SYN from a trusted address and guesses its ISN. */
function attack(
  source: IsnSource,
  expectedStep: number,
  startNs: bigint,
  chance: SeededStream,
): (string | number)[] {
  const attempts = range(ATTEMPTS).map((i) => {
    const timeNs = startNs + BigInt(i) * 1_000_000_000n;
    const seen = source({ ...SERVER, dst: ATTACKER, dport: 1023 - i }, timeNs);
    const arrival = timeNs + BigInt(GAP_NS - JITTER_NS + chance.below(2 * JITTER_NS));
    const real = source({ ...SERVER, dst: TRUSTED, dport: 1023 - i }, arrival);
    return { seen, guess: TCP_SPACE.add(seen, expectedStep), real };
  });
  const wins = attempts.filter(
    ({ guess, real }) => Math.abs(TCP_SPACE.ahead(real, guess)) < GUESSES / 2,
  ).length;
  const [{ seen, guess, real }] = attempts;
  return [`${wins}/${ATTEMPTS}`, seen, guess, real, TCP_SPACE.ahead(real, guess)];
}

export function whyLesson(kernels: readonly Kernel[], seed: string): Lesson {
  const chance = new SeededStream(seed, 'why');
  const start = kernels[0].defaultTimeNs;
  const clock: IsnSource = (_tuple, timeNs) =>
    TCP_SPACE.add(0, Number(timeNs / BigInt(CLOCK_TICK_NS)));
  const cost = (hash: CountedHash): (string | number)[] => [
    hash,
    ...['x86_64', 'i386'].map((arch) =>
      totalOperations(countOperations(hash, machineFor(arch), 12)),
    ),
  ];
  return {
    title: 'Why ISNs are hashed, and why MD5 went',
    blocks: [
      prose(`An attacker can forge a SYN from an address that the server trusts, but the SYN-ACK goes to that
        address, out of sight. To finish the handshake, the attacker must guess the initial sequence number (ISN) in it.`),
      prose(`Ours connects honestly and notes the ISN. A millisecond later, give or take ${JITTER_NS / 1000}
        microseconds, it sends the forged SYN, and then ${GUESSES} ACKs around its best guess. Here are its wins on each server, and the numbers of its first attempt.`),
      table(
        ['Server uses', 'wins', 'seen', 'guess', 'real', 'off by'],
        [
          ['a counter', ...attack(counterSource(chance.uint32(), 64000), 64000, start, chance)],
          ['a clock (RFC 793)', ...attack(clock, GAP_NS / CLOCK_TICK_NS, start, chance)],
          ...kernels.map((kernel) => [
            `hash + clock, ${kernel.profile.name}`,
            ...attack(
              (tuple, timeNs) => kernel.isn('tcp', tuple, timeNs),
              GAP_NS / 64,
              start,
              chance,
            ),
          ]),
        ],
      ),
      prose(`RFC 6528 keeps the clock and adds a secret hash of the connection's addresses and ports. The
        attacker's own connection then says nothing about anyone else's.`),
      heading('So why replace MD5?'),
      prose(
        `Linux 4.10 used MD5 for that hash, and SHA-1 for SYN cookies. In December 2016 Jason A. Donenfeld posted patches to replace both with SipHash; v5, v6 and v7 are their postings, and 4.11 is what was merged.`,
      ),
      prose(`This use of MD5 had not been broken. Nobody in the mailing-list thread showed a working attack on the old code: MD5's famous
        collisions do not reveal a secret input. The reasons were two.`),
      prose(`First, fit. The kernel did not use MD5 proper, but one bare compression step, with the secret as
        the message. SipHash was designed and studied as a keyed pseudorandom function (a PRF) for short
        inputs, which is just what an ISN needs.`),
      prose(`Second, speed. MD5 works through 64 bytes however few it is given. These are the operations for one
        IPv4 connection, counted by running the model:`),
      table(
        ['12 bytes', '64-bit CPU', '32-bit CPU'],
        [cost('MD5'), cost('SHA-1'), cost('SipHash-2-4')],
      ),
      prose(`The price shows on the right: SipHash's 64-bit words cost a 32-bit CPU nearly double. Much of the thread
        was about that.`),
    ],
    next: 'secseq explain siphash hello',
  };
}
