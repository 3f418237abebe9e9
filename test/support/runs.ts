import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach, expect } from '@jest/globals';
import { ApiClient } from '#libs/client';
import type { Role, RunStatus } from '#libs/model';
import { sign } from '#libs/signatures';
import { eventually } from './eventually.js';
import type { Stack } from './stack.js';
import { newWorkspace, post } from './workspace.js';

export const ALLOW_LOOPBACK = { HOOKWELL_ALLOW_TARGETS: '127.0.0.1/32' };

export interface Hit {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  json: any;
  atMs: number;
}

/** Gives a status, or answers by itself. */
type Respond = (hit: Hit, response: ServerResponse) => number | void | Promise<number | void>;

/** Makes HTTP targets on loopback, and closes them after each test. */
export function useTargets() {
  const made: { close(): void }[] = [];
  afterEach(() => made.splice(0).forEach((target) => target.close()));

  return async function newTarget(respond: Respond = () => 204) {
    const server = createServer((request, response) => void serve(request, response));
    async function serve(request: IncomingMessage, response: ServerResponse) {
      const body = Buffer.concat(await request.toArray().catch(() => []));
      const json = /^[[{]/.test(body.toString()) ? JSON.parse(body.toString()) : undefined;
      const hit = {
        method: request.method!,
        url: request.url!,
        headers: request.headers,
        body,
        json,
        atMs: performance.now(),
      };
      target.hits.push(hit);
      const status = await target.respond(hit, response);
      if (status) response.writeHead(status).end();
    }
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address() as AddressInfo;
    const target = {
      url: `http://127.0.0.1:${port}/hook`,
      hits: [] as Hit[],
      respond,
      close: () => server.close().closeAllConnections(),
      reopen: () => once(server.listen(port, '127.0.0.1'), 'listening'),
      /** Waits until it has had at least this many requests. */
      got: (count: number) =>
        eventually(() => {
          expect(target.hits.length).toBeGreaterThanOrEqual(count);
          return target.hits;
        }),
    };
    made.push(target);
    return target;
  };
}

/** A workspace with a subscription and one routine on it. */
export async function newRoutine(stack: Stack, settings: object, signatureProfile = 'hmac_sha256_hex') {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe(signatureProfile);
  const routine = await source.routine(settings);
  const { routine_id } = routine;
  const { api } = workspace;

  async function send(event: object | string) {
    const body = Buffer.from(typeof event === 'string' ? event : JSON.stringify(event));
    const signed = sign(source.profile, source.signingSecret, { url: source.url, body, nowMs: Date.now() });
    expect(await post(signed)).toMatchObject({ status: 200 });
  }

  /** `{n: 0}` and so on, one after the other. */
  async function sendMany(count: number, more: (n: number) => object = () => ({})) {
    for (let n = 0; n < count; n++) await send({ type: 'order', n, ...more(n) });
  }

  async function clientAs(role: Role) {
    const { token, token_id } = await api.call('createToken', { body: { name: role, role } });
    return Object.assign(new ApiClient({ ...api.options, token }), { token_id });
  }

  return {
    ...workspace,
    source,
    routine,
    routine_id,
    send,
    sendMany,
    clientAs,
    change: (body: object) => api.call('changeRoutine', { routine_id, body }),
    /** Waits until exactly this many of the routine's receipts have this status. Oldest first. */
    runs: async (count: number, run_status: RunStatus) =>
      (await workspace.receipts(count, { routine_id, run_status })).reverse(),
    read: (run_id: string | null) => api.call('readRun', { run_id: run_id! }),
    /** Straight to one replica, and with any body. */
    call: async (path: string, body: unknown, runsUrl = stack.runsUrl) => {
      const response = await fetch(`${runsUrl}/api/v1/workspaces/${workspace.id}${path}`, {
        method: 'POST',
        headers: { authorization: `Bearer ${stack.operatorToken}` },
        body: JSON.stringify(body),
      });
      return { status: response.status, body: (await response.json()) as any };
    },
  };
}

export function eventOf({ body_b64 }: { body_b64: string }): any {
  return JSON.parse(Buffer.from(body_b64, 'base64').toString());
}

export function upTo(count: number): number[] {
  return Array.from({ length: count }, (_, n) => n);
}
