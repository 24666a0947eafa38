import { tools } from './tools.js';

/** Other projects' captures and scripts. Nothing can install them, so they may always be skipped. */
const OUTSIDE_DATA = ['SECSEQ_CORPUS', 'SECSEQ_PACKETDRILL'];

/** What to say of the missing tools, if any. With `noSkips`, a missing program is an error. */
export function skipNotice(found, noSkips) {
  const absent = Object.keys(found).filter((name) => !found[name]);
  const programs = absent.filter((name) => !OUTSIDE_DATA.includes(name));
  if (noSkips && programs.length > 0)
    throw new Error(
      `No program's tests may be skipped, but these are missing: ${programs.join(', ')}`,
    );
  return absent.length > 0 ? `Skipping the tests that need: ${absent.join(', ')}` : null;
}

export default function announceSkips() {
  const notice = skipNotice(tools, process.env.SECSEQ_NO_SKIPS);
  if (notice) console.warn(notice);
}
