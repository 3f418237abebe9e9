import { useQueryClient } from '@tanstack/react-query';
import { Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { checked, NewWorkspace } from '#libs/api/documents';
import { DEFAULT_WORKSPACE_ID } from '#libs/model';
import { useAction } from '../session/hooks.js';
import { useSession } from '../session/session.js';
import { FormDialog } from '../ui/dialog.js';
import { TextField } from '../ui/fields.js';
import { useGo } from '../ui/link.js';
import { confirmLeaving } from '../ui/unsaved.js';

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

function DeleteWorkspaceDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { workspaceId } = useSession();
  const [typed, setTyped] = useState('');
  const go = useGo();
  const cache = useQueryClient();
  const action = useAction(async (client) => {
    await client.call('deleteWorkspace', {});
    go('/', { workspace: DEFAULT_WORKSPACE_ID });
    await cache.invalidateQueries({ queryKey: ['session'] });
  }, onClose);
  return (
    <FormDialog
      title={`Delete ${workspaceId}?`}
      submit="Delete workspace"
      action={action}
      onClose={onClose}
      disabled={typed.trim() !== workspaceId}
      danger
    >
      <p>Its sources, routines and tokens are deleted, and its bodies are erased for good.</p>
      <TextField label="Type its id to confirm" value={typed} onChange={setTyped} mono />
    </FormDialog>
  );
}

export function WorkspacePicker(): ReactNode {
  const { workspaceId, workspaces, can } = useSession();
  const [adding, setAdding] = useState(false);
  const [deleting, setDeleting] = useState(false);
  const go = useGo();
  return (
    <div className="workspace">
      <select
        aria-label="Workspace"
        value={workspaceId}
        onChange={({ target: { value } }) => confirmLeaving(() => go('/', { workspace: value }))}
      >
        {workspaces.map(({ workspace_id }) => (
          <option key={workspace_id}>{workspace_id}</option>
        ))}
      </select>
      {can('workspace.create') && (
        <button
          className="icon"
          onClick={() => confirmLeaving(() => setAdding(true))}
          aria-label="New workspace"
          title="New workspace"
        >
          <Plus />
        </button>
      )}
      {can('workspace.delete') && workspaceId !== DEFAULT_WORKSPACE_ID && (
        <button
          className="icon"
          onClick={() => setDeleting(true)}
          aria-label="Delete this workspace"
          title="Delete this workspace"
        >
          <Trash2 />
        </button>
      )}
      {deleting && <DeleteWorkspaceDialog onClose={() => setDeleting(false)} />}
      {adding && <NewWorkspaceDialog onClose={() => setAdding(false)} />}
    </div>
  );
}
