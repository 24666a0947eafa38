// How a command ends when its reader leaves, its disk is full or a signal comes.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { COMMAND_GROUPS } from '../../src/cli/command-groups.js';
import { MAIN, secseq } from '../support/cli.js';
import { CAPTURE, HOST, QUICK_RUNS } from '../support/commands.js';
import { ROOT, fixture, newFolder, scratch } from '../support/files.js';

const argsOf = (words) => [MAIN, ...words.split(' ').filter(Boolean)];
const start = (words) => spawn(process.execPath, argsOf(words), { cwd: ROOT });

/** Runs a command whose output nobody reads, as after `head` has had enough. */
async function unread(words, feed?) {
  const child = start(words);
  child.stdout.destroy();
  child.stdin.on('error', () => undefined);
  feed?.(child.stdin);
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  return { status, stderr };
}

function signalledWhileWriting(words, signal = 'SIGTERM') {
  const hook = join(ROOT, 'test/support/signal-at-first-write.cjs');
  return spawnSync(process.execPath, ['--require', hook, ...argsOf(words)], {
    cwd: ROOT,
    env: { ...process.env, SIGNAL_TO_SEND: signal },
    timeout: 100_000,
    killSignal: 'SIGKILL',
  });
}

/** A folder with one file, which a command that does not finish must leave as it is. */
function earlierOutput() {
  const folder = newFolder();
  const file = join(folder, 'out');
  writeFileSync(file, 'earlier');
  const expectUntouched = () =>
    expect([readdirSync(folder), readFileSync(file, 'utf8')]).toEqual([['out'], 'earlier']);
  return { folder, file, expectUntouched };
}

test('the table has every command', () => {
  expect(Object.keys(QUICK_RUNS)).toEqual(Object.values(COMMAND_GROUPS).flatMap(Object.keys));
});

describe.each(Object.entries(QUICK_RUNS))('%s', (name, args) => {
  test('ends quietly when its pipe is closed', async () => {
    const { status, stderr } = await unread(`${name} ${args}`);
    expect([status, stderr]).toEqual([0, expect.not.stringMatching(/pipe|error|\n +at /i)]);
  });

  test.skipIf(!existsSync('/dev/full'))('fails, and says why, when the disk is full', () => {
    const full = openSync('/dev/full', 'w');
    const { status, stderr } = secseq(`${name} ${args}`, { stdio: ['ignore', full, 'pipe'] });
    closeSync(full);
    expect([status, stderr]).toEqual([
      2,
      expect.stringMatching(/cannot write standard output: no space left on device\n$/),
    ]);
  });

  test('ends by a signal, and leaves no part file', () => {
    const { file, expectUntouched } = earlierOutput();
    const force = name === 'host' ? '--force' : '';
    expect(signalledWhileWriting(`${name} ${args} ${force} -o ${file}`).signal).toBe('SIGTERM');
    expectUntouched();
  });
});

describe('a closed pipe never passes a check that fails at its very end', () => {
  const good = readFileSync(fixture('vectors/dirhash.jsonl'), 'utf8');

  test('verify', async () => {
    const folder = newFolder();
    secseq(`flood --seed s --rate 30000 --duration 1s --pcap ${folder}/a --save-hosts ${folder}`);
    const capture = readFileSync(join(folder, 'a'));
    const stranger = secseq(`handshake --seed other --pcap - -o /dev/null`).bytes.subarray(24);
    const verify = (bytes) => unread(`verify ${scratch(bytes)} --host ${folder}/server.json`);
    expect((await verify(capture)).status).toBe(0);
    expect((await verify(Buffer.concat([capture, stranger]))).status).toBe(1);
  });

  test('selftest', async () => {
    const bad = good.split('\n')[0].replace(/"major": ?\d+/, '"major":2');
    expect((await unread(`selftest ${scratch(good)} ${scratch(bad)}`)).status).toBe(1);
  });

  test('audit', async () => {
    const [header, ...weak] = readFileSync(join(ROOT, 'examples/four-senders.csv'), 'utf8')
      .trim()
      .split('\n');
    const others = Array.from({ length: 20_000 }, (_, n) =>
      weak[0].replace(/192\.0\.2\.\d+/, `10.0.${n >> 8}.${n & 255}`),
    );
    const table = scratch([header, ...others, ...weak].join('\n'));
    expect((await unread(`audit ${table}`)).status).toBe(1);
  });

  test('nor one whose input goes on', async () => {
    const capture = readFileSync(join(ROOT, CAPTURE));
    let timer;
    const result = await unread(`verify - --host ${HOST}`, (input) => {
      input.write(capture);
      timer = setInterval(() => input.write(capture.subarray(24)), 5);
    });
    clearInterval(timer);
    expect(result).toEqual({ status: 2, stderr: expect.stringMatching('did not finish') });
  });
});

