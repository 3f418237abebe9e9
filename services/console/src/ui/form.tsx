import { type ReactNode, useState } from 'react';
import type { Action } from '../session/hooks.js';
import { ignoreSecondClick } from './double-press.js';
import { FieldProblems } from './field-problems.js';
import { Problem } from './notice.js';

interface FormProps {
  action: Action;
  /** Whether leaving would lose edits. By default: whether a field has changed since the action last succeeded. */
  unsaved?: boolean;
  children: ReactNode;
}

export function Form({ action, unsaved, children }: FormProps): ReactNode {
  const [editedAtMs, setEditedAtMs] = useState(0);
  const edited = editedAtMs > (action.isSuccess ? action.submittedAt : 0);
  return (
    <form
      className="stack"
      data-unsaved={(unsaved ?? edited) || undefined}
      data-pending={action.isPending || undefined}
      onChange={() => edited || setEditedAtMs(Date.now())}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        action.mutate();
      }}
    >
      <FieldProblems error={action.error}>{children}</FieldProblems>
    </form>
  );
}

interface SubmitProps {
  action: Action;
  danger?: boolean;
  disabled?: boolean;
  onCancel?: () => void;
  children: ReactNode;
}

/** A form's last row, under what went wrong. A request that has been sent cannot be taken back, so it has no Cancel. */
export function Submit({ action, danger, disabled, onCancel, children }: SubmitProps): ReactNode {
  return (
    <>
      <Problem error={action.error} />
      <div className="row submit" onClickCapture={ignoreSecondClick}>
        <button className={danger ? 'primary danger' : 'primary'} disabled={disabled} aria-busy={action.isPending}>
          {children}
        </button>
        {onCancel && (
          <button type="button" onClick={onCancel} disabled={action.isPending} data-harmless>
            Cancel
          </button>
        )}
      </div>
    </>
  );
}
