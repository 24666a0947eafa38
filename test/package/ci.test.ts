// .ci/run on a clone with nothing beside it. Stubs stand in for the slow steps that it calls.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { skipNotice } from '../support/announce-skips.js';
import { ROOT, scratch } from '../support/files.js';

const PROGRAMS = 'tshark tcpdump debugfs zstd mypy chromium-headless-shell ruff'.split(' ');

function runCi({ beside = [] as string[], env = {} }) {
  const clone = join(scratch(), 'clone');
  const stub = (path, body = '') => {
    mkdirSync(dirname(join(clone, path)), { recursive: true });
    writeFileSync(join(clone, path), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  };
  for (const name of PROGRAMS) stub(`bin/${name}`);
  stub('bin/npm', 'echo "npm $1: no skips $SECSEQ_NO_SKIPS, corpus $SECSEQ_CORPUS."');
  stub('scripts/check-package.sh');
  stub('scripts/conda-program.sh', 'pwd');
  for (const folder of ['tools/recorder', ...beside.map((name) => `../shared/${name}`)])
    mkdirSync(join(clone, folder), { recursive: true });
  cpSync(join(ROOT, '.ci'), join(clone, '.ci'), { recursive: true });
  return spawnSync(join(clone, '.ci/run'), {
    encoding: 'utf8',
    env: { PATH: join(clone, 'bin') + delimiter + process.env.PATH, ...env },
  });
}

test('with nothing beside the clone, it passes and says what it skipped', () => {
  const { status, stdout } = runCi({});
  expect(status).toBe(0);
  expect(stdout).toContain('npm test: no skips 1, corpus .');
  expect(stdout).toMatch(/Skipped .*SECSEQ_CORPUS.*\nSkipped .*SECSEQ_PACKETDRILL.*\n$/);
});

test('with the outside data beside the clone, it skips nothing', () => {
  const { status, stdout } = runCi({ beside: ['public-captures', 'packetdrill'] });
  expect(status).toBe(0);
  expect(stdout).toMatch(/npm test: no skips 1, corpus .*public-captures/);
  expect(stdout).not.toContain('Skipped');
});

test('a folder that is named and missing is an error', () => {
  const { status, stderr } = runCi({ env: { SECSEQ_CORPUS: scratch() } });
  expect(status).toBe(1);
  expect(stderr).toContain('SECSEQ_CORPUS names no folder');
});

test('with no skips allowed, outside data may be missing, but a program may not', () => {
  const found = { tshark: 'tshark', SECSEQ_CORPUS: undefined, SECSEQ_PACKETDRILL: undefined };
  expect(skipNotice(found, true)).toContain('SECSEQ_CORPUS, SECSEQ_PACKETDRILL');
  expect(() => skipNotice({ ...found, tshark: undefined }, true)).toThrow(/missing: tshark$/);
});
