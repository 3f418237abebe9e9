import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useIsBesideField } from './field-problems.js';
import { sentenceOf } from './problems.js';

const ICONS = { good: CircleCheck, warn: TriangleAlert, bad: CircleAlert, info: Info };

interface NoticeProps {
  tone: keyof typeof ICONS;
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone, action, children }: NoticeProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon />
      <div>{children}</div>
      {action}
    </div>
  );
}

/** Shows nothing for a form's error that one of its fields shows. */
export function Problem({ error }: { error: Error | null }): ReactNode {
  const isShown = useIsBesideField(error);
  return error && !isShown && <Notice tone="bad">{sentenceOf(error)}</Notice>;
}
