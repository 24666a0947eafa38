// secseq 1.0.0 as a peer, built from this repository's history into the user's cache folder.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const COMMIT = 'b19a76ffe5605948988743125536d680549a94b3';

/** The folder of the build, or null in a copy that lacks the history. */
export function firstRelease(): string | null {
  const { SECSEQ_FIRST_RELEASE: ready, XDG_CACHE_HOME: cache } = process.env;
  if (ready) return ready;
  const folder = join(cache || join(homedir(), '.cache'), 'secseq', COMMIT);
  if (existsSync(join(folder, 'dist/lab.html'))) return folder; // The build writes this file last.

  const archive = spawnSync('git', ['archive', COMMIT], { maxBuffer: Infinity });
  if (archive.status !== 0) {
    console.error(
      `skipping the race with secseq 1.0.0: git has no commit ${COMMIT} here. Use a full clone, or set SECSEQ_FIRST_RELEASE to the folder of a build`,
    );
    return null;
  }
  console.error(`building secseq 1.0.0 in ${folder}`);
  mkdirSync(folder, { recursive: true });
  execFileSync('tar', ['-x', '-C', folder], { input: archive.stdout });
  execFileSync(process.execPath, ['scripts/launch.js'], { cwd: folder, stdio: 'inherit' });
  return folder;
}
