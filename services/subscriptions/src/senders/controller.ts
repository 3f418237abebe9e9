import { Controller, Param } from '@nestjs/common';
import type { Answer, Sender } from '#libs/api';
import { definitionOf, SenderDocument, VersionSeenOrNew } from '#libs/api/documents';
import { sortedBy, type WorkspaceConfiguration } from '#libs/config';
import { Document, Filters, found, type Member, Operation, orRefuse, Who } from '#libs/rest';
import { type CustomProfile, describeProfile } from '#libs/vendors';
import { Commands } from '../store/commands.js';
import { staleEntity, versionOf } from '../store/versions.js';
import { deleteSender, putSender } from './rules.js';

function show(profile: CustomProfile): Sender {
  return { ...describeProfile(profile), ...profile.definition, version: versionOf(profile.definition) };
}

function listOf(workspace: WorkspaceConfiguration): Answer<'listSenders'> {
  return { profiles: sortedBy('provider', workspace.senders.values()).map(show) };
}

@Controller()
export class SendersController {
  constructor(private readonly commands: Commands) {}

  @Operation('listSenders')
  list(@Who() who: Member): Answer<'listSenders'> {
    return listOf(who.workspace);
  }

  @Operation('readSender')
  read(@Who() who: Member, @Param('provider') provider: string): Sender {
    return show(found(who.workspace.senders.get(provider), 'sender'));
  }

  @Operation('putSender')
  async put(
    @Who() who: Member,
    @Param('provider') provider: string,
    @Filters(VersionSeenOrNew) seen: VersionSeenOrNew,
    @Document(SenderDocument) given: SenderDocument,
  ): Promise<Sender> {
    const after = orRefuse(
      await this.commands.run(
        who,
        (before) =>
          staleEntity('sender', before.senders.get(provider)?.definition, seen) ??
          putSender(before, provider, definitionOf(given)),
      ),
    );
    return show(found(after.senders.get(provider), 'sender'));
  }

  @Operation('deleteSender')
  async delete(@Who() who: Member, @Param('provider') provider: string): Promise<Answer<'deleteSender'>> {
    return listOf(orRefuse(await this.commands.run(who, (before) => deleteSender(before, provider))));
  }
}
