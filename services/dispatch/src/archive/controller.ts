import { Controller, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Answer, BodyMatch } from '#libs/api';
import { BodySearch, DEFAULT_PAGE_SIZE } from '#libs/api/documents';
import { EVIDENCE_ID, stringifyJson } from '#libs/model';
import { Document, found, type Member, Operation, orRefuse, Who } from '#libs/rest';
import { dataOf } from '../queue/events.js';
import { Archive } from './archive.js';
import { excerptOf, spellingsOf } from './search.js';
import { beyond, cursorAt, fits, hasFilter, placeOf, spanOf } from './selection.js';

const SEARCH_MS = 3000;

/** A body is a stranger's bytes. Nothing that reads these headers will render or run it. */
const INERT = {
  'content-type': 'application/octet-stream',
  'content-disposition': 'attachment',
  'content-security-policy': "sandbox; default-src 'none'",
};

@Controller()
export class BodiesController {
  constructor(private readonly archive: Archive) {}

  @Operation('readBody')
  async read(
    @Who() { workspace }: Member,
    @Param('evidence_id') evidenceId: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Buffer> {
    const [event] = EVIDENCE_ID.test(evidenceId) ? await this.archive.byId(workspace, [evidenceId]) : [];
    const { body, contentType, query } = found(event, 'body').stored;
    void reply.headers({
      ...INERT,
      ...(contentType && { 'x-hookwell-content-type': contentType }),
      ...(query && { 'hookwell-query': query }),
    });
    return body;
  }

  @Operation('readBodyData')
  async readData(
    @Who() { workspace }: Member,
    @Param('evidence_id') evidenceId: string,
  ): Promise<Answer<'readBodyData'>> {
    const [event] = EVIDENCE_ID.test(evidenceId) ? await this.archive.byId(workspace, [evidenceId]) : [];
    const { evidence, stored } = found(event, 'body');
    const data = dataOf(evidence, stored);
    return { json: data === undefined ? null : stringifyJson(data), query: stored.query ?? null };
  }

  @Operation('searchBodies')
  async search(
    @Who() { workspace }: Member,
    @Document(BodySearch) search: BodySearch,
  ): Promise<Answer<'searchBodies'>> {
    const spellings = spellingsOf(search.text);
    const mentions = (body: Buffer): boolean => spellings.some((spelling) => body.includes(spelling));
    const byReceipts = hasFilter(search);
    const matches: BodyMatch[] = [];
    const untilMs = performance.now() + SEARCH_MS;
    for (let span = orRefuse(spanOf(search, 'DESC', await this.archive.endMs())); ;) {
      const { items, last } = await this.archive.step(workspace, span, 'DESC', mentions);
      for (const { evidence, receipts, stored } of items) {
        if (byReceipts && !receipts.some((receipt) => fits(search, receipt))) continue;
        const count = matches.push({ ...evidence, excerpt: excerptOf(stored.body, spellings)!, receipts });
        if (count === (search.limit ?? DEFAULT_PAGE_SIZE)) {
          return { matches, next_cursor: cursorAt(placeOf(evidence.evidence_id)) };
        }
      }
      if (last === undefined || performance.now() > untilMs) return { matches, next_cursor: cursorAt(last) };
      span = beyond(span, last, 'DESC');
    }
  }
}
