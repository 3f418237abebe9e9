import { Inject, Injectable } from '@nestjs/common';
import { ROUTES } from '#libs/api';
import { Bodies, BodyKeys, referenceToken, type StoredBody } from '#libs/bodies';
import { Broker, encodeAttribute, type StoredMessage, type StreamSpec } from '#libs/jetstream';
import { type LedgerEntry, receiptsOf, type RunHeaders, runsStream, runsSubject, SOURCE_PREFIX } from '#libs/ledger';
import type { Receipt } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Tracer } from '#libs/tracing';
import type { Channel, Draft, Publication } from './channel.js';
import { DeletedRoutines } from './deleted-routines.js';

/** What a message weighs beside its body. It also keeps a burst far below the 10,000 messages that a server queues. */
const MESSAGE_BYTES = 1024;

/** The most that NATS lets a message's headers take. */
const HEADERS_BYTES = 64 * 1024;

/** A vendor's header can be passed on unless it could pose as the broker's or the event's own. */
const FREE_HEADER = /^(?!nats-|ce-|hookwell-|content-type$)[\w-]{1,64}$/i;

interface Run extends Draft {
  workspaceId: string;
  evidenceId: string;
  receipt: Receipt;
}

function publicationOf(
  { workspaceId, subject, receipt }: Run,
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
  return { id, subject, data: body, headers };
}

/** Makes the run's `publish` span the parent of what its subscriber does. */
function traced({ evidenceId, receipt }: Run, stored: StoredBody, tracer: Tracer): StoredBody {
  return { ...stored, headers: tracer.headersFor(evidenceId, stored.headers, receipt.run_id!) };
}

/** Each run of a routine with a `stream` target, with its original body. */
@Injectable()
export class RunsChannel implements Channel<Run> {
  readonly stream: StreamSpec;

  constructor(
    private readonly bodies: Bodies,
    private readonly keys: BodyKeys,
    private readonly broker: Broker,
    private readonly deletedRoutines: DeletedRoutines,
    private readonly context: ServiceContext,
    @Inject(Tracer) private readonly tracer: Tracer | null,
  ) {
    this.stream = runsStream(context.settings);
  }

  idOf(message: StoredMessage): string | undefined {
    return message.header('ce-id');
  }

  filterFor(workspaceId: string, routineId = '*'): string {
    return runsSubject(workspaceId, routineId);
  }

  draftsOf({ workspaceId, event }: LedgerEntry): Run[] {
    if (event.type === 'hookwell.config') return [];
    const bytes = event.data.evidence.body_bytes + MESSAGE_BYTES;
    const runs: Run[] = [];
    for (const receipt of receiptsOf(event)) {
      if (receipt.run_status !== 'published' || this.deletedRoutines.has(receipt.routine_id!)) continue;
      const subject = runsSubject(workspaceId, receipt.routine_id!);
      runs.push({ subject, bytes, workspaceId, evidenceId: receipt.evidence_id, receipt });
    }
    return runs;
  }

  async render(runs: Run[]): Promise<Publication[]> {
    const bodies = await this.bodies.read(runs);
    const maxBytes = Math.min(this.broker.maxPayloadBytes, this.stream.maxBytes!);
    const publications: Publication[] = [];
    for (const [index, run] of runs.entries()) {
      const body = bodies[index];
      if (body === null) continue;
      if (!body) {
        // Waiting for it would hold up every run behind it.
        const why = 'a run cannot be published: its body is gone or damaged';
        this.context.logger.error({ run_id: run.receipt.run_id }, why);
        continue;
      }
      const publication = publicationOf(run, this.tracer ? traced(run, body, this.tracer) : body);
      const fits = publication.data.length + HEADERS_BYTES <= maxBytes;
      publications.push(fits ? publication : await this.byReference(run, publication));
    }
    return publications;
  }

  private async byReference(run: Run, publication: Publication): Promise<Publication> {
    const path = ROUTES.readBodyByReference.path
      .replace(':workspace_id', run.workspaceId)
      .replace(':evidence_id', run.evidenceId)
      .replace(':token', await referenceToken(this.keys, run));
    const reference = { 'ce-dataref': this.context.settings.runsUrl + path } satisfies Partial<RunHeaders>;
    return { ...publication, data: new Uint8Array(), headers: { ...publication.headers, ...reference } };
  }
}
