import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Answer } from '#libs/api';
import { TransformTrial } from '#libs/api/documents';
import { refuse } from '#libs/model';
import { Document, type Member, Operation, Refused, Who } from '#libs/rest';
import { describeFailure, Transformer } from '#libs/transforms';
import { Archive } from '../archive/archive.js';
import { AuditTrail } from '../audit/audit-trail.js';
import { inputOf } from './attempts.js';

/** Each holds its event in memory while it waits for its turn. */
const MAX_TRIALS = 32;

@Controller()
export class TransformsController {
  /** How many are under way, by workspace. */
  private readonly trials = new Map<string, number>();

  constructor(
    private readonly archive: Archive,
    private readonly audit: AuditTrail,
    private readonly transformer: Transformer,
  ) {}

  @Operation('tryTransform')
  async try(
    @Who() who: Member,
    @Document(TransformTrial) { transform: code, evidence_id }: TransformTrial,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Answer<'tryTransform'> | { detail: string; line: number | null; logs: string[] }> {
    const { workspace } = who;
    const result = await this.counted(workspace.id, async () => {
      const kept = await this.archive.shownTo(who, evidence_id);
      await this.audit.recordRead(who, { action: 'bodies.read', evidence_ids: [evidence_id] });
      const input = inputOf(kept);
      return this.transformer.run({ workspaceId: workspace.id, owner: 'trial', code }, input).result;
    });
    if (!result) throw new Refused(refuse('unavailable', 'the transform was interrupted; try again'));
    const { logs = [] } = result;
    if (result.status === 'failed') {
      void reply.status(400);
      return { detail: `transform: ${describeFailure(result)}`, line: result.line ?? null, logs };
    }
    if (result.status === 'cancelled')
      return { cancelled: true, body: null, headers: {}, path: null, query: null, logs };
    const { body, headers, path = null, query = null } = result.value;
    return { cancelled: false, body, headers, path, query, logs };
  }

  private async counted<Result>(workspaceId: string, trial: () => Promise<Result>): Promise<Result> {
    const count = this.trials.get(workspaceId) ?? 0;
    if (count === MAX_TRIALS) {
      throw new Refused(refuse('unavailable', `a workspace may try ${MAX_TRIALS} transforms at once; try again`));
    }
    this.trials.set(workspaceId, count + 1);
    try {
      return await trial();
    } finally {
      this.trials.set(workspaceId, this.trials.get(workspaceId)! - 1);
    }
  }
}
