import { randomBytes } from 'node:crypto';
import { expect } from '@jest/globals';
import { subscriptionUrl } from '#libs/api';
import type { NewConnection, ReceiptQuery } from '#libs/api/documents';
import { ApiClient } from '#libs/client';
import { DAY_MS, type Receipt } from '#libs/model';
import { sealCredential } from '#libs/secrets';
import { newSigningPair, sampleDelivery, type SampleOptions, type Signed } from '#libs/signatures';
import { findProfile } from '#libs/vendors';
import { eventually } from './eventually.js';
import type { Stack } from './stack.js';

export type Workspace = Awaited<ReturnType<typeof newWorkspace>>;
export type Subscribed = Awaited<ReturnType<Workspace['subscribe']>>;

export async function post({ url, headers, body }: Signed, to = url) {
  const response = await fetch(to, { method: 'POST', headers, body: new Uint8Array(body) });
  return { status: response.status, headers: response.headers, text: await response.text() };
}

/** A fresh workspace, with what a user would do in it. */
export async function newWorkspace(stack: Pick<Stack, 'apiUrl' | 'gatewayUrl' | 'operatorToken' | 'kek'>) {
  const id = `ws_${randomBytes(5).toString('hex')}`;
  const api = new ApiClient({ url: stack.apiUrl, token: stack.operatorToken, workspaceId: id });
  await api.call('createWorkspace', { body: { workspace_id: id } });

  /** Without the typed client, for what it would not send. A text or a Buffer is sent as it is. */
  async function request(method: string, path: string, body?: unknown, token: string | null = stack.operatorToken) {
    const response = await fetch(stack.apiUrl + (path.startsWith('/api/') ? path : `/api/v1/workspaces/${id}${path}`), {
      method,
      headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
      body: typeof body === 'string' || Buffer.isBuffer(body) ? (body as string) : JSON.stringify(body),
    });
    return { status: response.status, body: (await response.json()) as any };
  }

  async function key(secret: string, version = 'k1', startMs = Date.now() - 60_000, endMs = startMs + 30 * DAY_MS) {
    const [not_before, not_after] = [new Date(startMs).toISOString(), new Date(endMs).toISOString()];
    return { version, credential: await sealCredential(stack.kek, id, secret), not_before, not_after };
  }

  async function subscribe(signatureProfile = 'github_sha256', connection: Partial<NewConnection> = {}) {
    const profile = findProfile(signatureProfile)!;
    const { secret, signingSecret } = newSigningPair(profile);
    const { connection_id } = await api.call('createConnection', {
      body: { connector: profile.provider, ...connection },
    });
    const at = { connection_id, subscription_id: 'wsub_main' };
    const url = subscriptionUrl(stack.gatewayUrl, { workspace_id: id, ...at });
    const notification_url = profile.signsUrl ? `https://hooks.example.com${new URL(url).pathname}` : null;
    const document = {
      subscription_id: at.subscription_id,
      spec: profile.spec,
      current_key: await key(secret),
      notification_url,
    };
    await api.call('putSubscription', { ...at, body: document });

    function sample(options: Partial<SampleOptions> = {}, signWith = signingSecret) {
      const signedUrl = notification_url ?? url;
      const upstreamConnectionId = connection.upstream_connection_id;
      const made = sampleDelivery(profile, signWith, {
        url: signedUrl,
        nowMs: Date.now(),
        upstreamConnectionId,
        ...options,
      });
      return { ...made, url: url + made.url.slice(signedUrl.length) };
    }

    /** Posts a new sample, and expects it to be admitted. */
    async function deliver(options: Partial<SampleOptions> = {}) {
      const made = sample(options);
      expect(await post(made)).toMatchObject({ status: 200 });
      return made;
    }

    const routine = (more: object = {}, trigger: object = {}) =>
      api.call('createRoutine', {
        body: { name: 'all', trigger: { type: 'subscription', ...at, ...trigger }, ...more },
      });
    return { at, url, profile, secret, signingSecret, document, sample, deliver, routine };
  }

  async function allReceipts(query: ReceiptQuery = {}): Promise<Receipt[]> {
    const all: Receipt[] = [];
    for (let cursor: string | undefined; ;) {
      const page = await api.call('listReceipts', { query: Object.assign({ limit: 500, cursor }, query) });
      all.push(...page.receipts);
      if (!page.next_cursor) return all;
      cursor = page.next_cursor;
    }
  }

  /** Waits until exactly this many are listed. */
  function receipts(count: number, query?: ReceiptQuery): Promise<Receipt[]> {
    return eventually(async () => {
      const all = await allReceipts(query);
      expect(all).toHaveLength(count);
      return all;
    });
  }

  /** Waits until a cause has been counted this often. */
  function refusal(cause: string, count = 1) {
    return eventually(async () => {
      const found = (await api.call('listRefusals', {})).refusals.find((each) => each.cause === cause);
      expect(found?.count).toBe(count);
      return found!;
    });
  }

  return { id, api, request, key, subscribe, allReceipts, receipts, refusal };
}
