import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Host, Simulation } from '../../src/index.js';
import { rowsOf, secseq } from '../support/cli.js';
import { parseLines, scratch } from '../support/files.js';
import { oneIn } from '../support/seed.js';
import { runTool, tools } from '../support/tools.js';

const SERVER = '198.51.100.7:443';

function start({
  server = {},
  client = {},
  proto = 'tcp',
  to = SERVER,
  rule = () => undefined,
} = {}) {
  const sim = new Simulation();
  const listener = sim.listen(new Host({ seed: 'server', ...server }), SERVER, { proto });
  sim.intercept(rule);
  return {
    sim,
    listener,
    connector: sim.connect(new Host({ seed: 'client', ...client }), '192.0.2.1', to, { proto }),
  };
}

const secondsOf = (sim, kind) =>
  sim.segments
    .filter((segment) => segment.kind === kind)
    .map(({ elapsedNs }) => Math.floor(elapsedNs / 1e9));

describe('a cookie handshake that loses its third segment and its first write', () => {
  function loseFirstWrite(first, tcp_syncookies) {
    let toDrop = 2;
    const { sim, listener, connector } = start({
      server: { sysctl: { tcp_syncookies } },
      rule: ({ dport, kind }) =>
        dport === 443 && kind !== 'syn' && toDrop-- > 0 ? 'drop' : undefined,
    });
    connector.write(first);
    connector.write('rest');
    sim.run();
    return listener.accepted.map(({ agreement, received }) => [
      agreement.mss,
      Buffer.from(received).toString(),
    ]);
  }

  test.each([
    ['a', 1440],
    ['ab', 1300],
    ['abc', 536],
  ])('loses %j without a word, and takes MSS %i', (first, mss) =>
    expect(loseFirstWrite(first, 2)).toEqual([[mss, 'rest']]),
  );
  test('is refused if that write had four bytes', () =>
    expect(loseFirstWrite('abcd', 2)).toEqual([]));
  test('does no harm without cookies', () =>
    expect(loseFirstWrite('abc', 1)).toEqual([[1460, 'abcrest']]));
});

test.each(['tcp', 'dccp'])('a closed %s port answers with a reset', (proto) => {
  const { sim, connector } = start({ proto, to: '198.51.100.7:81' });
  sim.run();
  expect([connector.state, sim.segments.at(-1).kind, sim.counters.closedPort]).toEqual([
    'refused',
    'reset',
    1,
  ]);
});

test.each([
  ['v7', [0, 1, 3, 7, 15, 31, 63]],
  ['6.12.122', [0, 1, 2, 3, 4, 5, 7, 11, 19, 35, 67]],
])('on %s a SYN backs off and gives up', (kernel, times) => {
  const { sim, connector } = start({ client: { kernel }, rule: () => 'drop' });
  sim.run();
  // The timer wheel makes a wait up to an eighth longer, which shows in whole seconds only later on.
  const isOnTime = (second, i) => second >= times[i] && second <= times[i] * (i > 5 ? 1.125 : 1);
  expect(secondsOf(sim, 'syn').map(isOnTime)).toEqual(times.map(() => true));
  expect(connector.state).toBe('timed out');
});

test('DCCP numbers advance with each retransmission, at the recorded times', () => {
  const { sim } = start({
    proto: 'dccp',
    rule: ({ kind }) => (kind === 'response' ? 'drop' : undefined),
  });
  sim.run('6s');
  expect([secondsOf(sim, 'request'), secondsOf(sim, 'response')]).toEqual([
    [0, 3],
    [0, 3, 3, 5],
  ]);
  expect(
    sim.segments
      .filter(({ kind }) => kind === 'response')
      .map(({ seq }, _, [first]) => seq - first.seq),
  ).toEqual([0, 1, 2, 3]);
});

test('a delayed ACK finds its cookie expired', () => {
  const { sim } = start({
    server: { sysctl: { tcp_syncookies: 2 } },
    rule: ({ kind }) => (kind === 'ack' ? { delay: '119s' } : undefined),
  });
  sim.run();
  expect(sim.counters).toMatchObject({ cookieExpired: 1, connectionReset: 1, established: 0 });
});

const verifies = (pcap, hosts, end) =>
  secseq(['verify', [pcap, '--host', join(hosts, `${end}.json`)]]);

describe.each(
  ['tcp', 'dccp'].flatMap((proto) => ['192.0.2.9', '2001:db8::9'].map((from) => [proto, from])),
)('%s from %s, with loss', (proto, from) => {
  const run = (pcap, hosts) =>
    secseq([
      `handshake --seed s --kernel 4.10 --server-kernel 6.1 --server-arch mips --proto ${proto} --from ${from} --count 60 --backlog 30 --loss 0.3`,
      ['--pcap', pcap, '--save-hosts', hosts],
    ]);
  const [pcap, hosts] = [scratch(), scratch()];
  const { stdout } = run(pcap, hosts);

  test('one seed gives the same bytes twice', () => {
    const again = scratch();
    expect(run(again, scratch()).stdout).toBe(stdout);
    expect(readFileSync(again).equals(readFileSync(pcap))).toBe(true);
  });

  test.each(['client', 'server'])('verify passes the %s', (end) => {
    expect(verifies(pcap, hosts, end)).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(
        /\d+ had the right ISN, .*repeated an earlier one and 0 mismatched\n$/,
      ),
    });
  });

  test.skipIf(!tools.tshark)('tshark finds every checksum good and nothing malformed', () => {
    const checks = ['ip', 'tcp', 'dccp'].flatMap((name) => ['-o', `${name}.check_checksum:TRUE`]);
    const good = `${proto}.checksum.status == 1 && (ipv6 || ip.checksum.status == 1) && !_ws.malformed && !(_ws.expert.severity == error)`;
    expect(
      String(runTool('tshark', ['-nr', pcap, ...checks, '-Y', good]))
        .trim()
        .split('\n'),
    ).toHaveLength(stdout.trim().split('\n').length - 1);
  });
});

