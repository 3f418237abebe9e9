import { useQueryClient } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { checked, NewWorkspace } from '#libs/api/documents';
import { useAction } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { FormDialog } from '../ui/dialog.js';
import { TextField } from '../ui/fields.js';
import { useGo } from '../ui/link.js';

function NewWorkspaceDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [id, setId] = useState('ws_');
  const go = useGo();
  const cache = useQueryClient();
  const action = useAction(async (client) => {
    const made = await client.call('createWorkspace', { body: checked(NewWorkspace, { workspace_id: id.trim() }) });
    await cache.invalidateQueries({ queryKey: ['session'] });
    go('/', { workspace: made.workspace_id });
  });
  return (
    <FormDialog title="New workspace" submit="Make workspace" action={action} onClose={onClose}>
      <p className="muted">A workspace has its own sources, routines, tokens and ledger.</p>
      <TextField
        label="Workspace id"
        hint="It is part of every webhook URL, and cannot be changed."
        value={id}
        onChange={setId}
        mono
      />
    </FormDialog>
  );
}

export function WorkspacePicker(): ReactNode {
  const { workspaceId, workspaces, can } = useSession();
  const [adding, setAdding] = useState(false);
  const go = useGo();
  return (
    <div className="workspace">
      <select
        aria-label="Workspace"
        value={workspaceId}
        onChange={({ target }) => go('/', { workspace: target.value })}
      >
        {workspaces.map(({ workspace_id }) => (
          <option key={workspace_id}>{workspace_id}</option>
        ))}
      </select>
      {can('workspace.create') && (
        <button className="icon" onClick={() => setAdding(true)} aria-label="New workspace" title="New workspace">
          <Plus />
        </button>
      )}
      {adding && <NewWorkspaceDialog onClose={() => setAdding(false)} />}
    </div>
  );
}
