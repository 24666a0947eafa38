import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { range } from '../../core/integers.js';
import { prose, table, type Block } from '../../explain/blocks.js';
import { simulateLadder } from '../../explain/ladder.js';
import { configureHost } from '../../kernel/host-config.js';
import { Kernel } from '../../kernel/kernel.js';
import { readHostFile } from '../../node/host-files.js';
import { DEMO_BOOT, packagePath } from '../../node/package-files.js';
import { readPackets } from '../../node/read-packets.js';
import { seededSetup } from '../../sim/setup.js';
import { PacketBatch } from '../../wire/batch.js';
import { CHECK_FAILED, Context } from '../context.js';
import { printBlocks } from '../draw.js';
import { addCommonOptions, asksForRows, reportFormat, type CommonFlags } from '../output-flags.js';
import { printRows } from '../rows.js';

const recorded = (file: string): string => packagePath(`${DEMO_BOOT}/${file}`);

async function packetsOf(file: string, { reporter }: Context): Promise<PacketBatch> {
  const packets = new PacketBatch();
  for await (const batch of readPackets(recorded(file), { reporter }))
    packets.append(batch, range(batch.length));
  return packets;
}

/** The recording also logged the clock as the kernel read it, microseconds before each capture time. */
function clockReadings(file: string): bigint[] {
  return readFileSync(recorded('expected.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as { file: string; clock_ns: string | null })
    .filter((entry) => entry.file === file)
    .map((entry) => BigInt(entry.clock_ns ?? 0));
}

type Prediction = [name: string, predicted: number | null, wire: number];

async function predictions(context: Context): Promise<Prediction[]> {
  const kernel = new Kernel(configureHost(await readHostFile(recorded('host.json'))));
  const files = ['tcp.pcap', 'cookies.pcap', 'dccp.pcap'];
  const [tcp, cookies, dccp] = await Promise.all(files.map((file) => packetsOf(file, context)));
  const [tcpTimes, cookieTimes, dccpTimes] = files.map(clockReadings);
  // Each capture opens with a handshake over IPv4, and then one over IPv6.
  const [SYN, SYN_ACK, IPV6_SYN] = [0, 1, 2];
  const isnOf = (row: number): number => kernel.isn('tcp', tcp.tuple(row), tcpTimes[row]);
  const [syn, start, client] = [tcp.tuple(SYN), tcpTimes[SYN], cookies.tuple(SYN)];
  const minute = kernel.cookieTime.tcp_cookie_time(cookieTimes[SYN]);
  return [
    ['source port', kernel.takePort(syn, start), syn.sport],
    ['ISN of a SYN', isnOf(SYN), tcp.seq[SYN]],
    [
      'its timestamp',
      (kernel.tsOffset(syn) + kernel.timestampClock(start)) >>> 0,
      tcp.options.tsval[SYN],
    ],
    ['ISN of its SYN-ACK', isnOf(SYN_ACK), tcp.seq[SYN_ACK]],
    ['ISN over IPv6', isnOf(IPV6_SYN), tcp.seq[IPV6_SYN]],
    [
      'SYN cookie',
      kernel
        .cookies(client)
        .cookie_v4_init_sequence(client, cookies.seq[SYN], minute, cookies.options.mss[SYN]),
      cookies.seq[SYN_ACK],
    ],
    ['DCCP ISN', kernel.isn('dccp', dccp.tuple(0), dccpTimes[0]), dccp.seq[0]],
  ];
}

function realTable(rows: readonly Prediction[]): Block {
  return table(
    ['', 'predicted', 'on the wire', ''],
    rows.map(([name, predicted, wire]) => [
      name,
      `${predicted}`,
      `${wire}`,
      predicted === wire ? 'match' : 'DIFFERS',
    ]),
  );
}

function simulatedTable(): Block {
  const runs = ['4.10', 'v7'].map((kernel) => {
    const setup = seededSetup({ kernel, seed: 'demo' });
    const { segments } = simulateLadder(setup);
    const cells = segments.map(
      ({ seq, ack }) => `seq ${String(seq).padEnd(10)}${ack === null ? '' : ` ack ${ack}`}`,
    );
    return { title: `${kernel} (${setup.client.profile.connectionHash.algorithm})`, cells };
  });
  return table(
    ['', ...runs.map(({ title }) => title)],
    ['SYN     -->', 'SYN-ACK <--', 'ACK     -->'].map((name, i) => [
      name,
      ...runs.map(({ cells }) => cells[i]),
    ]),
  );
}

async function demo(flags: CommonFlags, context: Context): Promise<void> {
  const rows = await predictions(context);
  if (rows.some(([, predicted, wire]) => predicted !== wire)) process.exitCode = CHECK_FAILED;
  if (asksForRows(flags)) {
    const named = rows.map(([name, predicted, wire]) => ({ name, predicted, wire }));
    return printRows(context, ['name', 'predicted', 'wire'], named);
  }
  printBlocks(context, [
    prose(
      `A real capture of Linux 4.10 with the v7 SipHash patchset, on x86_64. From that kernel's secrets and clock, SipHash-2-4 predicts what it sent:`,
    ),
    realTable(rows),
    prose('One simulated handshake, before and after the patchset:'),
    simulatedTable(),
    prose(
      'Try next: secseq lab, secseq explain, secseq replay FILE, secseq --help. (In a clone, type "npm start --" for "secseq".)',
    ),
  ]);
}

export function define(command: Command): void {
  command.description("predict a real kernel's packets, and simulate a handshake (the default)");
  addCommonOptions(command, 'secseq demo', reportFormat()).action((flags: CommonFlags) =>
    Context.run(flags, [], (context) => demo(flags, context)),
  );
}
