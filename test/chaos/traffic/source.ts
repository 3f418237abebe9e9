import { once } from 'node:events';
import { type IncomingMessage, request, type RequestOptions } from 'node:http';
import { text } from 'node:stream/consumers';
import type { JsonObject } from '#libs/model';
import { sampleDelivery } from '#libs/signatures';
import { findProfile } from '#libs/vendors';
import { addSubscription, type Subscribed } from '../../../bench/contenders/hookwell/sources.js';
import type { System } from '../system/system.js';

const ANSWER_TIMEOUT_MS = 10_000;

/** In every body, so that a leak can be searched for. */
export const CANARY = 'words-of-a-body';

export const EVENT_ID = /00000000-0000-4000-8000-\d{12}/;

/** GitHub's ids are UUIDs. */
export function eventId(number: number): string {
  return `00000000-0000-4000-8000-${String(number).padStart(12, '0')}`;
}

export interface Signed<Body = string> {
  headers: Record<string, string>;
  body: Body;
}

/** Status 0 stands for no answer. */
export interface Answer {
  status: number;
  detail: string;
  retryAfter: string | null;
  tookMs: number;
}

/** On a connection of its own, unless the options name an agent. */
export async function post(
  url: string,
  { headers, body }: Signed<string | Buffer>,
  options: RequestOptions = {},
): Promise<Answer> {
  const startedAtMs = performance.now();
  const answer = { status: 0, detail: '', retryAfter: null as string | null };
  try {
    const sent = request(url, { method: 'POST', headers, agent: false, timeout: ANSWER_TIMEOUT_MS, ...options });
    sent.on('timeout', () => sent.destroy()).on('error', () => undefined);
    const [response] = (await once(sent.end(body), 'response')) as [IncomingMessage];
    answer.status = response.statusCode!;
    answer.retryAfter = response.headers['retry-after'] ?? null;
    answer.detail = await text(response);
  } catch (error) {
    answer.detail = String(error);
  }
  return { ...answer, tookMs: performance.now() - startedAtMs };
}

/** A workspace with one GitHub subscription. */
export class Source {
  readonly path: string;

  private constructor(
    readonly workspaceId: string,
    readonly subscribed: Subscribed,
  ) {
    this.path = new URL(subscribed.url).pathname;
  }

  static async make(system: System, workspaceId: string): Promise<Source> {
    const api = system.api(system.live('subscriptions')[0]!, workspaceId);
    await api.call('createWorkspace', { body: { workspace_id: workspaceId } });
    return new Source(workspaceId, await addSubscription(api));
  }

  sign(deliveryId: string, fields: JsonObject = {}): Signed {
    const { url, signingSecret } = this.subscribed;
    const options = { url, nowMs: Date.now(), deliveryId, extra: { note: CANARY, ...fields } };
    const { headers, body } = sampleDelivery(findProfile('github_sha256')!, signingSecret, options);
    return { headers, body: body.toString() };
  }
}
