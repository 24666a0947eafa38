// The --plot option of replay and audit.
import { Option } from 'commander';
import { SecseqError } from '../core/errors.js';
import { quote } from '../core/text.js';
import type { Figure } from '../explain/isn-charts.js';
import { requireNoCaptureAt } from '../node/output-paths.js';
import type { Context } from './context.js';

export function plotOption(what: string): Option {
  return new Option('--plot <file.svg>', `draw the ISNs of each ${what}`);
}

/** Opens the file at once, so that a bad name costs no wait, and gives a way to fill it. */
export function openPlot(context: Context, path: string): (figure: Figure) => Promise<void> {
  if (/\.(png|jpe?g|gif|pdf|webp)$/i.test(path))
    throw new SecseqError(`--plot writes SVG, so ${quote(path)} should end in .svg`);
  const file = context.openSecondOutput('--plot', path);
  requireNoCaptureAt(path, '--plot');
  return async (figure) => {
    // Loaded only now, with its libraries.
    const { figureFile } = await import('../explain/figure-file.js');
    file.writeText(figureFile(figure));
  };
}
