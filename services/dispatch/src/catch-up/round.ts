import type { CatchUp } from '#libs/api';
import type { ConnectionEntity, WorkspaceConfiguration } from '#libs/config';
import { type CatchUpProblem, MINUTE_MS } from '#libs/model';
import type { Position } from './catch-up.entity.js';
import type { VendorApi } from './vendor-api.js';

/** A round reads this far back beyond its position, since a vendor's list may gain an entry some time after its date. */
export const OVERLAP_MS = 15 * MINUTE_MS;

/** Why a round runs. A start of Hookwell counts as the end of an outage. */
export type Trigger = 'timer' | 'outage' | 'request';

export interface CatchUpSource {
  workspaceId: string;
  connection: ConnectionEntity;
  settings: CatchUp;
  /** Changes with the settings and with the credential. */
  version: string;
}

/** One pass over what the vendor has listed since the last. It can stop at any point, and the next goes on from there. */
export interface Round extends CatchUpSource {
  trigger: Trigger;
  signal: AbortSignal;
  api: VendorApi;
  /** Undefined at the first round with these settings. */
  position: Position | undefined;
  savePosition(position: Omit<Position, 'settings'>): Promise<unknown>;
  count(events: number): Promise<unknown>;
}

export function sourcesOf({ id: workspaceId, connections }: WorkspaceConfiguration): CatchUpSource[] {
  return [...connections.values()].flatMap((connection) => {
    const { catch_up: settings, credential_ref } = connection;
    return settings ? [{ workspaceId, connection, settings, version: JSON.stringify([settings, credential_ref]) }] : [];
  });
}

export function problemOf(
  { version }: CatchUpSource,
  ending: { version: string; problem: CatchUpProblem | null } | null | undefined,
): CatchUpProblem | null {
  return ending?.version === version ? ending.problem : null;
}
