// connections against real kernels: what each scenario did, and what its recording holds.
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { connectionsFiles } from '../../src/node/index.js';
import {
  BOOTS,
  LIFECYCLES,
  capturesOf,
  collect,
  fixture,
  readLines,
  recorded,
  scratch,
} from '../support/files.js';
import { runTool, tools } from '../support/tools.js';

const rowsIn = (path, options?) =>
  collect(connectionsFiles(path, { onWarning: () => {}, ...options }));
const times = (count, item) => Array(count).fill(item);
const OK = 'established';
const REUSED = 'established tuple-reused';
const TURNED_AWAY = 'unanswered tuple-reused time-wait';
const flood = (held, last) => [
  ...times(held, 'half-open'),
  ...times(15 - held, 'unanswered'),
  last,
];

/** Each attempt's outcome and findings, and what its last one's reason must name. The rest are healthy. */
const SCENARIOS = [
  [/^accept-full/, [OK, OK, OK, ...times(2, 'established syn-repeated')], /ListenOverflows/],
  [/^accept-race$/, [OK, OK, OK, 'established syn-ack-repeated ack-ignored'], /ListenOverflows/],
  [/^accept-race-abort$/, [OK, OK, OK, 'reset'], /tcp_abort_on_overflow/],
  [/^accept-race-cookies-data$/, times(4, OK), /cookie that met a full accept queue/],
  [/^defer-accept-silent$/, ['established syn-ack-repeated ack-ignored'], /TCPDeferAcceptDrop/],
  [/^fastopen/, times(4, 'established fast-open'), /took the data/],
  [/^simultaneous-open/, times(2, 'established simultaneous-open'), /Both ends/],
  [/^paws-established$/, ['established timestamp-backwards'], /PAWSEstab/],
  [
    /^paws-third-ack/,
    [...times(3, 'established timestamp-backwards'), OK, 'established timestamp-missing'],
    /lacks the timestamp/,
  ],
  [
    /^challenge-syn$/,
    ['established syn-repeated', 'unanswered syn-repeated tuple-reused', 'unanswered tuple-reused'],
    /TCPSYNChallenge/,
  ],
  [/^tw-real-client/, [OK, REUSED, REUSED], /ISN is ahead/],
  [/^(reuse-|tw-syn-cookies|tw-syn-higher-seq$)/, [OK, REUSED], /ISN is ahead/],
  [/^tw-syn-lower-seq-newer-ts/, [OK, REUSED], /ISN is behind/],
  [/^tw-syn-equal-seq$/, [OK, TURNED_AWAY], /TIME-WAIT.*ISN equals/],
  [/^tw-syn-lower-seq/, [OK, TURNED_AWAY], /TIME-WAIT.*ISN is behind/],
  [
    /^tw-syn-higher-seq-older-ts$/,
    [OK, `${TURNED_AWAY} timestamp-backwards`],
    /PAWS.*ISN is ahead/,
  ],
  [/^synq-max-8$/, flood(7, 'unanswered'), /tcp_max_syn_backlog.*too soon/],
  [/^synq-max-16$/, flood(13, 'unanswered'), /tcp_max_syn_backlog/],
  [/^synq-backlog-4$/, flood(5, 'unanswered'), /ListenDrops/],
  [/^synq-max-8-known-peer$/, [OK, ...flood(7, OK)], null],
  [/^synq-(max-8-cookies-on|somaxconn-4)$/, flood(15, OK), null],
];

const labelOf = ({ outcome, findings }) => `${outcome} ${findings}`.trim();
const tupleOf = ({ src, sport, dst, dport }) => [src, sport, dst, dport].join();
const isSyn = ({ kind }) => kind === 'syn' || kind === 'request';

/** The recording's own lines for each attempt. A DCCP Request's repeats have new numbers. */
function attemptsIn(lines) {
  const attempts = new Map();
  for (const line of lines) {
    const key = `${tupleOf(line)} ${line.proto === 'tcp' ? line.seq : ''}`;
    if (isSyn(line) && !attempts.has(key)) attempts.set(key, { syns: [], answers: [] });
    if (isSyn(line)) attempts.get(key).syns.push(line);
    else {
      const asked = tupleOf({ src: line.dst, sport: line.dport, dst: line.src, dport: line.sport });
      [...attempts.values()].findLast(({ syns }) => tupleOf(syns[0]) === asked).answers.push(line);
    }
  }
  return [...attempts.values()];
}

