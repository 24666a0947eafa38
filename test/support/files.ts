import { existsSync, mkdtempSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { inject } from 'vitest';
import { readPackets } from '../../src/node/read-packets.js';
import { rowsOf } from '../../src/wire/fields.js';
import { PACKET_FIELDS } from '../../src/wire/packet-fields.js';
import { packetsIn } from './batches.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const fixture = (...path) => join(ROOT, 'fixtures', ...path);

export const parseLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
export const readLines = (path) => parseLines(readFileSync(path, 'utf8'));

export const BOOTS = readdirSync(fixture('boots'));
export const LIFECYCLES = readdirSync(fixture('lifecycle'));
export const capturesOf = (boot) =>
  readdirSync(fixture('boots', boot)).filter((file) => file.endsWith('.pcap'));
/** These also overflow a queue, let cookies expire and speak DCCP. */
export const isLongBoot = (boot) => capturesOf(boot).includes('overflow.pcap');
/** These have the recorder's probes, of queues, ports and cookies. */
export const isProbedBoot = (boot) => existsSync(fixture('boots', boot, 'probes'));

/** What was recorded of one boot's packets. */
export const recorded = (boot, file?) =>
  readLines(fixture('boots', boot, 'expected.jsonl')).filter((line) => !file || line.file === file);

const scratchFolder = mkdtempSync(join(inject('scratchRoot'), 'worker-'));
let scratchFiles = 0;

/** A new path, with these contents if any are given. */
export function scratch(contents?) {
  const path = join(scratchFolder, `file-${scratchFiles++}`);
  if (contents !== undefined) writeFileSync(path, contents);
  return path;
}

export const newFolder = () => mkdtempSync(join(scratchFolder, 'folder-'));

export function listener() {
  const [warnings, notes] = [[], []] as string[][];
  return {
    warnings,
    notes,
    warn: (message) => void warnings.push(message),
    note: (message) => void notes.push(message),
  };
}

export const PACKET_KEYS = Object.keys(PACKET_FIELDS);

export async function read(path, options = {}) {
  const reporter = listener();
  const [packets, rows] = [[], []];
  for await (const batch of readPackets(path, { reporter, ...options })) {
    packets.push(...packetsIn(batch));
    rows.push(...rowsOf(PACKET_FIELDS, { length: batch.length, packets: batch }));
  }
  return { packets, rows, ...reporter };
}

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

export const pick = (object, keys) => Object.fromEntries(keys.map((key) => [key, object[key]]));
