// Installs and builds if it must. --rebuild always builds, and --run then starts the command line.
// Everything it says goes to stderr, because stdout may be someone's CSV.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

function step(what, command) {
  console.error(`secseq: ${what}...`);
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) {
    console.error(`secseq: "${command}" failed`);
    process.exit(2);
  }
}

function isInstalled() {
  const { dependencies, devDependencies } = JSON.parse(readFileSync(join(root, 'package.json')));
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) =>
    existsSync(join(root, 'node_modules', name)),
  );
}

function isBuilt() {
  const changedAt = (...path) => statSync(join(root, ...path), { throwIfNoEntry: false })?.mtimeMs;
  const builtAt = changedAt('dist', 'lab.html'); // The build writes this file last.
  return ['assembly', 'src', 'lab'].every((folder) =>
    readdirSync(join(root, folder), { recursive: true }).every(
      (file) => changedAt(folder, file) <= builtAt,
    ),
  );
}

if (!isInstalled()) {
  const flags = '--include=dev --ignore-scripts --global=false --dry-run=false --loglevel=error';
  step('installing dependencies', `npm ci ${flags}`);
}
if (process.argv[2] === '--rebuild' || !isBuilt())
  step('building', `"${process.execPath}" scripts/build.js`);

if (process.argv[2] === '--run') {
  process.argv.splice(2, 1);
  process.chdir(process.env.INIT_CWD ?? '.'); // npm moves to the package's folder.
  await import('../dist/cli/main.cjs');
}
