import { Controller, Param } from '@nestjs/common';
import type { Answer, Routine, RoutineWithSecrets } from '#libs/api';
import { NewRoutine, ProposalFlag, ProposalSeen, RoutineChange, TargetSecretRenewal } from '#libs/api/documents';
import type { RoutineEntity, WorkspaceConfiguration } from '#libs/config';
import { newId, permits, refuse } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Document, Filters, found, type Member, Operation, orRefuse, Refused, Who } from '#libs/rest';
import { secretsGiven, type SecretValue } from '#libs/targets';
import { describeFailure, Transformer } from '#libs/transforms';
import { Commands } from '../store/commands.js';
import { Installer } from '../workspaces/installer.js';
import { type Accepting, acceptProposal, ONLY_PULL, rejectProposal } from './proposals.js';
import { changeRoutine, createRoutine, deleteRoutine, renewSecret, renewTargetSecret, type Writing } from './rules.js';
import type { Result } from './saving.js';
import { makeNewSecrets, type NewSecrets } from './secrets.js';
import { resolveBriefly, targetProblem } from './targets.js';
import { RoutineViews } from './views.js';

@Controller()
export class RoutinesController {
  constructor(
    private readonly commands: Commands,
    private readonly views: RoutineViews,
    private readonly installer: Installer,
    private readonly transformer: Transformer,
    private readonly context: ServiceContext,
  ) {}

  @Operation('listRoutines')
  list(@Who() who: Member): Answer<'listRoutines'> {
    return this.views.list(who.workspace);
  }

  @Operation('readRoutine')
  read(@Who() who: Member, @Param('routine_id') id: string): Routine {
    return this.views.one(who.workspace, id);
  }

  @Operation('createRoutine')
  async create(
    @Who() who: Member,
    @Filters(ProposalFlag) flag: ProposalFlag,
    @Document(NewRoutine) given: NewRoutine,
  ): Promise<RoutineWithSecrets> {
    const writing = await this.prepare(who, flag, given);
    const command = { ...writing, routineId: newId('rtn'), given, maxRoutines: this.context.settings.maxRoutines };
    const decision = await this.commands.run(who, (before, nowMs) => createRoutine(before, { ...command, nowMs }));
    return this.views.one(orRefuse(decision), command.routineId, writing.newSecrets);
  }

  @Operation('changeRoutine')
  async change(
    @Who() who: Member,
    @Param('routine_id') id: string,
    @Filters(ProposalFlag) flag: ProposalFlag,
    @Document(RoutineChange) given: RoutineChange,
  ): Promise<RoutineWithSecrets> {
    const writing = await this.prepare(who, flag, given);
    const after = await this.run(who, id, (stored, nowMs, before) =>
      changeRoutine(before, stored, { ...writing, given, nowMs }),
    );
    return this.views.one(after, id, writing.newSecrets);
  }

  @Operation('deleteRoutine')
  async delete(@Who() who: Member, @Param('routine_id') id: string): Promise<Answer<'deleteRoutine'>> {
    return this.views.list(await this.run(who, id, deleteRoutine));
  }

  @Operation('renewRoutineSecret')
  async renewSecret(
    @Who() who: Member,
    @Param('routine_id') id: string,
    @Filters(ProposalSeen) seen: ProposalSeen,
  ): Promise<Answer<'renewRoutineSecret'>> {
    const command = await this.accepting(who, seen);
    await this.run(who, id, (stored, _nowMs, before) => renewSecret(before, stored, command));
    return { secret: command.newSecrets.secret.plain.reveal() };
  }

  @Operation('renewTargetSecret')
  async renewTargetSecret(
    @Who() who: Member,
    @Param('routine_id') id: string,
    @Document(TargetSecretRenewal, { optional: true }) { secret }: TargetSecretRenewal,
  ): Promise<Answer<'renewTargetSecret'>> {
    const own = secret?.trim();
    if (own === '') throw new Refused(refuse('invalid', 'secret: it is blank'));
    const newSecrets = await this.newSecrets(who, { signing_secret: own ?? null });
    const after = await this.run(who, id, (stored, nowMs, workspace) =>
      renewTargetSecret(workspace, stored, newSecrets, nowMs),
    );
    return { secret: own ?? found(this.views.one(after, id, newSecrets).target_secret, 'target') };
  }

  @Operation('acceptProposal')
  async accept(
    @Who() who: Member,
    @Param('routine_id') id: string,
    @Filters(ProposalSeen) seen: ProposalSeen,
  ): Promise<Routine> {
    const command = await this.accepting(who, seen);
    const after = await this.run(who, id, (stored, nowMs, before) =>
      acceptProposal(before, stored, { ...command, nowMs }),
    );
    return this.views.one(after, id);
  }

  @Operation('rejectProposal')
  async reject(
    @Who() who: Member,
    @Param('routine_id') id: string,
    @Filters(ProposalSeen) seen: ProposalSeen,
  ): Promise<Answer<'rejectProposal'>> {
    return this.views.list(await this.run(who, id, (stored) => rejectProposal(stored, seen.proposal_id)));
  }

  private async run(
    who: Member,
    routineId: string,
    decide: (stored: RoutineEntity, nowMs: number, workspace: WorkspaceConfiguration) => Result,
  ): Promise<WorkspaceConfiguration> {
    const decision = await this.commands.run(who, (workspace, nowMs) => {
      const stored = workspace.routines.get(routineId);
      return stored ? decide(stored, nowMs, workspace) : refuse('not_found', 'routine not found');
    });
    return orRefuse(decision);
  }

  private newSecrets(who: Member, given?: Record<string, SecretValue | null>): Promise<NewSecrets> {
    return makeNewSecrets(this.installer.kek, who.workspace.id, given);
  }

  private async accepting(who: Member, { proposal_id }: ProposalSeen): Promise<Accepting> {
    return {
      newSecrets: await this.newSecrets(who),
      maxRoutines: this.context.settings.maxRoutines,
      seenId: proposal_id,
    };
  }

  private async prepare(who: Member, flag: ProposalFlag, given: RoutineChange): Promise<Omit<Writing, 'nowMs'>> {
    const { target, transform } = given;
    const failure = transform && (await this.transformer.check(who.workspace.id, transform));
    if (failure) throw new Refused(refuse('invalid', `transform: ${describeFailure(failure)}`));
    const proposes = flag.propose === 'true' || !permits(who.actor.role, 'routine.manage');
    const proposer = proposes ? { actor: who.actor, proposalId: newId('prp') } : undefined;
    if (!target || target.type === 'pull') return { proposer, newSecrets: await this.newSecrets(who) };
    // Before the look-up, whose answer would tell a proposer about the network.
    if (proposer) throw new Refused(ONLY_PULL);
    const problem = await targetProblem(target, this.context.settings.allowTargets, resolveBriefly);
    if (problem) throw new Refused(refuse('invalid', problem));
    return { newSecrets: await this.newSecrets(who, secretsGiven(target)) };
  }
}