test('connections that share a port take turns', () => {
  expect(
    rowsOf('handshake --seed s --from 192.0.2.1:5000 --count 3')
      .map(({ kind }) => kind)
      .join(),
  ).toBe('syn,syn-ack,ack,'.repeat(3).slice(0, -1));
});

test.each(['handshake', 'flood --duration 1s'])('%s takes its host file from a pipe', (command) => {
  const host = scratch();
  secseq(['host --seed s', ['-o', host]]);
  expect(rowsOf(`${command} --host -`, { input: readFileSync(host) })).toEqual(
    rowsOf([command, ['--host', host]]),
  );
});

test('the event log has simulated times and no secret', () => {
  const hosts = scratch();
  const { stderr } = secseq(['handshake --seed hush --log-level debug', ['--save-hosts', hosts]]);
  expect(
    parseLines(stderr)
      .filter(({ msg }) => msg === 'send')
      .map(({ time_ns }) => BigInt(time_ns) % 10n ** 9n),
  ).toEqual([0n, 10_000_000n, 20_000_000n]);
  expect(stderr).not.toMatch(
    new RegExp(
      `hush|${JSON.parse(readFileSync(join(hosts, 'client.json'), 'utf8')).secrets.net_secret}`,
    ),
  );
});

describe('flood', () => {
  const FLOOD = 'flood --seed s --rate 30000 --duration 20s --backlog 64 --clients 200';

  test('cookies let every client in, and without them few get through', () => {
    expect(rowsOf(FLOOD)).toMatchObject([
      { syns: 600_200, dropped: 0, clients: 200, established: 200 },
    ]);
    const [without] = rowsOf(`${FLOOD} --sysctl tcp_syncookies=0`);
    expect(without.established).toBeLessThan(50);
    expect(without.cookies_sent).toBe(0);
  });

  test.each(
    oneIn(2)([
      '--sysctl tcp_syncookies=0',
      '--kernel 4.10',
      '--from 2001:db8::1 --sysctl tcp_syncookies=2',
    ]),
  )('watching does not change the result, with %s', (flags) => {
    const command = `flood --seed s --rate 100 --duration 130s --backlog 16 --timeline ${flags}`;
    const [pcap, hosts] = [scratch(), scratch()];
    expect(rowsOf([command, ['--pcap', pcap, '--save-hosts', hosts]])).toEqual(rowsOf(command));
    expect(verifies(pcap, hosts, 'server').status).toBe(0);
  });

  // A log of events makes the listener take every SYN, so nothing is skipped or made from a template.
  test.each([
    '--kernel 6.12.122 --loss 0.1',
    '--kernel 4.10 --from 2001:db8::1 --sysctl tcp_timestamps=0',
    '--sysctl tcp_syncookies=0 --sysctl tcp_max_syn_backlog=8',
    '--accept-every 2s --arch mips',
  ])('the shortcuts give the same rows and capture, with %s', (flags) => {
    const [quick, plain] = ['', '--log-level debug'].map((log) => {
      const pcap = scratch();
      const command = `flood --seed s --rate 30 --duration 70s --backlog 16 --timeline ${flags}`;
      return [rowsOf([command, log, ['--pcap', pcap]]), readFileSync(pcap, 'hex')];
    });
    expect(quick).toEqual(plain);
  });

  test.skipIf(!tools.tshark).each(['192.0.2.1', '2001:db8::1'])(
    'tshark finds the checksums good, for %s',
    (from) => {
      const pcap = scratch();
      secseq([`flood --seed s --duration 2s --backlog 4 --from ${from}`, ['--pcap', pcap]]);
      const checks = '-o tcp.check_checksum:TRUE -o ip.check_checksum:TRUE -Tfields';
      const fields = '-e tcp.checksum.status -e ip.checksum.status';
      const statuses = String(
        runTool('tshark', ['-nr', pcap, ...`${checks} ${fields}`.split(' ')]),
      );
      expect(new Set(statuses.trim().split(/\s+/))).toEqual(new Set(['1']));
    },
  );

  test('a slow accept() fills the accept queue, which holds one more than the backlog', () => {
    const seconds = rowsOf('flood --seed s --backlog 16 --accept-every 200ms --timeline');
    expect(seconds.at(-1)).toMatchObject({ accept_queue: 17, accepted: 5 });
  });

  test('its capture holds every cookie, and each is right', () => {
    const [pcap, hosts] = [scratch(), scratch()];
    const seconds = rowsOf([
      'flood --seed s --rate 3000 --duration 20s --backlog 64 --timeline',
      ['--pcap', pcap, '--save-hosts', hosts],
    ]);
    const cookies = seconds.reduce((sum, second) => sum + second.cookies_sent, 0);
    expect([seconds.length, cookies > 59_000]).toEqual([20, true]);
    expect(verifies(pcap, hosts, 'server')).toMatchObject({
      status: 0,
      stderr: expect.stringContaining(`${cookies.toLocaleString('en')} had the right cookie`),
    });
  });
});
