import type { Command } from 'commander';
import { SecseqError } from '../../core/errors.js';
import { quote } from '../../core/text.js';
import { reportDoubtsAbout } from '../../kernel/doubts.js';
import { BEHAVIOURS, HISTORIES } from '../../kernel/histories/index.js';
import { splitKernelList } from '../../kernel/histories/uname.js';
import { describeBehaviour, profileOf, type Profile } from '../../kernel/profile.js';
import { Context } from '../context.js';
import { addBehaviourOption, behaviourOf } from '../host-flags.js';
import { refuseIdle } from '../idle-flags.js';
import { addRowOptions, type CommonFlags } from '../output-flags.js';
import { printRows, type Row } from '../rows.js';

type Flags = CommonFlags & { behaviour?: string[] };

const FIELDS = ['behaviour', 'rule', 'since', 'evidence'];

function everyRule(): Row[] {
  return Object.values(HISTORIES).flatMap(({ name, rules }) =>
    Object.keys(rules).map((rule) => ({ behaviour: name, rule, meaning: rules[rule].meaning })),
  );
}

function differences(from: Profile, to: Profile): Row[] {
  return BEHAVIOURS.filter((behaviour) => from.rules[behaviour] !== to.rules[behaviour]).map(
    (behaviour) => ({ ...describeBehaviour(to, behaviour), was: from.rules[behaviour] }),
  );
}

function kernel(releases: string[], flags: Flags, context: Context): void {
  const names = releases.flatMap(splitKernelList);
  if (names.length > 2) {
    throw new SecseqError(
      `kernel takes one release or two, not ${names.length}; put a name with spaces in quotes`,
    );
  }
  if (names.length === 0) refuseIdle(flags, ['behaviour'], 'name the release that it changes');
  const profiles = names.map((name) => profileOf(name, behaviourOf(flags)));
  for (const profile of profiles) {
    const { readAs } = profile.kernel;
    if (readAs) context.reporter.note(`kernel ${quote(profile.name)} is read as ${readAs}`);
    reportDoubtsAbout(profile, BEHAVIOURS, context.reporter);
  }
  const [first, second] = profiles;
  if (!first) return printRows(context, ['behaviour', 'rule', 'meaning'], everyRule());
  if (!second)
    return printRows(
      context,
      FIELDS,
      BEHAVIOURS.map((behaviour) => describeBehaviour(first, behaviour)),
    );
  const rows = differences(first, second);
  printRows(context, [...FIELDS, 'was'], rows);
  if (rows.length === 0)
    context.summarize('the two follow the same rule in every behaviour that secseq models');
}

export function define(command: Command): void {
  command
    .description('the rules that a release follows, or what changes between two')
    .argument(
      '[releases...]',
      'one or two, as --kernel takes them; with none, every rule is listed',
    );
  addRowOptions(addBehaviourOption(command), 'secseq kernel "$(uname -a)" 6.12.122');
  command.action((releases: string[], flags: Flags) =>
    Context.run(flags, [], (context) => kernel(releases, flags, context)),
  );
}
