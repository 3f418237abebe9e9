import { Controller, Param } from '@nestjs/common';
import type { Answer } from '#libs/api';
import { type Connection, ConnectionChange, NewConnection, VersionSeen } from '#libs/api/documents';
import { sortedBy, type WorkspaceConfiguration } from '#libs/config';
import { newId } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Document, Filters, found, type Member, Operation, orRefuse, Who } from '#libs/rest';
import type { Settings } from '#libs/runtime';
import { Commands } from '../store/commands.js';
import { staleEntity } from '../store/versions.js';
import { connectionChange, connectionCreation } from './commands.js';
import { OrphanReport } from './orphans.js';
import { deleteConnection } from './rules.js';
import { showConnection } from './view.js';

function listOf(workspace: WorkspaceConfiguration, settings: Settings): Answer<'listConnections'> {
  return {
    connections: sortedBy('connection_id', workspace.connections.values()).map((each) =>
      showConnection(each, settings),
    ),
  };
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
    return listOf(who.workspace, this.context.settings);
  }

  @Operation('readConnection')
  read(@Who() who: Member, @Param('connection_id') connectionId: string): Connection {
    return showConnection(found(who.workspace.connections.get(connectionId), 'connection'), this.context.settings);
  }

  @Operation('createConnection')
  async create(@Who() who: Member, @Document(NewConnection) given: NewConnection): Promise<Connection> {
    const id = newId('conn');
    const after = orRefuse(await this.commands.run(who, connectionCreation(id, given, this.context.settings)));
    return showConnection(after.connections.get(id)!, this.context.settings);
  }

  @Operation('changeConnection')
  async change(
    @Who() who: Member,
    @Param('connection_id') connectionId: string,
    @Filters(VersionSeen) seen: VersionSeen,
    @Document(ConnectionChange) given: ConnectionChange,
  ): Promise<Connection> {
    const change = connectionChange(connectionId, given, this.context.settings);
    const after = orRefuse(
      await this.commands.run(
        who,
        (before, ...rest) =>
          staleEntity('source', before.connections.get(connectionId), seen) ?? change(before, ...rest),
      ),
    );
    return showConnection(found(after.connections.get(connectionId), 'connection'), this.context.settings);
  }

  @Operation('deleteConnection')
  async delete(@Who() who: Member, @Param('connection_id') connectionId: string): Promise<Answer<'deleteConnection'>> {
    const after = orRefuse(await this.commands.run(who, (workspace) => deleteConnection(workspace, connectionId)));
    return {
      ...listOf(after, this.context.settings),
      ...(await this.orphans.of(after, { connection_id: connectionId })),
    };
  }
}
