// Settings under which a pass means little must say so.
import { expect, test } from 'vitest';
import { Host } from '../../src/index.js';
import { readHostFile, verifyFile } from '../../src/node/index.js';
import { retimed } from '../support/captures.js';
import { secseq } from '../support/cli.js';
import { collect, fixture, recorded, scratch } from '../support/files.js';

const path = (file) => fixture('boots/v7-x86_64', file);
const real = await readHostFile(path('host.json'));

async function verify(capture, host, options) {
  const warnings = [];
  const onWarning = (text) => warnings.push(text);
  const rows = await collect(verifyFile(capture, new Host(host), { ...options, onWarning }));
  return { verdicts: rows.map(({ verdict }) => verdict), warnings };
}

// TCP's clock wraps after 2^32 ticks of 64 ns, which is twice 137.44 s.
test('the warning that any number passes comes where wrong secrets begin to pass', async () => {
  const wrong = { ...real, secrets: { net_secret: 'a5'.repeat(16) } };
  const at = (tolerance) => verify(path('tcp.pcap'), wrong, { tolerance, clockOffset: '0' });
  const [wide, narrower] = [await at('138s'), await at('60s')];
  expect(new Set(wide.verdicts)).toEqual(new Set(['isn']));
  expect(wide.warnings).toEqual([expect.stringMatching('any number pass for a TCP ISN')]);
  expect(narrower.verdicts).toContain('mismatch');
  expect(narrower.warnings[0]).toMatch(/43% of all numbers pass .* a pass means little/);
});

test.each([
  ['1s', 0, /^(?!.*tolerance)/s],
  ['5s', 0, /3% of all numbers/],
  ['14s', 2, /10% of all numbers .* means little/],
  ['1h', 2, /any number pass for a TCP ISN/],
  ['2d', 2, /any number pass for a TCP or DCCP ISN/],
])('--tolerance %s --strict exits %i', (tolerance, status, message) =>
  expect(
    secseq([
      'verify --strict --tolerance',
      tolerance,
      [path('tcp.pcap'), '--host', path('host.json')],
    ]),
  ).toMatchObject({ status, stderr: expect.stringMatching(message) }),
);

test.each([0n, 150n, -150n])(
  'a tolerance of minutes takes cookies that are %i s off, and warns of it',
  async (seconds) => {
    const { syncookie_secret, syncookie6_secret } = real.secrets;
    const { verdicts, warnings } = await verify(
      scratch(retimed(path('cookies.pcap'), (time) => time + seconds * 10n ** 9n)),
      { ...real, secrets: { syncookie_secret, syncookie6_secret } },
      { tolerance: '10m', clockOffset: '0' },
    );
    expect(verdicts.map((verdict) => verdict === 'cookie')).toEqual(
      recorded('v7-x86_64', 'cookies.pcap').map(({ origin }) => origin === 'cookie'),
    );
    expect(warnings.filter((text) => text.includes('tolerance'))).toEqual([
      expect.stringMatching('a cookie of the wrong minute'),
    ]);
  },
);

test('--expect and --acks say so if they had nothing to judge', () => {
  const stderrFor = (kind) => {
    const { src } = recorded('v7-x86_64', 'cookies.pcap').find((line) => line.kind === kind);
    const inputs = [path('cookies.pcap'), '--host', path('host.json')];
    return secseq(['verify --expect cookie --acks --addr', src, inputs]).stderr;
  };
  expect(stderrFor('syn')).toMatch(/warning: .*--expect cookie checked nothing.*--acks checked/s);
  expect(stderrFor('syn-ack')).not.toMatch('checked nothing');
});
