import { FlaskConical } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Routine } from '#libs/api';
import type { ReceiptFilters } from '#libs/api/documents';
import { TextField } from '../ui/fields.js';
import { Notice } from '../ui/notice.js';
import type { Draft, DraftProps } from './draft.js';
import { FilterFields, useRegexEngine } from './filter-fields.js';
import { TargetFields } from './target-fields.js';
import { TransformField } from './transform-field.js';
import { Trial } from './trial.js';
import { TriggerFields } from './trigger-fields.js';

/** Where the events that a draft would see have been arriving. */
function historyOf({ trigger, source }: Draft, stored?: Routine): ReceiptFilters | undefined {
  if (trigger !== 'subscription') return stored && { routine_id: stored.routine_id };
  const [connection_id, subscription_id] = source.split('/');
  return source ? { connection_id, subscription_id } : undefined;
}

/** The fields of a routine, for a form that makes or changes one. */
export function Editor({ stored, ...props }: DraftProps & { stored?: Routine }): ReactNode {
  const { draft, change } = props;
  const [trying, setTrying] = useState(false);
  const canMatch = useRegexEngine(draft.filters);
  const history = historyOf(draft, stored);
  return (
    <>
      <TextField label="Name" value={draft.name} onChange={(name) => change({ name })} required autoFocus={!stored} />
      <TriggerFields {...props} />
      {stored?.trigger.type === 'webhook' && draft.trigger !== 'webhook' && (
        <Notice tone="warn">
          Saving ends the routine's URL. Changing back later makes a new URL and a new secret.
        </Notice>
      )}
      {draft.trigger !== 'schedule' && (
        <>
          <FilterFields {...props}>
            {history && (
              <button type="button" aria-expanded={trying} onClick={() => setTrying(!trying)}>
                <FlaskConical /> Try on recent events
              </button>
            )}
          </FilterFields>
          {trying && history && canMatch && <Trial draft={draft} filters={history} routineId={stored?.routine_id} />}
        </>
      )}
      <hr />
      <TargetFields {...props} />
      <TransformField {...props} history={history} routineId={stored?.routine_id} />
    </>
  );
}
