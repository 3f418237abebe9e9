import { Controller } from '@nestjs/common';
import type { Answer } from '#libs/api';
import { Erasure } from '#libs/api/documents';
import { type DeliveryFact, recordsOf } from '#libs/messages';
import { type EvidenceId, type Receipt, refuse } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Document, type Member, Operation, orRefuse, Refused, Who } from '#libs/rest';
import { abortAfter } from '#libs/runtime';
import { Archive, type StoredEvent, type Wanted } from '../archive/archive.js';
import { decodedOf, inBase64, spellingsOf } from '../archive/search.js';
import { beyond, cursorAt, fits, hasFilter, isIn, type Span, spanOf } from '../archive/selection.js';
import { AuditTrail, selectionOf } from '../audit/audit-trail.js';
import { Erasures, IDS_PER_ERASURE, type PendingErasure } from './erasures.js';
import { Finder, type Unadmitted } from './finder.js';
import { restIfBusy } from './rest.js';

/** Together they stay within the time-outs of clients and proxies. */
const INTAKE_MS = 8000;
const SEARCH_MS = 10_000;
const FINISH_MS = 15_000;

const STILL_ADMITTING = refuse('unavailable', 'deliveries wait to be admitted, and could not be searched; try again');

/** In the body, what is encoded in it, the query or a kept header. */
function mentioning(text: string): Wanted {
  const spellings = spellingsOf(text);
  const texts = spellings.map(String);
  const isEncodedIn = inBase64(Buffer.from(text));
  const isWrittenIn = (bytes?: Buffer): boolean => spellings.some((spelling) => bytes?.includes(spelling));
  const has = (value: unknown): boolean => typeof value === 'string' && texts.some((each) => value.includes(each));
  return (body, fact) =>
    isWrittenIn(body) ||
    isEncodedIn(body) ||
    isWrittenIn(decodedOf(fact.signature_profile, body, fact.content_type)) ||
    has(fact.query) ||
    Object.values(fact.headers ?? {}).some(has);
}

/** A fact that was set aside may be too broken to have any. */
function receiptsOf(fact: DeliveryFact, id: string): Receipt[] {
  return fact.source && Array.isArray(fact.matches) ? recordsOf(fact, id as EvidenceId).receipts : [];
}

/** One request's work. */
interface Job {
  who: Member;
  request: Erasure;
  span: Span;
  /** Each event once, though it may be both in the archive and in a frame that was set aside. */
  found: Set<string>;
  begun: PendingErasure[];
}

function fitsFilters(request: Erasure, receipts: () => Receipt[]): boolean {
  return !hasFilter(request) || receipts().some((receipt) => fits(request, receipt));
}

function idsOf({ request, span }: Job, events: StoredEvent[]): string[] {
  return events
    .filter(({ evidence, receipts }) => isIn(span, evidence.evidence_id) && fitsFilters(request, () => receipts))
    .map(({ evidence }) => evidence.evidence_id);
}

@Controller()
export class ErasureController {
  constructor(
    private readonly archive: Archive,
    private readonly finder: Finder,
    private readonly erasures: Erasures,
    private readonly audit: AuditTrail,
    private readonly context: ServiceContext,
  ) {}

  @Operation('eraseBodies')
  async erase(@Who() who: Member, @Document(Erasure) request: Erasure): Promise<Answer<'eraseBodies'>> {
    const { evidence_ids, text } = request;
    if ((evidence_ids === undefined) === (text === undefined))
      throw new Refused(refuse('invalid', 'give either evidence_ids or text'));
    if (text !== undefined && !request.cursor)
      await this.finder.untilAdmitted(this.limit(INTAKE_MS)).catch(() => {
        throw new Refused(STILL_ADMITTING);
      });
    const span = orRefuse(spanOf(request, 'ASC', await this.archive.endMs()));
    const job: Job = { who, request, span, found: new Set(), begun: [] };
    let last: string | undefined;
    if (evidence_ids) await this.take(job, idsOf(job, await this.archive.anyById(who.workspace.id, evidence_ids)));
    else last = await this.search(job, mentioning(text!));
    const isFinished = await this.finish(job.begun);
    return { count: job.found.size, next_cursor: cursorAt(last), ...(!isFinished && { unfinished: true }) };
  }

  /** Gives the place at which it ran out of time. */
  private async search(job: Job, mentions: Wanted): Promise<string | undefined> {
    const {
      who: { workspace },
      request,
    } = job;
    if (!request.cursor) {
      const isWanted = ({ id, fact, body }: Unadmitted): boolean =>
        isIn(job.span, id) && mentions(body, fact, id) && fitsFilters(request, () => receiptsOf(fact, id));
      await this.take(job, await this.finder.held(workspace.id, isWanted));
      await this.take(job, await this.finder.setAside(workspace.id, isWanted));
      // One that was released before it could be erased has entered the archive under a new id.
      await this.finish(job.begun);
      job.span = orRefuse(spanOf(request, 'ASC', await this.archive.endMs()));
    }
    const ids: string[] = [];
    const timeUp = this.limit(SEARCH_MS);
    for (let { span } = job; ;) {
      const startMs = performance.now();
      const { items, last } = await this.archive.anyStep(workspace.id, span, 'ASC', mentions);
      ids.push(...idsOf(job, items));
      if (last === undefined || timeUp.aborted || ids.length >= IDS_PER_ERASURE) {
        await this.take(job, ids);
        return last;
      }
      span = beyond(span, last, 'ASC');
      await restIfBusy(performance.now() - startMs, timeUp);
    }
  }

  /** Nothing is erased before the audit trail has it. */
  private async take({ who, request, found, begun }: Job, ids: string[]): Promise<void> {
    const fresh = ids.filter((id) => !found.has(id) && found.add(id));
    while (fresh.length > 0 && !request.dry_run) {
      const some = fresh.splice(0, IDS_PER_ERASURE);
      const details = { count: some.length, evidence_ids: some, selection: selectionOf(request) };
      await this.audit.record(who, { action: 'bodies.erase', ...details });
      begun.push(await this.erasures.begin({ workspace_id: who.workspace.id, ids: some, expired: false }));
    }
  }

  /** False if they are left for the leader to finish. */
  private async finish(begun: PendingErasure[]): Promise<boolean> {
    const signal = this.limit(FINISH_MS);
    try {
      for (const erasure of begun) await this.erasures.finish(erasure, signal);
      for (const { ids } of begun) await this.erasures.untilOutOfStream(ids, signal);
      begun.length = 0;
      return true;
    } catch (err) {
      this.context.logger.warn({ err }, 'an erasure goes on in the background');
      return false;
    }
  }

  private limit(ms: number): AbortSignal {
    return abortAfter(ms, this.context.closing.signal);
  }
}
