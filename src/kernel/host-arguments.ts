// What `Host` and its methods accept.
import * as v from 'valibot';
import {
  Flag,
  Uint16,
  Uint32,
  Word,
  callback,
  either,
  fields,
  omissible,
  optionalFields,
  table,
  textFor,
  textOrBytes,
  wholeBigInt,
  wholeNumber,
} from '../core/argument-kinds.js';
import { checked, readBy, type Schema } from '../core/arguments.js';
import { SecseqError } from '../core/errors.js';
import { TextOrList, TimeNs, WindowShift } from '../inet/arguments.js';
import { MAX_HZ } from './clock.js';
import {
  checkOptionNames,
  configureHost,
  type HostConfig,
  type HostOptions,
} from './host-config.js';

/** As numbers, 5.10 is 5.1 and 4.20 is 4.2. Programs written for 1.0.0 may say 6.1, and mean it. */
function unambiguous(release: number): string {
  if (!/^(\d+\.1|4\.2)$/.test(String(release)) || release === 6.1) return String(release);
  throw new SecseqError(
    `the number ${release} may mean ${release} or ${release}0; give text, as in '${release}0'`,
  );
}

const KernelName = either(
  Number.isFinite,
  readBy(v.number(), unambiguous),
  textFor("text, such as '5.10'", String),
);

/** `condition && { ... }` gives false for no settings. */
function settings<Value>(schema: Schema<Value>): ReturnType<typeof omissible<Value | undefined>> {
  const None = readBy(v.unknown(), () => undefined);
  return omissible(either((value) => value === false, None, schema));
}

export const SysctlSettings = table(either(Array.isArray, v.array(Word), Word));

const Counters = table(omissible(Uint32)) as Schema<Record<number, number>>;
const PerturbTable = either(
  (value) => Array.isArray(value) || ArrayBuffer.isView(value),
  v.pipe(
    readBy(v.unknown(), (counters): unknown => ({ ...(counters as object) })),
    Counters,
  ),
  Counters,
);

const HostFields = fields({
  kernel: omissible(KernelName),
  arch: omissible(textFor("text, such as 'x86_64'", String)),
  hz: omissible(wholeNumber(1, MAX_HZ)),
  seed: omissible(Word),
  secrets: settings(table(omissible(textOrBytes('hex text or a Uint8Array')))),
  clock: settings(
    fields({
      realtimeNs: wholeBigInt(0n, 2n ** 63n - 1n),
      // The kernel starts its count five minutes below zero.
      jiffies: wholeBigInt(-(2n ** 63n), 2n ** 64n - 1n),
      monotonicNs: wholeBigInt(0n, 2n ** 64n - 1n),
    }),
  ),
  state: settings(fields({ portHint: omissible(Uint32), tablePerturb: omissible(PerturbTable) })),
  sysctl: settings(SysctlSettings),
  config: settings(table(v.optional(v.boolean('true or false')))),
  addresses: omissible(TextOrList),
  release: omissible(Word),
  behaviour: settings(table(Word)),
});

const Boot = readBy(v.any(), (options: HostOptions) => configureHost(checkOptionNames(options)));

/** The types are checked first, and then the values, which depend on the kernel. */
export function checkedHostConfig(options: HostOptions = {}): HostConfig {
  const known = checked('options', HostFields, options);
  return checked('options', Boot, { ...options, ...known });
}

const time = v.optional(TimeNs);
const counter = v.optional(Uint32);

export const Moment = optionalFields({ time });

export const PortSearch = optionalFields({
  time,
  isBusy: v.optional(callback<(port: number) => unknown>()),
});

/** A promise is true, so an async `isBusy` would find every port busy. */
export const Busyness: Schema<boolean> = readBy(
  v.custom((value) => typeof (value as Promise<unknown>)?.then !== 'function', 'true or false'),
  Boolean,
);

/** Like a null `wscale`, a null flag leaves its option out. */
const Offered = v.optional(readBy(v.nullable(Flag), Boolean));

export const OfferedSyn = fields({
  clientIsn: Uint32,
  time,
  counter,
  mss: v.optional(Uint16),
  wscale: WindowShift,
  sack: Offered,
  timestamps: Offered,
  ecn: Offered,
});

export const EchoedAck = fields({
  cookie: Uint32,
  clientIsn: Uint32,
  time,
  counter,
  tsecr: v.optional(Uint32),
});

export const Caller = optionalFields({ time, cpu: omissible(Uint32), pid: omissible(Uint32) });

/** As in Node's `randomBytes`, a length is never text. */
export const ByteCount: Schema<number> = either(
  (value) => typeof value === 'string',
  v.never('a number'),
  wholeNumber(0, 2 ** 24),
);
