// connections on simulated runs whose cause is known, and on captures as people really take them.
import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { MAX_ATTEMPTS } from '../../src/analysis/connections/attempts.js';
import { range } from '../../src/core/integers.js';
import { connectionsFiles } from '../../src/node/index.js';
import { captureOf } from '../support/captures.js';
import { rowsOf, secseq } from '../support/cli.js';
import { collect, fixture, scratch } from '../support/files.js';
import { SERVICE, twoMachines } from '../support/machines.js';

const rowsIn = (files, options?) =>
  collect(connectionsFiles([files].flat().map(scratch), { onWarning: () => {}, ...options }));
const labelsOf = (rows) => rows.map(({ outcome, findings }) => `${outcome} ${findings}`.trim());
const tally = (rows) => {
  const counts = {};
  for (const label of labelsOf(rows)) counts[label] = (counts[label] ?? 0) + 1;
  return counts;
};

describe('a simulated run', () => {
  test.each([
    ['syn', 'established syn-repeated', /or loss/],
    ['syn-ack', 'established syn-repeated syn-ack-repeated', /on their way to it/],
    ['ack', 'established syn-ack-repeated ack-ignored', /ACK was lost/],
  ])('that loses one %s', async (kind, label, reason) => {
    const { sim, client } = twoMachines();
    let isLost = false;
    sim.intercept((segment) =>
      segment.kind === kind && !isLost && (isLost = true) ? 'drop' : undefined,
    );
    client.socket().connect(SERVICE);
    sim.run('5s');
    const rows = await rowsIn(sim.toPcap());
    expect([labelsOf(rows), rows[0].reason]).toEqual([[label], expect.stringMatching(reason)]);
  });

  test('to a closed port', async () => {
    const { sim, client, listener } = twoMachines();
    listener.close();
    client.socket().connect(SERVICE);
    sim.run('1s');
    expect(await rowsIn(sim.toPcap())).toMatchObject([
      { outcome: 'refused', findings: '', mss: null },
    ]);
  });

  function simulate(words) {
    const pcap = scratch();
    const made = rowsOf([words, '--seed s --kernel 6.12.122 --pcap', [pcap]]);
    return {
      made,
      rows: rowsOf(['connections', [pcap]]),
      servers: rowsOf(['connections --summary', [pcap]]),
    };
  }

  test('with a slow accept', () => {
    const { rows, servers } = simulate(
      'handshake --count 30 --interval 5ms --backlog 4 --accept-every 300ms',
    );
    const findings = new Set(rows.flatMap((row) => row.findings.split(' ')));
    expect([...findings].sort()).toEqual(['', 'ack-ignored', 'syn-ack-repeated', 'syn-repeated']);
    expect(rows.filter((row) => row.findings && !/ListenOverflows/.test(row.reason))).toEqual([]);
    expect(servers).toMatchObject([{ attempts: 30, handshake_min_ns: 20e6 }]);
  });

  test.each([0, 1])('with a flood and tcp_syncookies=%d', (mode) => {
    const { made, rows, servers } = simulate(
      `flood --rate 100 --duration 4s --clients 5 --backlog 16 --sysctl tcp_syncookies=${mode}`,
    );
    const [{ cookies_sent, established }] = made;
    const counts = tally(rows);
    expect(servers).toMatchObject([{ established, commonest_finding: 'syn-ack-repeated' }]);
    expect(counts['half-open syn-ack-repeated']).toBeGreaterThanOrEqual(16);
    expect(rows.some(({ reason }) => /cookie goes to a forged/.test(reason))).toBe(mode === 1);
    expect(rows.some(({ reason }) => /tcp_max_syn_backlog/.test(reason))).toBe(mode === 0);
    expect(servers[0].most_half_open).toBeGreaterThanOrEqual(cookies_sent - 5);
    expect(servers[0].unanswered > 300).toBe(mode === 0);
  });

  test('with cookies and no timestamps', () => {
    const { rows } = simulate('handshake --count 3 --no-timestamps --sysctl tcp_syncookies=2');
    expect(tally(rows)).toEqual({ 'established options-lost': 3 });
  });

  test('that reuses its ports', () => {
    const { rows } = simulate(
      'handshake --count 12 --interval 100ms --close server --sysctl ip_local_port_range=40000-40003',
    );
    // connect() takes an odd port only when both even ones are busy.
    expect(tally(rows)).toEqual({ established: 2, 'established tuple-reused': 10 });
  });

  test('over DCCP', () => {
    expect(simulate('handshake --proto dccp').rows).toMatchObject([
      { proto: 'dccp', outcome: 'established', handshake_ns: 20e6, findings: '', sack: null },
    ]);
  });
});

