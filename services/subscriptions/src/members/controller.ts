import { Controller, Param } from '@nestjs/common';
import type { Answer, Membership } from '#libs/api';
import { KeepTokensFlag, MemberChange, NewMember } from '#libs/api/documents';
import { sortedBy, type WorkspaceConfiguration } from '#libs/config';
import { newId } from '#libs/model';
import { Document, Filters, found, type Member, Operation, orRefuse, Who } from '#libs/rest';
import { Commands } from '../store/commands.js';
import { staleEntity, versionOf } from '../store/versions.js';
import { tokensRestingOn } from '../tokens/makers.js';
import { addMember, changeMember, removeMember } from './rules.js';

function show(workspace: WorkspaceConfiguration, id: string): Membership {
  const member = found(workspace.members.get(id), 'member');
  return {
    ...member,
    version: versionOf(member),
    tokens: tokensRestingOn(workspace, id).map(({ name }) => name),
  };
}

function listOf(workspace: WorkspaceConfiguration): Answer<'listMembers'> {
  return {
    members: sortedBy('member_id', workspace.members.values()).map(({ member_id }) => show(workspace, member_id)),
  };
}

@Controller()
export class MembersController {
  constructor(private readonly commands: Commands) {}

  @Operation('listMembers')
  list(@Who() who: Member): Answer<'listMembers'> {
    return listOf(who.workspace);
  }

  @Operation('createMember')
  async create(@Who() who: Member, @Document(NewMember) given: NewMember): Promise<Membership> {
    const id = newId('mem');
    const changed = await this.commands.run(who, (workspace, nowMs) => addMember(workspace, id, given, nowMs));
    return show(orRefuse(changed), id);
  }

  @Operation('changeMember')
  async change(
    @Who() who: Member,
    @Param('member_id') id: string,
    @Document(MemberChange) { role }: MemberChange,
    @Filters(KeepTokensFlag) { keep_tokens, version }: KeepTokensFlag,
  ): Promise<Membership> {
    const changed = await this.commands.run(
      who,
      (workspace) =>
        staleEntity('member', workspace.members.get(id), { version }) ??
        changeMember(workspace, id, role, keep_tokens === 'true'),
    );
    return show(orRefuse(changed), id);
  }

  @Operation('deleteMember')
  async delete(
    @Who() who: Member,
    @Param('member_id') id: string,
    @Filters(KeepTokensFlag) { keep_tokens, version }: KeepTokensFlag,
  ): Promise<Answer<'deleteMember'>> {
    return listOf(
      orRefuse(
        await this.commands.run(
          who,
          (workspace) =>
            staleEntity('member', workspace.members.get(id), { version }) ??
            removeMember(workspace, id, keep_tokens === 'true'),
        ),
      ),
    );
  }
}
