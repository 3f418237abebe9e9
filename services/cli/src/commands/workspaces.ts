import type { Command } from 'commander';
import { connect } from '../shared/client.js';
import { confirm, type Confirmable, yesOption } from '../shared/confirm.js';
import { workspaceOf } from '../shared/target.js';
import { listVerb, type Options, printDone, printList, verb } from '../shared/verbs.js';

async function list(options: Options): Promise<void> {
  const client = connect(options);
  const answer = await client.call('listWorkspaces', {});
  const inUse = (id: string): string => (id === client.target.workspaceId ? 'in use' : '');
  printList(options, answer, {
    headings: ['WORKSPACE', 'MADE'],
    rows: answer.workspaces.map(({ workspace_id, created_at }) => [workspace_id, created_at, inUse(workspace_id)]),
    empty: 'This token reaches no workspace.',
  });
}

function idOf(name: string): string {
  return workspaceOf({ workspace: name.startsWith('ws_') ? name : `ws_${name}` });
}

async function add(name: string, options: Options): Promise<void> {
  const workspace_id = idOf(name);
  const made = await connect(options).call('createWorkspace', { body: { workspace_id } });
  printDone(options, made, `Made ${workspace_id}. To use it, set HOOKWELL_WORKSPACE or give --workspace.`);
}

async function remove(name: string, options: Options & Confirmable): Promise<void> {
  const workspace = idOf(name);
  await confirm(
    options,
    `${workspace} will be deleted with its sources, routines and tokens, and its bodies erased for good.`,
  );
  const answer = await connect({ ...options, workspace }).call('deleteWorkspace', {});
  printDone(options, answer, `Deleted ${workspace}. Its bodies are being erased.`);
}

export function define(command: Command): void {
  listVerb(command, 'list the workspaces that the token reaches').action(list);
  verb(command, 'add <id>', 'make a workspace, such as ws_staging').alias('create').action(add);
  verb(command, 'remove <id>', 'delete a workspace, and erase its bodies')
    .alias('delete')
    .addOption(yesOption())
    .action(remove);
}
