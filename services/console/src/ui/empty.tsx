import { type LucideIcon, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from './link.js';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** What to do next. */
  children: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      <p className="muted">{children}</p>
      {action}
    </div>
  );
}

/** Stands in for a whole page. */
export function Missing({ what, back }: { what: string; back: string }): ReactNode {
  return (
    <div className="empty">
      <title>Not found · Hookwell</title>
      <SearchX />
      <h1>There is no such {what}</h1>
      <p className="muted">Check the address. What it names may have been deleted, or belong to another workspace.</p>
      <Link className="button" to={back}>
        Go back
      </Link>
    </div>
  );
}
