import type { ReactNode } from 'react';
import { Brand } from '../shell/brand.js';
import { Copyable } from '../ui/copy.js';

/** Where a sign-in that `hookwell login` started ends. */
export function TerminalCode({ code }: { code: string }): ReactNode {
  return (
    <main className="gate">
      <title>Sign in · Hookwell</title>
      <Brand />
      <div className="card stack">
        <h1>Sign in your terminal</h1>
        <p>
          Paste this where <code>hookwell login</code> is waiting. It works once, within 5 minutes.
        </p>
        <Copyable label="code" value={code} />
        <p className="muted">Whoever has the code can act as you. Give it to nobody.</p>
      </div>
    </main>
  );
}
