import type { Command } from 'commander';
import { AUDIT_READING, Auditor } from '../../analysis/audit/auditor.js';
import { AUDIT_FIELDS, type AuditBatch } from '../../analysis/audit/fields.js';
import { isWeakness } from '../../analysis/audit/findings.js';
import { AuditSamples } from '../../analysis/audit/samples.js';
import { keysOf } from '../../core/text.js';
import { facts } from '../../explain/blocks.js';
import { auditFigure } from '../../explain/isn-charts.js';
import { parsePrefixes } from '../../inet/parse.js';
import { cellAt } from '../../wire/columns.js';
import { pickFields } from '../../wire/fields.js';
import { CHECK_FAILED, Context } from '../context.js';
import { printBlocks, printLines } from '../draw.js';
import { keepHeapSmall } from '../heap.js';
import { INPUT_HELP, addColumnsOption, addressOption, readInput } from '../input.js';
import { addRowOptions, type CommonFlags } from '../output-flags.js';
import { openPlot, plotOption } from '../plot.js';
import { fieldsHelp, rowWriter } from '../rows.js';

interface Flags extends CommonFlags {
  columns?: string;
  addr?: string[];
  plot?: string;
}

/** The evidence is too long for a table's column, so it follows the table, once for each text. */
class EvidenceList {
  /** The texts could fill the memory, so each is worked out again from its row. */
  private readonly rowByLabel = new Map<string, number>();
  private width = 0;

  add(batch: AuditBatch): void {
    const addresses = AUDIT_FIELDS.src.column(batch);
    batch.findings.forEach((finding, row) => {
      const label = isWeakness(finding)
        ? [cellAt(addresses, row), batch.roles[row]].join(' ')
        : finding.verdict;
      this.rowByLabel.set(label, batch.first + row);
      this.width = Math.max(this.width, label.length);
    });
  }

  async print(context: Context, auditor: Auditor): Promise<void> {
    if (this.rowByLabel.size > 0) printLines(context, ['']);
    for (const [label, row] of this.rowByLabel) {
      printBlocks(context, [facts([label.padEnd(this.width), auditor.findingOf(row).evidence])]);
      await context.pause();
    }
  }
}

async function audit(paths: string[], flags: Flags, context: Context): Promise<void> {
  const plot = flags.plot === undefined ? null : openPlot(context, flags.plot);
  await keepHeapSmall();
  const auditor = new Auditor(context.reporter, undefined, parsePrefixes(flags.addr));
  const reading = { ...AUDIT_READING, columns: flags.columns };
  for (const path of paths) {
    auditor.nextFile();
    for await (const batch of readInput(context, path, reading, false)) auditor.push(batch);
  }
  const evidence = context.format === 'table' ? new EvidenceList() : null;
  const names = keysOf(AUDIT_FIELDS).filter((name) => !evidence || name !== 'evidence');
  const writer = rowWriter(context, pickFields(AUDIT_FIELDS, names));
  const samples = new AuditSamples(auditor);
  for (const batch of auditor.batches()) {
    if (plot) samples.add(batch);
    if (batch.findings.some(isWeakness)) process.exitCode = CHECK_FAILED;
    evidence?.add(batch);
    writer.write(batch);
    await context.pause();
  }
  await evidence?.print(context, auditor);
  await plot?.(auditFigure(paths, samples));
}

export function define(command: Command): void {
  command
    .description('look for predictable ISNs, with no secrets')
    .argument('<files...>', INPUT_HELP)
    .addOption(addressOption())
    .addOption(plotOption('sender'))
    .addHelpText('after', fieldsHelp(AUDIT_FIELDS));
  addRowOptions(addColumnsOption(command), 'secseq audit before-reboot.pcap after-reboot.pcap');
  command.action((paths: string[], flags: Flags) =>
    Context.run(flags, paths, (context) => audit(paths, flags, context), { isCheck: true }),
  );
}
