import type { ReactNode } from 'react';
import { Copyable } from './copy.js';
import { Dialog } from './dialog.js';
import { Notice } from './notice.js';

export interface Revealed {
  label: string;
  value: string;
  /** Where it goes. */
  use: string;
}

interface ShownOnceProps {
  title: string;
  secrets: Revealed[];
  onClose: () => void;
}

export function ShownOnce({ title, secrets, onClose }: ShownOnceProps): ReactNode {
  return (
    // Outside the dialog, so that leaving the page asks and closing the dialog does not.
    <div data-unsaved style={{ display: 'contents' }}>
      <Dialog title={title} onClose={onClose}>
        {secrets.map(({ label, value, use }) => (
          <div className="field" key={label}>
            <p>{use}</p>
            <Copyable label={label} value={value} />
          </div>
        ))}
        <Notice tone="warn">Copy it now. It is shown only this once.</Notice>
        <div className="row submit">
          <button type="button" className="primary" onClick={onClose}>
            Done
          </button>
        </div>
      </Dialog>
    </div>
  );
}
