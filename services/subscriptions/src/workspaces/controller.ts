import { Controller } from '@nestjs/common';
import type { Answer, Workspace } from '#libs/api';
import { NewWorkspace } from '#libs/api/documents';
import { sortedBy, type WorkspaceConfiguration } from '#libs/config';
import { type Caller, Document, type Member, Operation, orRefuse, Who } from '#libs/rest';
import { DeletedActivity } from '../audit/deleted-activity.js';
import { Commands } from '../store/commands.js';
import { deleteWorkspace } from './deletion.js';
import { createWorkspace } from './rules.js';

function show({ id, entity }: WorkspaceConfiguration): Workspace {
  return { workspace_id: id, created_at: entity?.created_at ?? '' };
}

@Controller()
export class WorkspacesController {
  constructor(
    private readonly commands: Commands,
    private readonly deletedActivity: DeletedActivity,
  ) {}

  @Operation('listWorkspaces')
  list(@Who() { actor, roleIn, configuration }: Caller): Answer<'listWorkspaces'> {
    const workspaces = sortedBy('id', configuration.workspaces.values()).flatMap((workspace) => {
      const role = roleIn(workspace.id);
      return role ? [{ ...show(workspace), role }] : [];
    });
    return { workspaces, actor };
  }

  @Operation('createWorkspace')
  async create(@Who() { actor }: Caller, @Document(NewWorkspace) { workspace_id }: NewWorkspace): Promise<Workspace> {
    return show(orRefuse(await this.commands.run({ actor, workspace: { id: workspace_id } }, createWorkspace)));
  }

  @Operation('deleteWorkspace')
  async delete(@Who() who: Member): Promise<Answer<'deleteWorkspace'>> {
    orRefuse(await this.commands.run(who, deleteWorkspace));
    this.deletedActivity.wakeup.call();
    return { workspace_id: who.workspace.id };
  }
}
