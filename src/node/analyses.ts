// replay, connections, verify and audit for programs. The rows are those that the commands print.
import { AUDIT_READING, Auditor } from '../analysis/audit/auditor.js';
import { AUDIT_FIELDS, type AuditRow } from '../analysis/audit/fields.js';
import { CONNECTIONS_READING, Connections } from '../analysis/connections/connections.js';
import {
  ATTEMPT_FIELDS,
  defaultFields,
  type ConnectionRow,
} from '../analysis/connections/fields.js';
import { SERVER_FIELDS, type ServerRow } from '../analysis/connections/server-fields.js';
import { Servers } from '../analysis/connections/servers.js';
import {
  DEFAULT_PREDICTIONS,
  REPLAY_FIELDS,
  predictionsAmong,
  type Prediction,
  type ReplayRow,
} from '../analysis/replay/fields.js';
import { REPLAY_READING, Replayer } from '../analysis/replay/replayer.js';
import { VERIFY_FIELDS, type VerifyRow } from '../analysis/verify/fields.js';
import { parseVerifyOptions, type VerifyOptions } from '../analysis/verify/options.js';
import { Verifier } from '../analysis/verify/verifier.js';
import { checked, unlessIndex } from '../core/arguments.js';
import { sayingOnce, type Reporter } from '../core/errors.js';
import { keysOf } from '../core/text.js';
import { parsePrefixes } from '../inet/parse.js';
import { reportDoubts } from '../kernel/doubts.js';
import type { HostConfig } from '../kernel/host-config.js';
import { modelOf, type Host, type When } from '../kernel/host.js';
import { pickFields, rowsOf } from '../wire/fields.js';
import { PACKET_FIELDS } from '../wire/packet-fields.js';
import { Auditing, Replaying, Tracking, Verifying } from './analysis-arguments.js';
import { Path, Paths } from './path-arguments.js';
import { readPackets } from './read-packets.js';

interface InputOptions {
  /** For a table: which column is which, as `--columns` takes it. */
  columns?: string;
  /** Hears once of each thing that was skipped or could not be computed. Default: Node's warnings. */
  onWarning?: (message: string) => void;
}

/** A program sees what is only inferred in `host.behaviours`, but an unknown release is a warning. */
function configOf(host: Host, reporter: Reporter): HostConfig {
  const { config } = modelOf(host);
  reportDoubts(config, [], reporter);
  return config;
}

function reporterFor({
  onWarning = (message): void => process.emitWarning(message),
}: InputOptions): Reporter {
  return { note: () => undefined, warn: sayingOnce(onWarning) };
}

export async function* replayFile(
  path: string,
  host: Host,
  options: InputOptions & When & { predict?: readonly Prediction[] } = {},
): AsyncGenerator<ReplayRow> {
  const file = checked('path', Path, path);
  const given = checked('options', Replaying, options);
  const reporter = reporterFor(given);
  const chosen = given.predict ?? DEFAULT_PREDICTIONS;
  const fields = pickFields(REPLAY_FIELDS, [...keysOf(PACKET_FIELDS), ...predictionsAmong(chosen)]);
  const config = configOf(host, reporter);
  const replayer = new Replayer([config], given.time, reporter);
  const reading = { reporter, ...REPLAY_READING, columns: given.columns };
  for await (const batch of readPackets(file, reading))
    yield* rowsOf(fields, replayer.replay(batch)[0]);
}

export function connectionsFiles(
  paths: string | readonly string[],
  options?: InputOptions & { summary?: false },
): AsyncGenerator<ConnectionRow>;
export function connectionsFiles(
  paths: string | readonly string[],
  options: InputOptions & { summary: true },
): AsyncGenerator<ServerRow>;
export async function* connectionsFiles(
  paths: string | readonly string[],
  options: InputOptions & { summary?: boolean } = {},
): AsyncGenerator<ConnectionRow | ServerRow> {
  const files = checked('paths', Paths, paths);
  const given = checked('options', Tracking, options);
  const reporter = reporterFor(given);
  const connections = new Connections(files, reporter);
  const batches = connections.read((path) =>
    readPackets(path, { reporter, ...CONNECTIONS_READING, columns: given.columns }),
  );
  if (!given.summary) {
    const fields = pickFields(ATTEMPT_FIELDS, defaultFields(files));
    for await (const batch of batches) yield* rowsOf(fields, batch);
    return;
  }
  const servers = new Servers();
  for await (const batch of batches) servers.add(batch);
  connections.noteDoubts();
  for (const batch of servers.batches(reporter)) yield* rowsOf(SERVER_FIELDS, batch);
}

export async function* verifyFile(
  path: string,
  host: Host,
  options: InputOptions & VerifyOptions = {},
): AsyncGenerator<VerifyRow> {
  const file = checked('path', Path, path);
  const given = checked('options', Verifying, options);
  const reporter = reporterFor(given);
  const config = configOf(host, reporter);
  const verifier = new Verifier(config, parseVerifyOptions(config, given, reporter), reporter);
  for await (const batch of readPackets(file, {
    reporter,
    segments: verifier.segments,
    columns: given.columns,
  })) {
    yield* rowsOf(VERIFY_FIELDS, verifier.push(batch));
  }
  yield* rowsOf(VERIFY_FIELDS, verifier.flush());
}

export async function auditFiles(
  paths: readonly string[],
  options: InputOptions & Pick<VerifyOptions, 'addr'> = {},
): Promise<AuditRow[]> {
  const files = checked('paths', Paths, paths);
  const given = checked('options', Auditing, unlessIndex(options, arguments.length));
  const reporter = reporterFor(given);
  const auditor = new Auditor(reporter, undefined, parsePrefixes(given.addr));
  for (const path of files) {
    auditor.nextFile();
    for await (const batch of readPackets(path, {
      reporter,
      ...AUDIT_READING,
      columns: given.columns,
    })) {
      auditor.push(batch);
    }
  }
  return Array.from(auditor.batches(), (batch) => rowsOf(AUDIT_FIELDS, batch)).flat();
}
