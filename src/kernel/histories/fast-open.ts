// TCP Fast Open (RFC 7413).
import type { FastOpenHash } from '../../net/fastopen-cookie.js';
import { LIFECYCLE_BOOTS } from './boots.js';
import { historyOf, rule } from './history.js';

export const fastOpenCookie = historyOf<FastOpenHash>()({
  name: 'fastopen-cookie',
  about: "The keyed function that makes a server's Fast Open cookie.",
  rules: {
    'aes-client': rule('AES of the client', "AES of the client's address; IPv4 only"),
    'aes-ipv4': rule('AES, IPv4 only', 'AES of both addresses; IPv4 only'),
    aes: rule('AES', 'The same, and two chained blocks for IPv6'),
    siphash: rule('SipHash', 'SipHash of both addresses'),
  },
  changes: [
    ['3.10', 'aes-client', 'read'],
    ['3.12', 'aes-ipv4', 'read'],
    ['3.10.0-240.el7', 'aes-ipv4', 'inferred'],
    ['3.16', 'aes', 'inferred'],
    ['4.1', 'aes', 'read'],
    ['5.3', 'siphash', 'read'],
  ],
  recorded: LIFECYCLE_BOOTS,
});

/** The value is whether the kernel knows the assigned option. */
export const fastOpenOption = historyOf<boolean>()({
  name: 'fastopen-option',
  about: 'The TCP option that carries a Fast Open cookie.',
  rules: {
    experimental: rule(false, 'The experimental option, 254'),
    assigned: rule(true, 'Option 34; a server also takes 254'),
  },
  changes: [
    ['3.10', 'experimental', 'read'],
    ['4.1', 'assigned', 'read'],
    ['3.10.0-281.el7', 'assigned', 'inferred'],
  ],
  recorded: LIFECYCLE_BOOTS,
});

export const fastOpenDefault = historyOf<number>()({
  name: 'fastopen-default',
  about: 'The default of tcp_fastopen.',
  rules: { off: rule(0, '0'), client: rule(1, '1: on for clients, and off for servers') },
  changes: [
    ['3.10', 'off', 'read'],
    ['3.13', 'client', 'inferred'],
    ['4.1', 'client', 'read'],
  ],
  recorded: LIFECYCLE_BOOTS,
});

export const fastOpenSocketKey = historyOf<boolean>()({
  name: 'fastopen-socket-key',
  about: 'Whether a listener may have a Fast Open key of its own.',
  rules: {
    absent: rule(false, "No: all use the sysctl's"),
    present: rule(true, 'Yes, by the option TCP_FASTOPEN_KEY'),
  },
  changes: [
    ['3.10', 'absent', 'read'],
    ['4.15', 'present', 'read'],
  ],
});
