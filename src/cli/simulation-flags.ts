// What `handshake` and `flood` share: two hosts, a link, and files to save.
import type { Command } from 'commander';
import { SecseqError } from '../core/errors.js';
import { parseUint32 } from '../core/text.js';
import { formatAddress, toConnection, type Address } from '../inet/address.js';
import { DEFAULT_CLIENT, DEFAULT_SERVER, parseEndpoint, parseEnds } from '../inet/parse.js';
import { parseDuration } from '../inet/time.js';
import { DEFAULT_TIME_NS } from '../kernel/clock.js';
import { SIMULATED_RELEASE, configureHost } from '../kernel/host-config.js';
import type { HostConfig, HostOptions } from '../kernel/host-config.js';
import { parseLoss, type Network } from '../sim/network.js';
import { DEFAULT_BACKLOG, DEFAULT_RTT, serverSeed, type Setup } from '../sim/setup.js';
import { TFO } from '../transport/tcp/fast-open-client.js';
import { PcapWriter } from '../wire/pcap-writer.js';
import { addTimeOption, timeOf } from './connection-flags.js';
import type { Context } from './context.js';
import {
  addHostOptions,
  bootOne,
  hasRealSecrets,
  requireSeed,
  type HostFlags,
} from './host-flags.js';

export interface SimulationFlags extends HostFlags {
  from?: string;
  to?: string;
  time?: string;
  rtt: string;
  loss: string;
  backlog: string;
  acceptEvery?: string;
  pcap?: string;
  saveHosts?: string;
  serverKernel?: string;
  serverArch?: string;
}

export function addSimulationOptions(command: Command): Command {
  addTimeOption(command)
    .option('--from <addr[:port]>', `the client (default: ${DEFAULT_CLIENT})`)
    .option('--to <addr:port>', `the server (default: ${DEFAULT_SERVER})`)
    .option('--rtt <duration>', 'the round-trip time', DEFAULT_RTT)
    .option('--loss <p>', 'the chance that a segment is lost, 0 to 1', '0')
    .option('--backlog <n>', "the length of the listener's two queues", String(DEFAULT_BACKLOG))
    .option(
      '--accept-every <duration>',
      'the server takes one connection this often (default: all at once)',
    )
    .option('--pcap <file>', 'write every segment to a capture')
    .option('--save-hosts <dir>', 'write client.json and server.json, for verify');
  return addHostOptions(command)
    .option('--server-kernel <name>', "the server's kernel, if it differs")
    .option('--server-arch <name>', "the server's machine, if it differs")
    .option('--server-host <file>', "the server's host file");
}

/** Given only one IPv6 end, the other end's default is IPv6 too. */
function endsOf({ from, to }: SimulationFlags): Setup['ends'] {
  const isIpv6 = parseEndpoint(from ?? to ?? DEFAULT_CLIENT).address.length === 16;
  return isIpv6
    ? parseEnds(from ?? '2001:db8:1::1', to ?? '[2001:db8:2::7]:443')
    : parseEnds(from, to);
}

/** Fast Open is turned on for a run that uses it, unless tcp_fastopen was set. */
function placedAt(options: HostOptions, address: Address, usesFastOpen: boolean): HostConfig {
  return configureHost({
    ...options,
    sysctl: { ...(usesFastOpen && { tcp_fastopen: TFO.client | TFO.server }), ...options.sysctl },
    addresses: [formatAddress(address)],
    release: options.secrets ? options.release : SIMULATED_RELEASE,
  });
}

export async function setupOf(
  flags: SimulationFlags,
  context: Context,
  {
    proto = 'tcp',
    syn = {},
    applications,
  }: Partial<Pick<Setup, 'proto' | 'syn' | 'applications'>> = {},
): Promise<Setup> {
  const acceptEveryNs =
    flags.acceptEvery === undefined
      ? undefined
      : parseDuration('--accept-every', flags.acceptEvery);
  const usesFastOpen = applications?.fastOpen === true;
  const link = {
    ends: endsOf(flags),
    rttNs: parseDuration('--rtt', flags.rtt),
    loss: parseLoss(flags.loss),
    backlog: parseUint32('--backlog', flags.backlog),
  };
  const time = timeOf(flags);
  const client = await bootOne(flags, context, ['simulation']);
  const seed =
    link.loss > 0 || !hasRealSecrets(flags) ? requireSeed(flags, context) : (flags.seed ?? '');
  const shared =
    flags.serverHost === undefined
      ? flags
      : { host: flags.serverHost, sysctl: flags.sysctl, config: flags.config };
  const serverFlags: HostFlags = { ...shared, seed: serverSeed(seed) };
  serverFlags.kernel = flags.serverKernel ?? serverFlags.kernel;
  serverFlags.arch = flags.serverArch ?? serverFlags.arch;
  const server = await bootOne(serverFlags, context, ['simulation']);

  const { src, dst } = link.ends.tuple;
  const setup = {
    ...link,
    proto,
    syn,
    applications: { ...applications, acceptEveryNs },
    seed,
    client: placedAt(client, src, usesFastOpen),
    server: placedAt(server, dst, usesFastOpen),
    startNs: time ?? server.clock?.realtimeNs ?? client.clock?.realtimeNs ?? DEFAULT_TIME_NS,
  };
  if (!setup.client.clock || !setup.server.clock)
    throw new SecseqError(
      'the host has no clock, which timers and timestamps need; add one with secseq host --clock',
    );
  return setup;
}

/** Sets up --save-hosts, --log-level and --pcap. The caller feeds and flushes the writer. */
export async function attachOutputs(
  flags: SimulationFlags,
  context: Context,
  setup: Setup,
  network: Network,
): Promise<PcapWriter | null> {
  const { log } = context;
  if (log?.isLevelEnabled('debug')) {
    network.onEvent = (name, tuple): void =>
      log.debug({ time_ns: String(network.scheduler.timeNs), ...toConnection(tuple) }, name);
  }
  const file = flags.pcap === undefined ? null : context.openSecondOutput('--pcap', flags.pcap);
  if (flags.saveHosts !== undefined)
    (await import('./saved-hosts.js')).saveHosts(context, flags.saveHosts, setup);
  return file && new PcapWriter(setup.startNs, (bytes) => file.writeBytes(bytes));
}
