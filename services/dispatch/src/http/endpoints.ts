import { Injectable } from '@nestjs/common';
import type { HttpTarget } from '#libs/api/documents';
import type { RoutineEntity } from '#libs/config';
import { SECOND_MS, type Secret } from '#libs/model';
import { Keyring } from '#libs/secrets/keyring';
import { forward, prepareKey } from '#libs/signatures';
import { findProfile } from '#libs/vendors';
import { headersOf, type LeasedRun } from '../queue/queue.js';
import { Poster, type Posting } from './poster.js';

/** One routine's HTTP target, with its secrets opened. */
export type Endpoint = (run: LeasedRun) => Posting;

export function refusedPosting(error: string): Posting {
  return { answer: Promise.resolve({ error }), abort: () => undefined };
}

@Injectable()
export class Endpoints {
  private readonly opened = new WeakMap<RoutineEntity, Endpoint>();

  constructor(
    private readonly keyring: Keyring,
    private readonly poster: Poster,
  ) {}

  async of(workspaceId: string, routine: RoutineEntity, target: HttpTarget): Promise<Endpoint> {
    const endpoint = this.opened.get(routine) ?? (await this.open(workspaceId, routine, target));
    this.opened.set(routine, endpoint);
    return endpoint;
  }

  private async open(workspaceId: string, routine: RoutineEntity, target: HttpTarget): Promise<Endpoint> {
    const open = async (ref: string): Promise<Secret> => {
      const envelope = routine.sealed?.[ref];
      const secret = envelope && (await this.keyring.open(workspaceId, envelope));
      if (!secret) throw new Error(`a secret of the routine ${routine.routine_id} cannot be opened with this KEK`);
      return secret;
    };
    const opened = await Promise.all(routine.target_secrets.map(({ secret_ref }) => open(secret_ref)));
    const sealedHeaders = routine.headers_ref ? (await open(routine.headers_ref)).reveal() : '{}';
    const ownHeaders = JSON.parse(sealedHeaders) as Record<string, string>;
    const profile = findProfile(target.sign_as ?? 'standard_webhooks');
    const url = new URL(target.url);
    const problem = this.poster.problemWith(url);
    if (problem || !profile) return () => refusedPosting(problem ?? 'sign_as names a profile that this version lacks');

    // One that is no key of this scheme stays text, for the signer to say what is wrong with it.
    const keys = opened.map((secret) => prepareKey(profile, secret.reveal()) ?? secret.reveal());
    return ({ run_id: runId, attempt, evidence, stored }) => {
      const secrets = keys.filter((_, index) => (routine.target_secrets[index]!.not_after_ms ?? Infinity) > Date.now());
      const signed = forward(
        {
          url: target.url,
          body: stored.body,
          headers: Object.assign({ 'user-agent': 'Hookwell' }, headersOf(stored), ownHeaders),
          runId,
          attempt,
          deliveryId: target.sign_as === null ? runId : evidence.delivery_id,
          eventType: evidence.event_type,
        },
        { profile, secrets },
      );
      return this.poster.post(
        signed.url === target.url ? url : new URL(signed.url),
        signed,
        target.timeout_s * SECOND_MS,
      );
    };
  }
}
