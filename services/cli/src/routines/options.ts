import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Filter, FILTER_SYNTAX, parseFilter, splitTypes } from '#libs/model';
import { each } from '../shared/repeats.js';
import { parseNumber } from '../shared/values.js';
import { addTargetOptions } from './target-options.js';

export const CLEARED: Record<string, string> = {
  type: 'event_type',
  filters: 'filters',
  instruction: 'instruction',
  transform: 'transform',
  owner: 'owner',
  concurrency: 'concurrency',
  'order-by': 'order_by',
  delay: 'delay_s',
  debounce: 'debounce',
};

export interface SelectionOptions {
  source?: string;
  type?: string[];
  filter?: Filter[];
}

export interface SettingOptions extends SelectionOptions {
  name?: string;
  webhook?: boolean;
  cron?: string;
  timezone?: string;
  alerts?: boolean;
  instruction?: string;
  instructionFile?: string;
  agent?: string;
  channel?: string;
  target?: string;
  transform?: string;
  concurrency?: number;
  orderBy?: string;
  delay?: number;
  debounce?: number;
  debounceBy?: string;
  clear?: string[];
}

function filterOf(text: string): Filter {
  const filter = parseFilter(text);
  if (!filter.ok) throw new InvalidArgumentError(filter.detail);
  return filter.value;
}

function typesOf(text: string): string[] {
  const types = splitTypes(text);
  if (types.length === 0) throw new InvalidArgumentError('It is empty.');
  return types;
}

export function addSelection(command: Command): Command {
  return command
    .option(
      '--type <type>',
      "only events of this type, in which * stands for any characters, as in 'invoice.*'; a source may have several",
      each(typesOf),
    )
    .option(
      '--filter <filter>',
      `only events that pass it; repeat it for more. ${FILTER_SYNTAX} Put text that looks like a number in quotes: '/id="42"'`,
      each(filterOf),
    );
}

export function addSettings(command: Command): Command {
  const triggers = ['webhook', 'source', 'cron', 'alerts'];
  const trigger = (flags: string, description: string): Option => {
    const option = new Option(flags, description);
    return option.conflicts(triggers.filter((name) => name !== option.name()));
  };
  command
    .optionsGroup('When to run:')
    .addOption(trigger('--webhook', 'on signed requests to a URL of its own'))
    .addOption(trigger('--source <source>', "on a vendor's events, by the source's name, vendor or id"))
    .addOption(trigger('--cron <expression>', 'on a schedule, such as "0 9 * * 1-5"'))
    .option('--timezone <zone>', "the schedule's, such as Europe/Berlin (at first: UTC)")
    .addOption(trigger('--alerts', "on Hookwell's own alerts"));
  addSelection(command)
    .optionsGroup('What to do:')
    .option('--instruction <text>', "what each run's prompt starts with")
    .addOption(
      new Option('--instruction-file <file>', 'read it from a file, or from stdin for -').conflicts('instruction'),
    )
    .option('--agent <id>', 'the agent that owns it')
    .addOption(new Option('--channel <id>', 'the channel that owns it').conflicts('agent'))
    .option('--target <target>', 'stream, pull or a URL (at first: pull with an instruction, else stream)')
    .option('--transform <file>', 'JavaScript that reshapes each event, from a file, or from stdin for -')
    .option('--concurrency <count>', 'how many runs may be in flight; 1 means in order', parseNumber)
    .option('--order-by <pointer>', 'runs with the same value there go in order')
    .option('--delay <seconds>', 'how long each run waits first', parseNumber)
    .option('--debounce <seconds>', 'each run waits this long, and a later one cancels it meanwhile', parseNumber)
    .option('--debounce-by <pointer>', 'only a later run with the same value there cancels it');
  return addTargetOptions(command).optionsGroup('Options:');
}
