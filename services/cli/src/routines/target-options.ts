// The options of "routines add" and "routines edit" for a target, made from each kind's table of settings.
import { type Command, Option } from 'commander';
import {
  type GivenTarget,
  type Input,
  ownSettingsOf,
  type Setting,
  settingsOf,
  type Target,
  TARGET_KINDS,
  type TargetFields,
} from '#libs/targets';
import { misuse } from '../shared/failure.js';
import { readSecret, readVariable, SECRET_VARIABLE, VARIABLE_NAME } from '../shared/input.js';
import { each } from '../shared/repeats.js';
import { parseNumber } from '../shared/values.js';

type Type = Target['type'];
type Options = { target?: string; clear?: string[] } & Record<string, unknown>;

const TYPES = Object.keys(TARGET_KINDS) as Type[];
const PRESETS = TYPES.flatMap((type) =>
  Object.entries(TARGET_KINDS[type].presets ?? {}).map(([name, preset]) => ({ ...preset, name, type })),
);

/** Kinds that share a setting share its option. */
const FLAGGED = new Map(TYPES.flatMap((type) => settingsOf(type).filter(([, { flag }]) => flag)));

/** What `--clear` calls each setting. */
export const CLEARED_OF_TARGET = Object.fromEntries(
  [...FLAGGED].map(([name, { input, flag }]) => [input.type === 'headers' ? name : new Option(flag!).name(), name]),
);

function parserOf(input: Input): (text: string) => unknown {
  switch (input.type) {
    case 'number':
      return parseNumber;
    case 'numbers':
      return (text) => (text === 'none' ? [] : text.split(',').map(parseNumber));
    case 'choice':
      return (text) => input.options.find(([value]) => value.toLowerCase() === text.toLowerCase())?.[0] ?? text;
    case 'headers':
      return each(String);
    default:
      return String;
  }
}

function helpOf({ input, title, help = title }: Setting): string {
  if (input.type === 'headers') return 'send a header, with its value from an environment variable. Repeat it for more';
  const choices = input.type === 'choice' ? `: ${input.options.map(([value]) => value).join(', ')}` : '';
  return help.replace(/^./, (first) => first.toLowerCase()).replace(/\.$/, '') + choices;
}

export function addTargetOptions(command: Command): Command {
  command.optionsGroup(
    `For the target (without a [variable], a secret comes from ${SECRET_VARIABLE}, a prompt or stdin):`,
  );
  for (const { name, help } of PRESETS) {
    const others = PRESETS.map((preset) => preset.name).filter((other) => other !== name);
    command.addOption(new Option(`--${name} [variable]`, help).conflicts(others));
  }
  for (const setting of FLAGGED.values()) {
    command.addOption(new Option(setting.flag!, helpOf(setting)).argParser(parserOf(setting.input)));
  }
  return command;
}

/** Its errors do not quote the argument, in case it is the secret itself. */
function headerOf(text: string): [string, string] {
  const [, name, variable = ''] = /^([^=:\s]+)=(.*)$/.exec(text) ?? [];
  if (!name || !VARIABLE_NAME.test(variable)) {
    misuse("--header takes a header's name and an environment variable's, such as Authorization=TARGET_AUTH.");
  }
  return [name, readVariable(variable) ?? misuse(`The environment variable for the header ${name} is not set.`)];
}

function headersOf(texts: string[]): Record<string, string> {
  const headers = texts.map(headerOf);
  if (new Set(headers.map(([name]) => name.toLowerCase())).size < headers.length)
    misuse('--header names one header twice. Join its values in one variable.');
  return Object.fromEntries(headers);
}

/** Reads the secret of an option that names a variable, or that stands alone. Only one in a command may stand alone. */
function secretReader(): (flag: string, variable: unknown, question: string) => Promise<string> {
  let asked = false;
  return async (flag, variable, question) => {
    if (typeof variable === 'string') {
      const value = VARIABLE_NAME.test(variable) ? readVariable(variable) : undefined;
      return value ?? misuse(`${flag} takes the name of an environment variable that is set, never the secret itself.`);
    }
    if (asked) misuse(`Only one secret can be asked for. Give ${flag} the name of an environment variable.`);
    asked = true;
    return (await readSecret(question)).reveal();
  };
}

/** The kind that `--target` names, or whose URL it is. */
function chosenOf(text: string): TargetFields {
  const type = TYPES.find((each) => TARGET_KINDS[each].urlPattern?.test(text) ?? each === text);
  if (!type) misuse('--target must be stream, pull, or a URL that starts with https:// or http://.');
  return type === text ? { type } : { type, url: text };
}

/** The stored target with what the options change. Undefined if they say nothing of the target. */
export async function targetFrom(options: Options, stored?: Target): Promise<GivenTarget | undefined> {
  const preset = PRESETS.find(({ name }) => options[name] !== undefined);
  const given = [...FLAGGED].flatMap(([name, setting]) => {
    const option = new Option(setting.flag!);
    const value = options[option.attributeName()];
    return value === undefined ? [] : { name, setting, value, flag: option.long! };
  });
  const cleared = (options.clear ?? []).flatMap((name) => CLEARED_OF_TARGET[name] ?? []);
  const chosen = options.target === undefined ? undefined : chosenOf(options.target);
  if (!chosen && !preset && given.length + cleared.length === 0) return undefined;

  // An option that stands in for a URL, as --secret-url does, chooses the kind as --target would.
  const implied = TYPES.find((type) => given.some(({ name }) => TARGET_KINDS[type].settings[name]?.replaces));
  const type = chosen?.type ?? preset?.type ?? implied ?? stored?.type ?? (options.instruction ? 'pull' : 'stream');
  const stray =
    preset && preset.type !== type
      ? `--${preset.name}`
      : given.find(({ name }) => !TARGET_KINDS[type].settings[name])?.flag;
  if (stray) misuse(`${stray} does not go with the target ${type}; it needs a URL as the --target.`);

  const target: TargetFields = { ...(stored?.type === type && ownSettingsOf(stored)), ...preset?.settings, type };
  const set = (name: string, value: unknown): void => {
    const { replaces } = TARGET_KINDS[type].settings[name] ?? {};
    Object.assign(target, { [name]: value }, replaces && value !== null && { [replaces]: null });
  };
  const secretOf = secretReader();
  for (const name of cleared) set(name, null);
  if (preset) set(preset.secret, await secretOf(`--${preset.name}`, options[preset.name], preset.question));
  for (const { name, setting, value, flag } of given) {
    if (setting.input.type === 'headers') set(name, headersOf(value as string[]));
    else set(name, setting.sealed ? await secretOf(flag, value, setting.title) : value);
  }
  return { ...target, ...chosen } as GivenTarget;
}
