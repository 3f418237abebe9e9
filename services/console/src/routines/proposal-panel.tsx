import type { ReactNode } from 'react';
import type { Routine } from '#libs/api';
import type { RoutineDefinition } from '#libs/api/documents';
import { consequencesOf, proposedOf, spelledOut } from '#libs/client';
import { useSession } from '../session/session.js';
import { BeforeAndAfter, pick } from '../ui/conflict.js';
import { useGo } from '../ui/link.js';
import { Notice } from '../ui/notice.js';
import { Panel } from '../ui/page.js';
import { Ago } from '../ui/text.js';
import { ActionButton } from '../ui/toasts.js';
import type { Edits } from './edits.js';
import type { Secrets } from './secrets.js';
import { Settings } from './words.js';

interface ProposalProps {
  routine: Routine;
  proposal: NonNullable<Routine['proposal']>;
  /** What the reviewer has changed in the settings, and not yet saved. */
  edits: Edits;
  onSecrets: (made: Secrets) => void;
}

/** Each request names the proposal and the routine on the screen, so nothing that has changed since is accepted unseen. */
function Verdict({
  routine: { routine_id, accepted, trigger, version },
  proposal: { proposal_id },
  edits,
  onSecrets,
}: ProposalProps): ReactNode {
  const go = useGo();
  const seen = { routine_id, query: { proposal_id, version } };
  const isEdited = Object.keys(edits).length > 0;
  const makesSecret = !accepted && trigger.type === 'webhook';
  return (
    <div className="row">
      <ActionButton
        className="primary"
        disabled={isEdited}
        revealsSecret={makesSecret}
        act={async (client) => {
          if (makesSecret) onSecrets(await client.call('renewRoutineSecret', seen));
          else await client.call('acceptProposal', seen);
          return 'The proposal has taken effect.';
        }}
      >
        {makesSecret ? 'Accept and make the secret' : 'Accept'}
      </ActionButton>
      <ActionButton
        act={async (client) => {
          await client.call('rejectProposal', seen);
          if (!accepted) go('/routines');
          return 'The proposal is discarded.';
        }}
      >
        Reject
      </ActionButton>
      {isEdited && <span className="muted">Save or cancel your edits below before you accept.</span>}
    </div>
  );
}

export function ProposalPanel(props: ProposalProps): ReactNode {
  const { routine, proposal } = props;
  const names = Object.keys(proposal.changes) as (keyof RoutineDefinition)[];
  const manages = useSession().can('routine.manage');
  return (
    <div className="proposal">
      <Panel title={routine.accepted ? 'A change is proposed' : 'This routine is proposed'}>
        <p>
          <strong>{spelledOut(proposal.proposed_by.name)}</strong> proposed it <Ago at={proposal.proposed_at} />. It has
          no effect until {manages ? 'you accept' : 'an admin accepts'} it.
        </p>
        {routine.accepted ? (
          <BeforeAndAfter
            of={{ Now: pick(routine, names), Proposed: proposal.changes }}
            show={(fields) => <Settings of={fields} />}
          />
        ) : (
          <Settings of={proposedOf(routine)} />
        )}
        {consequencesOf(routine).map((consequence) => (
          <Notice key={consequence} tone="warn">
            {consequence}
          </Notice>
        ))}
        {manages && <Verdict {...props} />}
      </Panel>
    </div>
  );
}
