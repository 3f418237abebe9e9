import type { ReactNode } from 'react';
import type { Routine } from '#libs/api';
import type { RoutineDefinition } from '#libs/api/documents';
import { useSession } from '../session/session.js';
import { useGo } from '../ui/link.js';
import { Panel } from '../ui/page.js';
import { Ago } from '../ui/text.js';
import { ActionButton } from '../ui/toasts.js';
import type { Secrets } from './secrets.js';
import { Settings } from './words.js';

interface ProposalProps {
  routine: Routine;
  proposal: NonNullable<Routine['proposal']>;
  onSecrets: (made: Secrets) => void;
}

/** Each request names the proposal on the screen, so one that an agent has replaced since is not accepted unseen. */
function Verdict({
  routine: { routine_id, accepted, trigger },
  proposal: { proposal_id },
  onSecrets,
}: ProposalProps): ReactNode {
  const go = useGo();
  const seen = { routine_id, query: { proposal_id } };
  const makesSecret = !accepted && trigger.type === 'webhook';
  return (
    <div className="row">
      <ActionButton
        className="primary"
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
          <strong>{proposal.proposed_by.name}</strong> proposed it <Ago at={proposal.proposed_at} />. It has no effect
          until {manages ? 'you accept' : 'an admin accepts'} it.
        </p>
        {routine.accepted && (
          <div className="columns">
            <div className="field">
              <strong>Now</strong>
              <Settings of={Object.fromEntries(names.map((name) => [name, routine[name]]))} />
            </div>
            <div className="field">
              <strong>Proposed</strong>
              <Settings of={proposal.changes} />
            </div>
          </div>
        )}
        {manages && <Verdict {...props} />}
      </Panel>
    </div>
  );
}
