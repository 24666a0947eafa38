// The answers of 1.0.0 that were wrong. Each says why, and turns the old answer into the right one;
// whatever it leaves alone must still be as it was.
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { fixture, recorded } from '../support/files.js';

interface Correction {
  /** A line of commands.txt, or the name of an answer of program.js. */
  readonly of: string;
  readonly reason: string;
  readonly evidence: string;
  /** `oldAnswerTo` gives what 1.0.0 said to another question. */
  readonly mend: (old, oldAnswerTo) => unknown;
}

const casesIn = (...path) => JSON.parse(readFileSync(fixture(...path), 'utf8'));
const asText = (row) =>
  Object.fromEntries(Object.entries(row).map(([field, value]) => [field, `${value as string}`]));
const auditVerdict = (file) =>
  casesIn('audit/audit.json').find((sample) => sample.file === file).verdict;
const refused = () => ({ status: 2, fields: [], rows: [] });
const within = (least, most) =>
  expect.toSatisfy((value) => Number(value) >= least && Number(value) <= most);

/** For a row of a command's answer, which counts from the end if it is negative. */
const changeRow = (index, change) => (old) => ({
  ...old,
  rows: old.rows.with(index, { ...old.rows.at(index), ...change(old.rows.at(index), old.rows) }),
});

