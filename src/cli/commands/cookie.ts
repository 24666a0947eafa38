import { Option, type Command } from 'commander';
import { SecseqError } from '../../core/errors.js';
import { parseUint32 } from '../../core/text.js';
import { parseEnds, type Ends } from '../../inet/parse.js';
import { TCP_SPACE } from '../../inet/sequence.js';
import { checkCookie, makeCookie } from '../../kernel/cookie-calls.js';
import type { Output } from '../../kernel/doubts.js';
import { configureHost } from '../../kernel/host-config.js';
import { Kernel } from '../../kernel/kernel.js';
import { withKernelField } from '../../wire/fields.js';
import {
  addCookieOptions,
  addEndArguments,
  addMinuteOptions,
  minuteOf,
  synOptionsOf,
  type MinuteFlags,
  type SynFlags,
} from '../connection-flags.js';
import { CHECK_FAILED, Context } from '../context.js';
import {
  KERNEL_LIST_HELP,
  addHostOptions,
  bootOne,
  bootOptions,
  noteIdleSeed,
  type HostFlags,
} from '../host-flags.js';
import { addRowOptions } from '../output-flags.js';
import { printFewRows } from '../rows.js';
import { defineFastOpen } from './cookie-fastopen.js';

type MakeFlags = HostFlags & MinuteFlags & SynFlags & { clientIsn: string };
type CheckFlags = HostFlags &
  MinuteFlags & { cookie?: string; clientIsn?: string; ack?: string; seq?: string; tsecr?: string };

const MAKE_EXAMPLE =
  'secseq cookie make 192.0.2.1:40000 198.51.100.7:443 --client-isn 1000 --seed demo';
const CHECK_EXAMPLE =
  'secseq cookie check 192.0.2.1:40000 198.51.100.7:443 --ack 123456790 --seq 1001 --seed demo';

async function make({ tuple }: Ends, flags: MakeFlags, context: Context): Promise<void> {
  const request = {
    ...synOptionsOf(flags),
    clientIsn: parseUint32('--client-isn', flags.clientIsn),
  };
  const hasTsval = flags.timestamps && (flags.counter ?? flags.jiffies) === undefined;
  const outputs: Output[] = hasTsval ? ['cookie', 'tsval', 'cookie_tsval'] : ['cookie'];
  const hosts = (await bootOptions(flags, context, outputs)).map(
    (options) => new Kernel(configureHost(options)),
  );
  noteIdleSeed(flags, context);
  const rows = hosts.map((host) => {
    const when = minuteOf(flags, host, context.reporter);
    const made = makeCookie(host, tuple, { ...request, ...when });
    if (made.tsval === null && made.kept.length > 0 && when.counter === undefined) {
      const { config, profile } = host;
      const secret = profile.timestampOffset.source === 'ts_secret' ? 'ts_secret' : 'net_secret';
      context.reporter.warn(`the host has no ${config.clock ? secret : 'clock'}, so tsval is null`);
    }
    return {
      kernel: host.profile.name,
      ...made,
      kept: made.kept.join(' '),
      lost: made.lost.join(' '),
    };
  });
  printFewRows(
    context,
    withKernelField(hosts, ['cookie', 'counter', 'mss', 'tsval', 'kept', 'lost']),
    rows,
  );
}

/** The final ACK carries each number plus one. */
function numberFrom(
  flag: string,
  value: string | undefined,
  ackFlag: string,
  ackValue: string | undefined,
): number | undefined {
  if (value !== undefined) return parseUint32(flag, value);
  return ackValue === undefined ? undefined : TCP_SPACE.add(parseUint32(ackFlag, ackValue), -1);
}

async function check({ tuple }: Ends, flags: CheckFlags, context: Context): Promise<void> {
  const cookie = numberFrom('--cookie', flags.cookie, '--ack', flags.ack);
  const clientIsn =
    numberFrom('--client-isn', flags.clientIsn, '--seq', flags.seq) ??
    (flags.ack === undefined ? 0 : undefined);
  if (cookie === undefined || clientIsn === undefined) {
    throw new SecseqError("give --cookie N --client-isn N, or the final ACK's own --ack N --seq N");
  }
  const tsecr = flags.tsecr === undefined ? undefined : parseUint32('--tsecr', flags.tsecr);
  const echoed: Output[] = tsecr === undefined ? [] : ['ts_offset', 'cookie_tsval'];
  const host = new Kernel(
    configureHost(await bootOne(flags, context, ['cookie', 'cookie_ack', ...echoed])),
  );
  noteIdleSeed(flags, context);
  const verdict = checkCookie(host, tuple, {
    cookie,
    clientIsn,
    tsecr,
    ...minuteOf(flags, host, context.reporter),
  });
  if (!verdict.accepted) process.exitCode = CHECK_FAILED;
  printFewRows(
    context,
    ['accepted', 'mss', 'age', 'reason', 'wscale', 'sack', 'ecn'],
    [{ ...verdict }],
  );
}

function withEnds<Flags extends HostFlags>(
  work: (ends: Ends, flags: Flags, context: Context) => Promise<void>,
) {
  return (client: string | undefined, server: string | undefined, flags: Flags): Promise<void> =>
    Context.run(flags, [], (context) => work(parseEnds(client, server), flags, context));
}

export function define(command: Command): void {
  command
    .description('make or check a SYN cookie, or make a Fast Open cookie')
    .addHelpText('after', `\nExample:\n  ${MAKE_EXAMPLE}`);

  const maker = command
    .command('make')
    .description('the cookie that a listener answers a SYN with');
  addRowOptions(addHostOptions(addCookieOptions(maker), KERNEL_LIST_HELP), MAKE_EXAMPLE).action(
    withEnds(make),
  );

  const checker = addEndArguments(command.command('check'), 'client', 'server')
    .description('whether a listener accepts a cookie; exits 1 if not')
    .option('--cookie <n>', "the SYN-ACK's sequence number")
    .option('--client-isn <n>', "the SYN's sequence number (default: 0)")
    .addOption(
      new Option('--ack <n>', "the final ACK's acknowledgement number").conflicts('cookie'),
    )
    .addOption(new Option('--seq <n>', "the final ACK's sequence number").conflicts('clientIsn'))
    .option('--tsecr <n>', 'the timestamp that the final ACK echoes');
  addRowOptions(addHostOptions(addMinuteOptions(checker)), CHECK_EXAMPLE).action(withEnds(check));
  defineFastOpen(command.command('fastopen'));
}
