// A Fast Open client (RFC 7413, 4.1.3): it asks a server for a cookie once, and from then on may put
// data in its SYNs.
import type { FastOpenOption } from '../../wire/option-list.js';
import { NO_PAYLOAD } from '../../wire/segment.js';
import type { Stack } from '../stack.js';
import type { Arrival } from './arrival.js';
import type { ControlBlock } from './control-block.js';
import { linkMss } from './negotiation.js';

/** The bits of tcp_fastopen. */
export const TFO = {
  client: 0x1,
  server: 0x2,
  clientNeedsNoCookie: 0x4,
  serverNeedsNoCookie: 0x200,
  everyListener: 0x400,
} as const;

/** MAX_TCP_OPTION_SPACE */
const OPTION_BYTES = 40;

/** Null for an option that is absent, or whose cookie has no legal length. */
export function fastOpenOptionOf(
  { options: { fastOpen } }: Arrival,
  stack: Stack,
): FastOpenOption | null {
  if (!fastOpen || (!fastOpen.isExperimental && !stack.profile.fastOpenOption)) return null;
  const { length } = fastOpen.cookie;
  return length === 0 || (length >= 4 && length <= 16 && length % 2 === 0) ? fastOpen : null;
}

/** tcp_send_syn_data(): the SYN's option, and how many bytes of data may go with it. */
export function planFastOpen({ stack, tuple, maxMss }: ControlBlock): {
  option: FastOpenOption | null;
  room: number;
} {
  const peer = stack.peers.find(tuple.dst);
  const mss = Math.min(peer?.mss ?? Infinity, maxMss, linkMss(tuple, stack.mtu));
  const room = Math.max(0, mss - OPTION_BYTES);
  if (stack.sysctl.tcp_fastopen & TFO.clientNeedsNoCookie) return { option: null, room };
  const isExperimental = !stack.profile.fastOpenOption || peer?.ignoredRequests === 1;
  const option = peer?.fastOpen ?? { kind: 'fastOpen', cookie: NO_PAYLOAD, isExperimental };
  return { option, room: option.cookie.length > 0 ? room : 0 };
}

export function tcp_fastopen_cache_set(tcb: ControlBlock, synAck: Arrival, hadData: boolean): void {
  const { stack, tuple, fastOpen: asked } = tcb;
  const { peers } = stack;
  peers.remember(tuple.dst, { mss: tcb.agreement.mss });
  if (!asked) return;
  const given = fastOpenOptionOf(synAck, stack);
  const ignoredRequests = Math.max(
    peers.find(tuple.dst)?.ignoredRequests ?? 0,
    asked.isExperimental ? 2 : 1,
  );
  if (given && given.cookie.length > 0) peers.remember(tuple.dst, { fastOpen: given });
  else if (!given && !hadData && tcb.timeouts === 0) peers.remember(tuple.dst, { ignoredRequests });
}
