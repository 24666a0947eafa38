// The tarball holds what the manual tells a reader to use.
import { execSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/files.js';

const [tarball] = JSON.parse(
  String(execSync('npm pack --dry-run --json --ignore-scripts', { cwd: ROOT, stdio: 'pipe' })),
);
const shipped = tarball.files.map(({ path }) => path);
const textOf = (file) => readFileSync(join(ROOT, file), 'utf8');
const filesIn = (folder) => readdirSync(join(ROOT, folder)).map((name) => `${folder}/${name}`);

/** A folder is shipped if any of it is, and a name with `*` if any match is. */
function isShipped(name) {
  const pattern = name.replace(/\/$/, '').replaceAll('.', '\\.').replaceAll('*', '[^/]*');
  return shipped.some((path) => new RegExp(`^${pattern}(/|$)`).test(path));
}

const linksOf = (page) =>
  [...textOf(page).matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, to]) => join(dirname(page), to));
const dataNamedBy = (page) => textOf(page).match(/\b(examples|fixtures)\/[\w./*-]*[\w*]/g) ?? [];

test('every file that the manual names is shipped', () => {
  const manual = ['README.md', ...filesIn('docs').filter((file) => file.endsWith('.md'))];
  const otherPages = shipped.filter((file) => file.endsWith('.md') && !manual.includes(file));
  const named = [
    ...manual,
    ...manual.flatMap(dataNamedBy),
    ...[...manual, ...otherPages].flatMap(linksOf),
  ];
  expect(named).toContain('fixtures/boots/v7-x86_64/tcp.pcap');
  expect(named.filter((name) => !isShipped(name))).toEqual([]);
});

test('every example is shipped, and imports nothing from the source', () => {
  const examples = filesIn('examples');
  expect(examples.filter((file) => !isShipped(file))).toEqual([]);
  expect(examples.filter((file) => /from '\.\./.test(textOf(file)))).toEqual([]);
});

test('the tarball stays under 3 MB', () => expect(tarball.size).toBeLessThan(3e6));
