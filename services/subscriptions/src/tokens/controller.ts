import { randomBytes } from 'node:crypto';
import { Controller, Param } from '@nestjs/common';
import type { Answer } from '#libs/api';
import { NewToken } from '#libs/api/documents';
import { hashToken, sortedBy, type WorkspaceConfiguration } from '#libs/config';
import { formatInstant, newId } from '#libs/model';
import { Document, type Member, Operation, orRefuse, Who } from '#libs/rest';
import { Commands } from '../store/commands.js';
import { issueToken, revokeToken } from './rules.js';

function listOf(workspace: WorkspaceConfiguration): Answer<'listTokens'> {
  const tokens = sortedBy('token_id', workspace.tokens.values());
  return { tokens: tokens.map(({ token_id, name, role, created_at }) => ({ token_id, name, role, created_at })) };
}

@Controller()
export class TokensController {
  constructor(private readonly commands: Commands) {}

  @Operation('listTokens')
  list(@Who() who: Member): Answer<'listTokens'> {
    return listOf(who.workspace);
  }

  @Operation('createToken')
  async create(@Who() who: Member, @Document(NewToken) { name, role }: NewToken): Promise<Answer<'createToken'>> {
    const token = `hwt_${randomBytes(32).toString('base64url')}`;
    const shown = { token_id: newId('tok'), name, role, created_at: formatInstant(Date.now()) };
    orRefuse(await this.commands.run(who, () => issueToken(who.actor, { ...shown, token_hash: hashToken(token) })));
    return { ...shown, token };
  }

  @Operation('deleteToken')
  async delete(@Who() who: Member, @Param('token_id') tokenId: string): Promise<Answer<'deleteToken'>> {
    return listOf(orRefuse(await this.commands.run(who, (workspace) => revokeToken(workspace, who.actor, tokenId))));
  }
}