function expectCounts(rows, attempts) {
  expect(rows).toMatchObject(
    attempts.map(({ syns, answers }) => {
      const { frame, time_ns, proto, src, sport, dst, dport } = syns[0];
      return {
        frame,
        time_ns,
        proto,
        src,
        sport,
        dst,
        dport,
        syns: syns.length,
        syn_acks: answers.length,
      };
    }),
  );
}

describe.each(LIFECYCLES)('%s', (boot) => {
  const path = (file) => fixture('lifecycle', boot, file);
  const lines = readLines(path('expected.jsonl'));
  const { scenarios } = JSON.parse(readFileSync(path('scenarios.json'), 'utf8'));

  test.each(scenarios.map(({ name, file }) => [name, file]))('%s', async (name, file) => {
    const rows = await rowsIn(path(file));
    expectCounts(rows, attemptsIn(lines.filter((line) => line.file === file)));
    const [, labels, reason] = SCENARIOS.find(([pattern]) => (pattern as RegExp).test(name)) ?? [];
    expect(rows.map(labelOf)).toEqual(labels ?? times(rows.length, OK));
    if (reason) expect(rows.at(-1).reason).toMatch(reason as RegExp);
    const healthy = rows.slice(0, reason ? -1 : undefined).filter((row) => labelOf(row) === OK);
    expect(healthy.filter((row) => row.reason !== null)).toEqual([]);
  });
});

describe.each(BOOTS)('%s', (boot) => {
  test.each(capturesOf(boot))('%s', async (file) => {
    const rows = await rowsIn(fixture('boots', boot, file));
    const attempts = attemptsIn(recorded(boot, file));
    expectCounts(rows, attempts);
    attempts.forEach(({ syns, answers }, i) => {
      const [[syn], [answer]] = [syns, answers];
      // Crafted SYNs get an ACK only to try a cookie, and a client that repeats itself hears nothing.
      const isAbandoned = syns.length > 1 || (syn.origin === 'crafted' && !answer.ack_frame);
      const outcome = answer.ack_accepted === false ? 'reset' : isAbandoned ? 'half-open' : OK;
      const mayLoseOptions = answer.origin === 'cookie' && syn.tsval === null;
      const findings = [
        syns.length > 1 && 'syn-repeated',
        answers.length > 1 && 'syn-ack-repeated',
      ];
      expect(rows[i].outcome).toBe(outcome);
      expect(mayLoseOptions ? rows[i].findings.replace('options-lost', '') : rows[i].findings).toBe(
        findings.filter(Boolean).join(' '),
      );
    });
  });
});

