// What shows only to a program that writes data, or that asks more of its sockets.
import { SCRIPTED_BOOTS } from './boots.js';
import { historyOf, rule } from './history.js';

export interface TsoBursts {
  readonly isPushed: boolean;
  readonly growsWhenNear: boolean;
  readonly spansBuffers: boolean;
}

const UNMARKED = { isPushed: false, growsWhenNear: false, spansBuffers: false };

export const tsoBursts = historyOf<TsoBursts>()({
  name: 'tso-bursts',
  about: 'The bursts in which a long write leaves, which decide the segments that have PSH.',
  rules: {
    unmarked: rule(
      UNMARKED,
      'A burst does not show',
      'data, timeouts and repeats follow the rules of later kernels',
    ),
    'by-rate': rule({ ...UNMARKED, isPushed: true }, "A millisecond's worth, and its last has PSH"),
    'by-rtt': rule(
      { ...UNMARKED, isPushed: true, growsWhenNear: true },
      'The same, but longer to a peer that is near',
    ),
    filled: rule(
      { isPushed: true, growsWhenNear: true, spansBuffers: true },
      "The same, and not cut short at the end of the kernel's buffer",
    ),
  },
  changes: [
    ['3.10', 'unmarked', 'read'],
    ['5.4', 'by-rate', 'read'],
    ['5.18', 'by-rtt', 'read'],
    ['6.10', 'filled', 'read'],
  ],
});

/** The value is whether it goes all the same. */
export const finAtFullWindow = historyOf<boolean>()({
  name: 'fin-at-full-window',
  about: 'What becomes of a FIN while the congestion window is full.',
  rules: {
    sent: rule(true, 'It goes at once, with up to one segment of data'),
    held: rule(false, 'It waits for an ACK or a loss probe'),
  },
  changes: [
    ['3.10', 'sent', 'read'],
    ['6.10', 'held', 'read'],
  ],
  recorded: SCRIPTED_BOOTS,
});

/** The value is whether the window closes. */
export const zeroWindow = historyOf<boolean>()({
  name: 'zero-window',
  about: 'What a sender makes of an ACK that has no news but a window of 0.',
  rules: {
    ignored: rule(false, 'Nothing: it may be an old one'),
    taken: rule(true, 'It stops sending'),
  },
  changes: [
    ['3.10', 'ignored', 'read'],
    ['6.6', 'taken', 'read'],
  ],
  recorded: SCRIPTED_BOOTS,
});

export interface TcpInfoFields {
  readonly hasDelivered: boolean;
  readonly marksFastOpenChild: boolean;
}

export const tcpInfo = historyOf<TcpInfoFields>()({
  name: 'tcp-info',
  about: 'What tcp_info tells, of the things that a script can assert.',
  rules: {
    basic: rule({ hasDelivered: false, marksFastOpenChild: false }, 'The fields of 3.10'),
    delivered: rule({ hasDelivered: true, marksFastOpenChild: false }, 'Also tcpi_delivered'),
    'tfo-child': rule({ hasDelivered: true, marksFastOpenChild: true }, 'Also TCPI_OPT_TFO_CHILD'),
  },
  changes: [
    ['3.10', 'basic', 'read'],
    ['4.18', 'delivered', 'read'],
    ['6.16', 'tfo-child', 'inferred'],
    ['6.17', 'tfo-child', 'read'],
  ],
});
