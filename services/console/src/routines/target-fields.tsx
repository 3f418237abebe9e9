import type { ReactNode } from 'react';
import { settingsOf, type Target, TARGET_KINDS } from '#libs/targets';
import { AreaField, Choices, SelectField, TextField } from '../ui/fields.js';
import { useOnceTrue } from '../ui/once-true.js';
import type { DraftProps } from './draft.js';
import { SettingField } from './setting-field.js';

export function TargetFields({ draft, change }: DraftProps): ReactNode {
  const { target } = draft;
  const showsInstruction = useOnceTrue(draft.instruction !== '') || target.type === 'pull';
  const settingFields = (place: 'main' | 'more'): ReactNode =>
    settingsOf(target.type)
      .filter(([, setting]) => (setting.placeOf?.(target.texts) ?? 'more') === place)
      .map(([name, setting]) => (
        <SettingField
          key={name}
          name={name}
          setting={setting}
          target={target}
          onChange={(next) => change({ target: next })}
        />
      ));
  return (
    <>
      <div className="field">
        <strong>Target</strong>
        <Choices
          label="Target"
          value={target.type}
          onChange={(type) => change({ target: { ...target, type } })}
          options={Object.entries(TARGET_KINDS).map(([type, { title }]) => [type as Target['type'], title] as const)}
        />
        <small>{TARGET_KINDS[target.type].about}</small>
      </div>
      {settingFields('main')}
      {showsInstruction && (
        <AreaField
          label="Instruction"
          hint="A run's prompt is this, then the event, marked as external data."
          rows={4}
          value={draft.instruction}
          onChange={(instruction) => change({ instruction })}
        />
      )}
      <details className="more">
        <summary>More options</summary>
        <div className="stack">
          {settingFields('more')}
          <div className="fields">
            <TextField
              label="Runs at once"
              path="concurrency"
              hint="1 means in order."
              value={draft.concurrency}
              onChange={(concurrency) => change({ concurrency })}
            />
            <TextField
              label="In order by"
              path="order_by"
              hint="Runs with one value there go in order."
              placeholder="/order/id"
              value={draft.orderBy}
              onChange={(orderBy) => change({ orderBy })}
              mono
            />
          </div>
          <div className="fields">
            <TextField
              label="Delay in seconds"
              path="delay_s"
              hint="Each run waits this long first."
              value={draft.delay}
              onChange={(delay) => change({ delay })}
            />
            <TextField
              label="Debounce in seconds"
              path="debounce.wait_s"
              hint="A run waits, and a later one cancels it."
              value={draft.debounce}
              onChange={(debounce) => change({ debounce })}
            />
            {draft.debounce.trim() !== '' && (
              <TextField
                label="Debounce by"
                path="debounce.by"
                hint="Only a run with the same value there cancels it."
                placeholder="/repository/id"
                value={draft.debounceBy}
                onChange={(debounceBy) => change({ debounceBy })}
                mono
              />
            )}
          </div>
          <div className="fields">
            <SelectField
              label="Owner"
              hint="Workers can claim by owner."
              value={draft.ownerType}
              onChange={(ownerType) => change({ ownerType })}
              options={[
                ['', 'None'],
                ['agent', 'An agent'],
                ['channel', 'A channel'],
              ]}
            />
            {draft.ownerType && (
              <TextField
                label="Owner's id"
                path="owner.id"
                value={draft.ownerId}
                onChange={(ownerId) => change({ ownerId })}
              />
            )}
          </div>
        </div>
      </details>
    </>
  );
}
