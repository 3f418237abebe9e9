// Loopback mocks of GitHub's and Stripe's APIs, written from their published descriptions.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll } from '@jest/globals';
import { stringifyJson } from '#libs/model';
import { sign } from '#libs/signatures';
import { post, type Subscribed } from './workspace.js';

export const TOKEN = 'tok_of_the_vendor_api';
export const HOOK = 'repos/acme/widgets/hooks/12';

interface Answer {
  status?: number;
  headers?: Record<string, string>;
  body?: unknown;
}

type Handler = (method: string, url: URL) => Answer | undefined | Promise<Answer | undefined>;

const closers: (() => void)[] = [];
afterAll(() => closers.forEach((close) => close()));

async function serve(handle: Handler) {
  const mock = {
    url: '',
    requests: [] as string[],
    /** Answers in the vendor's place, unless it gives undefined. */
    interfere: (() => undefined) as Handler,
  };
  async function answer({ method = '', url: target = '', headers }: IncomingMessage): Promise<Answer> {
    const url = new URL(target, mock.url);
    mock.requests.push(`${method} ${decodeURIComponent(target)}`);
    if (!headers['user-agent']) return { status: 403 };
    if (headers.authorization !== `Bearer ${TOKEN}`) return { status: 401, body: { message: 'Bad credentials' } };
    return (await mock.interfere(method, url)) ?? (await handle(method, url)) ?? { status: 404 };
  }
  const server = createServer((request, response) => {
    void answer(request).then(({ status = 200, headers, body = {} }) => {
      response.writeHead(status, { date: new Date(Date.now()).toUTCString(), ...headers }).end(stringifyJson(body));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  closers.push(() => server.close().closeAllConnections());
  mock.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return mock;
}

/** Its pages hold 3 rows, as a server may give fewer than were asked for. */
export async function mockGithub(source: Subscribed) {
  const rows: { id: bigint; guid: string; delivered_at: string; redelivery: boolean; status_code: number }[] = [];
  const samples = new Map<string, ReturnType<Subscribed['sample']>>();
  let lastId = 3_853_613_591_598_989_312n;
  const list = (guid: string, status_code: number, atMs = Date.now()) => {
    const redelivery = rows.some((row) => row.guid === guid);
    rows.unshift({ id: ++lastId, guid, delivered_at: new Date(atMs).toISOString(), redelivery, status_code });
  };
  const send = async (guid: string) => (await post(samples.get(guid)!).catch(() => ({ status: 0 }))).status;

  const mock = await serve(async (method, url) => {
    if (method === 'GET' && url.pathname === `/${HOOK}/deliveries`) {
      const cursor = url.searchParams.get('cursor');
      const rest = rows.filter(({ id }) => !cursor || id < BigInt(cursor.slice(3)));
      const link = `<${mock.url}${url.pathname}?per_page=100&cursor=v1_${rest[2]?.id}>; rel="next"`;
      return { body: rest.slice(0, 3), headers: rest.length > 3 ? { link } : ({} as Record<string, string>) };
    }
    const row = rows.find(({ id }) => method === 'POST' && url.pathname === `/${HOOK}/deliveries/${id}/attempts`);
    if (!row) return undefined;
    list(row.guid, await send(row.guid));
    return { status: 202 };
  });

  /** GitHub lists it with this status. With `arrives`, the gateway got it whatever the status says. */
  async function happen(status: number, { arrives = status === 200, secret = source.signingSecret, agoMs = 0 } = {}) {
    const guid = crypto.randomUUID();
    samples.set(guid, source.sample({ deliveryId: guid }, secret));
    if (arrives) await send(guid);
    list(guid, status, Date.now() - agoMs);
    return guid;
  }
  const asked = () => mock.requests.filter((each) => each.startsWith('POST')).length;
  return Object.assign(mock, { happen, list, asked });
}

/** Its pages hold 3 events. */
export async function mockStripe(source: Subscribed) {
  const events: { id: string; object: string; type: string; created: number; data: object }[] = [];
  const mock = await serve((_method, { pathname, searchParams: query }) => {
    if (pathname !== '/v1/events') return undefined;
    const types = query.getAll('types[]');
    const place = (name: string) => events.findIndex(({ id }) => id === query.get(name));
    const [after, before] = [place('starting_after'), place('ending_before')];
    const listed = events
      .slice(after + 1, before < 0 ? undefined : before)
      .filter(({ created }) => created >= Number(query.get('created[gte]')))
      .filter(({ type }) => types.length === 0 || types.includes(type));
    const data = before < 0 ? listed.slice(0, 3) : listed.slice(-3);
    return { body: { object: 'list', url: pathname, has_more: listed.length > 3, data } };
  });

  function happen(type = 'invoice.paid', { agoMs = 0, data = {} } = {}) {
    const id = `evt_${crypto.randomUUID().slice(0, 8)}`;
    events.unshift({ id, object: 'event', type, created: Math.floor((Date.now() - agoMs) / 1000), data });
    return id;
  }

  /** Stripe's own delivery or retry. Its bytes differ from those in the list. */
  function send(id: string) {
    const body = Buffer.from(`${stringifyJson(events.find((event) => event.id === id))}\n`);
    return post(sign(source.profile, source.signingSecret, { url: source.url, body, nowMs: Date.now() }));
  }
  return Object.assign(mock, { happen, send });
}