const START = 1_798_000_000n * 10n ** 9n;
const [FIN, SYN, RST, ACK] = [1, 2, 4, 16];
const capture = (...segments) => captureOf(START, segments.flat());

/** One connection's segments, each at some milliseconds. The ISNs are 1000 and 5000. */
function connection(sport = 40000, more = {}) {
  const [client, server] = ['192.0.2.1', '198.51.100.7'];
  const between =
    (ends) =>
    (ms, flags, seq, ack = 0, options = {}) => ({
      ...ends,
      ns: ms * 1e6,
      flags,
      seq,
      ack,
      ...more,
      ...options,
    });
  const up = between({ src: client, sport, dst: server, dport: 443 });
  const down = between({ src: server, sport: 443, dst: client, dport: sport });
  const handshake = (ms = 0) => [
    up(ms, SYN, 1000),
    down(ms + 10, SYN | ACK, 5000, 1001),
    up(ms + 20, ACK, 1001, 5001),
  ];
  const close = (ms) => [
    down(ms, FIN | ACK, 5001, 1001),
    up(ms + 10, FIN | ACK, 1001, 5002),
    down(ms + 20, ACK, 5002, 1002),
  ];
  return { up, down, handshake, close };
}

describe('a capture', () => {
  const { up, down, handshake, close } = connection();
  const [syn, synAck, ack] = handshake();
  const later = connection(40001).handshake(9000);

  test.each([
    ['of the client alone', [syn, ack], 'established', /one direction only/],
    [
      'of SYNs alone',
      [syn, up(1000, SYN, 1000), later[0]],
      'unanswered syn-repeated',
      /one direction only/,
    ],
    [
      'that ends after the SYN',
      [connection(40001).handshake(), up(50, SYN, 1000)],
      'unanswered',
      /too soon to tell/,
    ],
    ['that ends after the SYN-ACK', [syn, synAck], 'half-open', /too soon to tell/],
    [
      'filtered to the SYN flag',
      [syn, synAck, later.slice(0, 2)],
      'half-open',
      /; but the capture has only/,
    ],
    ['that goes on', [syn, later], 'unanswered', /answered other SYNs[^;]*$/],
    ['of a scan', [syn, synAck, up(20, RST, 1001)], 'reset', /scanner/],
    [
      'with an ACK for another number',
      [syn, synAck, up(20, ACK, 1001, 9), later],
      'half-open',
      /wrong number/,
    ],
    [
      'with a SYN-ACK for another number',
      [syn, down(10, SYN | ACK, 5000, 77)],
      'unanswered',
      /another number/,
    ],
    [
      'that missed the final ACK',
      [syn, synAck, down(30, FIN | ACK, 5001, 1001)],
      'established',
      /^$/,
    ],
    ['that has the SYN-ACK first', [{ ...synAck, ns: 0 }, syn, ack], 'established', /^$/],
    ['with one wild time', [syn, { ...synAck, ns: 1e15 }, ack], 'established', /^$/],
    [
      'with a reset after data',
      [handshake(), down(30, ACK, 5001, 1001), down(40, RST, 5001)],
      'established',
      /^$/,
    ],
    [
      'of a mirror port',
      handshake().flatMap((each) => [each, { ...each, ns: each.ns + 25e3 }]),
      'established',
      /^$/,
    ],
    [
      'that began in the old connection',
      [
        close(0),
        up(500, SYN, 900),
        down(510, ACK, 5002, 1002),
        up(520, RST, 1002),
        up(1500, SYN, 900),
        down(1510, SYN | ACK, 7, 901),
        up(1520, ACK, 901, 8),
      ],
      'established syn-repeated tuple-reused time-wait',
      /TIME-WAIT.*behind/,
    ],
    [
      'with a refusal and then a listener',
      [syn, down(10, RST | ACK, 0, 1001), handshake(1000)],
      'established syn-repeated',
      /just started/,
    ],
    ['with a RST for another number', [syn, down(10, RST | ACK, 0, 7)], 'refused', /ignore it/],
    ['with a RST at once', [handshake(), down(30, RST, 5001)], 'reset', /answered the final ACK/],
    ['with a RST after a silence', [handshake(), down(15_000, RST, 5001)], 'reset', /gave up/],
    [
      "with a RST after the client's FIN",
      [handshake(), up(500, FIN | ACK, 1001, 5001), down(510, RST, 5001)],
      'reset',
      /application aborted/,
    ],
    [
      'with two servers at one address',
      [syn, synAck, down(11, SYN | ACK, 9000, 1001), later],
      'half-open syn-ack-repeated',
      /two servers/,
    ],
    [
      'with a slow path',
      [
        up(0, SYN, 1000, 0, { tsval: 5, tsecr: 0 }),
        up(1000, SYN, 1000, 0, { tsval: 1005, tsecr: 0 }),
        down(1200, SYN | ACK, 5000, 1001, { tsval: 9, tsecr: 5 }),
        up(1201, ACK, 1001, 5001, { tsval: 1206, tsecr: 9 }),
      ],
      'established syn-repeated',
      /that one arrived/,
    ],
    [
      'that began after it',
      [syn, down(10, ACK, 9, 9)],
      'unanswered time-wait',
      /most likely has this tuple/,
    ],
  ])('%s', async (_, segments, label, reason) => {
    const row = (await rowsIn(capture(...segments))).find(({ sport }) => sport === 40000);
    expect([labelsOf([row]), row.reason ?? '']).toEqual([[label], expect.stringMatching(reason)]);
  });

  test.each([
    ["the client's FIN", up(900, FIN | ACK, 1001, 5001)],
    ["the client's FIN after data", up(900, FIN | ACK, 1400, 9000)],
    ["the client's RST after data", up(900, RST | ACK, 1400, 9000)],
    ["the server's RST after data", down(900, RST | ACK, 9000, 1400)],
  ])('of SYNs, FINs and RSTs has a connection but no time, with %s', async (_, last) => {
    expect(await rowsIn(capture(syn, synAck, last))).toMatchObject([
      { outcome: 'established', handshake_ns: null, reason: null },
    ]);
  });

  test('of a socket that connects to itself', async () => {
    const itself = { dst: '192.0.2.1', dport: 40000 };
    const segments = [
      up(0, SYN, 1000, 0, itself),
      up(1, SYN | ACK, 1000, 1001, itself),
      up(2, ACK, 1001, 1001, itself),
    ];
    expect(labelsOf(await rowsIn(capture(segments)))).toEqual(['established simultaneous-open']);
  });

  test('with one ISN after each boot has a row for each', async () => {
    const rows = await rowsIn(capture(handshake(), close(30), handshake(2000), handshake(80_000)));
    expect(rows.map(({ frame, syns }) => [frame, syns])).toEqual([
      [1, 1],
      [7, 1],
      [10, 1],
    ]);
  });

  test('with two attempts on one tuple in turn gives each its own answer', async () => {
    const segments = [
      syn,
      up(5, SYN, 2000),
      up(1000, SYN, 1000),
      down(1010, RST | ACK, 0, 2001),
      down(1020, SYN | ACK, 5000, 1001),
      up(1030, ACK, 1001, 5001),
    ];
    expect(labelsOf(await rowsIn(capture(segments)))).toEqual([
      'established syn-repeated',
      'refused tuple-reused',
    ]);
  });

  test('of a server that knows no options does not look like cookies', async () => {
    const offer = { sack: true, wscale: 7, tsval: 9, tsecr: 0 };
    const bare = [{ ...syn, ...offer }, synAck, ack];
    const full = later.map((each) => ({ ...each, ...offer }));
    expect(labelsOf(await rowsIn(capture(bare)))).toEqual(['established']);
    expect(labelsOf(await rowsIn(capture(bare, full)))).toEqual([
      'established options-lost',
      'established',
    ]);
  });

  test('in rotated files is one, and one from each end is two', async () => {
    const rotated = await rowsIn([capture(syn), capture(synAck, ack, later)]);
    expect(rotated).toMatchObject([{ outcome: 'established', frame: 1 }, { frame: 3 }]);
    expect(rotated[0].file).not.toBe(rotated[1].file);
    expect(labelsOf(await rowsIn([capture(handshake()), capture(handshake(4))]))).toEqual([
      'established',
      'established',
    ]);
  });

  test("in a rotation's files is read in their order, not the shell's", () => {
    const stem = `${scratch()}.pcap`;
    const parts = { 1: [syn], 10: [ack], 2: [synAck] };
    for (const [n, part] of Object.entries(parts)) writeFileSync(stem + n, capture(part));
    const paths = ['1', '10', '2'].map((n) => stem + n);
    expect(labelsOf(rowsOf(['connections', paths]))).toEqual(['established']);
    expect(secseq(['connections', paths.toReversed()]).stderr).toMatch('mergecap');
  });

  test('whose only sign of trouble is repeated data has a summary that says so', () => {
    const path = 'fixtures/lifecycle/6.12.122-x86_64/accept-race-cookies-data.pcap';
    expect(secseq(`connections --summary ${path}`).stderr).toMatch(
      /for 1 attempt, the capture shows the client repeating its first data/,
    );
  });

  test('of SYNs and SYN-ACKs alone has a summary that says so', () => {
    const path = scratch(capture(syn, synAck, later.slice(0, 2)));
    expect(secseq(['connections --summary', [path]]).stderr).toMatch(
      /for 2 attempts, the capture has only.*\n.*for 1 attempt, the capture ends/,
    );
  });

  test('of the server alone gives a warning', () => {
    expect(secseq(['connections', [scratch(capture(synAck))]])).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(
        /warning: 1 SYN-ACK was left out for lack of a SYN.*one direction/,
      ),
    });
  });

  test('that is long keeps its order, and lets requests expire', async () => {
    const abandoned = range(5000).flatMap((i) =>
      connection(1024 + i)
        .handshake(100 * i)
        .slice(0, 2),
    );
    const rows = await rowsIn(capture(abandoned));
    expect(rows.map(({ sport }) => sport)).toEqual(range(5000).map((i) => 1024 + i));
    const [{ most_half_open }] = await rowsIn(capture(abandoned), { summary: true });
    // Ten come each second, and Linux holds each for 63 s.
    expect(Math.abs(most_half_open - 631)).toBeLessThanOrEqual(1);
  });
});

