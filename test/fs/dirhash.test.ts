import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rowsOf } from '../support/cli.js';
import { runTool, tools } from '../support/tools.js';

const names = fc.sample(
  fc.string({
    unit: fc.constantFrom(...'abcXYZ019._éßЖ漢🙂'),
    minLength: 1,
    maxLength: 60,
    size: 'max',
  }),
  150,
);
const seeds = [...fc.sample(fc.uuid(), 1), '00000000-0000-0000-0000-000000000000'];

test.skipIf(!tools.debugfs).each([0, 1, 2, 3, 4, 5])(
  'hash version %i agrees with debugfs',
  (version) => {
    for (const seed of seeds) {
      const script = names.map((name) => `dx_hash -h ${version} -s ${seed} ${name}\n`).join('');
      const theirs = [
        ...String(runTool('debugfs', ['-f', '-'], script)).matchAll(
          / is (0x\w+) \(minor (0x\w+)\)/g,
        ),
      ];
      const ours = rowsOf([
        `dirhash --alg ${['legacy', 'half_md4', 'tea'][version % 3]} --hash-seed ${seed} --${version < 3 ? 'signed' : 'unsigned'}`,
        names,
      ]);
      expect(ours).toEqual(
        theirs.map(([, major, minor], i) => ({
          name: names[i],
          major: Number(major),
          minor: Number(minor),
        })),
      );
    }
  },
);

test("names are read as the machine's char, which 6.12 makes unsigned everywhere", () => {
  const [signed, unsigned, ...rest] = [
    '--signed',
    '--unsigned',
    '--arch mips',
    '--arch arm',
    '--kernel 6.12.122',
  ].map((flag) => rowsOf(`dirhash é ${flag}`));
  expect(signed).not.toEqual(unsigned);
  expect(rest).toEqual([signed, unsigned, unsigned]);
});
