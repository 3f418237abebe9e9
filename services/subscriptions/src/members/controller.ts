import { Controller, Param } from '@nestjs/common';
import type { Answer, Membership } from '#libs/api';
import { MemberChange, NewMember } from '#libs/api/documents';
import { sortedBy, type WorkspaceConfiguration } from '#libs/config';
import { newId } from '#libs/model';
import { Document, found, type Member, Operation, orRefuse, Who } from '#libs/rest';
import { Commands } from '../store/commands.js';
import { addMember, changeMember, removeMember } from './rules.js';

function listOf({ members }: WorkspaceConfiguration): Answer<'listMembers'> {
  return { members: sortedBy('member_id', members.values()) };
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
    return found(orRefuse(changed).members.get(id), 'member');
  }

  @Operation('changeMember')
  async change(
    @Who() who: Member,
    @Param('member_id') id: string,
    @Document(MemberChange) { role }: MemberChange,
  ): Promise<Membership> {
    const changed = await this.commands.run(who, (workspace) => changeMember(workspace, id, role));
    return found(orRefuse(changed).members.get(id), 'member');
  }

  @Operation('deleteMember')
  async delete(@Who() who: Member, @Param('member_id') id: string): Promise<Answer<'deleteMember'>> {
    return listOf(orRefuse(await this.commands.run(who, (workspace) => removeMember(workspace, id))));
  }
}