describe('a closed pipe loses no file', () => {
  test.each([
    ['handshake --seed s --count 3000 --pcap DIR/a.pcap --save-hosts DIR', 3],
    ['flood --seed s --rate 1 --duration 2000s --timeline --pcap DIR/a.pcap', 1],
    [`replay ${CAPTURE} --seed s --plot DIR/a.svg`, 1],
    [`audit ${CAPTURE} --plot DIR/a.svg`, 1],
  ])('%s', async (words, count) => {
    const [closed, open] = [newFolder(), newFolder()];
    const closing = unread(words.replaceAll('DIR', closed));
    secseq(words.replaceAll('DIR', open));
    expect((await closing).status).toBe(0);
    const contents = (folder) =>
      readdirSync(folder).map((name) => readFileSync(join(folder, name), 'latin1'));
    expect(contents(closed)).toHaveLength(count);
    expect(contents(closed)).toEqual(contents(open));
  });
});

test('a closed pipe ends a command that has nothing else to do', async () => {
  expect(await unread('random --seed s --count 99999999999')).toEqual({ status: 0, stderr: '' });
});

test('a file that cannot be finished is not put in place, nor are its companions', () => {
  const { folder, file, expectUntouched } = earlierOutput();
  const words = `handshake --seed s --count 100 --pcap ${file} --save-hosts ${folder}`;
  const limited = ['-c', 'ulimit -f 8; exec "$@"', 'sh', process.execPath, ...argsOf(words)];
  const { status, stderr } = spawnSync('sh', limited, { encoding: 'utf8' });
  expect([status, stderr]).toEqual([2, `secseq: error: cannot write ${file}: file too large\n`]);
  expectUntouched();
});

describe('a signal ends a run that would take hours', () => {
  test.each([
    ['handshake --seed s --count 9000000 -o FILE', 'SIGINT'],
    ['flood --seed s --rate 9000000 --duration 5s --pcap FILE', 'SIGHUP'],
    ['random --seed s --count 99999999999 -o FILE', 'SIGTERM'],
    ['random --seed s --raw --bytes 999999999999 -o FILE', 'SIGTERM'],
    ['vectors hashes --seed s --count 999999999 -o FILE', 'SIGTERM'],
  ])('%s', (words, signal) => {
    const { file, expectUntouched } = earlierOutput();
    expect(signalledWhileWriting(words.replace('FILE', file), signal).signal).toBe(signal);
    expectUntouched();
  });

  test('bench, which writes nothing until its end', async () => {
    const { file, expectUntouched } = earlierOutput();
    const child = start(`bench --each 3600s -o ${file}`);
    await setTimeout(1000); // To let it get into its loop.
    child.kill('SIGTERM');
    expect(await once(child, 'exit')).toEqual([null, 'SIGTERM']);
    expectUntouched();
  });

  test('handshake, held up by a reader that has stalled', async () => {
    const { folder, file, expectUntouched } = earlierOutput();
    const child = start(`handshake --seed s --count 9000000 --pcap ${file}`);
    while (readdirSync(folder).length === 1) await setTimeout(20);
    await setTimeout(500); // To let the pipe fill.
    child.kill('SIGTERM');
    expect(await once(child, 'exit')).toEqual([null, 'SIGTERM']);
    expectUntouched();
    child.stdout.destroy();
  });
});
