import { type ReactNode, useState } from 'react';
import {
  type Source,
  SOURCE_SETTING_NAMES,
  SOURCE_SETTINGS,
  type SourceSettingName,
  type SourceSettings,
} from '#libs/api';
import { checked, ConnectionChange } from '#libs/api/documents';
import { settingFromText, settingInWords, settingToText } from '#libs/client';
import { useAction } from '../session/hooks.js';
import { ConflictNotice, useConflict } from '../ui/conflict.js';
import { FormDialog } from '../ui/dialog.js';
import { Facts } from '../ui/facts.js';
import { AreaField, SelectField, TextField } from '../ui/fields.js';
import { formatBytes } from '../ui/format.js';

/** What the user has typed or chosen, for the settings that they touched. */
export type SettingTexts = Partial<Record<SourceSettingName, string>>;

export function settingsOf(texts: SettingTexts): Record<string, unknown> {
  const touched = SOURCE_SETTING_NAMES.filter((name) => texts[name] !== undefined);
  return Object.fromEntries(touched.map((name) => [name, settingFromText(name, texts[name]!)]));
}

export function settingFacts(source: Source): Record<string, string | undefined> {
  const inWords = (name: SourceSettingName): string | undefined =>
    name === 'max_body_bytes' && source[name] ? formatBytes(source[name]) : settingInWords(name, source[name]);
  return Object.fromEntries(SOURCE_SETTING_NAMES.map((name) => [SOURCE_SETTINGS[name].title, inWords(name)]));
}

interface SettingFieldsProps {
  names: SourceSettingName[];
  stored: SourceSettings;
  texts: SettingTexts;
  onChange: (texts: SettingTexts) => void;
}

export function SettingFields({ names, stored, texts, onChange }: SettingFieldsProps): ReactNode {
  return names.map((name) => {
    const { title, help, input } = SOURCE_SETTINGS[name];
    const field = {
      label: title,
      path: name,
      hint: help,
      value: texts[name] ?? settingToText(name, stored[name]),
      onChange: (text: string) => onChange({ ...texts, [name]: text }),
    };
    if (input === 'json') return <AreaField key={name} {...field} mono />;
    if (typeof input === 'string') return <TextField key={name} {...field} mono />;
    const options = input.map(([value, words]) => [settingToText(name, value), words] as const);
    return <SelectField key={name} {...field} options={options} />;
  });
}

export function NameField({ value, onChange }: { value: string; onChange: (name: string) => void }): ReactNode {
  return (
    <TextField
      label="Name"
      hint="Receipts and routines call the source by it."
      value={value}
      onChange={onChange}
      required
    />
  );
}

function ChangedSettings(fields: Partial<Source>): ReactNode {
  const settings = SOURCE_SETTING_NAMES.filter((name) => name in fields).map(
    (name) => [SOURCE_SETTINGS[name].title, settingInWords(name, fields[name]) ?? 'None'] as const,
  );
  return <Facts of={{ Name: fields.name, ...Object.fromEntries(settings) }} />;
}

/** Sends only what the user touched, so that it undoes nobody else's change. */
export function EditSourceDialog({ source, onClose }: { source: Source; onClose: () => void }): ReactNode {
  const [name, setName] = useState<string>();
  const [texts, setTexts] = useState<SettingTexts>({});
  const conflict = useConflict(source, ['name', ...SOURCE_SETTING_NAMES]);
  const action = useAction((client) => {
    const body = checked(ConnectionChange, { name: name?.trim(), ...settingsOf(texts) });
    return client.call('changeConnection', { connection_id: source.connection_id, query: conflict.seen, body });
  }, onClose);
  return (
    <FormDialog title="Edit the source" submit="Save" action={action} onClose={onClose}>
      <NameField value={name ?? source.name} onChange={setName} />
      <SettingFields names={SOURCE_SETTING_NAMES} stored={source} texts={texts} onChange={setTexts} />
      <ConflictNotice conflict={conflict} action={action} show={(fields) => <ChangedSettings {...fields} />} />
    </FormDialog>
  );
}
