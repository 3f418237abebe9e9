import { Injectable } from '@nestjs/common';
import { Bodies, type StoredBody } from '#libs/bodies';
import { Broker, encodeAttribute, type StoredMessage, type StreamSpec } from '#libs/jetstream';
import {
  deletedRoutineOf,
  type LedgerEntry,
  receiptsOf,
  type RunHeaders,
  runsStream,
  runsSubject,
  SOURCE_PREFIX,
} from '#libs/ledger';
import type { Receipt } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import type { Channel, Publication, Step } from './channel.js';

const BURST_BYTES = 4 * 2 ** 20;

/** What a message weighs beside its body. It also keeps a burst far below the 10,000 messages that a server queues. */
const MESSAGE_BYTES = 1024;

/** More than a run's headers take, and less than a gateway leaves free beside a body. */
const HEADERS_BYTES = 32 * 1024;

/** A vendor's header can be passed on unless it could pose as the broker's or the event's own. */
const FREE_HEADER = /^(?!nats-|ce-|hookwell-|content-type$)[\w-]{1,64}$/i;

interface Run {
  workspaceId: string;
  evidenceId: string;
  receipt: Receipt;
}

function publicationOf(
  { workspaceId, receipt }: Run,
  { body, contentType, query, headers: vendorHeaders }: StoredBody,
): Publication {
  const id = receipt.run_id!;
  const headers: Record<string, string> = {
    'ce-specversion': '1.0',
    'ce-id': id,
    'ce-source': SOURCE_PREFIX + workspaceId,
    'ce-type': encodeAttribute(receipt.event_type || 'hookwell.event'),
    'ce-time': receipt.occurred_at,
    'ce-evidenceid': receipt.evidence_id,
  } satisfies RunHeaders;
  if (contentType) headers['content-type'] = String(contentType);
  if (query) headers['Hookwell-Query'] = String(query);
  for (const name in vendorHeaders) if (FREE_HEADER.test(name)) headers[name] = String(vendorHeaders[name]);
  return { id, subject: runsSubject(workspaceId, receipt.routine_id!), data: body, headers };
}

/** Each run of a routine with a `stream` target, with its original body. */
@Injectable()
export class RunsChannel implements Channel {
  readonly stream: StreamSpec;
  private deletedRoutines = new Set<string>();

  constructor(
    private readonly bodies: Bodies,
    private readonly broker: Broker,
    private readonly database: Database,
    private readonly context: ServiceContext,
  ) {
    this.stream = runsStream(context.settings);
  }

  idOf(message: StoredMessage): string | undefined {
    return message.header('ce-id');
  }

  filterFor(workspaceId: string, routineId = '*'): string {
    return runsSubject(workspaceId, routineId);
  }

  async prepare(): Promise<void> {
    const rows = await this.database.query<{ routine_id: string }>('SELECT routine_id FROM evidence.deleted_routines');
    this.deletedRoutines = new Set(rows.map((row) => row.routine_id));
  }

  async *stepsFor(entries: readonly LedgerEntry[]): AsyncGenerator<Step> {
    const runs: Run[] = [];
    let bytes = 0;
    const publish = (): Promise<Step> => {
      bytes = 0;
      return this.publishing(runs.splice(0));
    };
    for (const { workspaceId, event } of entries) {
      const deleted = deletedRoutineOf(event);
      if (deleted) {
        yield publish();
        await this.database.query('INSERT INTO evidence.deleted_routines VALUES ($1) ON CONFLICT DO NOTHING', [
          deleted,
        ]);
        this.deletedRoutines.add(deleted);
        yield { purge: runsSubject(workspaceId, deleted) };
      }
      if (event.type === 'hookwell.config') continue;
      for (const receipt of receiptsOf(event)) {
        if (receipt.run_status !== 'published' || this.deletedRoutines.has(receipt.routine_id!)) continue;
        runs.push({ workspaceId, evidenceId: receipt.evidence_id, receipt });
        bytes += event.data.evidence.body_bytes + MESSAGE_BYTES;
        if (bytes > BURST_BYTES) yield publish();
      }
    }
    yield publish();
  }

  private async publishing(runs: Run[]): Promise<Step> {
    const bodies = await this.bodies.read(runs);
    const maxBytes = Math.min(this.broker.maxPayloadBytes, this.stream.maxBytes!);
    const publish = runs.flatMap((run, index) => {
      const body = bodies[index];
      const publication = body && publicationOf(run, body);
      if (publication && publication.data.length + HEADERS_BYTES <= maxBytes) return publication;
      // Waiting for it would hold up every run behind it.
      const why = body ? 'it is larger than the broker or RUNS can take' : 'its body is gone or damaged';
      this.context.logger.error({ run_id: run.receipt.run_id }, `a run cannot be published: ${why}`);
      return [];
    });
    return { publish };
  }
}
