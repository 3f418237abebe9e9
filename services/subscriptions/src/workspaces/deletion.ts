import type { WorkspaceConfiguration } from '#libs/config';
import { accept, type Decision, DEFAULT_WORKSPACE_ID, refuse } from '#libs/model';
import type { Effect } from '../store/decider.js';
import type { ConfigurationEvent } from '../store/events.js';

/** Each thing in it is deleted by its own event, which erases its secrets and tells the services that follow the ledger. */
export function deleteWorkspace(workspace: WorkspaceConfiguration): Decision<Effect<ConfigurationEvent>> {
  if (!workspace.entity) return refuse('not_found', 'workspace not found');
  if (workspace.id === DEFAULT_WORKSPACE_ID)
    return refuse('conflict', 'the default workspace cannot be deleted; delete its sources, which erases their bodies');
  const each = (entities: Map<string, unknown>, eventOf: (id: string) => ConfigurationEvent): ConfigurationEvent[] =>
    [...entities.keys()].map(eventOf);
  return accept({
    events: [
      ...each(workspace.tokens, (token_id) => ({ type: 'TokenRevoked', token_id })),
      ...each(workspace.members, (member_id) => ({ type: 'MemberRemoved', member_id })),
      ...each(workspace.subscribers, (subscriber_id) => ({ type: 'SubscriberRemoved', subscriber_id })),
      ...each(workspace.routines, (routine_id) => ({ type: 'RoutineDeleted', routine_id })),
      ...[...workspace.subscriptions.values()].map(
        ({ connection_id, subscription_id }) =>
          ({ type: 'SubscriptionDeleted', connection_id, subscription_id }) as const,
      ),
      ...each(workspace.connections, (connection_id) => ({ type: 'ConnectionDeleted', connection_id })),
      ...each(workspace.senders, (provider) => ({ type: 'SenderDeleted', provider })),
      { type: 'WorkspaceDeleted' },
    ],
  });
}
