// What connect() does before the SYN: it finds a tuple that is free, and an ISN for it.
import type { Tuple } from '../../inet/address.js';
import type { Binding } from '../bind-table.js';
import { NEVER } from '../host-clock.js';
import type { Stack } from '../stack.js';
import { TcpConnection } from './connection.js';
import { planFastOpen } from './fast-open-client.js';
import {
  linkMss,
  tcp_select_initial_window,
  tcp_syn_options,
  type SynOptions,
} from './negotiation.js';
import { tcp_connect } from './opening.js';
import { TimeWait } from './time-wait.js';

interface Wishes {
  readonly syn: SynOptions;
  readonly noDelay: boolean;
  readonly fastOpenData?: Uint8Array;
}

/** A socket that is `bound` has its port already. Null if no tuple is free. */
function freeTuple(stack: Stack, wanted: Tuple, bound: Binding | null): Tuple | null {
  if (!bound) return stack.withFreePort('tcp', wanted);
  const occupant = stack.tables.tcp.find(wanted);
  if (!occupant || (occupant.reusableAt?.(true) ?? Infinity) <= stack.clock.now) return wanted;
  stack.device.count('noFreePort', wanted);
  return null;
}

/** Also stands for tcp_v6_connect(). Null for EADDRNOTAVAIL. */
export function tcp_v4_connect(
  stack: Stack,
  wanted: Tuple,
  bound: Binding | null,
  wishes: Wishes,
): TcpConnection | null {
  const tuple = freeTuple(stack, wanted, bound);
  if (!tuple) return null;
  const { kernel, tables } = stack;
  const { binds } = tables.tcp;
  const occupant = tables.tcp.find(tuple);
  const old = occupant instanceof TimeWait ? occupant : null;
  if (old) {
    stack.mib.TcpExtTWRecycled++;
    old.remove();
  }

  const offer = tcp_syn_options(kernel.config, linkMss(tuple, stack.mtu), wishes.syn);
  const connection = new TcpConnection(stack, {
    tuple,
    binding: bound
      ? binds.share(bound)
      : binds.claim({
          address: tuple.src,
          port: tuple.sport,
          isExplicit: false,
          reusesAddress: false,
        }),
    isn: old?.nextIsn ?? stack.clock.isn('tcp', tuple),
    window: tcp_select_initial_window(kernel.config, offer.mss, old !== null),
    tsOffset: offer.timestamps ? kernel.tsOffset(tuple) : 0,
    noDelay: wishes.noDelay,
    maxMss: offer.mss || Infinity,
  });
  connection.offer = offer;
  connection.hasOwner = true;
  // The old connection's last timestamp goes on guarding the new one.
  connection.tsRecent = old?.tsRecent ?? 0;
  connection.tsRecentAt = old?.tsRecentAt ?? NEVER;

  const plan = wishes.fastOpenData && planFastOpen(connection);
  connection.fastOpen = plan?.option ?? null;
  tcp_connect(connection, old ? 'time-wait' : 'isn', wishes.fastOpenData?.slice(0, plan?.room));
  return connection;
}
