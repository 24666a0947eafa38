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

// Before Node 22.12, npm leaves out the bundler's native half for its `engines`, though it works.
function missingBundler() {
  if (!/^22\.(\d|1[01])\./.test(process.versions.node)) return null;
  const { packages } = JSON.parse(readFileSync(join(root, 'package-lock.json')));
  const ourLibc = process.report.getReport().header.glibcVersionRuntime ? 'glibc' : 'musl';
  const [path, { version } = {}] =
    Object.entries(packages).find(
      ([name, { os, cpu, libc = [ourLibc] }]) =>
        name.startsWith('node_modules/@rolldown/binding-') &&
        os?.includes(process.platform) &&
        cpu?.includes(process.arch) &&
        libc.includes(ourLibc),
    ) ?? [];
  if (!path || existsSync(join(root, path))) return null;
  return `${path.replace('node_modules/', '')}@${version}`;
}

const NPM_FLAGS = '--include=dev --ignore-scripts --global=false --dry-run=false --loglevel=error';

if (!isInstalled()) step('installing dependencies', `npm ci ${NPM_FLAGS}`);
if (process.argv[2] === '--rebuild' || !isBuilt()) {
  const bundler = missingBundler();
  if (bundler) step('installing the bundler', `npm install --no-save ${NPM_FLAGS} ${bundler}`);
  step('building', `"${process.execPath}" scripts/build.js`);
}

if (process.argv[2] === '--run') {
  process.argv.splice(2, 1);
  process.chdir(process.env.INIT_CWD ?? '.'); // npm moves to the package's folder.
  await import('../dist/cli/main.cjs');
}
