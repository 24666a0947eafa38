// Which profile stands for a released kernel. Only 4.10, 4.11, 6.1.170 and 6.12.122 were recorded;
// the other bounds come from source history.
import { SecseqError } from '../core/errors.js';
import { quote } from '../core/text.js';
import { KERNEL_NAMES, PROFILES, type KernelName, type Profile } from './profiles.js';

const OLD_CLOCKS =
  'only the ISN, timestamp offset and cookie value carry over; TSval and the port search changed along the way';
const NEW_PORT_STEP = 'a socket with its own port range steps by 1, as in 6.12.122';
const NO_DCCP = 'recent kernels have no DCCP';

/** In order. Each row holds from its release up to the next row's. */
const RELEASES: [from: string, profile: KernelName, differs: string | null][] = [
  ['4.10.0', '4.10', null],
  ['4.11.0', '4.11', null],
  ['4.12.0', '4.11', OLD_CLOCKS],
  ['5.15.41', '6.1', null],
  ['5.16.0', '4.11', OLD_CLOCKS],
  ['5.17.9', '6.1', null],
  ['6.1.191', '6.12.122', null],
  ['6.2.0', '6.1', null],
  ['6.8.0', '6.1', NEW_PORT_STEP],
  ['6.12.94', '6.12.122', null],
  ['6.13.0', '6.1', NEW_PORT_STEP],
  ['6.18.17', '6.12.122', NO_DCCP],
  ['6.19.0', '6.1', `${NEW_PORT_STEP}; ${NO_DCCP}`],
  ['6.19.7', '6.12.122', NO_DCCP],
];

const VERSION = /(\d{1,3})\.(\d{1,3})(?:\.(\d{1,3}))?/;

function rank(version: string): number {
  const [, major, minor, patch = '0'] = VERSION.exec(version) ?? [];
  return Number(major) * 1e6 + Number(minor) * 1e3 + Number(patch);
}

interface KernelChoice {
  readonly profile: Profile;
  /** What to tell the user, unless they named the profile itself. */
  readonly note: string | null;
}

/** Takes a profile's name, or what `uname -r` prints. */
export function chooseKernel(text: string): KernelChoice {
  const wanted = String(text).trim().toLowerCase();
  const name = KERNEL_NAMES.find((candidate) => candidate === wanted);
  if (name) return { profile: PROFILES[name], note: null };

  // Debian and Ubuntu print x.y.0 whatever the patch level, or give that level in brackets.
  const release = /^\d.*\((\d+\.\d+\.\d+)/.exec(wanted)?.[1] ?? wanted;
  const hidesPatchLevel = /^\d+\.\d+\.0-\d/.test(release);
  const assumed = hidesPatchLevel ? release.replace(/^5\.15\.0/, '5.15.41') : release;
  const row =
    /^v?\d+\.\d/.test(assumed) && RELEASES.findLast(([from]) => rank(from) <= rank(assumed));
  if (!row) {
    throw new SecseqError(
      `unknown kernel ${quote(text)}; use one of ${KERNEL_NAMES.join(', ')}, or a release from 4.10 on as uname -r prints it`,
    );
  }
  const caveat = hidesPatchLevel
    ? ' (this name hides the patch level, which can change the choice; see uname -v)'
    : '';
  return {
    profile: PROFILES[row[1]],
    note: `kernel ${quote(text)} is modelled by profile ${row[1]}${caveat}; ${row[2] ?? 'nothing is known to differ'}`,
  };
}