export const CORRECTIONS: Correction[] = [
  {
    of: 'isn 192.0.2.10 198.51.100.1:80 --host fixtures/boots/5.15.24-x86_64/host.json --time 1798278826929250176ns',
    reason:
      "A release borrowed the nearest of seven profiles, so 5.15.24 had 4.11's port search, and its port counters went unread.",
    evidence: 'The first SYN of fixtures/boots/5.15.24-x86_64/tcp.pcap',
    mend: changeRow(0, () => {
      const [{ sport, seq }] = recorded('5.15.24-x86_64', 'tcp.pcap');
      // The recording has no DCCP.
      return { ...asText({ sport, port: sport, tcp_isn: seq }), dccp_isn: expect.any(String) };
    }),
  },
  {
    of: 'cookie make 192.0.2.10:36918 198.51.100.1:80 --host fixtures/boots/5.4.59-x86_64/host.json --client-isn 1398566033 --time 1798279921104024176ns',
    reason: "As in 4.11, a cookie's TSval counted ticks and had no offset.",
    evidence: 'The first SYN-ACK of fixtures/boots/5.4.59-x86_64/cookies.pcap',
    mend: changeRow(0, () => asText({ tsval: recorded('5.4.59-x86_64', 'cookies.pcap')[1].tsval })),
  },
  {
    of: 'the name of a release',
    reason:
      'It was the name of the borrowed profile, 4.11, which is a kernel that answers otherwise.',
    evidence: 'fixtures/boots/5.4.59-x86_64 against fixtures/boots/4.11-x86_64',
    mend: () => '5.4.59',
  },
  {
    of: 'isn --seed s --kernel 7.0.1',
    reason: 'It gave a DCCP ISN for a kernel that has no DCCP.',
    evidence: "The kernel's source has no DCCP from 6.16 (docs/releases.md). No recording shows it",
    mend: changeRow(0, () => ({ dccp_isn: '' })),
  },
  {
    of: 'random --seed s --kernel 5.10.262 --count 3',
    reason: "It ran 4.11's generator, which 5.10.119 replaced.",
    evidence: "The kernel's random.c (docs/releases.md). No recording shows it",
    mend: (_old, oldAnswerTo) =>
      oldAnswerTo('random --seed s --kernel 5.10.262 --count 3 --rng fast-key-erasure'),
  },
  {
    of: 'handshake --seed s --loss 1',
    reason: 'A wait of 32 s was rounded too finely: the timer wheel has slots of 2.048 s there.',
    evidence:
      "The kernel's calc_wheel_index(). fixtures/boots/v7-x86_64/overflow.pcap shows the wheel up to 16 s",
    mend: changeRow(-1, (last, rows) => {
      const dueNs = Number(rows.at(-2).time_ns) + 32e9;
      return {
        time_ns: within(dueNs, dueNs + 2.048e9),
        tsval: within(Number(last.tsval), Number(last.tsval) + 512),
      };
    }),
  },
  {
    of: 'handshake --seed s --kernel 6.12.122 --count 4 --sysctl somaxconn=1',
    reason: 'somaxconn had no effect, where it caps the backlog.',
    evidence: 'fixtures/lifecycle/6.12.122-x86_64/synq-somaxconn-4.pcap',
    mend: (_old, oldAnswerTo) =>
      oldAnswerTo('handshake --seed s --kernel 6.12.122 --count 4 --backlog 1'),
  },
  {
    of: 'replay fixtures/dialects/nfdump-no-summary.csv --seed s --fields src,sport,dst,dport',
    reason: 'A UDP flow was taken for a TCP connection.',
    evidence: "The file's own pr column, and fixtures/dialects/cases.json",
    mend: (old) => ({
      ...old,
      rows: casesIn('dialects/cases.json')
        .find(({ file }) => file === 'nfdump-no-summary.csv')
        .rows.map(asText),
    }),
  },
  {
    of: 'verify fixtures/release-1.0.0/run.pcap --seed wrong --tolerance 1h --strict',
    reason: 'Wrong secrets passed with no warning, since the tolerance let any number pass.',
    evidence: 'The ISN has 32 bits (RFC 9293, 3.4), so its clock of 64 ns wraps in 275 s',
    mend: refused,
  },
  {
    of: 'vectors dirhash --seed s --count 1 --format csv',
    reason: 'The flag was ignored: asked for CSV, it gave JSON Lines.',
    evidence: 'Its answer in fixtures/release-1.0.0/command-answers.jsonl',
    mend: refused,
  },
  {
    of: 'vectors secure-seq --seed s --count 2 --kernel 4.11 --host fixtures/release-1.0.0/named-5.10.262.json',
    reason: "The flag was ignored: the vectors had nothing of the host's.",
    evidence: 'Its answer in fixtures/release-1.0.0/command-answers.jsonl is as without the flag',
    mend: refused,
  },
  {
    of: 'audit of cookies on 6.12',
    reason: 'cookie_like was 0 where the capture cannot tell, though every SYN-ACK was a cookie.',
    evidence: 'fixtures/boots/6.12.122-x86_64/cookies.pcap',
    mend: ([row]) => [{ ...row, cookie_like: null }],
  },
  {
    of: 'audit of xorshift',
    reason: 'No weakness was found in a generator whose every output gives the next.',
    evidence: 'fixtures/audit/audit.json, which says how the capture was made',
    mend: ([row]) => [{ ...row, verdict: auditVerdict('xorshift32.pcap') }],
  },
  {
    of: 'audit of packets seen twice',
    reason: 'A SYN on both sides of a router counted as two connections with one ISN.',
    evidence: 'fixtures/audit/audit.json, which says how the capture was made',
    mend: ([row]) => [
      { ...row, samples: row.samples / 2, verdict: auditVerdict('both-sides-of-dnat.pcap') },
    ],
  },
  {
    of: 'the window after a cookie',
    reason: 'It was 227, as after an ordinary handshake.',
    evidence: "The server's first ACK in fixtures/boots/v7-x86_64/cookies.pcap has 229",
    mend: () => 229,
  },
  {
    of: 'the wait before lost data is repeated',
    reason: 'It was always 1 s, where Linux takes the round trip and 200 ms.',
    evidence: 'fixtures/scripts/loss-probe.pkt, which passed on three real kernels',
    mend: () => within(220, 260),
  },
  {
    of: 'the state after data that never arrives',
    reason: 'The client stayed established after it had given up.',
    evidence: 'RFC 9293, 3.8.3: at the threshold R2 the connection is closed',
    mend: () => 'timed out',
  },
  {
    of: 'the state after a reset',
    reason: 'The client stayed established.',
    evidence: 'RFC 9293, 3.10.7.4, and fixtures/lifecycle/6.12.122-x86_64/challenge-rst.pcap',
    mend: () => 'reset',
  },
];
