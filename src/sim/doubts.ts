// Which of a kernel's behaviours can show in a simulated run.
import type { Reporter } from '../core/errors.js';
import { quote } from '../core/text.js';
import { alwaysSendsCookies } from '../kernel/cookie-exchange.js';
import { reportDoubts, type Output } from '../kernel/doubts.js';
import { SIMULATED_RELEASE } from '../kernel/host-config.js';
import type { Sysctls } from '../kernel/sysctl.js';
import { TFO } from '../transport/tcp/fast-open-client.js';
import { whyIdle } from './idle-sysctls.js';
import type { Setup } from './setup.js';

/** The value of tcp_ecn under which a client asks for Accurate ECN. */
const ACCURATE_ECN = 3;

interface Run {
  readonly showsSegments: boolean;
  readonly mayOverflow: boolean;
  /** Whether a tuple may be used twice. */
  readonly mayReuse?: boolean;
  /** Those that the user set for this run. */
  readonly sysctls: readonly (keyof Sysctls)[];
}

/** Reports what is in doubt about either host, as far as it can show in this run. */
export function reportRunDoubts(setup: Setup, run: Run, reporter: Reporter): void {
  const { client, server, proto, ends, loss, applications = {} } = setup;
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
    ...when(applications.acceptEveryNs !== undefined && run.mayOverflow, 'accept_queue'),
    ...when(applications.close !== undefined && run.mayReuse === true, 'time_wait'),
    ...when(applications.fastOpen === true, 'fast_open'),
    ...when(run.showsSegments && (loss > 0 || applications.close !== undefined), 'timers'),
  ];
  for (const host of [client, server]) reportDoubts(host, outputs, reporter);
  for (const name of run.sysctls) {
    const reason = whyIdle(name, setup);
    if (reason) reporter.note(`sysctl ${name} has no effect here: ${reason}`);
  }
  if (applications.fastOpen && !(server.sysctl.tcp_fastopen & TFO.server))
    reporter.note(
      `the server's tcp_fastopen is ${server.sysctl.tcp_fastopen}, which turns Fast Open off for servers`,
    );
  else if (
    applications.fastOpen &&
    server.sysctl.tcp_fastopen_key === '' &&
    server.release !== SIMULATED_RELEASE
  )
    reporter.note('the server has no tcp_fastopen_key, so its Fast Open cookies are simulated');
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
