import { Injectable } from '@nestjs/common';
import type { StoredBody } from '#libs/bodies';
import type { RoutineEntity, WorkspaceConfiguration } from '#libs/config';
import type { Evidence, Secret } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { addressProblem } from '#libs/runtime';
import { Keyring } from '#libs/secrets/keyring';
import { signAsOf } from '#libs/targets';
import { type OpenTarget, openTarget, Poster, type PushTarget, type Run } from '#libs/targets/attempts';

/** The headers that a run's handler gets with the body. */
export function headersOf({ contentType, headers }: StoredBody): Record<string, string> {
  return contentType === null ? headers : Object.assign({}, headers, { 'content-type': contentType });
}

/** A leased run as its target sees it. */
export function runOf(leased: { run_id: string; attempt: number; evidence: Evidence; stored: StoredBody }): Run {
  const { run_id: runId, attempt, evidence, stored } = leased;
  return { runId, attempt, evidence, message: { body: stored.body, headers: headersOf(stored), query: stored.query } };
}

/** Opens a routine's secrets for its kind of target, once for each version of the routine and of the sender that it signs as. */
@Injectable()
export class Targets {
  private readonly opened = new WeakMap<RoutineEntity, { target: OpenTarget; sender: object | undefined }>();
  private readonly poster: Poster;

  constructor(
    private readonly keyring: Keyring,
    { settings, lifetime }: ServiceContext,
  ) {
    this.poster = new Poster({ addressProblem: (ip) => addressProblem(ip, settings.allowTargets), env: process.env });
    lifetime.onStop(() => this.poster.close());
  }

  async of(workspace: WorkspaceConfiguration, routine: RoutineEntity, settings: PushTarget): Promise<OpenTarget> {
    const sender = workspace.senders.get(signAsOf(settings) ?? '');
    const known = this.opened.get(routine);
    if (known && known.sender === sender) return known.target;
    const target = await this.open(workspace, routine, settings);
    this.opened.set(routine, { target, sender });
    return target;
  }

  private async open(
    { id: workspaceId, senders }: WorkspaceConfiguration,
    routine: RoutineEntity,
    target: PushTarget,
  ): Promise<OpenTarget> {
    const open = async (ref: string): Promise<Secret> => {
      const envelope = routine.sealed?.[ref];
      const secret = envelope && (await this.keyring.open(workspaceId, envelope));
      if (!secret) throw new Error(`a secret of the routine ${routine.routine_id} cannot be opened with this KEK`);
      return secret;
    };
    const signing = await Promise.all(
      routine.target_secrets.map(async (each) => ({
        secret: await open(each.secret_ref),
        notAfterMs: each.not_after_ms,
      })),
    );
    const secrets: Record<string, Secret> = {};
    for (const [name, ref] of Object.entries(routine.setting_refs)) secrets[name] = await open(ref);
    return openTarget(target, { routineName: routine.name, secrets, signing, senders, poster: this.poster });
  }
}
