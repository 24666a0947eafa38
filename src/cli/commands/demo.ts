import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { prose, table, type Block } from '../../explain/blocks.js';
import { simulateLadder } from '../../explain/ladder.js';
import { reversed } from '../../inet/address.js';
import { configureHost } from '../../kernel/host-config.js';
import { Kernel } from '../../kernel/kernel.js';
import { readHostFile } from '../../node/host-files.js';
import { DEMO_BOOT, packagePath } from '../../node/package-files.js';
import { readPackets } from '../../node/read-packets.js';
import { seededStage } from '../../sim/two-hosts.js';
import type { Packet } from '../../wire/packet.js';
import { CHECK_FAILED, Context, addCommonOptions, type CommonFlags } from '../context.js';
import { printBlocks } from '../draw.js';

const recorded = (file: string): string => packagePath(`${DEMO_BOOT}/${file}`);

async function packetsOf(file: string, context: Context): Promise<Packet[]> {
  const packets: Packet[] = [];
  for await (const batch of readPackets(recorded(file), {
    reporter: context.reporter,
  }))
    packets.push(...batch);
  return packets;
}

/** The recording also logged the clock as the kernel read it, microseconds before each capture time. */
function clockReadings(): (file: string, packet: Packet) => bigint {
  const lines = readFileSync(recorded('expected.jsonl'), 'utf8').trim().split('\n');
  const log = lines.map(
    (line) => JSON.parse(line) as { file: string; frame: number; clock_ns: string },
  );
  return (file, { frame }) =>
    BigInt(log.find((entry) => entry.file === file && entry.frame === frame)?.clock_ns ?? 0);
}

async function realTable(context: Context): Promise<Block> {
  const kernel = new Kernel(configureHost(await readHostFile(recorded('host.json'))));
  const clockOf = clockReadings();
  const [syn, synAck, syn6] = await packetsOf('tcp.pcap', context);
  const [cookieSyn, cookie] = await packetsOf('cookies.pcap', context);
  const [request] = await packetsOf('dccp.pcap', context);
  const [start, cookieTime] = [clockOf('tcp.pcap', syn), clockOf('cookies.pcap', cookieSyn)];
  const client = reversed(cookie.tuple);
  const rows: [string, number | null, number | null | undefined][] = [
    ['source port', kernel.takePort(syn.tuple, start), syn.tuple.sport],
    ['ISN of a SYN', kernel.isn('tcp', syn.tuple, start), syn.seq],
    [
      'its timestamp',
      (kernel.tsOffset(syn.tuple) + kernel.timestampClock(start)) >>> 0,
      syn.options?.tsval,
    ],
    [
      'ISN of its SYN-ACK',
      kernel.isn('tcp', synAck.tuple, clockOf('tcp.pcap', synAck)),
      synAck.seq,
    ],
    ['ISN over IPv6', kernel.isn('tcp', syn6.tuple, clockOf('tcp.pcap', syn6)), syn6.seq],
    [
      'SYN cookie',
      kernel
        .cookies(client)
        .cookie_v4_init_sequence(
          client,
          cookieSyn.seq ?? 0,
          kernel.cookieTime.tcp_cookie_time(cookieTime),
          cookieSyn.options?.mss ?? 0,
        ),
      cookie.seq,
    ],
    ['DCCP ISN', kernel.isn('dccp', request.tuple, clockOf('dccp.pcap', request)), request.seq],
  ];
  if (rows.some(([, predicted, wire]) => predicted !== wire)) process.exitCode = CHECK_FAILED;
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
    const stage = seededStage({ kernel, seed: 'demo' });
    const { segments } = simulateLadder(stage);
    const cells = segments.map(
      ({ seq, ack }) => `seq ${String(seq).padEnd(10)}${ack === null ? '' : ` ack ${ack}`}`,
    );
    return { title: `${kernel} (${stage.client.profile.connectionHash.algorithm})`, cells };
  });
  return table(
    ['', ...runs.map(({ title }) => title)],
    ['SYN     -->', 'SYN-ACK <--', 'ACK     -->'].map((name, i) => [
      name,
      ...runs.map(({ cells }) => cells[i]),
    ]),
  );
}

export function define(command: Command): void {
  command.description("predict a real kernel's packets, and simulate a handshake (the default)");
  addCommonOptions(command, 'secseq demo').action((flags: CommonFlags) =>
    Context.run(flags, [], async (context) =>
      printBlocks(context, [
        prose(
          `A real capture of Linux 4.10 with the v7 SipHash patchset, on x86_64. From that kernel's secrets and clock, SipHash-2-4 predicts what it sent:`,
        ),
        await realTable(context),
        prose('One simulated handshake, before and after the patchset:'),
        simulatedTable(),
        prose(
          'Try next: secseq explain why, secseq replay FILE, secseq lab, secseq --help. (In a clone, type "npm start --" for "secseq".)',
        ),
      ]),
    ),
  );
}
