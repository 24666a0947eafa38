// Steps that several lessons share: whose hash this is, and what goes into it.
import { hex } from '../core/bytes.js';
import { familyOf, formatAddress, formatEndpoint, type Tuple } from '../inet/address.js';
import type { Kernel } from '../kernel/kernel.js';
import { walkLayout } from '../net/hash-input.js';
import { KEY_BYTES, type TupleHash } from '../net/tuple-hashes.js';
import { prose, shellWord, type Block } from './blocks.js';

export function both32(value: number): string {
  return `${String(value).padStart(10)}  0x${hex(value, 8)}`;
}

export function panelTitle({ profile, config }: Kernel, hash: TupleHash): string {
  return `${profile.name} on ${config.machine.name}: ${hash.algorithm}`;
}

export function endpoints({ src, sport, dst, dport }: Tuple): [string, string] {
  return [formatEndpoint(src, sport), formatEndpoint(dst, dport)];
}

export function endpointArguments(tuple: Tuple): string {
  return endpoints(tuple).map(shellWord).join(' ');
}

function howKeyed({ algorithm }: TupleHash, tuple: Tuple): string {
  const secret = `${KEY_BYTES[algorithm]}-byte secret`;
  if (algorithm === 'SipHash-2-4') return `are SipHash's message, and the ${secret} is its key`;
  if (algorithm === 'SHA-1')
    return `start a 64-byte block. A ${secret} fills the rest of it and SHA-1's state`;
  return familyOf(tuple.src) === 4
    ? `go into MD5's state. MD5 has no key, so the ${secret} plays the message`
    : `fill MD5's state, and the rest is added to the ${secret}, which plays the message`;
}

export function inputSteps(kernel: Kernel, hash: TupleHash, tuple: Tuple, counter = 0): Block[] {
  const family = familyOf(tuple.src);
  const runs = walkLayout(
    hash.layouts[family],
    family,
    kernel.config.machine.order,
    tuple,
    counter,
  );
  const labels = {
    saddr: `saddr ${formatAddress(tuple.src)}`,
    daddr: `daddr ${formatAddress(tuple.dst)}`,
    sport: `sport ${tuple.sport}`,
    dport: `dport ${tuple.dport}`,
    counter: `counter ${counter}`,
    padding: 'zeros',
  };
  const length = runs.reduce((sum, run) => sum + run.bytes.length, 0);
  return [
    prose(`These ${length} bytes ${howKeyed(hash, tuple)}.`),
    { type: 'bytes', runs: runs.map((run) => ({ ...run, label: labels[run.source] })) },
  ];
}
