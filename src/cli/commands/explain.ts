import type { Command } from 'commander';
import { SecseqError } from '../../core/errors.js';
import { keysOf, quote } from '../../core/text.js';
import { glossaryLesson } from '../../explain/glossary.js';
import { Context } from '../context.js';
import { printLesson, printLines } from '../draw.js';
import { addHostOptions } from '../host-flags.js';
import { addCommonOptions, limitedFormat } from '../output-flags.js';
import { COURSE_TOPICS } from '../topics/course.js';
import { DEEPER_TOPICS } from '../topics/deeper.js';
import type { Topic } from '../topics/topic.js';

const TOPICS: Record<string, Topic> = {
  ...COURSE_TOPICS,
  ...DEEPER_TOPICS,
  glossary: { summary: "the lessons' terms", teach: () => Promise.resolve(glossaryLesson()) },
};

export function define(command: Command): void {
  const example = 'secseq explain isn 192.0.2.1:40000 198.51.100.7:443 --seed demo';
  command
    .description('short lessons on the change from MD5 to SipHash')
    .addHelpText('after', `\nExample:\n  ${example}`);
  command
    .argument('[topic]')
    .allowExcessArguments()
    .action((name: string | undefined) =>
      Context.run({}, [], (context) => {
        if (name !== undefined)
          throw new SecseqError(
            `unknown topic ${quote(name)}; use one of ${keysOf(TOPICS).join(', ')}`,
          );
        printLines(context, [
          'Topics, in a good order:',
          ...Object.entries(TOPICS).map(
            ([topic, { summary }]) => `  secseq explain ${topic.padEnd(11)}${summary}`,
          ),
        ]);
      }),
    );
  for (const [name, topic] of Object.entries(TOPICS)) {
    const subcommand = command.command(name).description(topic.summary).allowExcessArguments(false);
    addHostOptions(topic.addOptions?.(subcommand) ?? subcommand, 'those that the lesson compares');
    const format = limitedFormat('a lesson, which is text', ['table']);
    addCommonOptions(subcommand, `secseq explain ${name}`, format).action(function () {
      const flags = this.opts<never>();
      return Context.run(flags, [], async (context) =>
        printLesson(context, await topic.teach({ args: this.args, flags, context })),
      );
    });
  }
}