describe.skipIf(!tools.tshark)('as tshark reads them', () => {
  const fieldsOf = (path, filter, fields) =>
    String(
      runTool('tshark', [
        '-2nr',
        path,
        '-Y',
        filter,
        '-Tfields',
        ...fields.map((each) => `-e${each}`),
      ]),
    )
      .split('\n')
      .filter(Boolean)
      .map((line) => line.split('\t'));

  test('the options agreed, those lost to a cookie, and the time', async () => {
    const path = fixture('boots/6.1-x86_64/cookies.pcap');
    const names = [
      'options.mss_val',
      'options.wscale.shift',
      'options.sack_perm',
      'options.timestamp.tsval',
    ];
    const fields = [...names, 'flags.ece', 'analysis.initial_rtt'].map((name) => `tcp.${name}`);
    const [syns, answers] = ['0', '1'].map((ack) =>
      fieldsOf(path, `tcp.flags.syn == 1 && tcp.flags.ack == ${ack}`, fields),
    );
    const rows = await rowsIn(path);
    expect(rows).toMatchObject(
      answers.map(([mss, wscale, sack, tsval, ece, rtt], i) => ({
        mss: Math.min(+mss, +syns[i][0]),
        client_wscale: wscale ? +syns[i][1] : null,
        server_wscale: wscale ? +wscale : null,
        sack: sack !== '',
        timestamps: tsval !== '',
        ecn: /1|True/.test(ece),
        handshake_ns: Math.round(+rtt * 1e9),
        findings: (syns[i][1] && !wscale) || (syns[i][2] && !sack) ? 'options-lost' : '',
      })),
    );
    expect(rows.filter(({ findings }) => findings).length).toBeGreaterThan(0);
  });

  test.each(['fastopen', 'tw-syn-lower-seq', 'accept-race-abort'])(
    'a table of %s with no lengths has its outcomes',
    async (name) => {
      const path = fixture('lifecycle/6.12.122-x86_64', `${name}.pcap`);
      const names =
        'frame.time_epoch ip.src tcp.srcport ip.dst tcp.dstport tcp.flags tcp.seq_raw tcp.ack_raw'.split(
          ' ',
        );
      const table = [names, ...fieldsOf(path, 'tcp', names)]
        .map((cells) => cells.join())
        .join('\n');
      expect(await rowsIn(scratch(table))).toMatchObject(
        (await rowsIn(path)).map(({ outcome, handshake_ns }) => ({
          outcome,
          handshake_ns,
          sack: null,
        })),
      );
    },
  );

  test.skipIf(!tools.SECSEQ_CORPUS)(
    'the outcomes of the public captures',
    { timeout: 120_000 },
    async () => {
      const [SYN_ACK, ACK, DATA, RST] = [2, 4, 8, 32];
      const files = readdirSync(tools.SECSEQ_CORPUS).filter((file) =>
        /\.pcap(ng)?(\.gz)?$/.test(file),
      );
      let compared = 0;
      for (const file of files) {
        const path = join(tools.SECSEQ_CORPUS, file);
        const rows = (await rowsIn(path)).filter(({ proto }) => proto === 'tcp');
        if (rows.length === 0) continue;
        const syns = fieldsOf(path, 'tcp.flags.syn == 1 && tcp.flags.ack == 0', [
          'frame.number',
          'tcp.completeness',
        ]);
        const completeness = new Map(syns.map(([frame, bits]) => [+frame, +bits]));
        // tshark gives a fragmented SYN the number of its last fragment.
        for (const { frame, outcome } of rows.filter((row) => completeness.has(row.frame))) {
          const bits = completeness.get(frame);
          // Its ACK bit is on for a RST with the ACK flag, and off if the final ACK has data.
          const unacknowledged =
            bits & SYN_ACK ? ['half-open', 'reset'] : ['unanswered', 'refused'];
          const isAcknowledged = bits & DATA || (bits & ACK && (bits & SYN_ACK || !(bits & RST)));
          const expected = isAcknowledged ? OK : unacknowledged[Number((bits & RST) > 0)];
          expect([file, frame, outcome]).toEqual([file, frame, expected]);
          compared++;
        }
      }
      expect(compared).toBeGreaterThan(800);
    },
  );
});

test
  .skipIf(!tools.tcpdump)
  .each(['paws-third-ack', 'fastopen', 'tw-syn-higher-seq-older-ts', 'accept-race-abort'])(
  "tcpdump's text of %s gives the rows of its capture",
  async (name) => {
    const path = fixture('lifecycle/6.12.122-x86_64', `${name}.pcap`);
    const text = runTool('tcpdump', ['-nn', '-tt', '--nano', '-S', '-vv', '-r', path]);
    expect(await rowsIn(scratch(text))).toEqual(await rowsIn(path));
    // With relative numbers and no date, less is known, and nothing else is said.
    const brief = await rowsIn(scratch(runTool('tcpdump', ['-nn', '-r', path])));
    expect(brief.map(labelOf)).toEqual((await rowsIn(path)).map(labelOf));
  },
);

test('--summary counts the requests that the kernel held', async () => {
  const summaryOf = (name) =>
    rowsIn(fixture('lifecycle/6.1.176-x86_64', `${name}.pcap`), { summary: true });
  expect(await summaryOf('synq-max-16')).toMatchObject([
    { attempts: 16, half_open: 13, unanswered: 3, most_half_open: 13, handshake_max_ns: null },
  ]);
  expect(await summaryOf('accept-race')).toMatchObject([
    { established: 4, most_half_open: 2, commonest_finding: 'ack-ignored' },
  ]);
});
