// The arguments of a script's calls, and the constants that they may name, with x86 Linux's values.
import { SecseqError } from '../../core/errors.js';
import { plural } from '../../core/text.js';
import { POLL } from '../../transport/tcp/info.js';
import type { Argument, Call } from './syntax.js';
import { Unsupported } from './verdict.js';

export const CONSTANTS = {
  AF_INET: 2,
  AF_INET6: 10,
  SOCK_STREAM: 1,
  SOCK_NONBLOCK: 0x800,
  SOCK_CLOEXEC: 0x80000,
  IPPROTO_IP: 0,
  IPPROTO_TCP: 6,
  SOL_IP: 0,
  SOL_SOCKET: 1,
  SOL_TCP: 6,
  SO_REUSEADDR: 2,
  SO_ERROR: 4,
  SO_SNDBUF: 7,
  SO_LINGER: 13,
  IP_BIND_ADDRESS_NO_PORT: 24,
  TCP_NODELAY: 1,
  TCP_MAXSEG: 2,
  TCP_SYNCNT: 7,
  TCP_DEFER_ACCEPT: 9,
  TCP_FASTOPEN: 23,
  TCP_FASTOPEN_KEY: 33,
  SHUT_RD: 0,
  SHUT_WR: 1,
  SHUT_RDWR: 2,
  MSG_DONTWAIT: 0x40,
  MSG_NOSIGNAL: 0x4000,
  MSG_FASTOPEN: 0x20000000,
  F_GETFL: 3,
  F_SETFL: 4,
  O_RDWR: 2,
  O_NONBLOCK: 0x800,
  SIOCINQ: 0x541b,
  FIONREAD: 0x541b,
  ...POLL,
  // What SO_ERROR may hold.
  EPIPE: 32,
  ECONNABORTED: 103,
  ECONNRESET: 104,
  ETIMEDOUT: 110,
  ECONNREFUSED: 111,
};

export function numberOf(argument: Argument): number {
  if (argument.kind === 'number') return argument.value;
  if (argument.kind === 'or') return argument.items.reduce((all, item) => all | numberOf(item), 0);
  if (argument.kind !== 'symbol') throw new Unsupported('an argument of another form');
  if (Object.hasOwn(CONSTANTS, argument.name))
    return CONSTANTS[argument.name as keyof typeof CONSTANTS];
  throw new Unsupported(`${argument.name}, which is neither modelled nor defined`);
}

export function itemsOf(argument: Argument): readonly Argument[] {
  if (argument.kind === 'array' || argument.kind === 'struct') return argument.items;
  throw new Unsupported('an argument of another form');
}

/** A number by reference, as in `[1]`. */
export function pointee(argument: Argument): number {
  if (argument.kind === 'array' && argument.items.length === 1) return numberOf(argument.items[0]);
  if (argument.kind === 'number') throw new SecseqError(`write this value as [${argument.value}]`);
  throw new Unsupported('a value other than one number in brackets');
}

/** Any field that is not among `known` is unsupported, and one that is left out is 0. */
export function fieldsOf<Name extends string>(
  struct: Argument,
  known: readonly Name[],
): Record<Name, Argument> {
  const fields = new Map<string, Argument>(
    known.map((name) => [name, { kind: 'number', value: 0 }]),
  );
  for (const item of itemsOf(struct)) {
    if (item.kind !== 'field') throw new Unsupported('an argument of another form');
    if (!fields.has(item.name)) throw new Unsupported(`the field ${item.name}`);
    fields.set(item.name, item.value);
  }
  return Object.fromEntries(fields) as Record<Name, Argument>;
}

/** A script writes `...` for buffers and addresses, and leaves them to us. */
export function requireAny(...args: Argument[]): void {
  if (args.every(({ kind }) => kind === 'any')) return;
  throw new Unsupported('a buffer or an address other than "..."');
}

export function sizeOf(argument: Argument): number {
  const size = numberOf(argument);
  if (size >= 0) return size;
  throw new Unsupported('a negative size');
}

/** The bytes in all of `[{..., 100}, {..., 200}]`. */
export function iovecBytes(argument: Argument): number {
  return itemsOf(argument).reduce((sum, iovec) => {
    const [buffer, size, ...rest] = itemsOf(iovec);
    if (!size || rest.length > 0) throw new SecseqError('an iovec is written as {..., 1000}');
    requireAny(buffer);
    return sum + sizeOf(size);
  }, 0);
}

/** Refuses any flag that is not among `known`. */
export function flagsOf(argument: Argument, known: number): number {
  const flags = numberOf(argument);
  if ((flags & ~known) === 0) return flags;
  throw new Unsupported(`the flags 0x${((flags & ~known) >>> 0).toString(16)}`);
}

/** A string with C's \xNN escapes. */
export function bytesOf(argument: Argument): Uint8Array {
  if (argument.kind !== 'string' || /\\(?!x[\da-f]{2})|[^ -~]/i.test(argument.text))
    throw new Unsupported('a string of other than ASCII and \\xNN');
  const characters = argument.text.match(/\\x..|./g) ?? [];
  return Uint8Array.from(characters, (each) =>
    each.length > 1 ? parseInt(each.slice(2), 16) : each.charCodeAt(0),
  );
}

export function requireCount({ name, args }: Call, count: number): void {
  if (args.length === count) return;
  throw new SecseqError(`${name} takes ${plural(count, 'argument')}, not ${args.length}`);
}
