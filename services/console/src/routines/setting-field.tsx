import type { ReactNode } from 'react';
import { type Setting, textOf } from '#libs/targets';
import { AreaField, SelectField, TextField } from '../ui/fields.js';
import type { TargetDraft } from './target-draft.js';

interface TextProps {
  path: string;
  setting: Setting;
  value: string;
  onChange: (text: string) => void;
}

function ValueField({ setting, ...text }: TextProps): ReactNode {
  const { input, title: label, help, sealed, unset } = setting;
  const hint = [help, sealed && 'Stored sealed, and never shown again.'].filter(Boolean).join(' ');
  const usual = textOf(setting.default) || unset;
  if (input.type === 'headers') {
    const placeholder = 'Authorization: Bearer …';
    return <AreaField label={label} hint={`One a line. ${hint}`} placeholder={placeholder} rows={2} {...text} mono />;
  }
  const listed = input.type === 'choice' ? input.options : input.type === 'text' ? input.suggested : undefined;
  if (!listed)
    return <TextField label={label} hint={hint} placeholder={usual} {...text} mono={input.type !== 'number'} />;
  const others = listed.filter(([value]) => value !== setting.default);
  return <SelectField label={label} hint={hint} options={[['', usual ?? 'The default'], ...others]} {...text} />;
}

interface SettingProps {
  name: string;
  setting: Setting;
  target: TargetDraft;
  onChange: (target: TargetDraft) => void;
}

/** One setting of a target. A sealed one that is stored can only be kept, replaced or removed. */
export function SettingField({ name, setting, target, onChange }: SettingProps): ReactNode {
  const stored = target.sealed[name];
  return (
    <>
      {stored && (
        <SelectField
          label={`${setting.title}, as stored`}
          hint={stored.shown}
          value={stored.choice}
          onChange={(choice) => onChange({ ...target, sealed: { ...target.sealed, [name]: { ...stored, choice } } })}
          options={[
            ['keep', 'Keep'],
            ['replace', 'Replace'],
            ['remove', 'Remove'],
          ]}
        />
      )}
      {(stored?.choice ?? 'replace') === 'replace' && (
        <ValueField
          path={`target.${name}`}
          setting={setting}
          value={target.texts[name] ?? ''}
          onChange={(text) => onChange({ ...target, texts: { ...target.texts, [name]: text } })}
        />
      )}
    </>
  );
}
