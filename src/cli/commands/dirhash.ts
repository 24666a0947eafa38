import { Option, type Command } from 'commander';
import { fromHex, requireLength } from '../../core/bytes.js';
import { at } from '../../core/errors.js';
import { oneOf, quote } from '../../core/text.js';
import { DIRHASH_NAMES, ext4fs_dirhash, parseUuid } from '../../fs/dirhash.js';
import { Context } from '../context.js';
import { addHostOptions, describeOne, type HostFlags } from '../host-flags.js';
import { noteIdle, refuseIdle } from '../idle-flags.js';
import { argumentText } from '../message-flags.js';
import { addRowOptions } from '../output-flags.js';
import { printRows } from '../rows.js';

type Flags = HostFlags & {
  alg: string;
  hashSeed?: string;
  key?: string;
  signed?: boolean;
  unsigned?: boolean;
  hex?: boolean;
};

async function dirhash(names: string[], flags: Flags, context: Context): Promise<void> {
  const algorithm = oneOf('algorithm', flags.alg, DIRHASH_NAMES);
  // The sign of char shows only in a byte from 0x80 up.
  const hasHighByte = flags.hex ?? /\P{ASCII}/u.test(names.join());
  const readsChar =
    hasHighByte && !(flags.signed ?? flags.unsigned) && !algorithm.startsWith('siphash');
  const { machine, profile } = await describeOne(flags, context, readsChar ? ['dirhash'] : []);
  const seed =
    flags.key === undefined
      ? parseUuid(flags.hashSeed ?? '0'.repeat(32))
      : requireLength('--key', fromHex('--key', flags.key), 16);
  const signed =
    flags.signed ?? (!flags.unsigned && machine.charIsSigned && !profile.charAlwaysUnsigned);
  const rows = names.map((name) =>
    at(quote(name), () => {
      const { major, minor } = ext4fs_dirhash(algorithm, {
        name: flags.hex ? fromHex('the name', name) : argumentText(name),
        seed,
        signed,
      });
      return { name, major, minor };
    }),
  );
  const keyedBy = "a directory's own secret is --hash-seed or --key";
  refuseIdle(flags, ['secret'], keyedBy);
  noteIdle(context, flags, ['seed'], keyedBy, 'warn');
  noteIdle(context, flags, ['hz', 'sysctl'], 'a hash reads no clock and no sysctl');
  if (algorithm === 'legacy')
    noteIdle(context, flags, ['hashSeed', 'key'], 'the legacy hash has no seed');
  if (algorithm.startsWith('siphash'))
    noteIdle(context, flags, ['signed', 'unsigned'], 'SipHash reads plain bytes');
  if (algorithm.startsWith('siphash-2014'))
    context.reporter.note(
      "the 2014 post stops at the 64-bit hash; its split into major and minor follows the post's prose",
    );
  printRows(context, ['name', 'major', 'minor'], rows);
}

export function define(command: Command): void {
  command
    .description("hash file names as ext4's directory index does")
    .argument('<names...>', 'hashed as UTF-8')
    .option('--alg <name>', DIRHASH_NAMES.join(', '), 'half_md4')
    .option('--hash-seed <uuid>', "the superblock's hash seed (default: all zeros)")
    .addOption(new Option('--key <hex>', "for siphash: the directory's key").conflicts('hashSeed'))
    .option('--signed', "read the name's bytes as signed (default: as the machine's char)")
    .addOption(new Option('--unsigned', 'read them as unsigned').conflicts('signed'))
    .option('--hex', 'the names are hex, for bytes that are not UTF-8');
  addRowOptions(addHostOptions(command), 'secseq dirhash README.md --alg tea');
  command.action((names: string[], flags: Flags) =>
    Context.run(flags, [], (context) => dirhash(names, flags, context)),
  );
}
