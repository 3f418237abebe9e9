import type { Command } from 'commander';
import { CliError, EXIT } from './failure.js';
import { type Cell, jsonOption, note, print, printJson, safe } from './output.js';
import { fitRows } from './table.js';
import { type TargetOptions, workspaceOption } from './target.js';

export interface Options extends TargetOptions {
  json?: boolean;
}

/** Adds the options of every command that talks to the API. */
export function apiCommand(command: Command): Command {
  return command.addOption(workspaceOption()).addOption(jsonOption());
}

export function verb(parent: Command, usage: string, summary: string): Command {
  return apiCommand(parent.command(usage).description(summary));
}

/** What a plural noun does when no verb follows it. The singular means the same. */
export function listVerb(parent: Command, summary: string): Command {
  const list = apiCommand(parent.command('list', { isDefault: true }).description(`${summary} (the default)`));
  parent.alias(parent.name().slice(0, -1)).hook('preSubcommand', (_parent, chosen) => {
    const [word = 'list'] = parent.args;
    if (chosen !== list || word === 'list' || word.startsWith('-')) return;
    const verbs = parent.commands.map((each) => each.name()).join(', ');
    throw new CliError(`"${parent.name()}" has no command "${safe(word)}". Choose from: ${verbs}.`, EXIT.usage);
  });
  parent.addHelpText('after', () => {
    const help = list.helpInformation();
    return `\nWithout a command it lists, with these ${help.slice(help.indexOf('Options:')).replace('O', 'o').trimEnd()}`;
  });
  return list;
}

interface Listing {
  headings: string[];
  rows: Cell[][];
  /** For each row, lines to print under it. */
  details?: string[][];
  /** What to say instead of an empty table. */
  empty: string;
}

export function printList(options: Options, answer: object, { headings, rows, details = [], empty }: Listing): void {
  if (options.json) return printJson(answer);
  const [heading, ...lines] = fitRows([headings, ...rows]);
  const detailed = lines.flatMap((line, row) => [line, ...(details[row] ?? []).map((detail) => `    ${safe(detail)}`)]);
  if (rows.length > 0) print([heading, ...detailed].join('\n'));
  else note(empty);
  const { next_cursor } = answer as { next_cursor?: string | null };
  if (next_cursor) note(`For older ones, add: --cursor ${next_cursor}`);
}

/** The result of a change: the server's answer, or a sentence. */
export function printDone(options: Options, answer: object, sentence: string): void {
  if (options.json) printJson(answer);
  else print(safe(sentence));
}
