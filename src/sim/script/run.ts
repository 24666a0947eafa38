// A script's result on one host, for the library and the command.
import { concat } from '../../core/bytes.js';
import type { Reporter } from '../../core/errors.js';
import type { HostConfig } from '../../kernel/host-config.js';
import { PcapWriter } from '../../wire/pcap-writer.js';
import type { Defines } from './preprocessor.js';
import { Runner } from './runner.js';
import { settingsOf, type Overrides } from './settings.js';
import type { FileReader } from './shell.js';
import type { Script } from './syntax.js';
import { Verdict } from './verdict.js';

/** Those that a script also has as --option lines win over it, as packetdrill's flags do. */
export interface ScriptOptions {
  /** Names for #ifdef, and the values that replace them. */
  defines?: Defines;
  ipVersion?: 'ipv4' | 'ipv6';
  localIp?: string;
  remoteIp?: string;
  mtu?: number | string;
  toleranceUsecs?: number | string;
  /** Gives a file of settings that the script names, such as `../common/defaults.sh`. */
  readFile?: FileReader;
}

/** All but `result` are null for a script that passed. */
export type ScriptRow = {
  result: 'passed' | 'failed' | 'unsupported';
  line: number | null;
  expected: string | null;
  /** For an unsupported line, what it needs. */
  got: string | null;
};

export interface ScriptResult extends ScriptRow {
  /** What was assumed or left out. */
  notes: string[];
  /** Every segment up to the end of the run, with the kernel's own numbers. */
  toPcap: () => Uint8Array;
}

export function overridesOf(options: ScriptOptions): Overrides {
  const { ipVersion, localIp, remoteIp, mtu, toleranceUsecs } = options;
  return {
    ip_version: ipVersion,
    local_ip: localIp,
    remote_ip: remoteIp,
    mtu,
    tolerance_usecs: toleranceUsecs,
  };
}

function shortened(text: string): string {
  const line = text.replace(/(\s|\\\n)+/g, ' ');
  return line.length > 240 ? `${line.slice(0, 237)}...` : line;
}

/** `runner` is null if the script's options stopped it before its first line. */
export function runParsed(
  script: Script,
  host: HostConfig,
  options: ScriptOptions,
  reporter: Reporter,
): { row: ScriptRow; runner: Runner | null } {
  let runner: Runner | null = null;
  try {
    runner = new Runner(
      host,
      settingsOf(script.settings, overridesOf(options)),
      reporter,
      options.readFile,
    );
    runner.run(script.events);
    return { row: { result: 'passed', line: null, expected: null, got: null }, runner };
  } catch (error) {
    if (!(error instanceof Verdict)) throw error;
    const { result, line, expected, got } = error;
    return {
      row: { result, line, expected: shortened(expected ?? ''), got: shortened(got) },
      runner,
    };
  }
}

export function noteIgnoredSysctls(names: ReadonlySet<string>, reporter: Reporter): void {
  if (names.size === 0) return;
  reporter.note(
    `these sysctls are not modelled, and keep their defaults: ${[...names].join(', ')}`,
  );
}

export function pcapOf(runner: Runner | null): Uint8Array {
  const pieces: Uint8Array[] = [];
  writePcap(runner, (bytes) => pieces.push(bytes.slice()));
  return concat(pieces);
}

export function writePcap(runner: Runner | null, write: (bytes: Uint8Array) => void): void {
  const writer = new PcapWriter(runner?.scheduler.startNs ?? 0n, write);
  for (const { segment, time } of runner?.tun.steps ?? []) if (segment) writer.add(segment, time);
  writer.flush();
}
