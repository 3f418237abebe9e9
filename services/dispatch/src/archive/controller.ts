import { Controller, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import pLimit from 'p-limit';
import type { Answer, BodyMatch, Operations } from '#libs/api';
import { BodySearch, DEFAULT_PAGE_SIZE } from '#libs/api/documents';
import { Bodies, BodyKeys, isReferenceToken, type StoredBody } from '#libs/bodies';
import { type Evidence, exactJson, refuse, type Source } from '#libs/model';
import { Document, found, maskedEvidence, maskOf, type Member, Operation, orRefuse, Refused, Who } from '#libs/rest';
import { AuditTrail, selectionOf } from '../audit/audit-trail.js';
import { masked } from '../masking/mask.js';
import { dataOf } from '../queue/events.js';
import { Archive, ERASED, type StoredEvent, type Wanted } from './archive.js';
import { decodedOf, excerptOf, spellingsOf } from './search.js';
import { beyond, cursorAt, fits, hasFilter, placeOf, spanOf } from './selection.js';

const SEARCH_MS = 3000;

/** A body is a stranger's bytes. Nothing that reads these headers will render or run it. */
const INERT = {
  'content-type': 'application/octet-stream',
  'content-disposition': 'attachment',
  'content-security-policy': "sandbox; default-src 'none'",
};

function download(reply: FastifyReply, { body, contentType, query }: StoredBody): Buffer {
  void reply.headers({
    ...INERT,
    ...(contentType && { 'x-hookwell-content-type': contentType }),
    ...(query && { 'hookwell-query': query }),
  });
  return body;
}

@Controller()
export class BodiesController {
  /** Bodies that go by reference are large, and reading one takes several times its size. */
  private readonly inTurn = pLimit(2);

  constructor(
    private readonly archive: Archive,
    private readonly bodies: Bodies,
    private readonly keys: BodyKeys,
    private readonly audit: AuditTrail,
  ) {}

  @Operation('readBody')
  async read(
    @Who() who: Member,
    @Param('evidence_id') evidenceId: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Buffer> {
    return download(reply, (await this.open(who, evidenceId)).stored);
  }

  @Operation('readBodyByReference')
  async readByReference(
    @Param() { workspace_id, evidence_id, token }: Operations['readBodyByReference']['params'],
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Buffer> {
    const name = { workspaceId: workspace_id, evidenceId: evidence_id };
    if (!(await isReferenceToken(this.keys, name, token)))
      throw new Refused(refuse('forbidden', 'this is not the ce-dataref of a body that is still kept'));
    const [stored] = await this.inTurn(() => this.bodies.read([name]));
    if (stored === null) throw new Refused(ERASED);
    return download(reply, found(stored, 'body'));
  }

  @Operation('readBodyData')
  async readData(@Who() who: Member, @Param('evidence_id') evidenceId: string): Promise<Answer<'readBodyData'>> {
    const { evidence, stored } = await this.open(who, evidenceId);
    const data = dataOf(evidence, stored);
    return {
      json: data === undefined ? null : exactJson(data, stored.body, evidence.routine_id === null ? [] : ['data']),
      headers: stored.headers,
      query: stored.query ?? null,
    };
  }

  @Operation('searchBodies')
  async search(@Who() who: Member, @Document(BodySearch) search: BodySearch): Promise<Answer<'searchBodies'>> {
    const page = await this.find(who, search);
    const evidence_ids = page.matches.map(({ evidence_id }) => evidence_id);
    const details = { count: evidence_ids.length, evidence_ids, selection: selectionOf(search) };
    await this.audit.recordRead(who, { action: 'bodies.search', ...details });
    return page;
  }

  /** Nobody gets a body before the audit trail has the read. */
  private async open(who: Member, evidenceId: string): Promise<StoredEvent> {
    const event = await this.archive.shownTo(who, evidenceId);
    const { connection_id, routine_id } = event.evidence;
    const source = connection_id === null ? { routine_id } : { connection_id };
    await this.audit.recordRead(who, { action: 'bodies.read', ...source, evidence_ids: [evidenceId] });
    return event;
  }

  /** Searches each body as this caller may see it, so that a match cannot confirm a guess at a masked value. */
  private async find(who: Member, search: BodySearch): Promise<Answer<'searchBodies'>> {
    const spellings = spellingsOf(search.text);
    const excerptIn = (
      event: Pick<Evidence, 'signature_profile'>,
      source: Source,
      stored: StoredBody,
    ): string | undefined => {
      const { body, contentType } = masked(event, stored, maskOf(who, source));
      const decoded = decodedOf(event.signature_profile, body, contentType);
      return (decoded && excerptOf(decoded, spellings)) ?? excerptOf(body, spellings);
    };
    const mentions: Wanted = (body, fact) =>
      excerptIn(fact, fact.source, { body, contentType: fact.content_type, headers: {} }) !== undefined;
    const byReceipts = hasFilter(search);
    const matches: BodyMatch[] = [];
    const untilMs = performance.now() + SEARCH_MS;
    for (let span = orRefuse(spanOf(search, 'DESC', await this.archive.endMs())); ;) {
      const { items, last } = await this.archive.step(who.workspace, span, 'DESC', mentions);
      for (const { evidence, receipts, stored } of items) {
        const fitting = receipts.filter((receipt) => fits(search, receipt));
        if (byReceipts && fitting.length === 0) continue;
        const excerpt = excerptIn(evidence, evidence, stored)!;
        const count = matches.push({ ...maskedEvidence(who, evidence), excerpt, receipts: fitting });
        if (count === (search.limit ?? DEFAULT_PAGE_SIZE)) {
          return { matches, next_cursor: cursorAt(placeOf(evidence.evidence_id)) };
        }
      }
      if (last === undefined || performance.now() > untilMs) return { matches, next_cursor: cursorAt(last) };
      span = beyond(span, last, 'DESC');
    }
  }
}
