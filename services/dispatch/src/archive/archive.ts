import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { Bodies, listBatches, type StoredBody } from '#libs/bodies';
import type { WorkspaceConfiguration } from '#libs/config';
import { type Batch, type DeliveryFact, recordsOf } from '#libs/messages';
import {
  type Evidence,
  EVIDENCE_ID,
  evidenceIdAt,
  placeOfEvidence,
  type Receipt,
  refuse,
  timeOfStem,
} from '#libs/model';
import { Database } from '#libs/postgres';
import { found, maskOf, type Member, Refused } from '#libs/rest';
import { masked } from '../masking/mask.js';
import { factOf, runsOfEvidence } from '../runs/rows.js';
import { type Direction, isIn, type Span } from './selection.js';

/** An event whose body is kept, with its receipts as they stand now. */
export interface StoredEvent {
  evidence: Evidence;
  receipts: Receipt[];
  stored: StoredBody;
  /** Only where such events were asked for. `stored` is then empty. */
  erased?: true;
}

/** One step of a scan. `last` is the place that it came to, and undefined at the end. */
export interface Step<Item> {
  items: Item[];
  last: string | undefined;
}

export type Wanted = (body: Buffer, fact: DeliveryFact, evidenceId: string) => boolean;

export const ERASED = refuse('gone', 'this body has been erased');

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

  /** One event as this caller may see it. Refuses if its body is not kept, or was erased. */
  async shownTo(who: Member, evidenceId: string): Promise<StoredEvent> {
    const [kept] = EVIDENCE_ID.test(evidenceId) ? await this.byId(who.workspace, [evidenceId], 'with erased') : [];
    const event = found(kept, 'body');
    if (event.erased) throw new Refused(ERASED);
    return { ...event, stored: masked(event.evidence, event.stored, maskOf(who, event.evidence)) };
  }

  async byId(
    workspace: WorkspaceConfiguration,
    evidenceIds: readonly string[],
    erased?: 'with erased',
  ): Promise<StoredEvent[]> {
    return remaining(workspace, await this.anyById(workspace.id, evidenceIds, erased));
  }

  async step(
    workspace: WorkspaceConfiguration,
    span: Span,
    direction: Direction,
    wanted: Wanted = () => true,
  ): Promise<Step<StoredEvent>> {
    const { items, last } = await this.anyStep(workspace.id, span, direction, wanted);
    return { items: remaining(workspace, items), last };
  }

  /** As `byId`, with what belonged to deleted routines too. */
  anyById(workspaceId: string, evidenceIds: readonly string[], erased?: 'with erased'): Promise<StoredEvent[]> {
    const wanted = new Set(evidenceIds);
    const batchIds = [...new Set(evidenceIds.map((id) => placeOfEvidence(id).batchId))];
    const isWanted: Wanted = (_body, fact, id) => wanted.has(id) && (erased !== undefined || !fact.erased);
    return this.inTurn(() => this.eventsIn(workspaceId, batchIds, isWanted));
  }

  /** As `step`, with what belonged to deleted routines too. */
  anyStep(workspaceId: string, span: Span, direction: Direction, wanted: Wanted): Promise<Step<StoredEvent>> {
    return this.inTurn(async () => {
      const { batchIds, last } = await listBatches(this.database, workspaceId, span, direction);
      const isWanted: Wanted = (body, fact, id) => !fact.erased && isIn(span, id) && wanted(body, fact, id);
      const events = await this.eventsIn(workspaceId, batchIds, isWanted);
      // `w` sorts after all of a batch's events.
      return direction === 'ASC' ? { items: events, last: last && `${last}w` } : { items: events.reverse(), last };
    });
  }

  private async eventsIn(workspaceId: string, batchIds: string[], wanted: Wanted): Promise<StoredEvent[]> {
    const events = new Map<string, StoredEvent>();
    for await (const batch of this.bodies.load(batchIds)) {
      for (const event of eventsOf(batch, workspaceId, wanted)) events.set(event.evidence.evidence_id, event);
    }
    for (const row of events.size > 0 ? await runsOfEvidence(this.database, [...events.keys()]) : []) {
      const { receipt } = factOf(row);
      const { receipts } = events.get(receipt.evidence_id)!;
      const first = receipts.findIndex(({ receipt_id }) => receipt_id === receipt.receipt_id);
      receipts[first < 0 ? receipts.length : first] = receipt;
    }
    return [...events.values()];
  }
}

/** A deleted routine takes its receipts with it, and the events that were its own. */
function remaining(workspace: WorkspaceConfiguration, events: StoredEvent[]): StoredEvent[] {
  const remains = ({ routine_id }: { routine_id: string | null }): boolean =>
    routine_id === null || workspace.routines.has(routine_id);
  for (const event of events) event.receipts = event.receipts.filter(remains);
  return events.filter(({ evidence }) => remains(evidence));
}

function eventsOf(batch: Batch, workspaceId: string, wanted: Wanted): StoredEvent[] {
  return batch.facts.flatMap((fact, index) => {
    const [evidenceId, body] = [evidenceIdAt(batch.id, index), batch.bodies[index]!];
    if (fact?.kind !== 'delivery' || fact.workspace_id !== workspaceId || !wanted(body, fact, evidenceId)) return [];
    // A copy, so that a small body does not keep its whole batch in memory.
    const stored = {
      body: Buffer.from(body),
      contentType: fact.content_type,
      headers: fact.headers,
      query: fact.query,
    };
    return { ...recordsOf(fact, evidenceId), stored, erased: fact.erased };
  });
}
