// Segments that do not fit their connection, and the answers that they get (RFC 5961).
import { INT_MAX, type Sysctls } from '../sysctl.js';
import { LIFECYCLE_BOOTS, SCRIPTED_BOOTS } from './boots.js';
import { historyOf, rule } from './history.js';

export const invalidRateLimit = historyOf<Pick<Sysctls, 'tcp_invalid_ratelimit'>>()({
  name: 'invalid-ratelimit',
  about: 'How often one connection answers a repeated SYN or a segment that does not fit.',
  rules: {
    absent: rule({}, 'Every time'),
    sysctl: rule({ tcp_invalid_ratelimit: 500 }, 'Once in tcp_invalid_ratelimit, 500 ms'),
  },
  changes: [
    ['3.10', 'absent', 'read'],
    ['4.0', 'sysctl', 'read'],
    ['3.10.0-260.el7', 'sysctl', 'read'],
  ],
  recorded: LIFECYCLE_BOOTS,
});

export const challengeLimit = historyOf<{ perSecond: number; isRandom: boolean }>()({
  name: 'challenge-limit',
  about: 'The challenge ACKs that a whole host sends in a second: tcp_challenge_ack_limit.',
  rules: {
    '100': rule({ perSecond: 100, isRandom: false }, 'Exactly 100'),
    '1000': rule({ perSecond: 1000, isRandom: true }, 'From 500 to 1,499, drawn each second'),
    unlimited: rule({ perSecond: INT_MAX, isRandom: true }, 'No limit by default'),
  },
  changes: [
    ['3.10', '100', 'read'],
    ['4.7', '1000', 'read'],
    ['4.4.18', '1000', 'read'],
    ['3.10.103', '1000', 'inferred'],
    ['6.0', 'unlimited', 'read'],
  ],
});

/** The value is whether an ACK may reach back only over bytes that were sent. */
export const oldAck = historyOf<boolean>()({
  name: 'old-ack',
  about: 'How old an acknowledgement number may be before its segment is dropped and challenged.',
  rules: {
    window: rule(false, "Up to the peer's largest window"),
    sent: rule(true, 'The same, but never before the first byte that was sent'),
  },
  changes: [
    ['3.10', 'window', 'read'],
    ['6.7', 'sent', 'read'],
    ['6.6.7', 'sent', 'read'],
    ['6.1.68', 'sent', 'read'],
    ['5.15.143', 'sent', 'read'],
    ['5.10.204', 'sent', 'read'],
    ['5.4.264', 'sent', 'read'],
    ['4.19.302', 'sent', 'read'],
    ['4.14.333', 'sent', 'read'],
  ],
});

/** The value is whether it is challenged. */
export const unsentAck = historyOf<boolean>()({
  name: 'unsent-ack',
  about: 'What an established connection does with an ACK of bytes that it never sent.',
  rules: {
    silent: rule(false, 'It drops the segment in silence'),
    challenge: rule(true, 'It drops the segment, and sends a challenge ACK'),
  },
  changes: [
    ['3.10', 'silent', 'read'],
    ['7.1', 'challenge', 'inferred'],
    ['7.0.10', 'challenge', 'inferred'],
    ['6.18.33', 'challenge', 'inferred'],
  ],
  recorded: [...LIFECYCLE_BOOTS, ...SCRIPTED_BOOTS],
});

/** The value is whether the RST must be exact. */
export const requestReset = historyOf<boolean>()({
  name: 'request-reset',
  about: 'Which RST ends a half-open request.',
  rules: {
    'in-window': rule(false, 'Any in the window'),
    exact: rule(true, 'Only one with the next sequence number; another in the window gets an ACK'),
  },
  changes: [
    ['3.10', 'in-window', 'read'],
    ['7.2', 'exact', 'read'],
    ['7.1.6', 'exact', 'read'],
    ['6.18.42', 'exact', 'read'],
    ['6.6.153', 'exact', 'read'],
    ['6.12.105', 'exact', 'read'],
    ['6.1.191', 'exact', 'read'],
  ],
});

/** The value is whether it is checked. */
export const requestTsecr = historyOf<boolean>()({
  name: 'request-tsecr',
  about: "Whether a final ACK must echo a timestamp of the request's SYN-ACKs.",
  rules: { unchecked: rule(false, 'It need not'), checked: rule(true, 'It must, or else echo 0') },
  changes: [
    ['3.10', 'unchecked', 'read'],
    ['6.15', 'checked', 'read'],
  ],
});

/** The value is whether a final ACK that is dropped changes it. */
export const requestEcho = historyOf<boolean>()({
  name: 'request-echo',
  about: 'The timestamp that a repeated SYN-ACK echoes.',
  rules: {
    'dropped-ack': rule(true, "The first SYN's, or that of a final ACK which the listener dropped"),
    'first-syn': rule(false, "Always the first SYN's"),
  },
  changes: [
    ['3.10', 'dropped-ack', 'read'],
    ['6.14', 'first-syn', 'inferred'],
    ['6.12.18', 'first-syn', 'read'],
    ['6.6.81', 'first-syn', 'inferred'],
    ['6.1.130', 'first-syn', 'read'],
    ['5.15.179', 'first-syn', 'inferred'],
    ['5.10.235', 'first-syn', 'inferred'],
  ],
  recorded: LIFECYCLE_BOOTS,
});

/** The value is whether the SYN is repeated at once. */
export const synAfterStrayAck = historyOf<boolean>()({
  name: 'syn-after-stray-ack',
  about:
    "When a client repeats a SYN that got an old connection's ACK, which it answers with a RST.",
  rules: {
    timeout: rule(false, 'After the usual second'),
    'at-once': rule(true, 'After two ticks'),
  },
  changes: [
    ['3.10', 'timeout', 'read'],
    ['5.6', 'at-once', 'read'],
  ],
});
