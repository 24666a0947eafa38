import type { Command } from 'commander';
import { toHex } from '../../core/bytes.js';
import { SecseqError } from '../../core/errors.js';
import type { Tuple } from '../../inet/address.js';
import { DEFAULT_CLIENT, DEFAULT_SERVER, makeTuple, parseEndpoint } from '../../inet/parse.js';
import { fastOpenKeys } from '../../kernel/fast-open-keys.js';
import { configureHost, withSysctls, type HostConfig } from '../../kernel/host-config.js';
import { parseFastOpenKeys } from '../../kernel/sysctl-text.js';
import { tcp_fastopen_cookie_gen } from '../../net/fastopen-cookie.js';
import { withKernelField } from '../../wire/fields.js';
import { Context } from '../context.js';
import { addHostOptions, hasRealSecrets, readHostFlags, type HostFlags } from '../host-flags.js';
import { noteIdle } from '../idle-flags.js';
import { addRowOptions } from '../output-flags.js';
import { printFewRows, type Row } from '../rows.js';

type Flags = HostFlags & { key?: string };

/** The patchset left this cookie alone, so the default is a kernel that makes it with SipHash. */
const DEFAULT_KERNEL = '6.12.122';

const EXAMPLE =
  'secseq cookie fastopen 192.0.2.10 198.51.100.1 --key 00112233-44556677-8899aabb-ccddeeff';

function rowFor(host: HostConfig, { src, dst }: Tuple, context: Context): Row {
  const { name, fastOpenCookie } = host.profile;
  const cookie = tcp_fastopen_cookie_gen(fastOpenCookie, fastOpenKeys(host)[0], src, dst);
  if (!cookie) throw new SecseqError(`kernel ${name} has Fast Open only over IPv4`);
  if (host.machine.order === 'big')
    context.reporter.note(
      "no big-endian machine's Fast Open cookie has been recorded; this is a little-endian one's",
    );
  return {
    kernel: name,
    cookie: toHex(cookie),
    hash: fastOpenCookie === 'SipHash' ? 'SipHash-2-4' : 'AES-128',
  };
}

async function fastOpen(tuple: Tuple, flags: Flags, context: Context): Promise<void> {
  const key = flags.key?.replace(/^\s*(net\.ipv4\.)?tcp_fastopen_key\s*=/i, ''); // As sysctl prints it.
  if (key !== undefined) parseFastOpenKeys('--key', key);
  const hosts = (await readHostFlags(flags, context, ['fast_open_cookie'], DEFAULT_KERNEL))
    .map((options) => configureHost({ ...options, secrets: {} }))
    .map((host) => (key === undefined ? host : withSysctls(host, { tcp_fastopen_key: key })));
  const isSimulated = flags.seed !== undefined && !hasRealSecrets(flags);
  if (hosts[0].sysctl.tcp_fastopen_key === '' && !isSimulated)
    throw new SecseqError(
      'give --key, as sysctl net.ipv4.tcp_fastopen_key prints it, or --seed for a simulated key',
    );
  noteIdle(
    context,
    flags,
    ['hz', 'secret', ...(key ? ['seed' as const] : [])],
    'the cookie needs only the key and the addresses',
  );
  printFewRows(
    context,
    withKernelField(hosts, ['cookie', 'hash']),
    hosts.map((host) => rowFor(host, tuple, context)),
  );
}

export function defineFastOpen(command: Command): void {
  command
    .description('the TCP Fast Open cookie that a server gives a client')
    .argument('[client]', 'an address; a port makes no difference', DEFAULT_CLIENT)
    .argument('[server]', 'the same', DEFAULT_SERVER)
    .option('--key <words>', "the server's tcp_fastopen_key");
  addRowOptions(
    addHostOptions(command, `${DEFAULT_KERNEL}; a list such as 4.10,6.1 compares them`),
    EXAMPLE,
  );
  command.action((client: string, server: string, flags: Flags) =>
    Context.run(flags, [], (context) =>
      fastOpen(
        makeTuple(parseEndpoint(client).address, 0, parseEndpoint(server).address, 0),
        flags,
        context,
      ),
    ),
  );
}
