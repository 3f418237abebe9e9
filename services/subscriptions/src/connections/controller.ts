import { Controller, Param } from '@nestjs/common';
import type { Answer } from '#libs/api';
import { type Connection, ConnectionChange, NewConnection } from '#libs/api/documents';
import { sortedBy, type WorkspaceConfiguration } from '#libs/config';
import { newId, type Refusal, refuse } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Document, found, type Member, Operation, orRefuse, Who } from '#libs/rest';
import { targetUrlProblem } from '#libs/runtime';
import { ownSenderRefusal } from '../senders/rules.js';
import { Commands } from '../store/commands.js';
import { OrphanReport } from './orphans.js';
import {
  changeConnection,
  createConnection,
  deleteConnection,
  newConnection,
  pathRefusal,
  retentionRefusal,
} from './rules.js';
import { showConnection } from './view.js';

function listOf(workspace: WorkspaceConfiguration): Answer<'listConnections'> {
  return { connections: sortedBy('connection_id', workspace.connections.values()).map(showConnection) };
}

@Controller()
export class ConnectionsController {
  constructor(
    private readonly commands: Commands,
    private readonly orphans: OrphanReport,
    private readonly context: ServiceContext,
  ) {}

  @Operation('listConnections')
  list(@Who() who: Member): Answer<'listConnections'> {
    return listOf(who.workspace);
  }

  @Operation('readConnection')
  read(@Who() who: Member, @Param('connection_id') connectionId: string): Connection {
    return showConnection(found(who.workspace.connections.get(connectionId), 'connection'));
  }

  @Operation('createConnection')
  async create(@Who() who: Member, @Document(NewConnection) given: NewConnection): Promise<Connection> {
    const connection = orRefuse(newConnection(newId('conn'), given, Date.now()));
    const after = orRefuse(
      await this.commands.run(
        who,
        (workspace, _nowMs, installation) =>
          ownSenderRefusal(workspace, connection) ??
          retentionRefusal(given, this.context.settings.retentionDays) ??
          pathRefusal(installation, connection.connection_id, connection.path) ??
          this.addressRefusal(given) ??
          createConnection(connection, given),
      ),
    );
    return showConnection(after.connections.get(connection.connection_id)!);
  }

  @Operation('changeConnection')
  async change(
    @Who() who: Member,
    @Param('connection_id') connectionId: string,
    @Document(ConnectionChange) given: ConnectionChange,
  ): Promise<Connection> {
    const after = orRefuse(
      await this.commands.run(
        who,
        (workspace, _nowMs, installation) =>
          retentionRefusal(given, this.context.settings.retentionDays) ??
          pathRefusal(installation, connectionId, given.path) ??
          this.addressRefusal(given) ??
          changeConnection(workspace, connectionId, given),
      ),
    );
    return showConnection(found(after.connections.get(connectionId), 'connection'));
  }

  @Operation('deleteConnection')
  async delete(@Who() who: Member, @Param('connection_id') connectionId: string): Promise<Answer<'deleteConnection'>> {
    const after = orRefuse(await this.commands.run(who, (workspace) => deleteConnection(workspace, connectionId)));
    return { ...listOf(after), ...(await this.orphans.of(after, { connection_id: connectionId })) };
  }

  private addressRefusal({ catch_up }: ConnectionChange): Refusal | undefined {
    const problem = catch_up?.api_url && targetUrlProblem(catch_up.api_url, this.context.settings.allowTargets);
    return problem ? refuse('invalid', `catch_up: api_url is not allowed: ${problem}`) : undefined;
  }
}
