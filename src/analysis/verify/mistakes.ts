// The mistakes that people usually make when they copy Linux's numbers, or describe their kernel.
import { machineFor } from '../../arch/machine.js';
import { swapWords } from '../../core/bytes.js';
import { reversed, type Tuple } from '../../inet/address.js';
import type { Instant } from '../../inet/instant.js';
import { SECOND } from '../../inet/time.js';
import { alternativesTo, withProfile, type Alternative } from '../../kernel/alternatives.js';
import { behavioursBehind } from '../../kernel/doubts.js';
import { KERNEL_NAMES } from '../../kernel/histories/kernel-names.js';
import type { HostConfig } from '../../kernel/host-config.js';
import type { Kernel } from '../../kernel/kernel.js';
import { profileOf } from '../../kernel/profile.js';

export interface Mistake {
  readonly name: string;
  readonly detail?: string;
  /** In place of `detail`, for the mistake of taking the kernel to follow other rules. */
  readonly alternative?: Alternative;
  /** Two mistakes about one thing are never made together. */
  readonly about: string;
  readonly changeHost?: (config: HostConfig) => HostConfig;
  readonly bendTuple?: (tuple: Tuple) => Tuple;
  readonly bendClientIsn?: (isn: number) => number;
  readonly swapsResult?: boolean;
  readonly swapsHash?: boolean;
  /** The ISN's clock, in place of 64 ns. */
  readonly tickNs?: number;
  /** The cookie's counter, or a search for any. */
  readonly counter?: ((kernel: Kernel, time: Instant) => number) | 'any';
  readonly allowsAnyMss?: boolean;
}

const swap16 = (port: number): number => ((port & 0xff) << 8) | (port >> 8);
const swapPorts = (tuple: Tuple): Tuple => ({
  ...tuple,
  sport: swap16(tuple.sport),
  dport: swap16(tuple.dport),
});
const swapAddresses = (tuple: Tuple): Tuple => ({
  ...tuple,
  src: [...swapWords(Uint8Array.from(tuple.src), 4)],
  dst: [...swapWords(Uint8Array.from(tuple.dst), 4)],
});

/** The SYN-ACK's acknowledgement number, where the SYN's own number belongs. */
export const ISN_PLUS_ONE: Mistake = {
  name: "the client's ISN + 1 in the cookie",
  about: 'client',
  bendClientIsn: (isn) => isn + 1,
};

const IN_THE_INPUT: Mistake[] = [
  { name: 'ends swapped', about: 'ends', bendTuple: reversed },
  { name: 'ports in host order', about: 'order', bendTuple: swapPorts },
  { name: 'addresses in host order', about: 'order', bendTuple: swapAddresses },
  {
    name: 'addresses and ports in host order',
    about: 'order',
    bendTuple: (tuple) => swapPorts(swapAddresses(tuple)),
  },
  { name: "the client's ISN left out of the cookie", about: 'client', bendClientIsn: () => 0 },
  ISN_PLUS_ONE,
  ...[8, 4].map((size) => ({
    name: 'key words byte-swapped',
    detail: `${8 * size}-bit words`,
    about: 'key',
    changeHost: (config: HostConfig): HostConfig => ({
      ...config,
      secrets: new Map([...config.secrets].map(([name, bytes]) => [name, swapWords(bytes, size)])),
    }),
  })),
];

/** RFC 793's clock, and the shift that comes nearest to it. */
export const OTHER_CLOCKS: Mistake[] = [
  { name: 'a clock of 4 µs in place of 64 ns', about: 'clock', tickNs: 4000 },
  { name: 'a clock of 4 µs in place of 64 ns', detail: '4096 ns', about: 'clock', tickNs: 4096 },
];

const COUNTER_BASES: Record<string, Mistake['counter']> = {
  'minutes since boot': ({ clock }, time) => Math.floor(clock.uptime(time, SECOND) / 60),
  'minutes since 1970': (_, { seconds }) => Math.floor(seconds / 60),
  'seconds since 1970 over 64': (_, { seconds }) => Math.floor(seconds / 64),
};

const IN_THE_RESULT: Mistake[] = [
  { name: 'the result byte-swapped', about: 'result', swapsResult: true },
  { name: 'the hash byte-swapped before the clock is added', about: 'result', swapsHash: true },
  ...OTHER_CLOCKS,
  ...Object.entries(COUNTER_BASES).map(([detail, counter]) => ({
    name: 'a counter on another base',
    detail,
    about: 'counter',
    counter,
  })),
  { name: 'another MSS', about: 'mss', allowsAnyMss: true },
];

/** It is tried last, since it fits wherever any other mistake about the counter does. */
export const ANY_COUNTER: Mistake = {
  name: 'a good cookie for another minute than expected: a counter with another base or period or another HZ or uptime or a clock offset',
  about: 'counter',
  counter: 'any',
};

function inTheDescription(config: HostConfig): Mistake[] {
  const otherOrder = machineFor(config.machine.order === 'little' ? 'mips' : 'x86_64');
  return [
    ...KERNEL_NAMES.map((name) => ({
      name: 'another profile',
      detail: name,
      about: 'rules',
      changeHost: (host: HostConfig) => withProfile(host, profileOf(name)),
    })),
    ...(['isn', 'cookie'] as const)
      .flatMap((output) => alternativesTo(config, behavioursBehind([output], config)))
      .map((alternative) => ({
        name: 'another rule',
        alternative,
        about: 'rules',
        changeHost: (host: HostConfig) => withProfile(host, alternative.config.profile),
      })),
    {
      name: 'another byte order',
      detail: `${otherOrder.order}-endian like ${otherOrder.name}`,
      about: 'machine',
      changeHost: (host) => ({ ...host, machine: otherOrder }),
    },
    ...[100, 250, 300, 1000]
      .filter((hz) => hz !== config.hz)
      .map((hz) => ({
        name: 'another HZ',
        detail: String(hz),
        about: 'counter',
        changeHost: (host: HostConfig) => ({ ...host, hz }),
      })),
  ];
}

export function mistakesAbout(config: HostConfig): Mistake[] {
  return [...IN_THE_INPUT, ...IN_THE_RESULT, ...inTheDescription(config)];
}
