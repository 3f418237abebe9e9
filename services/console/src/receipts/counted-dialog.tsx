import { type ReactNode, useId } from 'react';
import type { Answer } from '#libs/api';
import type { ApiClient } from '#libs/client';
import { useAction, useRead } from '../session/hooks.js';
import { FormDialog } from '../ui/dialog.js';
import { formatCount } from '../ui/format.js';
import { Problem } from '../ui/notice.js';
import { toast } from '../ui/toasts.js';

type Step = (client: ApiClient, more: { dry_run: boolean; cursor?: string }) => Promise<Answer<'retryRuns'>>;

/** The server works for a bounded time, then says where to go on. */
async function total(client: ApiClient, step: Step, dry_run: boolean, signal?: AbortSignal): Promise<number> {
  let count = 0;
  let cursor: string | undefined;
  do {
    signal?.throwIfAborted();
    const answer = await step(client, { dry_run, cursor });
    count += answer.count;
    cursor = answer.next_cursor ?? undefined;
  } while (cursor);
  return count;
}

interface CountedProps {
  title: string;
  verb: string;
  done: string;
  /** What is counted. The default is runs. */
  thing?: string;
  danger?: boolean;
  onDone?: () => void;
  step: Step;
  /** When it changes, the runs are counted again. */
  selection?: string;
  onClose: () => void;
  children: ReactNode;
}

/** Counts by a dry run, and does nothing until the user has seen the count. */
export function CountedDialog(props: CountedProps): ReactNode {
  const { title, verb, done, thing = 'run', danger, step, selection, onDone, onClose, children } = props;
  const { data: count, error } = useRead(
    ['count', useId(), selection],
    (client, signal) => total(client, step, true, signal),
    { fixed: true },
  );
  const action = useAction(
    (client) => total(client, step, false),
    (changed) => {
      toast(`${formatCount(changed, thing)} ${done}.`);
      onDone?.();
      onClose();
    },
  );
  return (
    <FormDialog
      title={title}
      submit={count ? `${verb} ${formatCount(count, thing)}` : verb}
      danger={danger}
      disabled={!count}
      action={action}
      onClose={onClose}
    >
      {children}
      <Problem error={error} />
      {!error && (
        <p aria-live="polite">
          <strong>
            {count === undefined
              ? 'Counting…'
              : `${count === 0 ? `No ${thing}` : formatCount(count, thing)} will be ${done}.`}
          </strong>
        </p>
      )}
    </FormDialog>
  );
}
