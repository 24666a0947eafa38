// Which of a kernel's behaviours can show in a simulated run.
import type { Reporter } from '../core/errors.js';
import { quote } from '../core/text.js';
import { alwaysSendsCookies } from '../kernel/cookie-exchange.js';
import { reportDoubts, type Output } from '../kernel/doubts.js';
import type { Setup } from './two-hosts.js';

/** The value of tcp_ecn under which a client asks for Accurate ECN. */
const ACCURATE_ECN = 3;

/** Reports what is in doubt about either host, as far as it can show in this run. */
export function reportRunDoubts(
  { client, server, proto, ends, loss }: Setup,
  run: { showsSegments: boolean; mayOverflow: boolean },
  reporter: Reporter,
): void {
  const isTcp = proto === 'tcp';
  const cookies = server.sysctl.tcp_syncookies;
  const sendsCookies = isTcp && (alwaysSendsCookies(server) || (cookies !== 0 && run.mayOverflow));
  const when = (condition: boolean, ...outputs: Output[]): Output[] => (condition ? outputs : []);
  const outputs = [
    ...when(!isTcp, 'dccp'),
    ...when(run.mayOverflow, 'listener'),
    ...when(isTcp && cookies === 2, 'cookies_always'),
    ...when(isTcp && (run.mayOverflow || loss > 0), 'syn_repeats'),
    ...when(sendsCookies && loss > 0, 'cookie_ack', 'cookie_listener'),
    ...when(run.showsSegments && !ends.hasSourcePort, 'port'),
    ...when(run.showsSegments && isTcp, 'isn', 'tsval', 'window'),
    ...when(run.showsSegments && sendsCookies, 'cookie', 'cookie_tsval'),
  ];
  for (const host of [client, server]) reportDoubts(host, outputs, reporter);
  if (isTcp && cookies === 2 && !alwaysSendsCookies(server)) {
    reporter.note(
      `kernel ${quote(server.profile.name)} takes tcp_syncookies=2 as 1; --behaviour cookies-always=present forces cookies`,
    );
  }
  if (isTcp && client.sysctl.tcp_ecn === ACCURATE_ECN)
    reporter.note(
      "Accurate ECN's flags and option are not simulated; the SYN asks for classic ECN",
    );
}
