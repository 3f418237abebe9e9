// A connection's commands with all of their rules: its own, its workspace's and the installation's.
import type { ConnectionChange, NewConnection } from '#libs/api/documents';
import type { Configuration } from '#libs/config';
import { type Refusal, refuse } from '#libs/model';
import { type Settings, targetUrlProblem } from '#libs/runtime';
import { ownSenderRefusal } from '../senders/rules.js';
import type { Decide } from '../store/event-store.js';
import { changeConnection, createConnection, newConnection, pathRefusal, retentionRefusal } from './rules.js';

function installationRefusal(
  installation: Configuration,
  connectionId: string,
  given: ConnectionChange,
  { retentionDays, allowTargets }: Settings,
): Refusal | undefined {
  const problem = given.catch_up?.api_url && targetUrlProblem(given.catch_up.api_url, allowTargets);
  return (
    retentionRefusal(given, retentionDays) ??
    pathRefusal(installation, connectionId, given.path) ??
    (problem ? refuse('invalid', `catch_up: api_url is not allowed: ${problem}`) : undefined)
  );
}

export function connectionCreation(connectionId: string, given: NewConnection, settings: Settings): Decide {
  const connection = newConnection(connectionId, given, Date.now());
  return (workspace, _nowMs, installation) => {
    if (!connection.ok) return connection;
    return (
      ownSenderRefusal(workspace, connection.value) ??
      installationRefusal(installation, connectionId, given, settings) ??
      createConnection(connection.value, given)
    );
  };
}

export function connectionChange(connectionId: string, given: ConnectionChange, settings: Settings): Decide {
  return (workspace, _nowMs, installation) =>
    installationRefusal(installation, connectionId, given, settings) ??
    changeConnection(workspace, connectionId, given);
}
