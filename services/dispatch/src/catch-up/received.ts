import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { HeldDelivery } from '#libs/api';
import { Snapshot } from '#libs/config';
import type { LedgerEvent } from '#libs/ledger';
import { DAY_MS, type Evidence } from '#libs/model';
import { Database } from '#libs/postgres';
import { CatchUpRow, type History } from './catch-up.entity.js';
import type { Round } from './round.js';
import { Stopped } from './vendor-api.js';

/** Stripe lists an event for 30 days. */
const KEPT_MS = 32 * DAY_MS;
const MAX_TYPES = 1000;
const PAGE_SEGMENTS = 100;

/** Only the segments that name the source leave the database. */
const READ_LEDGER = `
  SELECT first_position, last_position, appended_at, CASE WHEN strpos(entries, $3) > 0 THEN entries END AS entries
  FROM evidence.segments WHERE workspace_id = $1 AND last_position > $2 ORDER BY last_position LIMIT ${PAGE_SEGMENTS}`;

const NOTE = `
  INSERT INTO dispatch.catch_up_received SELECT $1, * FROM unnest($2::uuid[], $3::bigint[]) ON CONFLICT DO NOTHING`;

interface Segment {
  first_position: number;
  last_position: number;
  appended_at: Date;
  entries: string | null;
}

function digestOf(eventId: string): string {
  return hash('sha256', eventId).slice(0, 32);
}

function arrivalsIn({ entries }: Segment, connectionId: string): Evidence[] {
  return (entries?.split('\n') ?? []).flatMap((line) => {
    const event = line.includes(connectionId) ? (JSON.parse(line) as LedgerEvent) : undefined;
    const evidence = event?.type === 'hookwell.evidence' ? event.data.evidence : undefined;
    return evidence?.connection_id === connectionId && evidence.trust !== 'test' ? [evidence] : [];
  });
}

/**
 * Which events a Stripe source has received. Replay markers cannot say, since they live 7 days and Stripe lists 30. So
 * each round reads on in the ledger, which costs sources that do not catch up nothing.
 */
@Injectable()
export class Received {
  constructor(
    private readonly database: Database,
    private readonly snapshot: Snapshot,
  ) {}

  async update({ workspaceId, connection: { connection_id }, signal }: Round): Promise<History> {
    const rows = this.database.orm.getRepository(CatchUpRow);
    const stored = await rows.findOneByOrFail({ connection_id });
    const history = stored.history ?? { ledgerPosition: 0, knownFromMs: 0, types: [] };
    const types = new Map(history.types);
    for (let more = true; more;) {
      signal.throwIfAborted();
      const page = await this.database.query<Segment>(READ_LEDGER, [
        workspaceId,
        history.ledgerPosition,
        connection_id,
      ]);
      const [digests, times]: [string[], number[]] = [[], []];
      for (const segment of page) {
        const atMs = segment.appended_at.getTime();
        if (segment.first_position > history.ledgerPosition + 1) history.knownFromMs = atMs;
        history.ledgerPosition = segment.last_position;
        for (const { delivery_id, event_type, subscription_id, trust } of arrivalsIn(segment, connection_id)) {
          digests.push(digestOf(delivery_id ?? ''));
          times.push(atMs);
          if (event_type !== null && trust !== 'fetched' && (types.size < MAX_TYPES || types.has(event_type)))
            types.set(event_type, subscription_id!);
        }
      }
      history.types = [...types];
      await this.database.query(NOTE, [connection_id, digests, times]);
      await rows.update({ connection_id }, { history });
      more = page.length === PAGE_SEGMENTS;
    }
    // Retention may have cut all of it. The change that set `catch_up` is then on its way there.
    if (history.ledgerPosition === 0) throw new Stopped('failed', "the workspace's ledger has no entry yet");
    return history;
  }

  /** A held delivery that is about to be erased will never be in the ledger, and no round may fetch it again. */
  async noteHeld(workspaceId: string, heldIds: readonly string[]): Promise<void> {
    if (heldIds.length === 0) return;
    const sources = (await this.snapshot.first()).workspaces.get(workspaceId)?.connections.values() ?? [];
    for (const { connection_id } of [...sources].filter(({ connector }) => connector === 'stripe')) {
      const rows = await this.database.query<{ summary: string }>(
        'SELECT summary FROM evidence.held WHERE held_id = ANY ($1) AND workspace_id = $2 AND connection_id = $3',
        [heldIds, workspaceId, connection_id],
      );
      if (rows.length === 0) continue;
      const digests = rows.map(({ summary }) => digestOf((JSON.parse(summary) as HeldDelivery).delivery_id ?? ''));
      // `catch_up` may be turned on later.
      await this.database.query('INSERT INTO dispatch.catch_ups VALUES ($1) ON CONFLICT DO NOTHING', [connection_id]);
      await this.database.query(NOTE, [connection_id, digests, digests.map(() => Date.now())]);
    }
  }

  async lacking<Event extends { id: string }>(connectionId: string, events: readonly Event[]): Promise<Event[]> {
    const rows = await this.database.query<{ digest: string }>(
      `SELECT replace(digest::text, '-', '') AS digest FROM dispatch.catch_up_received
       WHERE connection_id = $1 AND digest = ANY ($2)`,
      [connectionId, events.map(({ id }) => digestOf(id))],
    );
    const received = new Set(rows.map(({ digest }) => digest));
    return events.filter(({ id }) => !received.has(digestOf(id)));
  }

  /** By Stripe's clock, so that a wrong one here forgets nothing that Stripe still lists. */
  async forgetOld(connectionId: string, stripeNowMs: number): Promise<void> {
    await this.database.query('DELETE FROM dispatch.catch_up_received WHERE connection_id = $1 AND at_ms < $2', [
      connectionId,
      stripeNowMs - KEPT_MS,
    ]);
  }
}
