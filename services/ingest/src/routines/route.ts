import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import { ROUTINE_PATH } from '#libs/api';
import { type Configuration, Snapshot } from '#libs/config';
import { MAX_ENVELOPE_BYTES, type Reply } from '#libs/model';
import { detailReply, readBody } from '#libs/runtime';
import { claimedIdOf } from '#libs/signatures';
import { NOT_FOUND, OUT_OF_TOUCH } from '../admission/answers.js';
import { Admitter, type Refusal } from '../admission/admitter.js';
import { judge, callerOf, PROFILE } from './judge.js';
import { RoutineKeys } from './keys.js';

const PATH = new RegExp(`^${ROUTINE_PATH}([^/?]+)/?(?:\\?|$)`);
const JSON_MEDIA = /^application\/json[ \t]*(?:;|$)/i;

export const SAVED = detailReply(202, 'the event is saved');
const REPEATED: Reply = { status: 200 };

const NOT_POST: Refusal = {
  status: 404,
  cause: 'method_not_allowed',
  detail: 'this URL takes only signed POST requests',
};
const NOT_JSON: Refusal = {
  status: 415,
  cause: 'unsupported_media_type',
  detail: 'the Content-Type must be application/json',
};
const TOO_LARGE: Refusal = {
  status: 413,
  cause: 'body_too_large',
  detail: `the body is larger than ${MAX_ENVELOPE_BYTES} bytes`,
};
const NO_SECRET: Refusal = {
  status: 401,
  cause: 'secret_missing',
  detail: 'the routine has no secret yet; its administrator must make one',
};
export const UNREADABLE: Refusal = {
  status: 503,
  cause: 'key_unreadable',
  detail: "the routine's secret cannot be read; make a new one",
};

/** `/routines/{route_id}`, a routine's own URL. */
@Injectable()
export class RoutineRoute {
  constructor(
    private readonly snapshot: Snapshot,
    private readonly keys: RoutineKeys,
    private readonly admitter: Admitter,
  ) {}

  serves({ url = '' }: IncomingMessage): boolean {
    return url.startsWith(ROUTINE_PATH);
  }

  /** Gives no reply if the sender has gone. */
  async receive(configuration: Configuration, request: IncomingMessage, address: string): Promise<Reply | undefined> {
    const { method = '', url: target = '', headers } = request;
    const routeId = PATH.exec(target)?.[1] ?? '';
    const asked = configuration.routinesByRoute.get(routeId);
    if (!asked) return NOT_FOUND;
    const caller = callerOf(asked.workspaceId, asked.routine, address);
    const refuse = (refusal: Refusal): Reply =>
      this.admitter.refuse(caller, { ...refusal, claimedId: claimedIdOf(PROFILE, { headers }) });
    if (method !== 'POST') return refuse(NOT_POST);
    if (!JSON_MEDIA.test(headers['content-type'] ?? '')) return refuse(NOT_JSON);
    const body = await readBody(request, MAX_ENVELOPE_BYTES);
    if (body === 'aborted') return undefined;
    if (body === 'no_room') return this.admitter.shed(caller);
    if (body === 'too_large') return refuse(TOO_LARGE);

    // A sender sets the pace of its body, and the secret may have been replaced meanwhile.
    const latest = this.snapshot.current ?? (await this.snapshot.soon());
    if (!latest) return OUT_OF_TOUCH;
    const routine = latest.routinesByRoute.get(routeId)?.routine;
    if (!routine) return NOT_FOUND;
    const key = await this.keys.of(caller.workspaceId, routine);
    if (!key) return refuse(routine.secret_ref === null ? NO_SECRET : UNREADABLE);
    const judged = judge(caller, routine, key, { method, target, headers, body }, Date.now());
    if ('cause' in judged) return this.admitter.refuse(caller, judged);
    return this.admitter.admit(caller, [judged], SAVED, REPEATED);
  }
}
