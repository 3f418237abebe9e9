import { once } from 'node:events';
import { afterEach } from '@jest/globals';
import { WebSocket } from 'ws';
import { freePort } from '#cli/servers';
import {
  type Answered,
  decodeFrame,
  encodeFrame,
  type Forwarded,
  LINK_PATH,
  MAX_BODY_HEADER,
} from '#libs/relay-protocol';
import { createLogger, readSettings } from '#libs/runtime';
import { type RunningRelay, runRelay } from '#services/relay';

export const TOKENS = { alice: 'alice-0123456789abcdef', bob: 'bob-0123456789abcdef' };

/** A relay in the test's own process. It keeps its port over restarts. */
export class TestRelay {
  port = 0;
  private running?: RunningRelay;

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  async start(env: Record<string, string> = {}): Promise<this> {
    this.port ||= await freePort();
    const settings = readSettings({
      HOOKWELL_RELAY_ACCOUNTS: `alice:${TOKENS.alice}, bob:${TOKENS.bob}`,
      HOOKWELL_RELAY_PORT: String(this.port),
      ...env,
    });
    this.running = await runRelay(settings, await createLogger(process.env.TEST_LOG ? 'debug' : 'silent'));
    return this;
  }

  async stop(): Promise<void> {
    await this.running?.stop();
    this.running = undefined;
  }
}

type Answer = Omit<Answered, 'id'> | undefined;

/** Gives relays, and stand-ins for gateways that note what reaches them. All of them end with their test. */
export function useRelays() {
  const relays: TestRelay[] = [];
  const sockets: WebSocket[] = [];
  afterEach(async () => {
    for (const socket of sockets.splice(0)) socket.terminate();
    await Promise.all(relays.splice(0).map((relay) => relay.stop()));
  });

  async function newRelay(env?: Record<string, string>) {
    const relay = await new TestRelay().start(env);
    relays.push(relay);

    async function signIn(token: string, answer = (_request: Forwarded): Answer => ({ status: 200 })) {
      const headers = { authorization: `Bearer ${token}`, [MAX_BODY_HEADER]: String(2 ** 20) };
      const socket = new WebSocket(relay.url + LINK_PATH, { headers });
      const seen: (Forwarded & { body: Buffer })[] = [];
      const respond = (id: number, given: NonNullable<Answer>) =>
        socket.send(encodeFrame({ id, ...given }, Buffer.from('answered')));
      socket.on('message', (frame: Buffer) => {
        const { head, body } = decodeFrame<Forwarded>(frame);
        seen.push({ ...head, body });
        const given = answer(head);
        if (given) respond(head.id, given);
      });
      await once(socket, 'open');
      sockets.push(socket);
      return { socket, seen, respond };
    }
    return { url: relay.url, stop: () => relay.stop(), signIn };
  }
  return newRelay;
}
