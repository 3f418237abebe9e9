import { Send } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type ApiClient, ApiError } from '#libs/client';
import { NEEDS_BODY } from '#libs/model';
import { useAction } from '../session/hooks.js';
import { FormDialog } from '../ui/dialog.js';
import { AreaField } from '../ui/fields.js';
import { ActionButton, toast } from '../ui/toasts.js';

async function sendTest(client: ApiClient, routine_id: string, body: string | null): Promise<string> {
  const { result } = await client.call('testRoutine', { routine_id, body: { body } });
  return result === 'started'
    ? 'The test event started a run.'
    : 'The test event was ignored, since the routine is paused.';
}

function BodyDialog({ routineId, onClose }: { routineId: string; onClose: () => void }): ReactNode {
  const [body, setBody] = useState('');
  const action = useAction((client) => sendTest(client, routineId, body).then(toast), onClose);
  return (
    <FormDialog title="Send an event of your own" submit="Send" action={action} onClose={onClose}>
      <AreaField
        label="Body"
        hint="JSON, as the sender would post it. It must pass the filters."
        rows={10}
        value={body}
        onChange={setBody}
        required
        mono
      />
    </FormDialog>
  );
}

/** Asks for a body where Hookwell cannot make an event from the filters. */
export function TestButton({ routineId }: { routineId: string }): ReactNode {
  const [asking, setAsking] = useState(false);
  const askForBody = (error: unknown): string => {
    if (!(error instanceof ApiError && error.message.includes(NEEDS_BODY))) throw error;
    setAsking(true);
    return 'No event could be made from these filters, so it needs a body.';
  };
  return (
    <>
      <ActionButton act={(client) => sendTest(client, routineId, null).catch(askForBody)}>
        <Send /> Send test event
      </ActionButton>
      {asking && <BodyDialog routineId={routineId} onClose={() => setAsking(false)} />}
    </>
  );
}
