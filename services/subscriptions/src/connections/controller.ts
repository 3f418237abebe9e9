import { Controller, Param } from '@nestjs/common';
import type { Answer } from '#libs/api';
import { type Connection, ConnectionChange, NewConnection } from '#libs/api/documents';
import { sortedBy, type WorkspaceConfiguration } from '#libs/config';
import { accept, newId } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Document, found, type Member, Operation, orRefuse, Who } from '#libs/rest';
import { ownSenderRefusal } from '../senders/rules.js';
import { Commands } from '../store/commands.js';
import { OrphanReport } from './orphans.js';
import { changeConnection, deleteConnection, newConnection, pathRefusal, retentionRefusal } from './rules.js';

function listOf(workspace: WorkspaceConfiguration): Answer<'listConnections'> {
  return { connections: sortedBy('connection_id', workspace.connections.values()) };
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
    return found(who.workspace.connections.get(connectionId), 'connection');
  }

  @Operation('createConnection')
  async create(@Who() who: Member, @Document(NewConnection) given: NewConnection): Promise<Connection> {
    const connection = orRefuse(newConnection(newId('conn'), given, Date.now()));
    orRefuse(
      await this.commands.run(
        who,
        (workspace, _nowMs, installation) =>
          ownSenderRefusal(workspace, connection) ??
          retentionRefusal(given, this.context.settings.retentionDays) ??
          pathRefusal(installation, connection.connection_id, connection.path) ??
          accept({ events: [{ type: 'ConnectionCreated', connection }] }),
      ),
    );
    return connection;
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
          changeConnection(workspace, connectionId, given),
      ),
    );
    return found(after.connections.get(connectionId), 'connection');
  }

  @Operation('deleteConnection')
  async delete(@Who() who: Member, @Param('connection_id') connectionId: string): Promise<Answer<'deleteConnection'>> {
    const after = orRefuse(await this.commands.run(who, (workspace) => deleteConnection(workspace, connectionId)));
    return { ...listOf(after), ...(await this.orphans.of(after, { connection_id: connectionId })) };
  }
}
