// Runs each command that the README and the manual show, and compares what it prints.
import { execSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MAIN } from '../support/cli.js';
import { ROOT, scratch } from '../support/files.js';
import { tools } from '../support/tools.js';

const MANUAL = readdirSync(join(ROOT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const GUIDES = MANUAL.filter((page) => page.startsWith('docs/guide-'));
const OTHER_PAGES = ['fixtures/README.md', 'tools/recorder/README.md', 'CONTRIBUTING.md'];

const FENCED = /^ *```(\w*)\n([^]*?)^ *```$/gm;
const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');
const proseOf = (page) => textOf(page).replace(FENCED, '');
const blocksOf = (page, isWanted) =>
  [...textOf(page).matchAll(FENCED)]
    .filter(([, language]) => isWanted(language))
    .map(([, , body]) => body);

/** Each command of a page, with what the page says it prints. */
const examplesOf = (page) =>
  blocksOf(page, (language) => language === 'console')
    .flatMap((block) => block.split(/^\$ /m).slice(1))
    .map((entry) => /^((?:.*\\\n)*.*)\n([^]*)$/.exec(entry).slice(1));
const programsOf = (page) => blocksOf(page, (language) => language === 'js');

/** A page gets a folder of its own, so that it cannot lean on a file that another page made. */
function readersFolder() {
  const folder = scratch();
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  for (const name of ['examples', 'fixtures']) symlinkSync(join(ROOT, name), join(folder, name));
  symlinkSync(ROOT, join(folder, 'node_modules/secseq'));
  const launcher = `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n`;
  writeFileSync(join(folder, 'secseq'), launcher, { mode: 0o755 });
  return folder;
}

const hasExamples = (page) => examplesOf(page).length + programsOf(page).length > 0;

describe.each(['README.md', ...MANUAL].filter(hasExamples))('%s', (page) => {
  const folder = readersFolder();
  const path = [folder, process.env.PATH, ...(tools.tcpdump ? [dirname(tools.tcpdump)] : [])];
  const run = (command) =>
    String(
      execSync(`{ ${command}; } 2>&1 || true`, {
        cwd: command.startsWith('npm') ? ROOT : folder,
        env: { ...process.env, PATH: path.join(delimiter) },
      }),
    );

  test.for(examplesOf(page))('%s', ([command, shown], { skip }) => {
    const [, from, to] = /^tcpdump -r (\S+) -w (\S+)/.exec(command) ?? [];
    if (!from) return expect(run(command)).toBe(shown);
    // Later commands need the file, so without tcpdump it is copied, as the guide says.
    if (!tools.tcpdump) run(`cp ${from} ${to}`);
    skip(!tools.tcpdump);
    expect(run(command)).toContain(shown.split(',')[0]); // The rest varies with its version.
  });

  test.each(programsOf(page))('the library example prints what its comment says', (code) => {
    writeFileSync(join(folder, 'example.mjs'), code);
    expect(String(execSync('node example.mjs', { cwd: folder })).trim()).toBe(
      /\/\/ (.*)\n$/.exec(code)[1],
    );
  });
});

test.each(['README.md', ...GUIDES])('%s shows no command that is not run', (page) => {
  const commands = examplesOf(page).map(([command]) => command);
  expect(commands.length).toBeGreaterThan(3);
  const inOtherBlocks = blocksOf(page, (language) => !['console', 'js'].includes(language))
    .flatMap((block) => block.split('\n'))
    .filter(Boolean);
  const inProse = proseOf(page).match(/(?<=`)secseq [^`]+(?=`)/g) ?? [];
  const areRun = [...commands, 'npm test']; // The last is what runs this file.
  expect([...inOtherBlocks, ...inProse].filter((line) => !areRun.includes(line))).toEqual([]);
  // An indented block, or a line before a block's first prompt, would be passed over.
  expect(textOf(page)).not.toMatch(/^ +```|```console\n(?!\$ )/m);
});

test("the README's index has every page", () => {
  const index = textOf('README.md').split('## Manual')[1];
  expect([...MANUAL, ...OTHER_PAGES].filter((page) => !index.includes(`(${page})`))).toEqual([]);
});

test('every link leads to a file, and to a heading in it', () => {
  const anchorsOf = (page) =>
    [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = ['README.md', ...MANUAL, ...OTHER_PAGES].flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});
