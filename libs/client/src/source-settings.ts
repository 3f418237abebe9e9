// A source's settings as people read and type them, in the CLI and the console.
import { SOURCE_SETTINGS, type SourceSettingName, type SourceSettings, sourceSettingsOf } from '../../api/src/index.js';
import { parseJsonText, stringifyJson } from '../../model/src/index.js';

/** What a source gets where the user says nothing. Nobody has chosen the window of a key minted for it, so it renews. */
export const NEW_SOURCE_SETTINGS: SourceSettings = sourceSettingsOf({ key_policy: 'renew' });

/** The text that `settingFromText` reads as this value. */
export function settingToText(name: SourceSettingName, value: unknown): string {
  if (value === null || value === undefined) return '';
  if (SOURCE_SETTINGS[name].input === 'list') return (value as string[]).join(', ');
  return typeof value === 'string' ? value : stringifyJson(value);
}

/** Blank text is null, the default. Text that is not of the setting's format stays text, for its validator to refuse. */
export function settingFromText(name: SourceSettingName, given: string): unknown {
  const { input } = SOURCE_SETTINGS[name];
  const text = given.trim();
  if (typeof input !== 'string') return input.find(([value]) => settingToText(name, value) === text)?.[0] ?? text;
  if (text === '') return null;
  if (input === 'text') return text;
  if (input === 'list') return text.split(/[\s,]+/).filter(Boolean);
  const parsed = parseJsonText(text);
  return parsed.ok ? parsed.value : text;
}

/** For a list of facts. Undefined where the setting has no value. */
export function settingInWords(name: SourceSettingName, value: unknown): string | undefined {
  const { input } = SOURCE_SETTINGS[name];
  const choice = typeof input === 'string' ? undefined : input.find(([each]) => each === value);
  return choice?.[1] ?? (settingToText(name, value) || undefined);
}
