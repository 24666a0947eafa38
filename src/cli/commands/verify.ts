import { fstatSync, statSync } from 'node:fs';
import type { Command } from 'commander';
import { parseVerifyOptions, type VerifyOptions } from '../../analysis/verify/options.js';
import { VERIFY_FIELDS, type Verified } from '../../analysis/verify/fields.js';
import { Verifier, verifiedOutputs } from '../../analysis/verify/verifier.js';
import { SecseqError } from '../../core/errors.js';
import { configureHost } from '../../kernel/host-config.js';
import { CHECK_FAILED, Context } from '../context.js';
import {
  addHostOptions,
  bootOne,
  hasRealSecrets,
  noteIdleSeed,
  type HostFlags,
} from '../host-flags.js';
import { keepHeapSmall } from '../heap.js';
import { INPUT_HELP, addColumnsOption, addressOption, readInput } from '../input.js';
import { addRowOptions } from '../output-flags.js';
import { fieldsHelp, rowWriter } from '../rows.js';

interface Flags extends HostFlags, VerifyOptions {
  columns?: string;
}

const mayNeverEnd = (path: string): boolean =>
  !(path === '-' ? fstatSync(0) : statSync(path)).isFile();

async function verify(path: string, flags: Flags, context: Context): Promise<void> {
  if (!hasRealSecrets(flags) && flags.seed === undefined) {
    throw new SecseqError(
      "verify needs the sender's secrets: give --host FILE, --secret or --seed; with none, try secseq audit",
    );
  }
  const host = configureHost(await bootOne(flags, context, verifiedOutputs(flags.acks)));
  noteIdleSeed(flags, context);
  const settings = parseVerifyOptions(host, flags, context.reporter);
  const verifier = new Verifier(host, settings, context.reporter);
  await keepHeapSmall();
  const writer = rowWriter<Verified>(context, VERIFY_FIELDS);
  for await (const batch of readInput(context, path, {
    segments: verifier.segments,
    columns: flags.columns,
  })) {
    if (context.hasNoReader && mayNeverEnd(path))
      throw new SecseqError(
        'the output was closed before the input ended, so the check did not finish',
      );
    const rows = verifier.push(batch);
    if (verifier.count('mismatch') > 0) process.exitCode = CHECK_FAILED; // A closed pipe need not wait for more.
    writer.write(rows);
  }
  const rest = verifier.flush();
  if (!verifier.passed) process.exitCode = CHECK_FAILED;
  writer.write(rest);
  context.summarize(...verifier.summary());
}

export function define(command: Command): void {
  command
    .description("check a capture against a host's secrets, and say why it differs")
    .argument('<file>', INPUT_HELP)
    .addOption(addressOption())
    .option(
      '--tolerance <duration>',
      "how far an ISN's clock may be from the capture's (default: 10ms)",
    )
    .option(
      '--clock-offset <duration>',
      "the capture's clock less the sender's, or auto (default: auto)",
    )
    .option('--acks', 'also judge the ACK that answers each cookie')
    .option('--expect <kind>', 'cookie or isn: any other SYN-ACK is a mismatch')
    .option('--exact', 'a wrong MSS or TSval is a mismatch too')
    .addHelpText('after', fieldsHelp(VERIFY_FIELDS));
  addHostOptions(addColumnsOption(command));
  addRowOptions(
    command,
    'secseq verify capture.pcap --host host.json --addr 198.51.100.0/24 --acks',
  );
  command.action((path: string, flags: Flags) =>
    Context.run(flags, [path], (context) => verify(path, flags, context), { isCheck: true }),
  );
}
