import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Broker } from '#libs/jetstream';
import { createLogger, readSettings } from '#libs/runtime';
import { eventually } from '#test/eventually';
import { scratchNats } from '#test/nats';
import { connectSubscriber } from '../libs/client/src/stream/connection.js';

let server: Awaited<ReturnType<typeof scratchNats>>;
beforeAll(async () => {
  server = await scratchNats([{ user: 'all', password: 'secret' }]);
});
afterAll(() => server.stop());

const CLIENTS = {
  async service(url: string) {
    const settings = readSettings({ HOOKWELL_NATS_URL: url, HOOKWELL_STREAM_REPLICAS: '3' });
    return (await Broker.connect(settings, 'test', await createLogger('silent'))).connection;
  },
  async subscriber(NATS_URL: string) {
    const env = { NATS_URL, NATS_INBOX_PREFIX: '_INBOX', NATS_CONSUMER: 'any' };
    return (await connectSubscriber(env, { timeout: 1500 })).nats;
  },
};

it.each(['service', 'subscriber'] as const)(
  'has a %s close a dial that a frozen broker never answered',
  async (kind) => {
    const dials: Socket[] = [];
    const proxy = createServer((client) => {
      client.on('error', () => undefined);
      if (dials.push(client) === 2) return void client.resume();
      const broker = connect(Number(server.host.split(':')[1]), '127.0.0.1').on('error', () => undefined);
      client.pipe(broker).pipe(client);
      client.on('close', () => broker.destroy());
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const nats = await CLIENTS[kind](`nats://all:secret@127.0.0.1:${(proxy.address() as AddressInfo).port}`);
    try {
      dials[0].destroy();
      await eventually(() => expect(dials.map(({ closed }) => closed)).toEqual([true, true, false]));
      await eventually(() => nats.flush());
    } finally {
      await nats.close();
      for (const dial of dials) dial.destroy();
      proxy.close();
    }
  },
);
