import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import * as browser from '../../src/index.js';
import { Host, parseHostFile } from '../../src/index.js';
import { configureHost } from '../../src/kernel/host-config.js';
import { formatHostFile } from '../../src/kernel/host-file.js';
import * as node from '../../src/node/index.js';
import { BOOTS, fixture, recorded, scratch } from '../support/files.js';

const CONNECTION = { src: '192.0.2.1', sport: 40000, dst: '198.51.100.7', dport: 443 };
const hostText = (boot) => readFileSync(fixture('boots', boot, 'host.json'), 'utf8');

test('the public API is exactly this', () => {
  expect(Object.keys(browser).sort()).toEqual([
    'Host',
    'SecseqError',
    'Simulation',
    'SocketError',
    'compromise',
    'parseHostFile',
    'runScript',
  ]);
  expect(Object.keys(node).sort()).toEqual([
    'auditFiles',
    'connectionsFiles',
    'readHostFile',
    'replayFile',
    'verifyFile',
  ]);
});

describe.each(BOOTS)('%s', (boot) => {
  test('Host gives the ISN on the wire and takes the port that the kernel took', () => {
    const host = new Host(parseHostFile(hostText(boot)));
    const usedEntries = new Set();
    for (const line of recorded(boot).filter(({ origin }) => origin === 'isn')) {
      const time = BigInt(line.clock_ns ?? BigInt(line.time_ns) - BigInt(line.clock_lag_ns));
      expect(host[line.proto === 'tcp' ? 'tcpSequence' : 'dccpSequence'](line, { time }).isn).toBe(
        line.seq,
      );
      if (line.port_offset === undefined) continue;
      const [port, entry] = [host.takePort(line, { time }), BigInt(line.port_offset) % 65536n];
      // After its first use, an entry of table_perturb moves by a random amount.
      if (line.perturb === undefined || !usedEntries.has(entry)) expect(port).toBe(line.sport);
      usedEntries.add(entry);
    }
  });

  test('its host file survives being written again', () => {
    const { kernel, ...rest } = JSON.parse(hostText(boot));
    const written = JSON.parse(formatHostFile(configureHost(parseHostFile(hostText(boot)))));
    expect(written).toMatchObject(rest);
    // The rest of uname -v is cut down to the patch level.
    expect(written.kernel).toBe(kernel.replace(/ #.* Debian ([\d.]+)-.*/, ' ($1)'));
  });
});

describe('host files', () => {
  test('UTF-16, keys in capitals and long bare numbers change nothing', async () => {
    const text = hostText('v7-mips');
    const altered = text.replace(/"(\d{19})"/, '$1').replace(/"\w+":/g, (key) => key.toUpperCase());
    expect(await node.readHostFile(scratch(Buffer.from(`\ufeff${altered}`, 'utf16le')))).toEqual(
      parseHostFile(text),
    );
  });

  test.each([
    ['{"format": 2, "kernel": "v7"}', /format "2"/],
    ['{"format": 1}', /"kernel" is missing/],
    ['{"format": 1, "kernel": 4.10}', /"kernel" must be text/],
    [
      '{"format": 1, "kernel": "v7", "secrets": {"net_secret": "abcd"}}',
      /net_secret.*16 bytes.*not 2/,
    ],
    ['{"format": 1, "kernel": "v7", "sysctl": {"tcp_sak": 1}}', /tcp_sak.*tcp_sack/],
    ['{"format": 1,\n "kernel": "v7",}', /line 2/],
    ['', /empty/],
  ])('%s is refused', (text, message) =>
    expect(node.readHostFile(scratch(text))).rejects.toThrow(message),
  );

  test('what a file lacks is never made up, even with a seed', () => {
    const host = new Host({ ...parseHostFile('{"format": 1, "kernel": "v7"}'), seed: 'x' });
    expect(() => host.tcpSequence(CONNECTION)).toThrow('no net_secret');
    expect(() => host.makeCookie(CONNECTION, { clientIsn: 0 })).toThrow('no clock');
    expect(() => new Host({})).toThrow('a seed or secrets');
  });
});

test.each(['4.11', '4.12', '6.1', '7.3'])(
  'on %s, a TSecr of 0 decodes as no options at all',
  (kernel) => {
    const host = new Host({ kernel, seed: 'zero', sysctl: { tcp_sack: 0 } });
    const { cookie } = host.makeCookie(CONNECTION, { clientIsn: 5 });
    expect(host.checkCookie(CONNECTION, { cookie, clientIsn: 5, tsecr: 0 })).toMatchObject({
      accepted: true,
      wscale: 0,
      sack: false,
      ecn: false,
    });
  },
);

test("a refused cookie says whether it expired or was never this connection's", () => {
  const host = new Host({ seed: 'test' });
  const { cookie, counter, tsval } = host.makeCookie(CONNECTION, {
    clientIsn: 5,
    mss: 1400,
    wscale: 3,
    ecn: true,
  });
  const echo = { cookie, clientIsn: 5, tsecr: tsval };
  expect(host.checkCookie(CONNECTION, echo)).toEqual({
    accepted: true,
    mss: 1300,
    age: 0,
    reason: null,
    wscale: 3,
    sack: true,
    ecn: true,
  });
  expect(host.checkCookie(CONNECTION, { ...echo, counter: counter + 2 }).reason).toMatch(
    /^expired/,
  );
  expect(host.checkCookie({ ...CONNECTION, sport: 1 }, echo).reason).toMatch(
    /^not this connection's/,
  );
  expect(
    new Host({ seed: 'test', sysctl: { tcp_sack: 0 } }).checkCookie(CONNECTION, echo).reason,
  ).toMatch('tcp_sack=0');
});

test.each([
  [undefined, 'needs a seed or secrets'],
  [{ seed: 's', kernal: '4.10' }, 'unknown host option "kernal"'],
  [{ seed: 's', config: { ARCH_RANDOM: 'n' } }, 'true or false'],
])('Host refuses %j', (options, message) => expect(() => new Host(options)).toThrow(message));