test('a table of flows cannot say how they went', () => {
  expect(secseq(['connections', [fixture('awkward/zeek-conn.log')]])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('raw sequence number'),
  });
});

test('a flood beyond its room has every row, and a warning', () => {
  const [pcap, syns] = [scratch(), MAX_ATTEMPTS + 50_000];
  secseq([`flood --seed s --duration 1s --clients 0 --rate ${syns} --pcap`, [pcap]]);
  const { stdout, stderr } = secseq([
    'connections --summary --fields attempts,most_half_open',
    [pcap],
  ]);
  expect(stdout).toBe(`attempts,most_half_open\n${syns},${syns}\n`);
  expect(stderr).toMatch(/warning: with over 524,288 attempts at once/);
});

describe('on a terminal', () => {
  const path = fixture('lifecycle/6.12.122-x86_64/accept-race.pcap');

  test('the reasons follow the table', () => {
    expect(secseq(['connections --format table', [path]]).stdout).toMatch(
      /ack-ignored +\[1\]\n\n +\[1\] +The server repeated its SYN-ACK/,
    );
  });

  test('--ladder draws one attempt', () => {
    const { stdout } = secseq(['connections --ladder 8', [path]]);
    expect(stdout.match(/(?<=frame )\d+/g)).toEqual(['8', '10', '12', '13', '14', '15', '16']);
    expect(stdout).toMatch(/findings +syn-ack-repeated ack-ignored/);
  });

  test.each([
    ['13', 'give --ladder 8'],
    ['99', 'no attempt begins at frame 99'],
    ['x', 'not a whole number'],
  ])('--ladder %s says what to give', (frame, message) => {
    expect(secseq(['connections --ladder', frame, [path]])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });
});
