import type { ReactNode } from 'react';
import type { Erasure } from '#libs/api/documents';
import { useSession } from '../session/session.js';
import { Opens } from '../ui/dialog.js';
import { CountedDialog } from './counted-dialog.js';

interface EraseProps {
  title: string;
  erasure: Erasure;
  onDone: () => void;
}

/** Shown only to those who may erase. */
export function EraseButton({ title, erasure, onDone }: EraseProps): ReactNode {
  if (!useSession().can('body.erase')) return null;
  return (
    <Opens label="Erase…">
      {(close) => (
        <CountedDialog
          title={title}
          verb="Erase"
          done="erased"
          thing="event"
          danger
          step={(client, more) => client.call('eraseBodies', { body: Object.assign({}, erasure, more) })}
          onDone={onDone}
          onClose={close}
        >
          <p className="muted">
            Bodies, queries, headers and replies are erased for good, and unfinished runs are cancelled. Receipts stay.
          </p>
        </CountedDialog>
      )}
    </Opens>
  );
}
