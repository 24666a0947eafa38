// The host file, format 1: a kernel's secrets, clock, sysctls and port state as JSON.
import * as v from 'valibot';
import { machineFor } from '../arch/machine.js';
import { OnWarning } from '../core/argument-kinds.js';
import { checked, unlessIndex } from '../core/arguments.js';
import { toHex } from '../core/bytes.js';
import { SecseqError } from '../core/errors.js';
import { range } from '../core/integers.js';
import { isRecord, parseJson, withPlainKeys } from '../core/json.js';
import {
  keysOf,
  parseBigInt,
  parseInteger,
  parseUint32,
  parseUint64,
  quote,
} from '../core/text.js';
import { MAX_TABLE_SIZE } from '../net/port-search.js';
import { parseHz } from './clock.js';
import { configureHost, type HostConfig, type HostOptions } from './host-config.js';
import { settingsOf } from './profile.js';
import { storedSysctls } from './sysctl.js';

const FORMAT = 1;

const Integer = v.union([v.number(), v.string()], 'a whole number');
const Text = v.string('text in quotes');
const FileText = v.string("a host file's text");
const AnObject = v.custom<Record<string, unknown>>(isRecord, 'an object');

function tableOf<Value extends v.GenericSchema>(
  value: Value,
): v.GenericSchema<unknown, Record<string, v.InferOutput<Value>>> {
  return v.pipe(AnObject, v.record(v.string(), value));
}

const HostFile = v.object(
  {
    format: Integer,
    kernel: v.string('text in quotes, such as "4.10"'),
    arch: v.nullish(Text),
    hz: v.nullish(Integer),
    release: v.nullish(Text),
    secrets: v.nullish(tableOf(v.nullable(v.string('hex digits in quotes')))),
    clock: v.nullish(
      v.object({ realtime_ns: Integer, jiffies: Integer, monotonic_ns: Integer }, 'an object'),
    ),
    sysctl: v.nullish(
      tableOf(v.union([v.number(), v.string(), v.array(Integer)], 'a number or a list of numbers')),
    ),
    config: v.nullish(tableOf(v.boolean('true or false'))),
    state: v.nullish(
      v.object(
        { port_hint: v.nullish(Integer), table_perturb: v.nullish(tableOf(Integer)) },
        'an object',
      ),
    ),
    addresses: v.nullish(v.array(Text, 'a list')),
    behaviour: v.nullish(tableOf(v.union([v.string(), v.number()], "a rule's name in quotes"))),
    simulated: v.nullish(Text),
  },
  'an object',
);

function validate(json: unknown): v.InferOutput<typeof HostFile> {
  if (!isRecord(json))
    throw new SecseqError('a host file is one JSON object, with "format" and "kernel"');
  if (json.format !== undefined && Number(json.format) !== FORMAT) {
    throw new SecseqError(
      `format ${quote(json.format)} is not known; this release reads format ${FORMAT}`,
    );
  }
  const result = v.safeParse(HostFile, json);
  if (result.success) return result.output;
  const [issue] = result.issues;
  const problem = issue.input === undefined ? 'is missing' : `must be ${issue.message}`;
  throw new SecseqError(`${quote(v.getDotPath(issue))} ${problem}`);
}

/** Reads a host file's text into the options that `Host` takes. */
export function parseHostFile(text: string, onWarning?: (message: string) => void): HostOptions {
  checked('text', FileText, text);
  onWarning = checked('onWarning', OnWarning, unlessIndex(onWarning, arguments.length));
  if (text.trim() === '')
    throw new SecseqError('the file is empty; a host file is JSON with "format" and "kernel"');
  const json = withPlainKeys(parseJson(text.trimEnd()));
  const { kernel, arch, hz, release, secrets, clock, sysctl, config, state, addresses, behaviour } =
    validate(json);
  for (const key of Object.keys(json as object).filter(
    (name) => !Object.hasOwn(HostFile.entries, name),
  )) {
    onWarning?.(
      `the reader ignored the unknown field ${quote(key)}; the fields are ${keysOf(HostFile.entries).join(', ')}`,
    );
  }
  const perturb = Object.entries(state?.table_perturb ?? {}).map(
    ([index, value]): [number, number] => [
      parseInteger('state.table_perturb index', index, 0, MAX_TABLE_SIZE - 1),
      parseUint32(`state.table_perturb.${index}`, value),
    ],
  );
  return {
    kernel,
    arch: arch ?? undefined,
    hz: hz == null ? undefined : parseHz('hz', hz),
    release: release ?? undefined,
    secrets: Object.fromEntries(
      Object.entries(secrets ?? {}).filter(([, value]) => value !== null),
    ),
    clock:
      clock == null
        ? undefined
        : {
            realtimeNs: parseBigInt('clock.realtime_ns', clock.realtime_ns, 0n, 2n ** 63n - 1n),
            jiffies: parseUint64('clock.jiffies', clock.jiffies),
            monotonicNs: parseUint64('clock.monotonic_ns', clock.monotonic_ns),
          },
    sysctl: (sysctl ?? undefined) as HostOptions['sysctl'],
    config: config ?? undefined,
    state: {
      portHint:
        state?.port_hint == null ? undefined : parseUint32('state.port_hint', state.port_hint),
      tablePerturb: Object.fromEntries(perturb),
    },
    addresses: addresses ?? undefined,
    behaviour: behaviour ?? undefined,
  };
}

export const MAX_HOST_FILE_MIB = 8;

/** Also boots the host once, so that a fault in the file is reported as the file's. */
export function checkHostFile(text: string, onWarning: (message: string) => void): HostOptions {
  const options = parseHostFile(text, onWarning);
  configureHost(options);
  return options;
}

function portState({ profile, portHint, perturbAt }: HostConfig): object | undefined {
  const { tableSize } = profile.portSearch;
  if (tableSize === null) return portHint === null ? undefined : { port_hint: portHint };
  const known = range(tableSize)
    .map((index) => [index, perturbAt(index)])
    .filter(([, value]) => value !== null);
  return known.length === 0 ? undefined : { table_perturb: Object.fromEntries(known) as object };
}

/** The host as it was at boot. `simulated` is the checksum by which --save-hosts knows its own. */
export function formatHostFile(host: HostConfig, simulated?: string): string {
  const { profile, machine, clock } = host;
  const usual = machineFor(machine.name).config;
  const isUsual = keysOf(usual).every((option) => usual[option] === machine.config[option]);
  const file = {
    format: FORMAT,
    kernel: profile.name,
    arch: machine.name,
    hz: host.hz,
    release: host.release ?? undefined,
    behaviour: settingsOf(profile.byHand),
    addresses: host.addresses.length > 0 ? host.addresses : undefined,
    secrets: Object.fromEntries([...host.secrets].map(([name, bytes]) => [name, toHex(bytes)])),
    clock:
      clock === null
        ? undefined
        : {
            realtime_ns: String(clock.realtimeNs),
            jiffies: String(clock.jiffies),
            monotonic_ns: String(clock.monotonicNs),
          },
    sysctl: storedSysctls(profile, host.sysctl, host.sysctlsSet),
    config: isUsual ? undefined : machine.config,
    state: portState(host),
    simulated,
  };
  return `${JSON.stringify(file, null, 2)}\n`;
}
