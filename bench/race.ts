// Races secseq against its peers by CPU time, best of five, taking turns so that both meet the
// same machine. Needs tcpdump, tshark and GNU time. Usage: npm run bench [-- WORD], to run only
// the races whose name has that word.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeCapture } from './inputs.js';

const RUNS = 5;

interface Race {
  readonly name: string;
  readonly ours: () => string[];
  readonly peer: () => string[];
  /** The peer's time over ours. */
  readonly target: number;
}

const folder = mkdtempSync(join(tmpdir(), 'secseq-bench-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

function capture(
  name: string,
  ...recipe: [number, (packets: number, bytes: number) => boolean]
): string {
  const path = join(folder, name);
  if (!existsSync(path)) writeCapture(path, ...recipe);
  return path;
}

const syns = (): string => capture('syns.pcap', 1, (packets) => packets === 2_000_000);
const mixed = (): string => capture('mixed.pcap', 0.01, (_packets, bytes) => bytes >= 1e9);

const secseq = (words: string, ...more: string[]): string[] => [
  process.execPath,
  'dist/cli/main.cjs',
  ...words.split(' '),
  ...more,
  '--seed',
  'bench',
];
const peer = (name: string): string[] => [process.execPath, 'bench/peers.js', name];
const tcpdump = (path: string): string[] => [
  'tcpdump',
  '-nr',
  path,
  'tcp[13] & 2 != 0 or (ip6[6] = 6 and ip6[53] & 2 != 0)',
];
const TSHARK_FIELDS =
  'frame.number frame.time_epoch ip.src ipv6.src tcp.srcport ip.dst ipv6.dst tcp.dstport tcp.seq_raw';
const tshark = (path: string): string[] => [
  'tshark',
  '-nr',
  path,
  '-Tfields',
  ...TSHARK_FIELDS.split(' ').map((field) => `-e${field}`),
];

const RACES: Race[] = [
  {
    name: 'replay, 2 million SYNs / tcpdump',
    ours: () => secseq('replay', syns()),
    peer: () => tcpdump(syns()),
    target: 6,
  },
  {
    name: 'replay, 1 GB mixed / tcpdump',
    ours: () => secseq('replay', mixed()),
    peer: () => tcpdump(mixed()),
    target: 1.3,
  },
  {
    name: 'flood, 10 million SYNs / siphash24',
    ours: () => secseq('flood --rate 500000 --duration 20s'),
    peer: () => peer('siphash24'),
    target: 1,
  },
  {
    name: 'random, 1 GiB / @noble/ciphers',
    ours: () => secseq(`random --rng fast-key-erasure --raw --bytes ${2 ** 30}`),
    peer: () => peer('noble'),
    target: 3,
  },
  {
    name: 'isn / importing commander and ip-address',
    ours: () => secseq('isn'),
    peer: () => peer('imports'),
    target: 0.5,
  },
  {
    name: 'replay, 2 million SYNs / tshark',
    ours: () => secseq('replay', syns()),
    peer: () => tshark(syns()),
    target: 100,
  },
];

/** User and system time of all threads, from bash for its milliseconds; and the peak memory. */
function measure(command: string[]): { seconds: number; megabytes: number } {
  const script = 'TIMEFORMAT="%3U %3S"; time /usr/bin/time -f %M "$@" >/dev/null';
  const { status, stderr } = spawnSync('bash', ['-c', script, 'bash', ...command], {
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`${command.join(' ')} failed: ${stderr}`);
  const [kibibytes, user, system] = stderr.trim().split(/\s+/).slice(-3).map(Number);
  return { seconds: user + system, megabytes: (kibibytes * 1024) / 1e6 };
}

console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}`);
for (const race of RACES.filter(({ name }) => name.includes(process.argv[2] ?? ''))) {
  const runs = Array.from({ length: RUNS }, () => ({
    ours: measure(race.ours()),
    peer: measure(race.peer()),
  }));
  const [ours, theirs] = (['ours', 'peer'] as const).map((side) =>
    Math.min(...runs.map((run) => run[side].seconds)),
  );
  const peak = Math.max(...runs.map((run) => run.ours.megabytes));
  const verdict = theirs / ours >= race.target ? 'met' : 'MISSED';
  console.log(
    `${race.name}: ${ours.toFixed(3)} s and ${peak.toFixed(0)} MB against ${theirs.toFixed(3)} s: ${(theirs / ours).toFixed(2)}x (target ${race.target}x, ${verdict})`,
  );
  if (verdict === 'MISSED') process.exitCode = 1;
}
