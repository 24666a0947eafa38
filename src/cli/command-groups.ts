// The commands, grouped by use as --help lists them. Each is loaded only when it is asked for.
import type { Command } from 'commander';

type Load = () => Promise<{ define: (command: Command) => void }>;

export const COMMAND_GROUPS: Record<string, Record<string, Load>> = {
  'Learn how it works:': {
    demo: () => import('./commands/demo.js'),
    lab: () => import('./commands/lab.js'),
    explain: () => import('./commands/explain.js'),
    bench: () => import('./commands/bench.js'),
  },
  'Simulate connections:': {
    handshake: () => import('./commands/handshake.js'),
    flood: () => import('./commands/flood.js'),
    run: () => import('./commands/run.js'),
  },
  'Replay and examine a capture:': {
    replay: () => import('./commands/replay.js'),
    connections: () => import('./commands/connections.js'),
    audit: () => import('./commands/audit.js'),
  },
  'Check a TCP stack, or the model:': {
    verify: () => import('./commands/verify.js'),
    vectors: () => import('./commands/vectors.js'),
    selftest: () => import('./commands/selftest.js'),
  },
  'Compute one value:': {
    isn: () => import('./commands/isn.js'),
    cookie: () => import('./commands/cookie.js'),
    random: () => import('./commands/random.js'),
    hash: () => import('./commands/hash.js'),
    dirhash: () => import('./commands/dirhash.js'),
  },
  'Describe a kernel:': {
    kernel: () => import('./commands/kernel.js'),
    host: () => import('./commands/host.js'),
  },
};
