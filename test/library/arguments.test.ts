// JavaScript may pass anything. A wrong argument is a SecseqError that names it and shows no secret.
import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { Host, SecseqError, Simulation, SocketError, parseHostFile } from '../../src/index.js';
import { auditFiles, readHostFile } from '../../src/node/index.js';
import { collect } from '../support/files.js';
import { CALLS, CAPTURE, ENDS, HOST_FILE, OWNERS, SECRET } from './public-calls.js';

/** Private to TypeScript, though JavaScript can see them. */
const PRIVATE = ['Host.callOf', 'Host.timeOf', 'Simulation.stackAt'];

function functionsOf(value) {
  if (value === null || value === Object.prototype) return [];
  const own = Object.entries(Object.getOwnPropertyDescriptors(value))
    .filter(([name]) => name !== 'constructor')
    // A module's exports are getters, and a class's getters take no arguments.
    .filter(
      ([name, { value: held, enumerable }]) =>
        typeof (enumerable ? value[name] : held) === 'function',
    )
    .map(([name]) => name);
  return [...own, ...functionsOf(Object.getPrototypeOf(value))];
}

/** What a call throws, at once or when its result is first used. */
async function errorOf(call, args) {
  const [owner, name] = call.split('.');
  const target = OWNERS[owner]();
  try {
    const result = await (/^[A-Z]/.test(name) ? new target[name](...args) : target[name](...args));
    if (result?.[Symbol.asyncIterator]) await collect(result);
    return null;
  } catch (error) {
    return error;
  }
}

/** Each value that is wrong in one place, with that place's name. */
function spoiled(place, { right, wrong, fields }) {
  return [
    ...wrong.map((value) => [place, value]),
    ...Object.keys(fields).flatMap((field) =>
      spoiled(`${place}.${field}`, fields[field]).map(([inner, value]) => [
        inner,
        { ...right, [field]: value },
      ]),
    ),
  ];
}

test('the table has every public function and method', () => {
  const found = Object.entries(OWNERS).flatMap(([owner, make]) =>
    functionsOf(make()).map((name) => `${owner}.${name}`),
  );
  expect([...Object.keys(CALLS), ...PRIVATE].sort()).toEqual(found.sort());
});

test.each(Object.keys(CALLS))('%s names a wrong argument', async (call) => {
  const names = Object.keys(CALLS[call]);
  const right = names.map((name) => CALLS[call][name].right);
  const refusal = await errorOf(call, right);
  // A socket that is not connected may refuse right arguments, as on Linux.
  if (!(refusal instanceof SocketError)) expect(refusal).toBeNull();

  const faults = [];
  for (const [at, name] of names.entries()) {
    for (const [place, value] of spoiled(name, CALLS[call][name])) {
      const error = await errorOf(call, right.with(at, value));
      const isGood =
        error instanceof SecseqError &&
        new RegExp(`^${place}\\b.*$`).test(error.message) &&
        !error.message.includes(SECRET.slice(0, 8));
      if (!isGood)
        faults.push(`${place} in ${inspect(value, { breakLength: Infinity })}: ${String(error)}`);
    }
  }
  expect(faults).toEqual([]);
});

test.each([
  [{ secrets: { [SECRET]: 'net_secret' } }],
  [{ secrets: { net_secret: `${SECRET}0z` } }],
  [{ secrets: { net_secret: `${SECRET}00` } }],
  [{ seed: 'demo', kernel: SECRET }],
  [{ seed: 'demo', arch: SECRET.replace(/..(?=.)/g, '$&:') }],
  [{ seed: 'demo', [SECRET]: 1 }],
])('a misplaced secret is not repeated: %j', async (options) => {
  const error = await errorOf('secseq.Host', [options]);
  expect(error).toBeInstanceOf(SecseqError);
  expect(error.message.replaceAll(':', '')).not.toContain(SECRET.slice(0, 8));
});

test.each([['pass'], [true], [{ delay: 5 }], [Promise.resolve('drop')]])(
  'a rule may not give %o',
  (fate) => {
    const sim = new Simulation();
    sim.intercept(() => fate as never);
    expect(() => sim.connect(new Host({ seed: 'demo' }), ENDS.src, `${ENDS.dst}:443`)).toThrow(
      /^rule\(\)/,
    );
  },
);

test('forms with one clear meaning are taken, as release 1.0.0 took them', async () => {
  const isnOf = (options, ends) => new Host(options).tcpSequence(ends);
  const plain = isnOf({ kernel: '4.9', seed: '7' }, ENDS);
  expect(isnOf({ kernel: 4.9, seed: 7, hz: '250', sysctl: null, clock: false }, ENDS)).toEqual(
    plain,
  );
  expect(new Host({ kernel: 6.1 as never, seed: '7' }).kernel).toBe('6.1');
  const row = { ...ENDS, dport: '443', note: 'an extra key' };
  expect(isnOf({ kernel: Buffer.from('4.9\n'), seed: '7' }, row)).toEqual(plain);

  const [read] = await Promise.all([HOST_FILE].map(readHostFile as never));
  expect(read).toEqual(await readHostFile(Buffer.from(HOST_FILE) as never));
  expect(['{"format":1,"kernel":"v7"}'].map(parseHostFile as never)).toHaveLength(1);
  const quietly = { onWarning: () => undefined, extra: true };
  expect(await auditFiles(new Set([CAPTURE]) as never, quietly)).toEqual(
    await auditFiles([CAPTURE], quietly),
  );
});
