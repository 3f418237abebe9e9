import type { Command } from 'commander';
import { COMMANDS } from '../../services/cli/src/commands/index.js';
import { programFor } from '../../services/cli/src/program.js';
import { code, escaped, page, table } from './markdown.js';

/** Most commands take these, so a usage line names them and no table repeats them. */
const COMMON = new Set(['--workspace', '--json']);

/** What `--help` says of a command and of its verbs. */
function sectionsOf(command: Command, parents: string[]): string[] {
  const help = command.createHelp();
  const words = [...parents, command.name()];
  const options = help.visibleOptions(command).filter(({ long }) => long !== '--help');
  const common = options.filter(({ long = '' }) => COMMON.has(long));
  const rows = [
    ...help.visibleArguments(command).map((each) => [code(each.name()), escaped(help.argumentDescription(each))]),
    ...options
      .filter((each) => !common.includes(each))
      .map((each) => [code(each.flags), escaped(help.optionDescription(each))]),
  ];
  const usage = ['hookwell', ...words, ...common.map(({ flags }) => `[${flags}]`), command.usage()].join(' ');
  return [
    `${'#'.repeat(words.length + 1)} ${words.join(' ')}`,
    `${code(usage)}: ${escaped(command.description())}`,
    ...(rows.length > 0 ? [table(['Takes', 'Meaning'], rows)] : []),
    ...command.commands.flatMap((verb) => sectionsOf(verb, words)),
  ];
}

export async function commandsPage(): Promise<string> {
  const index: string[][] = [];
  const sections: string[] = [];
  for (const [heading, group] of Object.entries(COMMANDS)) {
    for (const [position, [name, [summary]]] of Object.entries(group).entries()) {
      const { commands } = await programFor([name]);
      index.push([position === 0 ? heading : '', `[${code(name)}](#${name})`, escaped(summary)]);
      sections.push(...commands.filter((each) => each.name() === name).flatMap((each) => sectionsOf(each, [])));
    }
  }
  return page('services/cli/src/commands', 'Commands', [
    'What they have in common is in [cli.md](cli.md).',
    table(['Task', 'Command', 'Does'], index),
    ...sections,
  ]);
}
