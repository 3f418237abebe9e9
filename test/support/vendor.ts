import { request } from 'node:http';
import type { JsMsg } from 'nats';
import { type Filter, stringifyJson } from '#libs/model';
import { sign, type Signed, type Unsigned } from '#libs/signatures';
import { findProfile } from '#libs/vendors';
import type { Stack } from './stack.js';
import { runMessages } from './streams.js';
import { newWorkspace, post } from './workspace.js';

/** A workspace with one vendor's subscription and a stream routine, and that vendor's side of it. */
export async function newVendor(stack: Stack, name: string) {
  const workspace = await newWorkspace(stack);
  const { broker, provider } = findProfile(name)!;
  const federated = { connector: 'gmail', broker: provider as 'nango', upstream_connection_id: 'ours' };
  const source = await workspace.subscribe(name, broker ? federated : {});
  await source.routine();

  /** Signed for the registered URL, and addressed to the gateway. */
  function signed(body: object | string, more: Partial<Unsigned> = {}, query = ''): Signed {
    const bytes = Buffer.isBuffer(body) ? body : Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
    const url = source.document.notification_url ?? source.url;
    const made = sign(source.profile, source.signingSecret, {
      url: url + query,
      body: bytes,
      nowMs: Date.now(),
      ...more,
    });
    return { ...made, url: source.url + made.url.slice(url.length) };
  }

  const send = (body: object | string, more?: Partial<Unsigned>) => post(signed(body, more));

  /**
   * All the runs so far. A last event follows them through the same ordered path, so once it is there, one too many
   * would be too.
   */
  async function runs(count: number): Promise<JsMsg[]> {
    const last = source.sample();
    await post(last);
    const messages = await runMessages(stack.nats, workspace.id, count + 1);
    if (!messages.pop()?.string().includes(last.deliveryId)) throw new Error(`There are more than ${count} runs.`);
    return messages;
  }

  /** What a routine with this one filter makes of a body. */
  async function filtered(filter: Filter, body: string, more?: Partial<Unsigned>) {
    const trigger = { type: 'subscription', ...source.at };
    const routine = stringifyJson({ name: 'filtered', trigger, filters: [filter] });
    const { routine_id, detail } = (await workspace.request('POST', '/routines', routine)).body;
    if (!routine_id) throw new Error(`The routine was refused: ${detail}`);
    await send(body, more);
    return (await workspace.receipts(1, { routine_id }))[0]?.result;
  }

  const bodies = async (count: number) => (await runs(count)).map(({ data }) => Buffer.from(data).toString());
  return { ...source, workspace, signed, send, runs, bodies, filtered };
}

export function withHeaders(delivery: Signed, headers: Record<string, string>): Signed {
  return { ...delivery, headers: { ...delivery.headers, ...headers } };
}

/** For what `fetch` will not send: any Host, chosen chunks, a body that never ends. */
export function postChunks(
  { url, headers }: Omit<Signed, 'body'>,
  chunks: Buffer[],
  end = true,
): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    const outgoing = request(url, { method: 'POST', headers, agent: false }, (response) => {
      resolve(response.statusCode);
      outgoing.destroy();
    });
    outgoing.on('error', reject).flushHeaders();
    for (const chunk of chunks) outgoing.write(chunk);
    if (end) outgoing.end();
  });
}
