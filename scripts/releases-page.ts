// docs/releases.md, made from the histories. `npm run docs` writes it, and a test holds it to them.
import { format, resolveConfig } from 'prettier';
import { fileURLToPath } from 'node:url';
import { lookUp, type History } from '../src/kernel/histories/history.js';
import { HISTORIES } from '../src/kernel/histories/index.js';
import { NEWEST_SERIES, OLDEST_SERIES, seriesName } from '../src/kernel/histories/release.js';
import { isMainline } from '../src/kernel/histories/release.js';

export const PAGE_PATH: string = fileURLToPath(new URL('../docs/releases.md', import.meta.url));

const INTRODUCTION = `<!-- Made from src/kernel/histories by "npm run docs". Change the histories, not this file. -->

# Releases

This page lists each behaviour that differs between Linux ${seriesName(OLDEST_SERIES)} and ${seriesName(NEWEST_SERIES)}, and the releases that brought each of its rules. \`secseq kernel RELEASE\` looks one kernel up in all of them, and [Kernels](kernels.md) says how names are read.

A mainline release passes a rule on to all later ones. A backport holds only for the rest of its own stable branch, or for a vendor's later builds. The histories begin at ${seriesName(OLDEST_SERIES)}, so a rule listed there may be older. A release marked † is only inferred; the others were read in kernel source or a changelog. A branch that is not named may still have a backport that we did not find.`;

type Change = History['changes'][number];

const marked = ({ since, evidence }: Change): string =>
  since + (evidence === 'inferred' ? '†' : '');

function section(history: History): string {
  const bringsRule = ({ since, release }: Change): boolean =>
    lookUp(history, release).since === since;
  const rows = Object.entries(history.rules).map(([rule, { meaning }]) => {
    const own = history.changes.filter((change) => change.rule === rule && bringsRule(change));
    const cells = [
      `\`${rule}\``,
      meaning,
      own
        .filter(({ release }) => isMainline(release))
        .map(marked)
        .join(', '),
      own
        .filter(({ release }) => !isMainline(release))
        .map(marked)
        .join(', '),
    ];
    return `| ${cells.join(' | ')} |`;
  });
  const unsure = history.changes.filter(
    (change) => change.evidence === 'inferred' && !bringsRule(change),
  );
  const doubt = `The rule is only inferred, and may have changed, from these releases on: ${unsure.map(({ since }) => since).join(', ')}.`;
  return [
    `## \`${history.name}\``,
    unsure.length > 0 ? `${history.about} ${doubt}` : history.about,
    ['| Rule | Meaning | Mainline | Backports and patches |', '|-|-|-|-|', ...rows].join('\n'),
  ].join('\n\n');
}

export async function releasesPage(): Promise<string> {
  const text = [INTRODUCTION, ...Object.values<History>(HISTORIES).map(section)].join('\n\n');
  return format(text, { ...(await resolveConfig(PAGE_PATH)), filepath: PAGE_PATH });
}
