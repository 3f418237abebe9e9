import type { ReactNode } from 'react';
import type { Trigger } from '#libs/api/documents';
import { AddType } from '../receipts/type-suggestions.js';
import { useCatalog } from '../session/catalog.js';
import { AreaField, Choices, SelectField, TextField } from '../ui/fields.js';
import { Link } from '../ui/link.js';
import type { DraftProps } from './draft.js';
import { NextRun } from './next-run.js';
import { TRIGGER_TITLES } from './words.js';

function SourceFields({ draft, change }: DraftProps): ReactNode {
  const options = (useCatalog().data?.sources ?? []).flatMap(({ connection_id, name, subscriptions }) =>
    subscriptions.map(
      ({ subscription_id: id }) =>
        [`${connection_id}/${id}`, subscriptions.length > 1 ? `${name} (${id})` : name] as const,
    ),
  );
  return (
    <div className="fields">
      <SelectField
        label="Source"
        path="trigger.connection_id"
        hint={options.length === 0 && <Link to="/sources/new">Add a source first</Link>}
        value={draft.source}
        onChange={(source) => change({ source })}
        options={[['', 'Choose…'], ...options]}
      />
      <div className="field">
        <AreaField
          label="Any of these types"
          path="trigger.event_types"
          hint="One a line. With none, every type."
          rows={2}
          value={draft.eventTypes}
          onChange={(eventTypes) => change({ eventTypes })}
          mono
        />
        {draft.source && (
          <AddType
            of={{ connection_id: draft.source.split('/')[0] }}
            value={draft.eventTypes}
            onChange={(eventTypes) => change({ eventTypes })}
          />
        )}
      </div>
    </div>
  );
}

export function TriggerFields({ draft, change }: DraftProps): ReactNode {
  return (
    <>
      <div className="field">
        <strong>When to run</strong>
        <Choices
          label="When to run"
          value={draft.trigger}
          onChange={(trigger) => change({ trigger })}
          options={Object.entries(TRIGGER_TITLES) as [Trigger['type'], string][]}
        />
        {draft.trigger === 'webhook' && <small>When a signed request comes to the routine's own URL.</small>}
        {draft.trigger === 'alert' && <small>When Hookwell raises an alert about this workspace.</small>}
      </div>
      {draft.trigger === 'subscription' && <SourceFields draft={draft} change={change} />}
      {draft.trigger === 'schedule' && (
        <div className="fields">
          <TextField
            label="Cron"
            path="trigger.cron"
            hint={<NextRun cron={draft.cron} timezone={draft.timezone} />}
            value={draft.cron}
            onChange={(cron) => change({ cron })}
            mono
            required
          />
          <TextField
            label="Time zone"
            path="trigger.timezone"
            hint="Such as Europe/Berlin."
            value={draft.timezone}
            onChange={(timezone) => change({ timezone })}
            required
          />
        </div>
      )}
    </>
  );
}
