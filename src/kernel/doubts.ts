// Saying where a result rests on a guess about the kernel.
import type { Reporter } from '../core/errors.js';
import { keysOf, quote } from '../core/text.js';
import { BEHAVIOURS, HISTORIES, type Behaviour } from './histories/index.js';
import type { HostConfig } from './host-config.js';
import { describeBehaviour, whyOpen, type Profile } from './profile.js';
import { sysctlsOf, type Sysctls } from './sysctl.js';

/** The behaviours that decide each kind of output. */
const DECIDED_BY = {
  isn: ['connectionHash'],
  dccp: ['connectionHash', 'dccp'],
  ts_offset: ['timestampOffset'],
  tsval: ['timestampOffset', 'tsvalClock'],
  tsval_clock: ['tsvalClock'],
  port_offset: ['portHash'],
  port: ['portHash', 'portSearch', 'portRange'],
  cookie: ['cookieHash', 'cookieSecret', 'cookieMssTable', 'cookieCounter'],
  cookie_ack: ['cookieAge'],
  cookie_tsval: ['cookieTimestamp'],
  listener: ['queueFull'],
  cookie_listener: ['cookieWindow'],
  cookies_always: ['cookiesAlways'],
  syn_repeats: ['synTimeouts'],
  window: ['initialWindow', 'windowScale'],
  accept_queue: ['acceptQueueFull', 'requestEcho'],
  timers: ['timerWheel'],
  time_wait: ['timeWaitIsn', 'timeWaitReuse', 'synAfterStrayAck'],
  fast_open: ['fastOpenCookie', 'fastOpenOption'],
  fast_open_cookie: ['fastOpenCookie'],
  /** What is in doubt about a run is known only once the whole run is set up. */
  simulation: [],
  /** A script may try anything, but sees no number that a secret decides. */
  script: [
    'tsvalClock',
    'cookieMssTable',
    'cookieAge',
    'cookieWindow',
    'cookiesAlways',
    'queueFull',
    'synTimeouts',
    'initialWindow',
    'windowScale',
    'acceptQueueFull',
    'simultaneousOpen',
    'timerWheel',
    'timeWaitIsn',
    'invalidRateLimit',
    'oldAck',
    'unsentAck',
    'requestReset',
    'requestTsecr',
    'requestEcho',
    'synAfterStrayAck',
    'fastOpenCookie',
    'fastOpenOption',
    'fastOpenSocketKey',
    'tsoBursts',
    'zeroWindow',
    'finAtFullWindow',
    'tcpInfo',
  ],
  socket_range: ['socketPortRange'],
  random: ['rng'],
  siphash: ['sipHash'],
  host_file: [
    'timestampOffset',
    'portSearch',
    'portRange',
    'cookieSecret',
    'somaxconn',
    'synTimeouts',
    'initialWindow',
    'windowScale',
    'rmemMax',
  ],
  dirhash: ['charAlwaysUnsigned'],
} satisfies Record<string, Behaviour[]>;

export type Output = keyof typeof DECIDED_BY;

/** These behaviours are only a sysctl's default, and so are moot once it is set. */
const SETTLED_BY: Partial<Record<Behaviour, keyof Sysctls>> = {
  portRange: 'ip_local_port_range',
  synTimeouts: 'tcp_syn_linear_timeouts',
  windowScale: 'tcp_rmem',
  rmemMax: 'rmem_max',
  somaxconn: 'somaxconn',
};

export function behavioursBehind(outputs: readonly Output[], host: HostConfig): Behaviour[] {
  const wanted = new Set<Behaviour>(outputs.flatMap((output) => DECIDED_BY[output]));
  // Erratum E10: on big-endian, the offset's rule also picks the ISN's half of the hash.
  if (outputs.includes('isn') && host.machine.order === 'big') wanted.add('timestampOffset');
  if (outputs.includes('cookie_ack') && host.sysctl.tcp_ecn === 0) wanted.add('cookieEcn');
  const isSettled = (behaviour: Behaviour): boolean =>
    host.sysctlsSet.some((name) => name === SETTLED_BY[behaviour]);
  return BEHAVIOURS.filter((behaviour) => wanted.has(behaviour) && !isSettled(behaviour));
}

const ONLY_INFERRED = 'has rules that are only inferred';

/** One note for all of `behaviours` that are open, and one for each that the model only nears. */
export function reportDoubtsAbout(
  profile: Profile,
  behaviours: readonly Behaviour[],
  reporter: Reporter,
): void {
  const { kernel, name, rules } = profile;
  if (kernel.warning) return reporter.warn(kernel.warning);
  const open = behaviours.filter((behaviour) => {
    const { evidence } = describeBehaviour(profile, behaviour);
    return (
      evidence === 'inferred' || (evidence !== null && whyOpen(profile, behaviour) !== undefined)
    );
  });
  if (open.length > 0) {
    const reasons = new Set(open.map((behaviour) => whyOpen(profile, behaviour) ?? ONLY_INFERRED));
    const chosen = open.map((behaviour) => `${HISTORIES[behaviour].name}=${rules[behaviour]}`);
    reporter.note(
      `kernel ${quote(name)} ${[...reasons].join(' and ')}; the model assumed ${chosen.join(', ')} (--behaviour sets another rule)`,
    );
  }
  for (const behaviour of behaviours) {
    const { caveat } = HISTORIES[behaviour].rules[rules[behaviour]];
    if (caveat) reporter.note(`on kernel ${quote(name)}, ${caveat}`);
  }
}

export function reportDoubts(
  host: HostConfig,
  outputs: readonly Output[],
  reporter: Reporter,
): void {
  const { profile, sysctl } = host;
  reportDoubtsAbout(profile, behavioursBehind(outputs, host), reporter);
  for (const behaviour of keysOf(profile.byHand)) {
    const name = SETTLED_BY[behaviour];
    if (name && String(sysctl[name]) !== String(sysctlsOf(profile, {})[name]))
      reporter.note(
        `sysctl ${name} is set, and so overrides the rule for ${HISTORIES[behaviour].name}`,
      );
  }
}
