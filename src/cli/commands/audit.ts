import type { Command } from 'commander';
import { AUDIT_READING, Auditor } from '../../analysis/audit/auditor.js';
import { AUDIT_FIELDS, type AuditRow } from '../../analysis/audit/findings.js';
import { facts } from '../../explain/blocks.js';
import { CHECK_FAILED, Context, addRowOptions, type CommonFlags } from '../context.js';
import { printBlocks, printLines } from '../draw.js';
import { INPUT_HELP, addColumnsOption, readInput } from '../input.js';
import { RowWriter } from '../row-writer.js';

interface Flags extends CommonFlags {
  columns?: string;
}

/** The evidence is too long for a table's column, so it follows the table, once for each text. */
function printEvidence(context: Context, evidence: Map<string, string>): void {
  if (evidence.size === 0) return;
  printLines(context, ['']);
  printBlocks(context, [facts(...evidence)]);
}

const isFinding = ({ verdict }: AuditRow): boolean =>
  verdict === 'predictable' || verdict === 'weak';

async function audit(paths: string[], flags: Flags, context: Context): Promise<void> {
  const auditor = new Auditor(context.reporter);
  for (const path of paths) {
    auditor.nextFile();
    for await (const batch of readInput(
      context,
      path,
      { ...AUDIT_READING, columns: flags.columns },
      false,
    )) {
      for (const packet of batch) auditor.push(packet);
    }
  }
  const isTable = context.format === 'table';
  const writer = new RowWriter(
    context,
    AUDIT_FIELDS.filter((field) => !isTable || field !== 'evidence'),
  );
  const evidence = new Map<string, string>();
  for (const row of auditor.rows()) {
    if (isFinding(row)) process.exitCode = CHECK_FAILED;
    if (isTable)
      evidence.set(isFinding(row) ? `${row.src} ${row.role}` : row.verdict, row.evidence);
    writer.write(row);
  }
  writer.flush();
  printEvidence(context, evidence);
}

export function define(command: Command): void {
  command
    .description('look for predictable ISNs, with no secrets')
    .argument('<files...>', INPUT_HELP);
  addRowOptions(addColumnsOption(command), 'secseq audit before-reboot.pcap after-reboot.pcap');
  command.action((paths: string[], flags: Flags) =>
    Context.run(flags, paths, (context) => audit(paths, flags, context)),
  );
}
