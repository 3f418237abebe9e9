import { Injectable } from '@nestjs/common';
import { ledgerPositions } from '#libs/bodies';
import { Snapshot } from '#libs/config';
import type { DeliveryFact } from '#libs/messages';
import { type AuditEvent, DAY_MS, HOUR_MS, stemFloor } from '#libs/model';
import { Database, type Sql, sweepEvery, Uptime } from '#libs/postgres';
import { Archive } from '../archive/archive.js';
import { isIn, placeOf, type Span } from '../archive/selection.js';
import { Erasures, IDS_PER_ERASURE, until } from './erasures.js';
import { Finder } from './finder.js';

interface DeletedSource {
  workspace_id: string;
  /** Empty for a whole workspace. */
  connection_id: string;
  deleted_at: Date;
  swept_to: string;
}

/** Which of a workspace's bodies a sweep erases. */
interface Scope {
  workspaceId: string;
  span: Span;
  takes: (id: string, fact: DeliveryFact) => boolean;
  expired: boolean;
}

/** In the follower's transaction, so that each deletion starts one sweep. */
export async function noteDeletion(sql: Sql, workspaceId: string, event: AuditEvent): Promise<void> {
  const { action, connection_id = '', occurred_at } = event;
  if (action !== 'connection.delete' && action !== 'workspace.delete') return;
  await sql.query(
    `WITH forgotten AS (DELETE FROM dispatch.source_retention WHERE connection_id = $2)
     INSERT INTO dispatch.deleted_sources VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
    [workspaceId, connection_id, occurred_at],
  );
}

/** Erases the bodies of deleted sources and workspaces, and those past their source's `retention_days`. */
@Injectable()
export class BodySweeps {
  constructor(
    private readonly database: Database,
    private readonly archive: Archive,
    private readonly finder: Finder,
    private readonly erasures: Erasures,
    private readonly snapshot: Snapshot,
    private readonly uptime: Uptime,
  ) {
    // No more often, since each round that erases anything has the headers of all RUNS messages read.
    sweepEvery(HOUR_MS, "sources' bodies", uptime, () => this.retentionRound(uptime.context.lifetime.signal));
  }

  /** Takes one step for one deleted source or workspace, and says whether there was any. */
  async sweepDeleted(signal: AbortSignal): Promise<boolean> {
    const [source] = await this.database.query<DeletedSource>(
      'SELECT * FROM dispatch.deleted_sources ORDER BY swept_to, connection_id LIMIT 1',
    );
    if (!source) return false;
    const { workspace_id: workspaceId, connection_id: connectionId } = source;
    if (source.swept_to === '') await this.finder.untilAdmitted(signal);
    const deletedAt = stemFloor(source.deleted_at.getTime());
    const scope: Scope = {
      workspaceId,
      span: { after: source.swept_to, before: stemFloor((await this.archive.endMs()) + 1) },
      // What the source still held, and a person has released since, is meant to be delivered.
      takes: (id, fact) =>
        connectionId === '' ||
        (fact.source?.connection_id === connectionId && !(fact.released && placeOf(id) > deletedAt)),
      expired: false,
    };
    if (source.swept_to === '') {
      if (connectionId === '') await this.erase(scope, await this.finder.held(workspaceId, () => true), signal);
      await this.eraseSetAside(scope, signal);
    }
    // Only now, since erasing what was held releases what waited behind it.
    scope.span.before = stemFloor((await this.archive.endMs()) + 1);
    const last = await this.step(scope, signal);
    const row = 'workspace_id = $1 AND connection_id = $2';
    if (last === undefined)
      await this.database.query(`DELETE FROM dispatch.deleted_sources WHERE ${row}`, [workspaceId, connectionId]);
    else
      await this.database.query(`UPDATE dispatch.deleted_sources SET swept_to = $3 WHERE ${row}`, [
        workspaceId,
        connectionId,
        last,
      ]);
    return true;
  }

  private async *retentionRound(signal: AbortSignal): AsyncGenerator<void> {
    for (const workspace of (await this.snapshot.first()).workspaces.values()) {
      for (const { connection_id, retention_days } of workspace.connections.values())
        if (retention_days !== null) yield* this.expire(workspace.id, connection_id, retention_days, signal);
    }
  }

  private async *expire(
    workspaceId: string,
    connectionId: string,
    days: number,
    signal: AbortSignal,
  ): AsyncGenerator<void> {
    const { database } = this;
    const before = stemFloor(this.uptime.agoMs(days * DAY_MS));
    const [swept] = await database.query<{ swept_to: string }>(
      'SELECT swept_to FROM dispatch.source_retention WHERE connection_id = $1',
      [connectionId],
    );
    const scope: Scope = {
      workspaceId,
      span: { after: swept?.swept_to ?? '', before },
      takes: (_id, fact) => fact.source?.connection_id === connectionId,
      expired: true,
    };
    // After an outage, old events may not yet have been admitted, or published to their subscribers.
    await this.finder.untilAdmitted(signal);
    const { head } = await ledgerPositions(database, workspaceId);
    await until(signal, async () => (await ledgerPositions(database, workspaceId)).published >= head);
    await this.eraseSetAside({ ...scope, span: { after: '', before } }, signal);
    for (let last = await this.step(scope, signal); last !== undefined; last = await this.step(scope, signal)) {
      scope.span.after = last;
      await database.query(
        'INSERT INTO dispatch.source_retention VALUES ($1, $2) ON CONFLICT (connection_id) DO UPDATE SET swept_to = $2',
        [connectionId, last],
      );
      yield;
    }
  }

  /** Gives the place that it came to, or undefined at the span's end. */
  private async step(scope: Scope, signal: AbortSignal): Promise<string | undefined> {
    const { workspaceId, span, takes } = scope;
    const { items, last } = await this.archive.anyStep(workspaceId, span, 'ASC', (_body, fact, id) => takes(id, fact));
    await this.erase(
      scope,
      items.map(({ evidence }) => evidence.evidence_id),
      signal,
    );
    return last;
  }

  private async eraseSetAside(scope: Scope, signal: AbortSignal): Promise<void> {
    const ids = await this.finder.setAside(
      scope.workspaceId,
      ({ id, fact }) => isIn(scope.span, id) && scope.takes(id, fact),
    );
    await this.erase(scope, ids, signal);
  }

  private async erase({ workspaceId, expired }: Scope, ids: string[], signal: AbortSignal): Promise<void> {
    while (ids.length > 0) {
      const erasure = await this.erasures.begin({
        workspace_id: workspaceId,
        ids: ids.splice(0, IDS_PER_ERASURE),
        expired,
      });
      await this.erasures.finish(erasure, signal);
    }
  }
}
