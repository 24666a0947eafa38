// Sysctls that cannot matter in a given run, so that nobody takes silence for an effect.
import type { Sysctls } from '../kernel/sysctl.js';
import type { Setup } from './setup.js';

/** Null if the sysctl may take effect. */
export function whyIdle(name: keyof Sysctls, setup: Setup): string | null {
  const { client, server, proto, ends, applications = {} } = setup;
  const unless = (matters: unknown, reason: string): string | null => (matters ? null : reason);
  const onlyIfClosed = unless(applications.close, 'no connection is closed; see handshake --close');
  if (
    proto === 'dccp' &&
    !name.startsWith('ip_') &&
    name !== 'tcp_synack_retries' &&
    name !== 'tcp_max_syn_backlog' &&
    name !== 'somaxconn'
  )
    return 'DCCP does not use it';

  switch (name) {
    case 'ip_local_port_range':
    case 'ip_local_port_step_width':
    case 'ip_local_reserved_ports':
      return unless(!ends.hasSourcePort, '--from fixes the port');
    case 'tcp_fin_timeout':
    case 'tcp_max_tw_buckets':
    case 'tcp_rfc1337':
    case 'tcp_no_metrics_save':
      return onlyIfClosed;
    case 'tcp_tw_reuse':
    case 'tcp_tw_reuse_delay':
      return (
        unless(
          applications.close === 'client',
          'it is for a client that closes first; see handshake --close',
        ) ??
        unless(
          !ends.hasSourcePort,
          'a socket that binds its own port takes over from TIME-WAIT anyway',
        ) ??
        unless(
          name === 'tcp_tw_reuse' || client.sysctl.tcp_tw_reuse === 1,
          'it needs tcp_tw_reuse=1',
        )
      );
    case 'tcp_min_tso_segs':
      return unless(applications.data, 'no data is sent; see handshake --data');
    case 'tcp_early_retrans':
      return unless(
        applications.data ?? applications.close,
        'nothing follows the handshake; see handshake --data',
      );
    case 'tcp_abort_on_overflow':
      return unless(applications.acceptEveryNs, 'the server accepts at once; see --accept-every');
    case 'tcp_fastopen':
    case 'tcp_fastopen_key':
      return unless(
        applications.fastOpen,
        'no client asks for Fast Open; see handshake --fastopen',
      );
    case 'tcp_max_syn_backlog': {
      const fullAt = (limit: number): number =>
        server.profile.queueFull(setup.backlog, { ...server.sysctl, [name]: limit }).full;
      const sizesTheQueue = fullAt(0) !== fullAt(Infinity);
      const isTheLimit = proto === 'tcp' && server.sysctl.tcp_syncookies === 0;
      return unless(
        sizesTheQueue || isTheLimit,
        'it limits only TCP requests, and only under tcp_syncookies=0',
      );
    }
    case 'somaxconn':
      return unless(
        server.sysctl.somaxconn < setup.backlog,
        `the backlog, ${setup.backlog}, is within it`,
      );
    case 'tcp_adv_win_scale': {
      const isUsed = [client, server].some(
        ({ profile }) => profile.initialWindow.scalingRatio === null,
      );
      return unless(isUsed, 'kernels from 6.6 on ignore it');
    }
    default:
      return null;
  }
}
