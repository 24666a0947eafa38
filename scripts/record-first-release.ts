// Has secseq 1.0.0 write the stored files and the answers in fixtures/release-1.0.0.
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { firstRelease } from '../bench/first-release.js';

const FOLDER = 'fixtures/release-1.0.0';
const SOURCES = ['README.md', 'stored.txt', 'commands.txt', 'program.js'];

const build = firstRelease();
if (build === null) process.exit(1);
const main = resolve(build, 'dist/cli/main.cjs');

function commandsIn(file: string): string[] {
  const lines = readFileSync(join(FOLDER, file), 'utf8').split('\n');
  return lines.filter((line) => line !== '' && !line.startsWith('#'));
}

function answerTo(command: string): string {
  const { status, stdout } = spawnSync(process.execPath, [main, ...command.split(' ')]);
  return `${JSON.stringify({ command, status, stdout: String(stdout) })}\n`;
}

for (const file of readdirSync(FOLDER)) if (!SOURCES.includes(file)) rmSync(join(FOLDER, file));
for (const command of commandsIn('stored.txt'))
  execFileSync(process.execPath, [main, ...command.split(' ')], { cwd: FOLDER, stdio: 'pipe' });
writeFileSync(
  join(FOLDER, 'command-answers.jsonl'),
  commandsIn('commands.txt').map(answerTo).join(''),
);

// The name 'secseq' resolves to the package that the program lies in.
const program = join(build, 'recorded-program.js');
copyFileSync(join(FOLDER, 'program.js'), program);
writeFileSync(join(FOLDER, 'program-answers.jsonl'), execFileSync(process.execPath, [program]));
rmSync(program);
