import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { afterEach, expect, it } from '@jest/globals';
import { quietPort } from '#test/cli';
import { readSettings } from '../settings/settings.js';
import { Listener } from './listener.js';

let listener: Listener;
afterEach(() => listener.close());

/** Posts to a gateway that has no handler yet, and resolves once the request has arrived. */
async function postWhileStarting() {
  const port = await quietPort();
  listener = new Listener(1, async () => []);
  await listener.open('gateway', readSettings({ HOOKWELL_GATEWAY_PORT: port }));
  const outgoing = request({ host: '127.0.0.1', port, method: 'POST', headers: { expect: '100-continue' } });
  const answer = once(outgoing, 'response').then(([response]) => (response as IncomingMessage).resume());
  await once(outgoing.end('body'), 'continue');
  return { answer };
}

it('has a webhook wait for a service that is starting, and closes its connection once a drain has begun', async () => {
  const { answer } = await postWhileStarting();
  listener.endKeepAlive();
  listener.mount({ serves: () => true, handle: (_request, response) => void response.end() });
  expect(await answer).toMatchObject({ statusCode: 200, headers: { connection: 'close' } });
});

it('answers a waiting webhook with 503 if the service gives up its start', async () => {
  const { answer } = await postWhileStarting();
  await listener.close();
  expect((await answer).statusCode).toBe(503);
});
