import { once } from 'node:events';
import { request } from 'node:http';
import { expect, it } from '@jest/globals';
import { detailReply, Listener, readSettings } from '#libs/runtime';
import { quietPort } from '#test/cli';
import { Gateway } from './gateway.js';
import { Turns } from './turns.js';

it('accepts the connections that wait before it works on a batch, and not one for each batch', async () => {
  const port = await quietPort();
  const settings = readSettings({ HOOKWELL_GATEWAY_PORT: port });
  const batches: number[] = [];
  let verified = 0;
  const flush = () => {
    if (verified > 0) batches.push(verified);
    verified = 0;
  };
  const route = {
    serves: () => true,
    receive: () => {
      verified++;
      return detailReply(200, 'admitted');
    },
  } as any;
  const metrics = { counter: () => ({ add() {} }), durations: () => ({ since() {} }) };
  const [snapshot, context, unused] = [{ current: {} }, { settings, metrics }, {}] as any[];
  const listener = new Listener(1, async () => []);
  await listener.open('gateway', settings);
  listener.mount(new Gateway(snapshot, new Turns({ flush } as any), route, route, unused, unused, context));

  const post = async () => {
    const [response] = await once(request({ host: '127.0.0.1', port, method: 'POST', agent: false }).end(), 'response');
    return response.resume().statusCode;
  };
  const statuses = await Promise.all(Array.from({ length: 40 }, post)).finally(() => listener.close());
  expect(statuses).toEqual(Array(40).fill(200));
  expect(Math.max(...batches)).toBeGreaterThan(20);
});
