import { Controller, Param, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Answer, RunState } from '#libs/api';
import { Claim, Outcome, Outcomes } from '#libs/api/documents';
import { Snapshot, type WorkspaceConfiguration } from '#libs/config';
import { refuse, RUN_ID } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { admit, type ApiRequest, Document, found, type Member, Operation, Refused, Who } from '#libs/rest';
import { BodyAllowance, BodyBudget } from '../queue/budget.js';
import { CLAIM_OWN_BYTES, Claims } from './claims.js';
import { Reports } from './reports.js';

/** A worker that stops reading its answer for this long is cut off, since the answer holds borrowed memory. */
const STALLED_READER_MS = 60_000;

/** Base64 needs no escapes, and looking for them would be half the work. */
function encode({ runs }: Answer<'claimRuns'>): Buffer {
  const texts = runs.map(
    (run) => `{"body_b64":"${run.body_b64}",${JSON.stringify({ ...run, body_b64: undefined }).slice(1)}`,
  );
  return Buffer.from(`{"runs":[${texts.join(',')}]}`);
}

@Controller()
export class PullController {
  private readonly waiting = new Set<AbortController>();

  constructor(
    private readonly budget: BodyBudget,
    private readonly claims: Claims,
    private readonly reports: Reports,
    private readonly snapshot: Snapshot,
    context: ServiceContext,
  ) {
    context.closing.signal.addEventListener('abort', () => this.waiting.forEach((each) => each.abort()));
  }

  @Operation('claimRuns')
  async claim(
    @Who() who: Member,
    @Req() request: ApiRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
    @Document(Claim) claim: Claim,
  ): Promise<Buffer> {
    const workspace = async (): Promise<WorkspaceConfiguration> =>
      ((await admit(this.snapshot, 'run.work', request)) as Member).workspace;
    const gone = new AbortController();
    const abort = (): void => gone.abort();
    reply.raw.once('close', abort);
    if (request.raw.socket.destroyed) abort();
    this.waiting.add(gone);
    const memory = new BodyAllowance(this.budget, who.workspace.id, CLAIM_OWN_BYTES);
    try {
      const runs = await this.claims.claim(claim, workspace, memory, gone.signal);
      if (memory.heldBytes > CLAIM_OWN_BYTES) reply.raw.setTimeout(STALLED_READER_MS, () => reply.raw.destroy());
      void reply.type('application/json; charset=utf-8');
      return encode({ runs });
    } finally {
      this.waiting.delete(gone);
      reply.raw.off('close', abort);
      memory.trim();
      const release = (): void => memory.release(memory.heldBytes);
      if (request.raw.socket.destroyed) release();
      else reply.raw.once('close', release);
    }
  }

  @Operation('reportOutcome')
  async report(
    @Who() who: Member,
    @Param('run_id') runId: string,
    @Document(Outcome) outcome: Outcome,
  ): Promise<RunState> {
    const run_id = found(RUN_ID.exec(runId)?.[0], 'run');
    const [run_status] = await this.reports.report(who.workspace.id, [Object.assign(outcome, { run_id })]);
    if (run_status) return { run_id, run_status };
    if (!(await this.reports.hasRun(who.workspace.id, runId))) throw new Refused(refuse('not_found', 'run not found'));
    throw new Refused(refuse('conflict', 'the lease is lost: it ran out, or the run was cancelled or has ended'));
  }

  @Operation('reportOutcomes')
  async reportMany(@Who() who: Member, @Document(Outcomes) { outcomes }: Outcomes): Promise<Answer<'reportOutcomes'>> {
    const statuses = await this.reports.report(who.workspace.id, outcomes);
    return {
      runs: outcomes.flatMap(({ run_id }, index) => (statuses[index] ? { run_id, run_status: statuses[index] } : [])),
      lost: outcomes.flatMap(({ run_id }, index) => (statuses[index] ? [] : run_id)),
    };
  }
}
