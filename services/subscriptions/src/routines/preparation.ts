import { Injectable } from '@nestjs/common';
import type { RoutineChange } from '#libs/api/documents';
import { newId, refuse } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { type Member, Refused } from '#libs/rest';
import { forOneRequest } from '#libs/secrets';
import { secretsGiven, type SecretValue } from '#libs/targets';
import { describeFailure, Transformer } from '#libs/transforms';
import { Installer } from '../workspaces/installer.js';
import { ONLY_PULL } from './proposals.js';
import type { Writing } from './rules.js';
import { makeNewSecrets, type NewSecrets } from './secrets.js';
import { resolveBriefly, targetProblem } from './targets.js';

export type Prepare = (given: RoutineChange, proposes?: boolean) => Promise<Omit<Writing, 'nowMs'>>;

function remembering<Value>(find: (key: string) => Value): (key: string) => Value {
  const known = new Map<string, Value>();
  return (key) => known.get(key) ?? known.set(key, find(key)).get(key)!;
}

/** What a routine's write needs before it can be decided: the checks that take time, and its new secrets. */
@Injectable()
export class RoutinePreparation {
  constructor(
    private readonly installer: Installer,
    private readonly transformer: Transformer,
    private readonly context: ServiceContext,
  ) {}

  newSecrets(who: Member, given?: Record<string, SecretValue | null>): NewSecrets {
    return makeNewSecrets(this.installer.kek, who.workspace.id, given);
  }

  /** For one request. However many routines it writes, each transform is loaded once and each host looked up once. */
  of(who: Member): Prepare {
    const check = remembering((code) => this.transformer.check(who.workspace.id, code));
    const kek = forOneRequest(this.installer.kek);
    const resolve = remembering(resolveBriefly);
    return async ({ target, transform }, proposes = false) => {
      const failure = transform && (await check(transform));
      if (failure) throw new Refused(refuse('invalid', `transform: ${describeFailure(failure)}`));
      const proposer = proposes ? { actor: who.actor, proposalId: newId('prp') } : undefined;
      if (!target || target.type === 'pull') return { proposer, newSecrets: makeNewSecrets(kek, who.workspace.id) };
      // Before the look-up, whose answer would tell a proposer about the network.
      if (proposer) throw new Refused(ONLY_PULL);
      const problem = await targetProblem(target, this.context.settings.allowTargets, resolve);
      if (problem) throw new Refused(refuse('invalid', problem));
      return { newSecrets: makeNewSecrets(kek, who.workspace.id, secretsGiven(target)) };
    };
  }
}
