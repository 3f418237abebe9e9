import { randomBytes } from 'node:crypto';
import { Controller, Param } from '@nestjs/common';
import type { Answer, Token } from '#libs/api';
import { NewToken } from '#libs/api/documents';
import { hashToken, sortedBy, type TokenEntity, type WorkspaceConfiguration } from '#libs/config';
import { formatInstant, newId } from '#libs/model';
import { Document, found, type Member, Operation, orRefuse, Who } from '#libs/rest';
import { Commands } from '../store/commands.js';
import { makerOf } from './makers.js';
import { issueToken, revokeToken } from './rules.js';

function show({ token_id, name, role, created_at, expires_at, made_by }: TokenEntity): Token {
  return { token_id, name, role, created_at, expires_at: expires_at ?? null, made_by: made_by?.email ?? null };
}

function listOf(workspace: WorkspaceConfiguration): Answer<'listTokens'> {
  return { tokens: sortedBy('token_id', workspace.tokens.values()).map(show) };
}

@Controller()
export class TokensController {
  constructor(private readonly commands: Commands) {}

  @Operation('listTokens')
  list(@Who() who: Member): Answer<'listTokens'> {
    return listOf(who.workspace);
  }

  @Operation('createToken')
  async create(
    @Who() who: Member,
    @Document(NewToken) { name, role, expires_at }: NewToken,
  ): Promise<Answer<'createToken'>> {
    const token = `hwt_${randomBytes(32).toString('base64url')}`;
    const entity = {
      token_id: newId('tok'),
      name,
      role,
      token_hash: hashToken(token),
      created_at: formatInstant(Date.now()),
      made_by: makerOf(who),
      ...(expires_at && { expires_at: formatInstant(Date.parse(expires_at)) }),
    };
    const { tokens } = orRefuse(await this.commands.run(who, (workspace) => issueToken(workspace, who.actor, entity)));
    return { ...show(found(tokens.get(entity.token_id), 'token')), token };
  }

  @Operation('deleteToken')
  async delete(@Who() who: Member, @Param('token_id') tokenId: string): Promise<Answer<'deleteToken'>> {
    return listOf(orRefuse(await this.commands.run(who, (workspace) => revokeToken(workspace, who.actor, tokenId))));
  }
}
