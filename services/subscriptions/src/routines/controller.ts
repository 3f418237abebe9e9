import { Controller, Param } from '@nestjs/common';
import type { Answer, Routine, RoutineWithSecrets } from '#libs/api';
import {
  NewRoutine,
  ProposalFlag,
  ProposalSeen,
  RoutineChange,
  RoutineChangeQuery,
  TargetSecretRenewal,
} from '#libs/api/documents';
import type { WorkspaceConfiguration } from '#libs/config';
import { newId, permits, refuse } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Document, Filters, found, type Member, Operation, orRefuse, Refused, Who } from '#libs/rest';
import { Commands } from '../store/commands.js';
import { staleEntity } from '../store/versions.js';
import { RoutinePreparation } from './preparation.js';
import { type Accepting, acceptProposal, rejectProposal } from './proposals.js';
import {
  changeRoutine,
  createRoutine,
  deleteRoutine,
  onRoutine,
  renewSecret,
  renewTargetSecret,
  type RoutineCommand,
  type Writing,
} from './rules.js';
import { RoutineViews } from './views.js';

@Controller()
export class RoutinesController {
  constructor(
    private readonly commands: Commands,
    private readonly views: RoutineViews,
    private readonly preparation: RoutinePreparation,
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
    @Filters(RoutineChangeQuery) flag: RoutineChangeQuery,
    @Document(RoutineChange) given: RoutineChange,
  ): Promise<RoutineWithSecrets> {
    const writing = await this.prepare(who, flag, given);
    const after = await this.run(
      who,
      id,
      (stored, nowMs, before) =>
        staleEntity('routine', stored, flag) ?? changeRoutine(before, stored, { ...writing, given, nowMs }),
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
    const command = this.accepting(who, seen);
    await this.run(
      who,
      id,
      (stored, _nowMs, before) => staleEntity('routine', stored, seen) ?? renewSecret(before, stored, command),
    );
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
    const newSecrets = this.preparation.newSecrets(who, { signing_secret: own ?? null });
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
    const command = this.accepting(who, seen);
    const after = await this.run(
      who,
      id,
      (stored, nowMs, before) =>
        staleEntity('routine', stored, seen) ?? acceptProposal(before, stored, { ...command, nowMs }),
    );
    return this.views.one(after, id);
  }

  @Operation('rejectProposal')
  async reject(
    @Who() who: Member,
    @Param('routine_id') id: string,
    @Filters(ProposalSeen) seen: ProposalSeen,
  ): Promise<Answer<'rejectProposal'>> {
    return this.views.list(
      await this.run(
        who,
        id,
        (stored) => staleEntity('routine', stored, seen) ?? rejectProposal(stored, seen.proposal_id),
      ),
    );
  }

  private async run(who: Member, routineId: string, decide: RoutineCommand): Promise<WorkspaceConfiguration> {
    return orRefuse(await this.commands.run(who, onRoutine(routineId, decide)));
  }

  private accepting(who: Member, { proposal_id }: ProposalSeen): Accepting {
    return {
      newSecrets: this.preparation.newSecrets(who),
      maxRoutines: this.context.settings.maxRoutines,
      seenId: proposal_id,
    };
  }

  private prepare(who: Member, flag: ProposalFlag, given: RoutineChange): Promise<Omit<Writing, 'nowMs'>> {
    return this.preparation.of(who)(given, flag.propose === 'true' || !permits(who.actor.role, 'routine.manage'));
  }
}
