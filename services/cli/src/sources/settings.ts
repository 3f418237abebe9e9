import { type Command, Option } from 'commander';
import { SOURCE_SETTING_NAMES, SOURCE_SETTINGS, type SourceSettingName, type SourceSettings } from '#libs/api';
import { settingFromText, settingInWords, settingToText } from '#libs/client';

function optionOf(name: SourceSettingName): Option {
  const { help, input } = SOURCE_SETTINGS[name];
  const flag = `--${name.replaceAll('_', '-')}`;
  if (typeof input === 'string') return new Option(`${flag} <${input}>`, `${help} Give '' for the default.`);
  const meanings = input.map(([value, words]) => `${settingToText(name, value)}: ${words}`);
  const values = input.map(([value]) => settingToText(name, value));
  return new Option(`${flag} <${values.join('|')}>`, `${meanings.join('; ')}. ${help}`);
}

/** An option for each of a source's settings, such as `--key-policy`. */
export function addSourceSettings(command: Command): Command {
  for (const name of SOURCE_SETTING_NAMES) command.addOption(optionOf(name));
  return command;
}

/** Only those whose option was given. */
export function givenSettings(options: object): Partial<SourceSettings> {
  return Object.fromEntries(
    SOURCE_SETTING_NAMES.flatMap((name) => {
      const text = (options as Record<string, string | undefined>)[optionOf(name).attributeName()];
      return text === undefined ? [] : [[name, settingFromText(name, text)]];
    }),
  );
}

export function settingFacts(source: SourceSettings): [string, string | undefined][] {
  return SOURCE_SETTING_NAMES.map((name) => [SOURCE_SETTINGS[name].title, settingInWords(name, source[name])]);
}
