import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { Bodies, listBatches, type StoredBody } from '#libs/bodies';
import type { WorkspaceConfiguration } from '#libs/config';
import { type Batch, recordsOf } from '#libs/messages';
import { type Evidence, evidenceIdAt, placeOfEvidence, type Receipt, timeOfStem } from '#libs/model';
import { Database } from '#libs/postgres';
import { factOf, runsOfEvidence } from '../runs/rows.js';
import { type Direction, isIn, type Span } from './selection.js';

/** An event whose body is kept, with its receipts as they stand now. */
export interface StoredEvent {
  evidence: Evidence;
  receipts: Receipt[];
  stored: StoredBody;
}

/** One step of a scan. `last` is the place that it came to, and undefined at the end. */
export interface Step<Item> {
  items: Item[];
  last: string | undefined;
}

type Wanted = (evidenceId: string, body: Buffer) => boolean;

/**
 * The stored events. Runs that went straight to the stream and ignored events have no rows in dispatch, but the fact
 * that is stored with each body says what every routine made of it.
 */
@Injectable()
export class Archive {
  /** However many scans there are, their pages in memory and their share of the database stay bounded. */
  private readonly inTurn = pLimit(2);

  constructor(
    private readonly database: Database,
    private readonly bodies: Bodies,
  ) {}

  /** No stored event bears a later time. After the clock was set back, that is later than now. */
  async endMs(): Promise<number> {
    const [newest] = await this.database.query<{ id: string | null }>(
      'SELECT max(batch_id) AS id FROM evidence.bodies',
    );
    return Math.max(Date.now(), newest?.id ? timeOfStem(newest.id) : 0);
  }

  byId(workspace: WorkspaceConfiguration, evidenceIds: readonly string[]): Promise<StoredEvent[]> {
    const wanted = new Set(evidenceIds);
    const batchIds = [...new Set(evidenceIds.map((id) => placeOfEvidence(id).batchId))];
    return this.inTurn(() => this.eventsIn(workspace, batchIds, (id) => wanted.has(id)));
  }

  step(
    workspace: WorkspaceConfiguration,
    span: Span,
    direction: Direction,
    wanted: (body: Buffer) => boolean = () => true,
  ): Promise<Step<StoredEvent>> {
    return this.inTurn(async () => {
      const { batchIds, last } = await listBatches(this.database, workspace.id, span, direction);
      const events = await this.eventsIn(workspace, batchIds, (id, body) => isIn(span, id) && wanted(body));
      // `w` sorts after all of a batch's events.
      return direction === 'ASC' ? { items: events, last: last && `${last}w` } : { items: events.reverse(), last };
    });
  }

  private async eventsIn(
    workspace: WorkspaceConfiguration,
    batchIds: string[],
    wanted: Wanted,
  ): Promise<StoredEvent[]> {
    const events = new Map<string, StoredEvent>();
    for await (const batch of this.bodies.load(batchIds)) {
      for (const event of eventsOf(batch, workspace.id, wanted)) events.set(event.evidence.evidence_id, event);
    }
    for (const row of events.size > 0 ? await runsOfEvidence(this.database, [...events.keys()]) : []) {
      const { receipt } = factOf(row);
      const { receipts } = events.get(receipt.evidence_id)!;
      const first = receipts.findIndex(({ receipt_id }) => receipt_id === receipt.receipt_id);
      receipts[first < 0 ? receipts.length : first] = receipt;
    }
    // A deleted routine takes its receipts with it, and the events that were its own.
    const remains = ({ routine_id }: { routine_id: string | null }): boolean =>
      routine_id === null || workspace.routines.has(routine_id);
    for (const event of events.values()) event.receipts = event.receipts.filter(remains);
    return [...events.values()].filter(({ evidence }) => remains(evidence));
  }
}

function eventsOf(batch: Batch, workspaceId: string, wanted: Wanted): StoredEvent[] {
  return batch.facts.flatMap((fact, index) => {
    const [evidenceId, body] = [evidenceIdAt(batch.id, index), batch.bodies[index]!];
    if (fact?.kind !== 'delivery' || fact.workspace_id !== workspaceId || !wanted(evidenceId, body)) return [];
    // A copy, so that a small body does not keep its whole batch in memory.
    const stored = {
      body: Buffer.from(body),
      contentType: fact.content_type,
      headers: fact.headers,
      query: fact.query,
    };
    return { ...recordsOf(fact, evidenceId), stored };
  });
}
