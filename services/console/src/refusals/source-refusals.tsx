import type { ReactNode } from 'react';
import { useApi } from '../session/hooks.js';
import { Panel } from '../ui/page.js';
import { CauseList, sourceQueryOf } from './cause-list.js';

/** Shows nothing for a source that has had none. */
export function SourceRefusals({ id }: { id: string }): ReactNode {
  const { data } = useApi('listRefusals', { query: sourceQueryOf(id) }, { everyMs: 3000 });
  const refusals = data?.refusals ?? [];
  return (
    refusals.length > 0 && (
      <Panel title="Refusals and duplicates" flush>
        <CauseList refusals={refusals} />
      </Panel>
    )
  );
}
