import { setImmediate } from 'node:timers/promises';
import type { Command } from 'commander';
import { VECTOR_KINDS, outputsOf, tunedCode, vectorMaker } from '../../conformance/vectors.js';
import { oneOf, parseInteger } from '../../core/text.js';
import { Context, addCommonOptions } from '../context.js';
import { addHostOptions, describeOne, requireSeed, type HostFlags } from '../host-flags.js';

type Flags = HostFlags & { count: string };

export function define(command: Command): void {
  command
    .description('export test vectors for another implementation')
    .argument('<kind>', VECTOR_KINDS.join(', '))
    .option('--count <n>', 'lines to write', '100');
  addCommonOptions(
    addHostOptions(command),
    'secseq vectors syncookies --kernel 6.1 --arch arm --seed demo -o cookies.jsonl',
  );
  command.action((name: string, flags: Flags) =>
    Context.run(flags, [], async (context) => {
      const kind = oneOf('kind of vector', name.replace(/\.jsonl$/, ''), VECTOR_KINDS);
      const count = parseInteger('--count', flags.count, 1, 1e9);
      const host = await describeOne(flags, context, outputsOf(kind));
      const seed = requireSeed(flags, context);
      if (flags.secret ?? flags.sysctl)
        context.reporter.warn(
          'each vector draws its own secrets and sysctls from the seed; --secret and --sysctl are not used',
        );
      const vectorAt = vectorMaker(kind, host, seed, tunedCode());
      for (let index = 0; index < count; index++) {
        context.out.writeText(`${vectorAt(index)}\n`);
        if (index % 1000 === 999) await setImmediate();
      }
    }),
  );
}
