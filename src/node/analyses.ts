// replay, verify and audit for programs. The rows are those that the commands print.
import { AUDIT_READING, Auditor } from '../analysis/audit/auditor.js';
import type { AuditRow } from '../analysis/audit/findings.js';
import {
  DEFAULT_REPLAY_FIELDS,
  PREDICTIONS,
  Replayer,
  type ReplayRow,
} from '../analysis/replay/replayer.js';
import { parseVerifyOptions, type VerifyOptions } from '../analysis/verify/options.js';
import { Verifier, type VerifyRow } from '../analysis/verify/verifier.js';
import { sayingOnce, type Reporter } from '../core/errors.js';
import { oneOf } from '../core/text.js';
import { parseTime } from '../inet/time.js';
import { reportDoubts } from '../kernel/doubts.js';
import type { HostConfig } from '../kernel/host-config.js';
import type { Host, When } from '../kernel/host.js';
import { readPackets } from './read-packets.js';

interface InputOptions {
  /** For a table: which column is which, as `--columns` takes it. */
  columns?: string;
  /** Hears once of each thing that was skipped or could not be computed. Default: Node's warnings. */
  onWarning?: (message: string) => void;
}

/** A program sees what is only inferred in `host.behaviours`, but an unknown release is a warning. */
function configOf({ model }: Host, reporter: Reporter): HostConfig {
  reportDoubts(model.config, [], reporter);
  return model.config;
}

function reporterFor({
  onWarning = (message): void => process.emitWarning(message),
}: InputOptions): Reporter {
  return { note: () => undefined, warn: sayingOnce(onWarning) };
}

export async function* replayFile(
  path: string,
  host: Host,
  options: InputOptions & When & { predict?: readonly (typeof PREDICTIONS)[number][] } = {},
): AsyncGenerator<ReplayRow> {
  const reporter = reporterFor(options);
  const fields =
    options.predict?.map((field) => oneOf('prediction', field, PREDICTIONS)) ??
    DEFAULT_REPLAY_FIELDS;
  const replayer = new Replayer(
    configOf(host, reporter),
    fields,
    options.time === undefined ? undefined : parseTime(options.time),
    reporter,
  );
  for await (const batch of readPackets(path, {
    reporter,
    columns: options.columns,
  })) {
    for (const packet of batch) yield replayer.row(packet);
  }
}

export async function* verifyFile(
  path: string,
  host: Host,
  options: InputOptions & VerifyOptions & { acks?: boolean } = {},
): AsyncGenerator<VerifyRow> {
  const reporter = reporterFor(options);
  const config = configOf(host, reporter);
  const verifier = new Verifier(config, parseVerifyOptions(config, options, reporter), reporter);
  for await (const batch of readPackets(path, {
    reporter,
    segments: options.acks ? 'all' : 'handshakes',
    columns: options.columns,
  })) {
    for (const packet of batch) yield* verifier.push(packet);
  }
  yield* verifier.flush();
}

export async function auditFiles(
  paths: readonly string[],
  options: InputOptions = {},
): Promise<AuditRow[]> {
  const reporter = reporterFor(options);
  const auditor = new Auditor(reporter);
  for (const path of paths) {
    auditor.nextFile();
    for await (const batch of readPackets(path, {
      reporter,
      ...AUDIT_READING,
      columns: options.columns,
    })) {
      for (const packet of batch) auditor.push(packet);
    }
  }
  return [...auditor.rows()];
}
