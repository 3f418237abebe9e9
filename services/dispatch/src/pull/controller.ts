import { Controller, Param, Req, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Answer, RunState } from '#libs/api';
import { Claim, Outcome, Outcomes } from '#libs/api/documents';
import { Snapshot, type WorkspaceConfiguration } from '#libs/config';
import { refuse, RUN_ID } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { admit, type ApiRequest, Document, found, type Member, Operation, Refused, Who } from '#libs/rest';
import { Claims } from './claims.js';
import { Reports } from './reports.js';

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
    private readonly claims: Claims,
    private readonly reports: Reports,
    private readonly snapshot: Snapshot,
    context: ServiceContext,
  ) {
    context.closing.signal.addEventListener('abort', () => this.waiting.forEach((each) => each.abort()));
  }

  @Operation('claimRuns')
  async claim(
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
    try {
      const runs = await this.claims.claim(claim, workspace, gone.signal);
      void reply.type('application/json; charset=utf-8');
      return encode({ runs });
    } finally {
      this.waiting.delete(gone);
      reply.raw.off('close', abort);
    }
  }

  @Operation('reportOutcome')
  async report(
    @Who() who: Member,
    @Param('run_id') runId: string,
    @Document(Outcome) outcome: Outcome,
  ): Promise<RunState> {
    if (await this.reports.report(who.workspace.id, found(RUN_ID.exec(runId)?.[0], 'run'), outcome)) {
      return { run_id: runId, run_status: outcome.status };
    }
    if (!(await this.reports.hasRun(who.workspace.id, runId))) throw new Refused(refuse('not_found', 'run not found'));
    throw new Refused(refuse('conflict', 'the lease is lost: it ran out, or the run was cancelled or has ended'));
  }

  @Operation('reportOutcomes')
  async reportMany(@Who() who: Member, @Document(Outcomes) { outcomes }: Outcomes): Promise<Answer<'reportOutcomes'>> {
    const held = await Promise.all(outcomes.map((each) => this.reports.report(who.workspace.id, each.run_id, each)));
    return {
      runs: outcomes.flatMap(({ run_id, status }, index) => (held[index] ? { run_id, run_status: status } : [])),
      lost: outcomes.flatMap(({ run_id }, index) => (held[index] ? [] : run_id)),
    };
  }
}
