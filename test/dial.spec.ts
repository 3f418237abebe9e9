import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Broker } from '#libs/jetstream';
import { createLogger, readSettings } from '#libs/runtime';
import { eventually } from '#test/eventually';
import { scratchNats } from '#test/nats';
import { tcpProxy } from '#test/tcp-proxy';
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
    const proxy = await tcpProxy(Number(server.host.split(':')[1]), (index) => index === 1);
    const nats = await CLIENTS[kind](`nats://all:secret@${proxy.address}`);
    try {
      proxy.pairs[0][0].destroy();
      await eventually(() => expect(proxy.pairs.map(([dial]) => dial.closed)).toEqual([true, true, false]));
      await eventually(() => nats.flush());
    } finally {
      await nats.close();
      proxy.close();
    }
  },
);
