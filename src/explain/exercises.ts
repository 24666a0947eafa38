// Exercises whose numbers come from a seed, and whose answers come from the model.
import { range } from '../core/integers.js';
import { SeededStream } from '../core/seeded.js';
import { SIPHASH_2_4 } from '../core/siphash.js';
import { DEFAULT_TIME_NS } from '../kernel/clock.js';
import { cookieMss } from '../kernel/cookie-exchange.js';
import { configureHost } from '../kernel/host-config.js';
import { Kernel } from '../kernel/kernel.js';
import { compileLayout } from '../net/hash-input.js';
import { sequenceClock } from '../net/secure-seq.js';
import { randomRows } from '../sim/random-rows.js';
import { traceSipHash } from './siphash.js';
import { counterSource } from './why.js';

export interface Exercise {
  readonly title: string;
  readonly question: string;
  readonly answer: number;
  readonly hint: string;
  readonly working: string;
  /** The lesson that covers it. */
  readonly topic: string;
}

type Maker = (kernel: Kernel, chance: SeededStream) => Exercise;

const TUPLE = { src: [192, 0, 2, 1], sport: 40000, dst: [198, 51, 100, 7], dport: 443 };
const NOW = DEFAULT_TIME_NS;

const nextIsn: Maker = (_kernel, chance) => {
  const step = 1000 * (32 + chance.below(97));
  const server = counterSource(chance.below(4e9), step);
  const isns = range(5).map(() => server(TUPLE, NOW));
  return {
    title: 'Guess the next ISN',
    question: `An old server's last four ISNs were ${isns.slice(0, 4).join(', ')}. What is its next?`,
    answer: isns[4],
    hint: 'Subtract each from the one after it.',
    working: `It adds ${step} each time. Anyone who can connect once can guess everyone else's ISN.`,
    topic: 'why',
  };
};

const hashPlusClock: Maker = (kernel) => {
  const hash = kernel.isnHash('tcp', TUPLE);
  const later = range(275).map((seconds) => NOW + BigInt(seconds) * 10n ** 9n);
  const timeNs = later.find((time) => hash + sequenceClock('tcp', time) >= 2 ** 32) ?? NOW;
  return {
    title: 'Hash plus clock',
    question: `A connection's hash has the low half ${hash}, and the clock reads ${sequenceClock('tcp', timeNs)}. What is the ISN?`,
    answer: kernel.isn('tcp', TUPLE, timeNs),
    hint: 'A sequence number has 32 bits.',
    working: 'Add them, modulo 2^32 = 4294967296.',
    topic: 'isn',
  };
};

const sameTupleLater: Maker = (kernel, chance) => {
  const milliseconds = 2 + chance.below(8);
  return {
    title: 'The same connection, later',
    question: `Kernel v7 gave a connection the ISN ${kernel.isn('tcp', TUPLE, NOW)}. What does it give the same addresses and ports ${milliseconds} ms later?`,
    answer: kernel.isn('tcp', TUPLE, NOW + BigInt(milliseconds * 1e6)),
    hint: 'The hash stays the same, and the clock ticks every 64 ns.',
    working: `The clock moves 15625 a millisecond. That is no weakness: it tells nothing of any other connection.`,
    topic: 'isn',
  };
};

const bytesHashed: Maker = ({ profile }) => ({
  title: 'What goes in',
  question: "How many bytes does v7 give SipHash for an IPv6 connection's ISN?",
  answer: compileLayout(profile.connectionHash.layouts[6], 6, 'little').length,
  hint: 'Try IPv6 addresses in the ISN lesson, such as [2001:db8::1]:40000.',
  working:
    'Two 16-byte addresses and two 2-byte ports. MD5 worked through 64 bytes whatever the input.',
  topic: 'isn',
});

const roundsRun: Maker = ({ config }, chance) => {
  const message = new Uint8Array(8 * (1 + chance.below(4)));
  const { steps } = traceSipHash({
    machine: config.machine,
    variant: SIPHASH_2_4,
    key: new Uint8Array(16),
    message,
  });
  return {
    title: 'Count the rounds',
    question: `How many rounds does SipHash-2-4 run for a message of ${message.length} bytes?`,
    answer: steps.filter(({ label }) => label.startsWith('round')).length,
    hint: 'The length byte needs a place too.',
    working: `${message.length / 8 + 1} words, the last holding only the length, at 2 rounds each; then 4 to finish.`,
    topic: 'siphash',
  };
};

const mssKept: Maker = ({ profile }, chance) => {
  const mss = 1000 + 10 * chance.below(46);
  return {
    title: 'What a cookie forgets',
    question: `An IPv4 client offers an MSS of ${mss} and gets in by cookie. What MSS does the server then believe it has?`,
    answer: cookieMss(profile, TUPLE, mss),
    hint: 'The cookie has room only for an index into a table of four.',
    working: 'The largest of 536, 1300, 1440 and 1460 that is not above the offer.',
    topic: 'cookie',
  };
};

const cookieLife: Maker = (kernel, chance) => {
  const second = 5 + chance.below(50);
  const cookies = kernel.cookies(TUPLE);
  const cookie = cookies.cookie_v4_init_sequence(TUPLE, 0, 1000, 1460);
  const isGoodAfter = (wait: number): boolean =>
    cookies.check_tcp_syn_cookie(TUPLE, 0, cookie, 1000 + Math.floor((second + wait) / 60))
      .outcome === 'valid';
  return {
    title: 'How long a cookie lives',
    question: `A cookie is made ${second} seconds into the counter's minute. After how many seconds does it expire?`,
    answer: range(600).findIndex((wait) => !isGoodAfter(wait)),
    hint: 'It is good while the counter has moved on by 0 or 1.',
    working: 'The rest of its own minute, and all of the next.',
    topic: 'cookie',
  };
};

const refills: Maker = (kernel, chance) => {
  const count = 41 + chance.below(60);
  const rows = randomRows(kernel, {
    rng: 'batched',
    op: 'long',
    count,
    rounds: 20,
    length: 0,
    startNs: NOW,
    intervalNs: 1,
    cpus: 1,
    pid: 1,
  });
  return {
    title: 'The price of a batch',
    question: `On x86_64, one CPU of a fresh 4.11 calls get_random_long() ${count} times. How many ChaCha blocks does that take?`,
    answer: rows.filter(({ event }) => event !== null).length,
    hint: 'A block has 64 bytes, and a long has 8.',
    working: 'One for every 8 calls, rounded up.',
    topic: 'random',
  };
};

const MAKERS = [
  nextIsn,
  hashPlusClock,
  sameTupleLater,
  bytesHashed,
  roundsRun,
  mssKept,
  cookieLife,
  refills,
];
export const EXERCISE_COUNT = MAKERS.length;

export function exercisesFor(seed: string): Exercise[] {
  const [kernel, chance] = [
    new Kernel(configureHost({ seed })),
    new SeededStream(seed, 'exercises'),
  ];
  return MAKERS.map((make) => make(kernel, chance));
}

/** Decimal or 0x hex, with any grouping of digits. */
export function isCorrect({ answer }: Exercise, given: string): boolean {
  const digits = given.replace(/[\s,_']/g, '');
  return digits !== '' && Number(digits) === answer;
}
