import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatAddress, inPrefix } from '../../src/inet/address.js';
import { parseAddress, parseEndpoint, parsePrefix } from '../../src/inet/parse.js';
import { parseDuration, parseTime } from '../../src/inet/time.js';

test('IPv6 is written as the URL standard writes it, and read back', () =>
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(0, 0, 0, 1, 0xdb8, 0xfe80), { minLength: 8, maxLength: 8 }),
      (groups) => {
        const full = groups.map((group) => group.toString(16)).join(':');
        const text = formatAddress(parseAddress(full));
        expect(`[${text}]`).toBe(new URL(`http://[${full}]`).hostname);
        expect(parseAddress(text)).toEqual(groups.flatMap((group) => [group >> 8, group & 255]));
      },
    ),
  ));

test.each([
  ['::ffff:cb00:71f0', '203.0.113.240'],
  ['0:0:0:0:0:FFFF:192.0.2.1', '192.0.2.1'],
  ['fe80::1%eth0', 'fe80::1'],
  [' [2001:0DB8::0001] ', '2001:db8::1'],
])('%s is %s', (typed, canonical) => expect(formatAddress(parseAddress(typed))).toBe(canonical));

test.each([
  ['192.0.2.010', /leading zero/],
  ['::ffff:192.0.02.1', /leading zero/],
  ['192.0.2.1/24', /not an IPv4/],
  ['example.com:80', /host names/],
  ['192.0.2.1:70000', /70000.*65535/],
  ['2001:db8::1:40000', /brackets/],
])('%s is refused', (typed, message) => expect(() => parseEndpoint(typed)).toThrow(message));

test('prefixes', () => {
  const within = (address, prefix) => inPrefix(parseAddress(address), parsePrefix(prefix));
  expect([
    within('192.0.2.127', '192.0.2.0/25'),
    within('192.0.2.128', '192.0.2.0/25'),
    within('::1', '0.0.0.0/0'),
  ]).toEqual([true, false, false]);
});

test('times and durations keep every nanosecond', () => {
  expect(parseTime('2001-09-09T03:46:40.000000001+02:00')).toBe(10n ** 18n + 1n);
  expect(parseTime('1798195774814002299ns')).toBe(1798195774814002299n);
  expect(parseDuration('rtt', '1.5ms')).toBe(1_500_000);
  for (const bad of ['2026-02-30', '-5s', '1798195774']) expect(() => parseTime(bad)).toThrow(bad);
});
