import type { Command } from 'commander';
import { VECTOR_KINDS, outputsOf, tunedCode, vectorMaker } from '../../conformance/vectors.js';
import { oneOf, parseInteger } from '../../core/text.js';
import { Context } from '../context.js';
import { addHostOptions, describeOne, requireSeed, type HostFlags } from '../host-flags.js';
import { noteIdle, refuseIdle } from '../idle-flags.js';
import { addCommonOptions, limitedFormat } from '../output-flags.js';

type Flags = HostFlags & { count: string };

export function define(command: Command): void {
  command
    .description('export test vectors for another implementation')
    .argument('<kind>', VECTOR_KINDS.join(', '))
    .option('--count <n>', 'lines to write', '100');
  addCommonOptions(
    addHostOptions(command),
    'secseq vectors syncookies --kernel 6.1 --arch arm --seed demo -o cookies.jsonl',
    limitedFormat('vectors, which are JSON Lines', ['jsonl']),
  );
  command.action((name: string, flags: Flags) =>
    Context.run(flags, [], async (context) => {
      const kind = oneOf('kind of vector', name.replace(/\.jsonl$/, ''), VECTOR_KINDS);
      const count = parseInteger('--count', flags.count, 1, 1e9);
      refuseIdle(
        flags,
        ['host'],
        'each vector draws its own secrets from the seed; give --kernel, --arch and --hz in its place',
      );
      const host = await describeOne(flags, context, outputsOf(kind));
      const seed = requireSeed(flags, context);
      if (flags.secret ?? flags.sysctl)
        context.reporter.warn(
          'each vector draws its own secrets and sysctls from the seed; --secret and --sysctl are not used',
        );
      if (kind === 'hashes' || kind === 'dirhash')
        noteIdle(context, flags, ['hz'], 'a hash reads no clock');
      if (kind === 'dirhash')
        noteIdle(
          context,
          flags,
          ['kernel', 'arch'],
          'each vector states the sign of char, and nothing else differs',
        );
      const vectorAt = vectorMaker(kind, host, seed, tunedCode());
      for (let index = 0; index < count; index++) {
        context.out.writeText(`${vectorAt(index)}\n`);
        if (index % 100 === 99) await context.pause();
      }
    }),
  );
}
