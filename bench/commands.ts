// The command lines that are timed: secseq's, and its peers'.
import { SEED } from './traffic.js';

export interface Command {
  readonly argv: readonly string[];
  /** A file to pipe into it. */
  readonly stdin?: string;
  /** The exit status that it must have, if not 0. */
  readonly status?: number;
}

/** `words` is split at spaces, and `paths` are not. `root` is the folder of a built secseq. */
export function secseq(words: string, paths: string[] = [], root = '.'): Command {
  return { argv: [process.execPath, `${root}/dist/cli/main.cjs`, ...words.split(' '), ...paths] };
}

/** With the secrets that made the inputs. */
export function seeded(words: string, paths: string[] = [], root?: string): Command {
  return secseq(words, [...paths, '--seed', SEED], root);
}

/** Without -S it looks each SYN-ACK up in a table of connections, which slows it as it fills. */
export function tcpdump(path: string): Command {
  const synFilter = 'tcp[13] & 2 != 0 or (ip6[6] = 6 and ip6[53] & 2 != 0)';
  return { argv: ['tcpdump', '-Snr', path, synFilter] };
}

export function tshark(path: string): Command {
  const fields =
    'frame.number frame.time_epoch ip.src ipv6.src tcp.srcport ip.dst ipv6.dst tcp.dstport tcp.seq_raw';
  return { argv: ['tshark', '-nr', path, '-Tfields', ...fields.split(' ').map((f) => `-e${f}`)] };
}

export function miller(path: string): Command {
  return { argv: ['mlr', '--csv', 'cat', path] };
}

export function library(name: 'noble' | 'imports', amount = 0): Command {
  return { argv: [process.execPath, 'bench/libraries.js', name, String(amount)] };
}
